"""A scorecard or a hyperplane as a card to add up, and beside it the chance for each result."""

from ...families.bands import Band, Card
from .bars import BARS_LEFT, Bars
from .sheet import BODY, LEFT, PALE_POSITIVE, POSITIVE, RIGHT, RULED, SMALL, Sheet

CARD_RIGHT, BANDS_LEFT, PAD = 3.6, 3.8, 0.08
MOST_LINES = 30


def draw_card(sheet: Sheet, top: float, card: Card, right: float) -> float:
    """Returns where it ends."""
    left, end, shown = LEFT + PAD, right - PAD, card.lines[:MOST_LINES]
    style = BODY if len(shown) <= MOST_LINES / 2 else BODY._replace(size=7.5)
    bold = style._replace(is_bold=True)
    sheet.lines(left, top + SMALL.line, [card.heads[0]], SMALL)
    y = start = sheet.lines(end, top + SMALL.line, [card.heads[1]], SMALL, "right") + 0.04
    pad = style.line / 4
    for name, figure in shown:
        figures = [figure]
        if style.width(name) + bold.width(figure) + PAD > end - left:  # "per unit" goes under its number
            figures = figure.split(" ", 1)
        names = style.wrapped(name, end - left - max(map(bold.width, figures)) - 2 * PAD)
        below = y + max(len(names), len(figures)) * style.line + 2 * pad
        sheet.centred_on(left, (y + below) / 2, names, style)
        sheet.centred_on(end, (y + below) / 2, figures, bold, "right")
        sheet.stroke([LEFT, right], [below, below])
        y = below
    if left_out := len(card.lines) - len(shown):
        more = f"and {left_out:,} more lines, which are in the model's file"
        y = sheet.paragraph(y + pad, more, SMALL, left, end) + pad
    verdict = BODY._replace(colour=POSITIVE, is_bold=True)
    bottom = sheet.paragraph(y + PAD, f"Review if {card.verdict}", verdict, left, end) + PAD
    sheet.box(LEFT, y, right, bottom, PALE_POSITIVE)
    sheet.box(LEFT, start, right, bottom, "none", RULED)
    return bottom


def draw_bands(sheet: Sheet, top: float, bands: list[Band], bars: Bars) -> float:
    """From the highest down, with a line where the rule cuts. Returns where they end."""
    y = bars.draw_heads(sheet, top)
    for band, (where, is_positive) in reversed(list(enumerate(bands))):
        style = BODY._replace(size=8, colour=POSITIVE if is_positive else BODY.colour)
        lines = style.wrapped(where, BARS_LEFT - BANDS_LEFT - PAD)
        height = len(lines) * style.line + 0.08
        sheet.centred_on(BANDS_LEFT, y + height / 2, lines, style)
        bars.draw(sheet, band, y + height / 2, is_positive)
        y += height
        if is_positive and band and not bands[band - 1].is_positive:
            sheet.stroke([BANDS_LEFT, RIGHT], [y, y], POSITIVE)
    return y
