"""One unit of an experiment's work: draw, solve and score a few samples."""

import hashlib
from dataclasses import dataclass
from typing import Any

from ..batch import Record
from ..families.registry import family_named
from ..problem.checked import Problem
from ..problem.options import RiskOptions
from ..solving.options import SearchOptions
from ..solving.pipeline import solve_or_stop
from .design import Cell
from .distributions import Distribution
from .simulation import Sample, simulate

METHODS = ("sar", "scar", "naive")


@dataclass(frozen=True)
class Block:
    cell: Cell
    method: str
    member: int
    start: int
    stop: int
    seed: int
    time_limit: float | None


def run_block(block: Block, *, threads: int) -> Record:
    """`threads` goes unused: it decides between tied optima, so it must not follow the number of jobs."""
    return {"runs": [_trial(block, repeat) for repeat in range(block.start, block.stop)]}


def _trial(block: Block, repeat: int) -> dict[str, Any]:
    cell, seed = block.cell, _sample_seed(block, repeat)
    distribution = cell.member(block.member)
    sample = simulate(distribution, cell.n, labelling=cell.labels(), seed=seed)
    problem = Problem.checked(sample.X, sample.s, _weighting(block.method, sample, distribution))
    # With no warnings: a small sample's few or heavy labels are part of what is measured.
    result = solve_or_stop(
        problem, SearchOptions(family_named(cell.family), time_limit=block.time_limit, threads=1)
    )
    excess = distribution.excess_risk(result.classifier)
    return {"repeat": repeat, "seed": seed, "status": str(result.status), "excess_risk": excess}


def _sample_seed(block: Block, repeat: int) -> int:
    """Independent of the rest of the grid, and of the method, so that methods see the same samples."""
    cell = block.cell
    place = (block.seed, cell.n, cell.propensity, cell.margin, cell.d, block.member, repeat)
    return int.from_bytes(hashlib.sha256(repr(place).encode()).digest()[:6])


def _weighting(method: str, sample: Sample, distribution: Distribution) -> RiskOptions:
    if method == "sar":
        return RiskOptions(sample.propensity)
    if method == "scar" and sample.s.any():  # with no labelled row there is nothing to weigh
        return RiskOptions(prior=distribution.prior)
    return RiskOptions(propensity=1)
