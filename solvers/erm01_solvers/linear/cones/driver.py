"""From rows and a goal to the best hyperplane: the best stump, then a proof, then a wide margin."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import load_kernels
from ...exact_data.change import Change
from ...goals.bar import GAIN, LOAD
from ...goals.goal import Goal, Reached
from ...goals.stumps import best_stump_for
from ...search.blas import single_threaded_blas
from ...search.control import Control
from ...search.pipeline import Pipeline
from ..geometry.margin import GRACE, with_wide_margin
from ..geometry.rows import Rows, signed_rows
from ..included import NO_COLUMNS, among_all_columns, counted_columns, leaves_no_choice
from .best_plane import BestPlane
from .hints import Hints
from .long_columns import best_on_long_columns
from .run import WORK_ON_TIES, Run
from .search import ConeSearch
from .table import Table


def best_hyperplane_for(
    X: Floats,
    goal: Goal,
    control: Control,
    max_features: int | None,
    signs: Indices,
    hints: Hints,
    heuristics: bool = True,
    included: Indices = NO_COLUMNS,
) -> Reached[Floats]:
    """X is (n, d) and finite. Tests switch `heuristics` off, since they would hide a wrong pruning rule."""
    if leaves_no_choice(X, max_features, included):
        own, every = X.take(included, axis=1), np.arange(len(included))
        hints = hints.on_columns(included)
        reached = best_hyperplane_for(own, goal, control, None, signs[included], hints, heuristics, every)
        return replace(reached, classifier=among_all_columns(reached.classifier, included, X.shape[1]))
    load_kernels(control)
    search = partial(
        _as_it_stands,
        goal=goal,
        control=control,
        max_features=max_features,
        heuristics=heuristics,
        included=included,
    )
    with control.catching_ctrl_c(), single_threaded_blas():
        if max_features == 1 or not (change := Change.unless_stopped(X, signs, control)):
            return search(X, signs=signs, hints=hints)
        return best_on_long_columns(search, change, goal, control, max_features, signs, hints, included)


def _as_it_stands(
    X: Floats,
    goal: Goal,
    control: Control,
    max_features: int | None,
    signs: Indices,
    hints: Hints,
    heuristics: bool,
    included: Indices,
) -> Reached[Floats]:
    best, stump = BestPlane(X, goal, signs, goal.bar()), best_stump_for(X, goal, control, signs)
    best.adopt(stump.classifier.as_direction(X.shape[1]))
    run = Run(best, hints, control, included)
    with control.until_stopped():
        with Pipeline(control.threads, control, X.size) as pipeline:
            run.prove(max_features or X.shape[1], pipeline, heuristics)
        if max_features:
            _drop_needless_columns(best, control, included)
    assert best.direction is not None
    direction, finishing = best.direction, control.extended(GRACE)
    with finishing.until_stopped():
        classes = finishing.run_interruptibly(partial(_classes, best, direction), 20 * X.size)
        direction = with_wide_margin(classes, direction, control, included)
    return Reached(direction, goal.weaker(run.bound, stump.bound), "bnb", run.obstacle)


def _classes(best: BestPlane, direction: Floats) -> Rows:
    return signed_rows(best.X, np.where(best.positive(direction), -1.0, 1.0)).with_sign_rows(best.signs)


def _drop_needless_columns(best: BestPlane, control: Control, included: Indices) -> None:
    """One pass will do: a column that is needed stays so as others go. Two have beaten the stumps."""
    assert best.direction is not None
    goal, (gain, load), work = best.goal, best.sums(best.direction), 0
    tied = goal.bar()
    tied[GAIN : GAIN + 2] = max(tied[GAIN], gain - goal.gain.tie)
    tied[LOAD : LOAD + 2] = min(tied[LOAD], load + goal.load.tie)
    for column in np.setdiff1d(np.flatnonzero(best.direction[:-1]), included)[::-1]:
        used = counted_columns(best.direction[:-1], included)
        if len(used) <= 2 or column not in used:
            continue
        rival = replace(best, bar=tied.copy(), direction=None)
        rival.offer_coefficients(np.where(np.arange(best.X.shape[1]) == column, 0, best.direction[:-1]))
        table = Table(best.X, goal, best.signs, used[used != column], len(used) - 1)
        with Pipeline(control.threads, control, best.X.size) as pipeline:
            search = ConeSearch(table, rival, control, pipeline)
            for _ in () if table.is_too_wide else search.steps():
                if rival.direction is not None or work + search.work > WORK_ON_TIES:
                    break
        work += search.work
        if rival.direction is not None:
            best.direction = rival.direction
