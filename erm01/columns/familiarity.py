"""Gaps and unseen values in new rows: counted, and refused where chance cannot explain them."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from ..errors import InputError, warn
from ..wording import option, shown
from .codes import Categories, Code
from .encoding import EncodedMatrix
from .inputs import NamedMatrix
from .words import Words

# Broken input is beyond all three. The last two spare a large file a refusal over a slight drift.
LEAST_CHANCE = 1e-4
ODDS_RATIO = 3
EXTRA_SHARE = 0.05


class _Count(NamedTuple):
    finding: str
    treatment: str
    rows: int
    in_training: int | None
    is_news: bool


def notice(matrix: NamedMatrix, used: Collection[str], lenient: bool, every_gap: bool = False) -> None:
    """`used` are the rule's features. Without `every_gap`, gaps as common as in training go untold."""
    assert isinstance(matrix, EncodedMatrix)
    rows, notes, faults = len(matrix.raw), [], []
    for code in matrix.encoding.codes:
        is_used = any(feature in used for feature in code.features)
        for count in _counts(code, matrix, is_used):
            finding = f"Column {code.name!r} {count.finding} in {count.rows:,} of {rows:,} rows"
            is_broken = False
            if is_used and code.seen and count.in_training is not None:
                is_broken = _is_beyond_chance(count.rows, rows, count.in_training, code.seen.rows)
                finding += f", against {count.in_training:,} of {code.seen.rows:,} in training" * is_broken
            if is_broken and not lenient:
                faults.append(f"{finding}.")
            elif is_broken or count.is_news or every_gap:
                notes.append(f"{finding}. {count.treatment}")
    if faults:
        raise InputError(
            f"{' '.join(faults)} That is far more than chance allows, and the rule depends on it; check the "
            f"input, or score it as it is with {option('lenient', True)}."
        )
    for note in notes:
        warn(note)


def _counts(code: Code, matrix: EncodedMatrix, is_used: bool) -> Iterator[_Count]:
    cells, seen = matrix.raw.cells[code.name], code.seen
    if is_used and (gaps := int(code.gaps(cells).sum())):
        treatment = (
            "They count as missing." if code.takes_words else "They are filled with the training median."
        )
        yield _Count("has a gap", treatment, gaps, seen.gaps if seen else None, bool(seen and not seen.gaps))
    if isinstance(cells, Words) and (unseen := code.unseen(cells)).any():
        is_pooled = isinstance(code, Categories) and code.pooled
        if is_used or not is_pooled:
            first = shown(cells.at(unseen.argmax()))
            yield _Count(
                f"holds {first}, a category that the model has not seen, or another such,",
                f"They count as {'rare' if is_pooled else 'being in none of its categories'}.",
                int(unseen.sum()),
                seen.novel if seen else None,
                True,
            )


def _is_beyond_chance(count: int, rows: int, known: int, known_rows: int) -> bool:
    """By the beta-binomial tail: the training rows give the true share, from a uniform prior."""
    a, b = known + 1, known_rows - known + 1
    share, usual = count / rows, a / (a + b)
    if count < 2 or share < usual + EXTRA_SHARE or share * (1 - usual) < ODDS_RATIO * usual * (1 - share):
        return False
    first = _log_beta(count + a, rows - count + b) - _log_beta(a, b)
    first -= math.log(rows + 1) + _log_beta(count + 1, rows - count + 1)
    k = np.arange(count, rows, dtype=np.float64)
    steps = np.log((rows - k) * (k + a) / ((k + 1) * (rows - k - 1 + b)))
    return bool(np.logaddexp.reduce(first + np.append(0, steps.cumsum())) < math.log(LEAST_CHANCE))


def _log_beta(a: int, b: int) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
