"""Fonts for users' names, in whatever script they are."""

from functools import cache

from matplotlib.font_manager import fontManager, get_font

USUAL = "DejaVu Sans"  # it comes with matplotlib
STAND_IN = "Last Resort"  # whose glyphs are all boxes
UNKNOWN_WIDTH = 1.15  # in ems


@cache
def family_with(letter: str) -> str | None:
    """The usual family if it has the letter, or else the first installed one that does."""
    return next((name for name, path in _files().items() if get_font(path).get_char_index(ord(letter))), None)


def families_for(text: str) -> list[str]:
    """The generic one is for an SVG's viewer."""
    return list(dict.fromkeys([USUAL, *filter(None, map(family_with, text)), "sans-serif"]))


@cache
def width_of(letter: str) -> float:
    """In ems."""
    if (family := family_with(letter)) is None:
        return UNKNOWN_WIDTH
    font = get_font(_files()[family])
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100


@cache
def _files() -> dict[str, str]:
    """Each family's upright font of regular weight."""
    fonts = sorted(fontManager.ttflist, key=lambda font: (font.name != USUAL, font.name))
    regular = (font for font in fonts if (font.style, font.weight, font.stretch) == ("normal", 400, "normal"))
    return {font.name: font.fname for font in regular if not font.name.startswith(STAND_IN)}
