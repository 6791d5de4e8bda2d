"""Under a budget or a recall floor the checker searches by itself. A proof only says on which columns."""

from collections.abc import Callable
from functools import partial

import numpy as np

from erm01_checker import SMALLEST
from erm01_checker.linear.cones import MOST_RAYS
from erm01_checker.linear.faces import CLEARANCE, LEAST_CLEARANCE, Face, faces, reduced
from erm01_checker.linear.rules import Hyperplanes
from erm01_checker.linear.scope import Scope
from erm01_checker.linear.targets import FACES, SUBSETS, Rows, rule_out_stumps, search, subsets_of
from erm01_checker.rules import Target

from ...arrays import Floats
from ...proof_fields import floats, packed, whole
from ...search.blas import single_threaded_blas
from ...search.control import Control
from ..cones.faces import MOST_COORDINATES, MOST_FACES, proposed_relation
from ..cones.table import distinct_columns
from .certificate import change_of_columns, differences_for

TRIED_BATCHES = 120  # of the checker's own search: about half a second
NEAR = 1e-9  # of a total


class _Unfinished(Exception):
    pass


def prove_target(
    rules: Hyperplanes, target: Target, control: Control, hull_suffices: Callable[[], bool]
) -> bytes | None:
    """It runs the start of the checker's search, which is all of it on a small table.

    Beyond that it relies on the solver's cones, if it was they that proved the rule optimal.
    """
    rule_out_stumps(rules.scope, target, control.check)
    if rules.max_features == 1:
        return b""
    scope, rules.too_fine = rules.scope.changed(
        differences := differences_for(rules.scope, control), control.check
    )
    if rules.too_fine:
        return None
    rows, steps, batches = Rows(scope, target, control.check), [change_of_columns(differences)], 0

    def watch(done: float | None = None) -> None:
        nonlocal batches
        control.check()
        if (batches := batches + (done is None)) > TRIED_BATCHES:
            raise _Unfinished

    with single_threaded_blas():
        if control.run_interruptibly(partial(_has_room_for_all, scope), 20 * scope.X.size):
            steps.append(whole(FACES))
            found = faces(rows.z, rows.signs, partial(_relation_on, rows, steps, control))
            tried = partial(search, rows, sorted(found, key=len), len(found), min(found.values()))
            if max(map(len, found)) > min(scope.size + 1, MOST_RAYS):
                return None
        else:
            steps.append(whole(SUBSETS))
            tried = partial(search, rows, *subsets_of(rows, scope), CLEARANCE)
        try:
            tried(watch)
        except _Unfinished:
            if not _is_next_to(rules, target) or hull_suffices():
                return None
    return packed(b"".join(steps))


def _has_room_for_all(scope: Scope) -> bool:
    if scope.size == len(scope.signs):
        return True
    return (
        len(np.union1d(distinct_columns(scope.X, scope.signs, scope.included), scope.included)) <= scope.size
    )


def _relation_on(rows: Rows, steps: list[bytes], control: Control, face: Face, clearance: float) -> Floats:
    """One that the checker accepts, or else zeros. It is added to the steps."""
    control.check()
    z, signs, relation = rows.z[list(face)], rows.signs[list(face)], np.zeros(len(face))
    is_tried = 2 < len(face) <= 4 * MOST_COORDINATES and len(steps) < 2 * MOST_FACES
    if is_tried and (proposed := proposed_relation(z)) is not None:
        proposed *= np.abs(proposed) >= SMALLEST
        if reduced(z, signs, proposed, clearance)[1] > LEAST_CLEARANCE:
            relation = proposed
    steps.append(floats(relation))
    return relation


def _is_next_to(rules: Hyperplanes, target: Target) -> bool:
    """Whether the proof's own rule only just misses the target, so that the solver called it optimal."""
    gain, load, least_gain, most_load = target
    lacks, exceeds = least_gain - int(gain @ rules.called), int(load @ rules.called) - most_load
    return lacks <= 1 + NEAR * int(gain.sum()) and exceeds <= 1 + NEAR * int(load.sum())
