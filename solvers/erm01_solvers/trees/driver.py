"""The way in to the tree family."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..compiling.jit import load_kernels
from ..sampling import seeded
from ..search.candidates import Outcome, Part, best_candidate
from ..search.control import WORK_PER_SECOND, Control
from ..solution import Solution
from ..tolerances import TIE
from .amounts import Amounts
from .climbing import Climber
from .deep_explorer import DeepExplorer
from .explorer import TreeExplorer
from .forks import Fork, cost_of, fork_of, numbers_of
from .numbers import Numbers
from .sorted_table import Table, prepared

SOLVER = "bnb"
# In one pass for each root. On less, threads mostly wait for Python; at depth 2, also for their own start.
WORK_WORTH_A_THREAD, TIMES_AT_DEPTH = 100_000, {1: 10, 2: 10, 3: 1, 4: 0.1}
QUICK_TRIPLES = 100_000_000  # with less work than this, depth 3 is over too soon to need a tree before it
ROWS_WORTH_A_SAMPLE, SAMPLE_ROWS, SAMPLE_WORK_PER_ENTRY = 100_000, 4000, 30


def best_tree(
    X: Floats, cost: Floats, control: Control, depth: int, unit: float = math.inf, start: Fork | None = None
) -> Solution[Fork | None]:
    """Minimise `cost[positive].sum()` over the trees of at most this depth, from 1 to 4.

    The bound is to come within `TIE` of the optimum, as a share of that or of `unit`.
    `start` is a likely tree.
    """
    load_kernels(control)
    with control.catching_ctrl_c():
        rough = _from_sample(X, cost, control, depth) if len(X) >= ROWS_WORTH_A_SAMPLE else None
        solution = _solved(X, cost, control, depth, unit, start)
    if rough and control.is_stopped and cost_of(rough, X, cost) < cost_of(solution.classifier, X, cost):
        return replace(solution, classifier=rough)
    return solution


def _from_sample(X: Floats, cost: Floats, control: Control, depth: int) -> Fork | None:
    """On very many rows, a stop may come before the search itself has a good tree."""
    rows = seeded().integers(0, len(X), SAMPLE_ROWS)
    allowed = min(control.work_limit, X.size * SAMPLE_WORK_PER_ENTRY / WORK_PER_SECOND, 0.5)
    brief = Control(control.remaining, control.threads, work_limit=allowed)
    return _solved(X[rows], cost[rows], brief, depth, math.inf, None).classifier


def _solved(
    X: Floats, cost: Floats, control: Control, depth: int, unit: float, start: Fork | None
) -> Solution[Fork | None]:
    fork, bound = start, float(np.minimum(cost, 0).sum())
    with control.until_stopped():
        table = prepared(X, cost, control)
        search = _searched(table, depth, start, X, control)
        fork, bound = fork_of(search.best.numbers, table, X), _bound(search, table)
        charges = 2**depth * table.split_cost * (2 if depth == 4 else 1)  # there, once more for the ties
        if charges * table.tick > TIE * max(abs(bound), unit):
            # Huge costs, and an optimum near 0: the charge for the splits would show as a gap.
            uncharged = _searched(replace(table, split_cost=0), depth, None, X, control, search.work)
            bound = max(bound, _bound(uncharged, table))
    return Solution(fork, bound, SOLVER)


def threads_for(table: Table, depth: int, control: Control) -> int:
    work = len(table.chains.rows) * len(table.roots)
    return 1 if work < WORK_WORTH_A_THREAD * TIMES_AT_DEPTH[depth] else control.threads


def _searched(
    table: Table, depth: int, start: Fork | None, X: Floats, control: Control, work_so_far: int = 0
) -> Outcome:
    explorer = TreeExplorer(table, min(depth, 3))
    best, parts = explorer.start()
    if start:
        ticks = int(cost_of(start, X, table.chains.row_ticks))
        best = min(best, explorer.candidate(ticks, numbers_of(start, table, X, max(depth, 3))))
    if depth == 4:
        return _four_levels(table, best.numbers, control, work_so_far)
    threads, done = threads_for(table, depth, control), Amounts(table, depth, depth).share_done
    return best_candidate(
        explorer, best, parts, control, threads, explorer.entries, work_so_far, share_done=done
    )


def _four_levels(table: Table, known: Numbers, control: Control, work: int) -> Outcome:
    """Quicker searches come first, so that a stop leaves a good tree, and soon none worse than depth 3's."""
    deep = DeepExplorer(table)
    best, bound = deep.grown(known), deep.offset * table.tick

    def search(explorer: TreeExplorer | Climber, parts: list[Part], depth: int) -> None:
        nonlocal best, work
        threads, shift = threads_for(table, depth, control), explorer.offset - deep.offset
        own = best._replace(cost=best.cost + shift)
        done = Amounts(table, 4, depth).share_done if isinstance(explorer, TreeExplorer) else lambda *_: 0.0
        found, _, work = best_candidate(
            explorer, own, parts, control, threads, explorer.entries, work, wider_bound=bound, share_done=done
        )
        if found != own:
            best = deep.grown(found.numbers)

    if not 0 < table.triples_work < QUICK_TRIPLES:
        search(two := TreeExplorer(table, 2), two.deeper_parts(), 2)
        search(climber := Climber(deep), climber.all_parts(best.numbers), 3)
    search(three := TreeExplorer(table, 3), three.deeper_parts(), 3)
    parts, threads = deep.all_parts([best.numbers]), threads_for(table, 4, control)
    done = Amounts(table, 4, 4).share_done
    return best_candidate(
        deep, best, parts, control, threads, deep.entries, work, deep.allowances, share_done=done
    )


def _bound(search: Outcome, table: Table) -> float:
    """Every tree's cost is a multiple of the greatest power of two that divides all the ticks."""
    bits = int(np.bitwise_or.reduce(table.chains.row_ticks))
    step = max(bits & -bits, 1) * table.tick
    return math.ceil(search.bound / step) * step
