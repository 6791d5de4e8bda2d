"""A figure that is written on from the top down, in inches, and grows as long as it must."""

import re
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch
from matplotlib.transforms import Affine2D, ScaledTranslation

from ...wording import printable
from .fonts import families_for, family_with, width_of

WIDTH, LEFT, RIGHT, MARGIN = 8.27, 0.6, 7.67, 0.55  # A4
INK, GREY, RULED, PAPER = "#1d2733", "#5d6875", "#c9cfd6", "#f2f4f6"
POSITIVE, PALE_POSITIVE, NEGATIVE = "#b8431b", "#fbe9e1", "#8797a8"
LINE_SPACING = 1.35
WIDENING, BOLD_WIDENING = 1.05, 1.17  # small letters grow as they are fitted to pixels
LONGEST_TEXT = 600


class Style(NamedTuple):
    size: float = 9
    colour: str = INK
    is_bold: bool = False

    @property
    def line(self) -> float:
        return self.size * LINE_SPACING / 72

    def width(self, text: str) -> float:
        return sum(map(width_of, text)) * self.size / 72 * (BOLD_WIDENING if self.is_bold else WIDENING)

    def wrapped(self, text: str, width: float) -> list[str]:
        """At spaces and underscores where it can. A text that is too long keeps its end: the threshold."""
        text = printable(text)
        if len(text) > LONGEST_TEXT:
            text = f"{text[: LONGEST_TEXT - 100]}…{text[-99:]}"
        lines = [""]
        for word in re.findall(r"(?:[<>]=? )?[^ _]*[ _]?", text):
            for piece in [word] if self.width(word.rstrip()) <= width else word:
                if lines[-1] and self.width((lines[-1] + piece).rstrip()) > width:
                    lines.append("")
                lines[-1] += piece
        return [line.rstrip() for line in lines]


BODY, SMALL, HEADING = Style(), Style(7.5, GREY), Style(11.5, INK, True)


class Sheet:
    def __init__(self) -> None:
        self.figure = figure = Figure(figsize=(WIDTH, WIDTH), dpi=150, facecolor="white")
        figure.set_layout_engine("none")
        self.lacking: set[str] = set()  # the letters that no installed font has
        top_left = ScaledTranslation(0, 1, figure.transFigure)  # type: ignore[arg-type]
        self._inches = Affine2D().scale(1, -1) + figure.dpi_scale_trans + top_left
        self._axes: list[tuple[Axes, float, float]] = []

    def lines(
        self, x: float, top: float, lines: list[str], style: Style = BODY, align: str = "left"
    ) -> float:
        """Returns where they end. Users' text is never read as mathematics."""
        for place, line in enumerate(lines):
            self.lacking.update(letter for letter in line if family_with(letter) is None)
            self.figure.text(
                *(x, top + (place + 0.76) * style.line, line),
                transform=self._inches,
                family=families_for(line),
                size=style.size,
                color=style.colour,
                weight="bold" if style.is_bold else "normal",
                ha=align,
                parse_math=False,
                usetex=False,
            )
        return top + len(lines) * style.line

    def paragraph(
        self, top: float, text: str, style: Style = BODY, left: float = LEFT, right: float = RIGHT
    ) -> float:
        return self.lines(left, top, style.wrapped(text, right - left), style)

    def centred_on(
        self, x: float, y: float, lines: list[str], style: Style = BODY, align: str = "left"
    ) -> None:
        self.lines(x, y - len(lines) * style.line / 2, lines, style, align)

    def box(
        self, left: float, top: float, right: float, bottom: float, fill: str, edge: str = "none"
    ) -> None:
        rounding = min(0.04, (right - left) / 2)
        shape: dict[str, Any] = {"boxstyle": f"round,pad=0,rounding_size={rounding}", "linewidth": 0.7}
        size = right - left, bottom - top
        self.figure.add_artist(
            FancyBboxPatch((left, top), *size, transform=self._inches, fc=fill, ec=edge, zorder=1, **shape)
        )

    def stroke(self, xs: list[float], ys: list[float], colour: str = RULED) -> None:
        self.figure.add_artist(
            Line2D(xs, ys, transform=self._inches, color=colour, linewidth=0.8, zorder=0.5)
        )

    def axes(self, top: float, bottom: float) -> Axes:
        self._axes.append((axes := self.figure.add_axes((0, 0, 1, 1)), top, bottom))
        return axes

    def finished(self, end: float) -> Figure:
        height, left = end + MARGIN, LEFT + 0.6
        self.figure.set_size_inches(WIDTH, height)
        for axes, top, bottom in self._axes:
            axes.set_position(
                (left / WIDTH, 1 - bottom / height, (RIGHT - left) / WIDTH, (bottom - top) / height)
            )
        return self.figure
