"""A model as MPS or LP text, with every digit and with comments, which the libraries' writers drop."""

from collections.abc import Iterator, Sequence

import numpy as np

from .model import Model


def mps_lines(model: Model, names: Sequence[str], comments: Sequence[str]) -> Iterator[str]:
    yield from (f"* {comment}" for comment in comments)
    yield from ("NAME erm01 FREE", "ROWS", " N risk")
    yield from (f" G r{r}" for r in range(len(model.at_least)))
    yield "COLUMNS"
    order = np.argsort(model.columns, kind="stable")
    rows, entries = model.row_of_entry[order].tolist(), model.entries[order].tolist()
    starts = np.searchsorted(model.columns[order], np.arange(len(names) + 1)).tolist()
    for j, name in enumerate(names):
        if model.integer[j] and not (j and model.integer[j - 1]):
            yield " MARKER 'MARKER' 'INTORG'"
        yield f" {name} risk {float(model.cost[j])!r}"
        yield from (
            f" {name} r{rows[t]} {entries[t]!r}" for t in range(starts[j], starts[j + 1]) if entries[t]
        )
        if model.integer[j] and not (j + 1 < len(names) and model.integer[j + 1]):
            yield " MARKER 'MARKER' 'INTEND'"
    yield "RHS"
    yield from (f" rhs r{r} {least!r}" for r, least in enumerate(model.at_least.tolist()) if least)
    yield "BOUNDS"
    for name, low, high in zip(names, model.lower.tolist(), model.upper.tolist(), strict=True):
        yield from (f" LO bound {name} {low!r}", f" UP bound {name} {high!r}")
    yield "ENDATA"


def lp_lines(model: Model, names: Sequence[str], comments: Sequence[str]) -> Iterator[str]:
    yield from (f"\\ {comment}" for comment in comments)
    yield from ("Minimize", " risk:")
    yield from (_term(cost, name) for cost, name in zip(model.cost.tolist(), names, strict=True))
    yield "Subject To"
    for r, least in enumerate(model.at_least.tolist()):
        yield f" r{r}:"
        yield from (_term(entry, names[j]) for j, entry in zip(*model.row(r), strict=True) if entry)
        yield f"  >= {least!r}"
    yield "Bounds"
    for name, low, high in zip(names, model.lower.tolist(), model.upper.tolist(), strict=True):
        yield f" {low!r} <= {name} <= {high!r}"
    yield "Generals"
    yield from (f" {names[j]}" for j in np.flatnonzero(model.integer).tolist())
    yield "End"


def _term(factor: float, name: str) -> str:
    return f"  {'-' if factor < 0 else '+'} {abs(factor)!r} {name}"
