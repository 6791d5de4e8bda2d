"""A feature that is the label or the truth under another name. A rule would need nothing else."""

import math
from collections.abc import Sequence

import numpy as np

from erm01_solvers.arrays import Indices

from ..columns.spelling import Label, label_value
from ..errors import InputError
from ..wording import again_with, listed, option
from .table import Column

CHANCE = 1 / 200  # a likelier agreement may be an accident of a small table
FILLED = 0.8  # the share of its rows that a copy with gaps has at least
FIRST_ROWS = 20  # of each class, which usually settle it
SPELLINGS = 20  # of one value and of a gap


def refuse_copies(features: Sequence[Sequence[Column]], classes: Sequence[tuple[str, Indices]]) -> None:
    """Each feature has a piece in each file. `classes` has roles, each with the class of every row."""
    for role, codes in classes:
        groups = [np.flatnonzero(codes == code) for code in np.flatnonzero(np.bincount(codes))]
        firsts = [rows[:FIRST_ROWS] for rows in groups]
        copies = [
            pieces[0].name
            for pieces in features
            if len(groups) > 1 and _values(pieces, firsts) is not None and _is_copy(pieces, groups)
        ]
        if copies:
            subject, it = ("Column {} copies", "it") if len(copies) == 1 else ("Columns {} copy", "them")
            raise InputError(
                f"{subject.format(listed(copies))} the {role}, so a rule would learn nothing else. If new "
                f"rows will have {it} before their class is known, name {it} in {option('features')}. "
                f"To leave {it} out, {again_with(option('exclude', copies))}"
            )


def _is_copy(pieces: Sequence[Column], groups: list[Indices]) -> bool:
    """Each class has one value of its own. That may be a blank, or else a few rows may be."""
    values = _values(pieces, groups)
    if values is None:
        return False
    own = [next(iter(counts.keys() - {""}), "") for counts in values]
    agreeing = [counts[value] for counts, value in zip(values, own, strict=True)]
    rows = sum(map(len, groups))
    if len(set(own)) < len(own) or sum(agreeing) < rows * (1 if "" in own else FILLED):
        return False
    arrangements = math.lgamma(sum(agreeing) + 1) - sum(math.lgamma(count + 1) for count in agreeing)
    return math.exp(-arrangements) <= CHANCE


def _values(pieces: Sequence[Column], groups: list[Indices]) -> list[dict[Label, int]] | None:
    """How often each group of rows holds each value. None once a group holds two, apart from blanks."""
    values = []
    for rows in groups:
        counts: dict[Label, int] = {}
        for column in pieces:
            cells = column.cells if column.numbers is None else column.numbers
            distinct, times = np.unique(cells[rows[(rows >= 0) & (rows < len(cells))]], return_counts=True)
            if len(distinct) > SPELLINGS:
                return None
            for cell, count in zip(distinct.tolist(), times.tolist(), strict=True):
                value = label_value(cell) if isinstance(cell, str) else cell if cell == cell else ""
                counts[value] = counts.get(value, 0) + count
                if len(counts.keys() - {""}) > 1:
                    return None
            rows = rows - len(cells)
        values.append(counts)
    return values
