"""One unit of an experiment's work: draw, solve and score a few samples."""

import hashlib
import warnings
from dataclasses import dataclass
from typing import Any

from ..batch import Record
from ..errors import PUWarning
from ..solving.api import solve
from ..solving.result import Status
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
    # A small sample may have no label, or a few heavy ones: that is part of what is measured.
    # `catch_warnings` would not be safe on a threaded worker, so the filter names this module.
    warnings.filterwarnings("ignore", category=PUWarning, module=__name__)
    return {"runs": [_trial(block, repeat) for repeat in range(block.start, block.stop)]}


def _trial(block: Block, repeat: int) -> dict[str, Any]:
    cell, seed = block.cell, _sample_seed(block, repeat)
    distribution = cell.member(block.member)
    sample = simulate(distribution, cell.n, labelling=cell.labels(), seed=seed)
    result = solve(
        sample.X,
        sample.s,
        **_weighting(block.method, sample, distribution),
        family=cell.family,
        time_limit=block.time_limit,
        threads=1,
    )
    if result.status == Status.INTERRUPTED:
        raise KeyboardInterrupt  # Ctrl-C ends the experiment, not just this solve
    excess = distribution.excess_risk(result.classifier)
    return {"repeat": repeat, "seed": seed, "status": str(result.status), "excess_risk": excess}


def _sample_seed(block: Block, repeat: int) -> int:
    """Independent of the rest of the grid, and of the method, so that methods see the same samples."""
    cell = block.cell
    place = (block.seed, cell.n, cell.propensity, cell.margin, cell.d, block.member, repeat)
    return int.from_bytes(hashlib.sha256(repr(place).encode()).digest()[:6])


def _weighting(method: str, sample: Sample, distribution: Distribution) -> dict[str, Any]:
    if method == "sar":
        return {"propensity": sample.propensity}
    if method == "scar" and sample.s.any():  # with no labelled row there is nothing to weigh
        return {"prior": distribution.prior}
    return {"propensity": 1}
