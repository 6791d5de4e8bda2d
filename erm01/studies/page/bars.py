"""Each band's chance as a bar, with its counts of the evaluated rows."""

from dataclasses import dataclass

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ...families.classifier import Classifier
from ...problem.chances.table import Chances
from ...wording import chance_in_words
from .sheet import BODY, NEGATIVE, PAPER, POSITIVE, RIGHT, SMALL, Sheet

BARS_LEFT, LONGEST_BAR, HALF_HEIGHT = RIGHT - 2.5, 0.85, 0.065
VALUE_END, ROWS_END = BARS_LEFT + 1.35, RIGHT - 0.58
HEADS = {"chance": ["Chance of", "being positive"], "lift": ["Times as likely as", "a random row"]}


@dataclass(frozen=True)
class Bars:
    """For a model without chances, a leaf still has its counts."""

    chances: Chances | None
    rows: list[int]
    labelled: list[int]

    @classmethod
    def of(cls, classifier: Classifier, X: Floats, labelled: Flags) -> "Bars":
        chances, places = classifier.chances, classifier._places(X)
        if chances:
            bands, count = chances.bands_of(places), len(chances.values)
        elif paths := classifier._paths():
            bands, count = places.astype(np.intp), len(paths)
        else:
            return cls(None, [], [])
        return cls(chances, *(np.bincount(own, minlength=count).tolist() for own in (bands, bands[labelled])))

    def draw_heads(self, sheet: Sheet, top: float) -> float:
        if self.chances:
            sheet.lines(BARS_LEFT, top, HEADS[self.chances.kind], SMALL)
        sheet.lines(ROWS_END, top, ["Rows", "here"], SMALL, "right")
        return sheet.lines(RIGHT, top, ["Known", "positive"], SMALL, "right") + 0.04

    def draw(self, sheet: Sheet, band: int, y: float, is_positive: bool) -> None:
        if chances := self.chances:
            value, is_lift = chances.values[band], chances.prior is None
            length = LONGEST_BAR * value / (max(1, *chances.values) if is_lift else 1)
            for width, fill in ((LONGEST_BAR, PAPER), (length, POSITIVE if is_positive else NEGATIVE)):
                sheet.box(BARS_LEFT, y - HALF_HEIGHT, BARS_LEFT + width, y + HALF_HEIGHT, fill)
            words = chance_in_words(value, chances.kind) + ("\N{MULTIPLICATION SIGN}" if is_lift else "")
            sheet.centred_on(VALUE_END, y, [words], BODY._replace(is_bold=True), "right")
        for x, counts in ((ROWS_END, self.rows), (RIGHT, self.labelled)):
            sheet.centred_on(x, y, [f"{counts[band]:,}"], BODY._replace(size=8), "right")
