"""Columns that cannot be used until the caller decides something, all told in one message."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags

from ..errors import InputError
from ..wording import again_with, listed, option
from .cells import Column

MOST_CODES = 3  # more words than these among numbers are no codes for a gap


class Decision(NamedTuple):
    column: str
    message: str  # in full, for a column that is the only one
    heading: str | None = None  # shared by columns of one kind, which are then only listed
    detail: str = ""
    encodable: bool = False


def for_text(column: Column, finding: str) -> Decision:
    name = column.name
    exclude, one_hot = option("exclude", [name]), option("one_hot", [name])
    cure = f"correct it, leave the column out with {exclude}, or encode it with {one_hot}"
    return Decision(
        name,
        f"{finding}; {cure if column.in_file else 'encode the column or leave it out'}.",
        f"Text, to encode with {option('one_hot')} or leave out with {option('exclude')}",
        encodable=True,
    )


def for_strays(column: Column, finding: str, strays: Sequence[str]) -> Decision:
    are_codes = 0 < len(strays) <= MOST_CODES and not any("," in stray for stray in strays)
    as_gaps = f", read it as a gap with {option('missing', list(strays))}" * are_codes
    others = (
        f"leave the column out with {option('exclude', [column.name])}, or encode it with "
        f"{option('one_hot', [column.name])}"
        if column.in_file
        else "or give the column a category type"
    )
    return Decision(column.name, f"{finding}; correct it{as_gaps}, {others}.")


def for_codes(column: Column, row: int | np.integer, codes: Sequence[str]) -> Decision:
    as_gaps = option("missing", [f"{column.name}={code}" for code in codes])
    return Decision(
        column.name,
        f"{column.holding(row)}, a usual code for a gap, far from its other values; read it as a gap with "
        f"{as_gaps}, or as a measurement with {option('missing', [f'{column.name}='])}.",
        encodable=True,
    )


def for_gaps(column: Column, gaps: Flags, incomplete: Flags, encodable: bool) -> Decision:
    """`incomplete` has the rows with a gap in any column."""
    if not column.in_file:
        finding, cure, heading = "", "fill in the value or drop the row", ""
    elif incomplete.all():
        finding, cure = ", and every row lacks a value", "fill them in or use fewer columns"
        heading = "Missing values, which leave no row complete"
    else:
        count = f"{incomplete.sum():,} of {len(incomplete):,} rows"
        drop = f"drop such rows ({count}) with {option('drop_missing', True)}"
        finding, cure, heading = (
            ": a missing value",
            f"fill it in, or {drop}",
            f"Missing values, to fill in, or {drop}",
        )
    return Decision(
        column.name,
        f"{column.holding(gaps.argmax())}{finding}; {cure}.",
        heading,
        f" ({gaps.sum():,} from row {column.row(gaps.argmax())} on)",
        encodable,
    )


def refusal(decisions: Sequence[Decision]) -> InputError:
    sentences = [decisions[0].message] if len(decisions) == 1 else _summary(decisions)
    if any(decision.encodable for decision in decisions):
        others = [decision.column for decision in decisions if not decision.encodable]
        without = f", without {listed(others)}" if others else ""
        cures = [option("encode", True), *([option("exclude", others)] if others else [])]
        sentences.append(f"To encode text and fill gaps{without}, {again_with(*cures)}")
    return InputError(" ".join(sentences))


def refusal_of_frame(decisions: Sequence[Decision]) -> InputError:
    sentences = [decisions[0].message]
    if len(decisions) > 1:
        sentences.append(f"Text or gaps are in {listed([decision.column for decision in decisions])}.")
    if any(decision.encodable for decision in decisions):
        sentences.append(f"{option('encode', True)} encodes text and fills gaps.")
    return InputError(" ".join(sentences))


def _summary(decisions: Sequence[Decision]) -> list[str]:
    kinds: dict[str, list[str]] = {}
    for decision in decisions:
        if decision.heading:
            kinds.setdefault(decision.heading, []).append(f"{decision.column!r}{decision.detail}")
    return [
        f"{len(decisions)} columns need a decision.",
        *(f"{heading}: {', '.join(columns)}." for heading, columns in kinds.items()),
        *(decision.message for decision in decisions if not decision.heading),
    ]
