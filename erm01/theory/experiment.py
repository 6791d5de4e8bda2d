"""Measure how the excess risk of the exact minimiser falls, through the batch runner."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..batch import BatchOptions, Outcome, Record, Task, run_batch
from ..checks import check_choice, check_count
from ..errors import PUWarning
from ..families.registry import family_named
from ..solving.options import SearchOptions
from ..wording import option
from .design import Cell, as_values, grid
from .results import Rates
from .summary import describe, summarise
from .trials import METHODS, Block, run_block

BLOCK_REPEATS = 25  # enough to outweigh sending and storing a block, few enough to lose little


def rates(
    distribution: str = "massart",
    *,
    family: str = "linear",
    labelling: str = "constant",
    n: int | Sequence[int] = (250, 500, 1000, 2000, 4000, 8000),
    propensity: float | Sequence[float] = 0.5,
    margin: float | Sequence[float] | None = None,
    d: int | Sequence[int] = (2, 3),
    separation: float | None = None,
    steepness: float = 2.0,
    method: str | Sequence[str] = "sar",
    repeats: int = 200,
    seed: int = 0,
    time_limit: float | None = 60,
    jobs: int = 1,
    out: str | Path | None = None,
    scheduler: str | None = None,
) -> Rates:
    """The mean excess risk on every combination of n, propensity, margin and d.

    Args:
        distribution: "massart", "gaussians", or "assouad" for the worst member of that family.
        family: "linear" or "stump". It holds the Bayes classifier, and is searched.
        labelling: "constant", "logistic" (in the first feature) or "boundary".
        n: The rows of a sample. Like the next three, one value or several.
        propensity: The least propensity e_m.
        margin: Massart's h: 0.8 by default. On Assouad's family it is raised to h', the default there.
        d: The number of features.
        separation: The distance between the Gaussians: 2 by default.
        steepness: How fast a propensity that varies rises from its least value.
        method: One or several of "sar" (the true propensities), "scar" (the class prior) and
            "naive" (unlabelled rows as negatives). They see the same samples.
        repeats: Samples for each cell, and for each member of Assouad's family.
        seed: Decides every sample. A cell's samples do not depend on the rest of the grid.
        time_limit: Seconds for each solve, or None.
        jobs: Worker processes. The numbers do not depend on it.
        out: A folder for the tables and the figure. Finished solves, in its `blocks` folder, are not redone.
        scheduler: The address of a Dask cluster to run on.

    Raises:
        InputError: An option cannot be used.
    """
    cells = grid(
        distribution,
        family=family,
        labelling=labelling,
        steepness=steepness,
        separation=separation,
        n=n,
        propensity=propensity,
        margin=margin,
        d=d,
    )
    experiment = Experiment(cells, method, repeats, seed, time_limit)
    records = run_batch(experiment.tasks(), batch_options(jobs, out, scheduler), _warn_of_trouble)
    result = experiment.collect(records)
    if out is not None:
        result.save(out)
    return result


def batch_options(jobs: int, out: str | Path | None, scheduler: str | None) -> BatchOptions:
    store = None if out is None else Path(out) / "blocks"
    return BatchOptions(jobs=jobs, threads=1, out=store, scheduler=scheduler)


class Experiment:
    """Cuts the work into tasks, and puts their records back together."""

    def __init__(
        self, cells: list[Cell], method: Any, repeats: int, seed: int, time_limit: float | None
    ) -> None:
        methods = as_values("method", method)
        for name in methods:
            check_choice("method", name, METHODS)
        check_count("repeats", repeats, least=2)
        check_count("seed", seed, least=0)
        limit = SearchOptions(family_named(cells[0].family), time_limit=time_limit).time_limit
        self._blocks = [
            Block(cell, str(name), member, start, min(start + BLOCK_REPEATS, int(repeats)), int(seed), limit)
            for name in dict.fromkeys(methods)
            for cell in cells
            for member in range(cell.members)
            for start in range(0, repeats, BLOCK_REPEATS)
        ]

    def tasks(self) -> list[Task]:
        return [
            Task(_name(block), partial(run_block, block), {"command": "rates", **asdict(block)})
            for block in self._blocks
        ]

    def collect(self, records: list[Record]) -> Rates:
        runs: dict[tuple[Cell, str], list[dict[str, Any]]] = {}
        for block, record in zip(self._blocks, records, strict=True):
            runs.setdefault((block.cell, block.method), []).extend(_runs(block, record))
        table = pd.DataFrame([summarise(*key, pd.DataFrame(rows)) for key, rows in runs.items()])
        every_run = pd.DataFrame([row for rows in runs.values() for row in rows])
        _warn_of_unproved(table)
        return Rates(table=table, runs=every_run.astype({"seed": "Int64", "excess_risk": float}))


def _name(block: Block) -> str:
    cell = block.cell
    place = f"n{cell.n}_e{cell.propensity:g}_h{cell.margin:g}_d{cell.d}"
    return f"{block.method}_{place}_member{block.member}_from{block.start}"


def _runs(block: Block, record: Record) -> Iterator[dict[str, Any]]:
    failed = [
        {"repeat": repeat, "seed": None, "status": "error", "excess_risk": None}
        for repeat in range(block.start, block.stop)
    ]
    shared = describe(block.cell, block.method) | {"member": block.member}
    return (shared | run for run in record.get("runs", failed))


def _warn_of_trouble(outcome: Outcome) -> None:
    for trouble in filter(None, [*outcome.record["warnings"], outcome.record.get("error"), outcome.failure]):
        warnings.warn(f"{outcome.record['instance']}: {trouble}", PUWarning, stacklevel=1)


def _warn_of_unproved(table: pd.DataFrame) -> None:
    if unproved := table["unproved"].sum():
        total = table[["proved", "unproved", "failed"]].to_numpy().sum()
        warnings.warn(
            f"{unproved} of {total} solves were not proved. They are left out of the means, and their "
            f"cells out of the slopes; raise {option('time_limit')}.",
            PUWarning,
            stacklevel=4,
        )
