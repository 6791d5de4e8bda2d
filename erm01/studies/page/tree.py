"""A stump or a tree, with a line for each leaf and its chance.

It runs from left to right. Where names are too long for that, each box has a line of its own, indented.
"""

from ...families.bands import EVERY_ROW, Path
from .bars import BARS_LEFT, Bars
from .sheet import BODY, GREY, LEFT, PALE_POSITIVE, PAPER, POSITIVE, RULED, SMALL, Sheet, Style

VERDICT_LEFT, LINK, INDENT, PAD, GAP = BARS_LEFT - 0.62, 0.16, 0.24, 0.05, 0.05
BOXES_RIGHT = VERDICT_LEFT - LINK / 2
MOST_LINES = 3  # in a box that stands in a column


def draw_tree(sheet: Sheet, top: float, paths: list[Path], bars: Bars) -> float:
    """Returns where it ends."""
    paths = [path._replace(conditions=path.conditions or (EVERY_ROW,)) for path in paths]
    sheet.lines(LEFT, top + SMALL.line, ["Follow the boxes that are true of a row."], SMALL)
    top, drawing, leaves = bars.draw_heads(sheet, top), _Drawing(sheet, paths, bars), list(range(len(paths)))
    return drawing.in_columns(leaves, 0, top)[0] if drawing.fits_columns else drawing.indented(leaves, 0, top)


class _Drawing:
    """A list of leaves and a level stand for the split that parts those leaves there."""

    def __init__(self, sheet: Sheet, paths: list[Path], bars: Bars) -> None:
        self.sheet, self.paths, self.bars = sheet, paths, bars
        depth = max(len(path.conditions) for path in paths)
        self.step = (VERDICT_LEFT - LEFT) / depth
        self.style = BODY._replace(size=9 if depth < 3 else 8 if depth == 3 else 7)
        self.ranked = sorted(range(len(paths)), key=lambda leaf: paths[leaf].score)

    @property
    def fits_columns(self) -> bool:
        conditions = {condition for path in self.paths for condition in path.conditions}
        return all(len(self._lines(condition, self.step - LINK)) <= MOST_LINES for condition in conditions)

    def in_columns(self, leaves: list[int], level: int, top: float) -> tuple[float, float]:
        """Returns where the split and all that follows it end, and the middle of its two boxes."""
        middles, stem = [], LEFT + level * self.step
        for condition, own in self._sides(leaves, level).items():
            left, is_leaf = stem + LINK / 2, self._is_leaf(own, level)
            right = BOXES_RIGHT if is_leaf else left + self.step - LINK
            lines = self._lines(condition, right - left)
            middle, end = top + self._height(lines) / 2, top
            if not is_leaf:
                end, fork = self.in_columns(own, level + 1, top)
                middle = max(middle, fork)
                self.sheet.stroke([right, right + LINK / 2, right + LINK / 2], [middle, middle, fork], GREY)
            self._box(left, right, middle, lines, own[0] if is_leaf else None)
            self.sheet.stroke([stem, left], [middle, middle], GREY)
            top = max(end, middle + self._height(lines) / 2)
            middles.append(middle)
        self.sheet.stroke([stem, stem], [middles[0], middles[-1]], GREY)
        return top, (middles[0] + middles[-1]) / 2

    def indented(self, leaves: list[int], level: int, top: float) -> float:
        """Returns where the split and all that follows it end."""
        stem, start = LEFT + level * INDENT, top - GAP / 2 if level else None
        for condition, own in self._sides(leaves, level).items():
            left, is_leaf = stem + INDENT / 2, self._is_leaf(own, level)
            lines = self._lines(condition, BOXES_RIGHT - left)
            middle, top = top + self._height(lines) / 2, top + self._height(lines)
            right = BOXES_RIGHT if is_leaf else left + max(map(self.style.width, lines)) + 2 * PAD
            self._box(left, right, middle, lines, own[0] if is_leaf else None)
            self.sheet.stroke([stem, stem, left], [start or middle, middle, middle], GREY)
            top, start = top if is_leaf else self.indented(own, level + 1, top), middle
        return top

    def _sides(self, leaves: list[int], level: int) -> dict[str, list[int]]:
        sides: dict[str, list[int]] = {}
        for leaf in leaves:
            sides.setdefault(self.paths[leaf].conditions[level], []).append(leaf)
        return sides

    def _is_leaf(self, leaves: list[int], level: int) -> bool:
        return len(self.paths[leaves[0]].conditions) == level + 1

    def _lines(self, condition: str, width: float) -> list[str]:
        return self.style.wrapped(condition, width - 2 * PAD)

    def _height(self, lines: list[str]) -> float:
        """With the gap to the next box."""
        return len(lines) * self.style.line + PAD + GAP

    def _box(self, left: float, right: float, y: float, lines: list[str], leaf: int | None) -> None:
        sheet, half = self.sheet, (self._height(lines) - GAP) / 2
        is_positive = leaf is not None and self.paths[leaf].score > 0
        colours = (PALE_POSITIVE, POSITIVE) if is_positive else (PAPER, RULED)
        sheet.box(left, y - half, right, y + half, *colours)
        sheet.centred_on(left + PAD, y, lines, self.style)
        if leaf is not None:
            style = Style(8.5, POSITIVE if is_positive else GREY, is_positive)
            sheet.centred_on(VERDICT_LEFT, y, ["review" if is_positive else "skip"], style)
            self.bars.draw(sheet, self.ranked.index(leaf), y, is_positive)
