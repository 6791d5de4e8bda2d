"""The best rule under a budget or above a recall floor.

The hull's edge at the limit gives a first rule and a bound. The family's own search then closes the gap.
"""

from math import ceil, floor

from erm01_solvers.goals.bar import clears
from erm01_solvers.search.control import WORK_PER_SECOND, Control
from erm01_solvers.search.stage import Stage
from erm01_solvers.solution import Solution

from ...families.classifier import Classifier, held_to_objective
from ...families.family import Family, Found, Guide
from ...problem.checked import Problem
from .hull import Corner, Edge, Hull

# Of what the limits allow: for the hull, and for each of its searches.
HULL_SHARE, SEARCH_SHARE = 1 / 3, 1 / 12


def best_within_limit(
    problem: Problem, family: Family, solver: str, control: Control, start: Classifier | None = None
) -> Found:
    hull = Hull(problem, family, solver, control, start)
    goal = hull.goal

    def report(searched: float = 1.0) -> None:
        control.report(min(_risk(hull, _best(hull)), searched), _risk_at(hull, _hull_bound(hull)))

    hull.on_step = report
    with control.catching_ctrl_c():
        if family.is_guided:
            _find_edge(hull, control)
        stage = Stage(control, hull.work)
        stage.forecast.is_partial = False
        # The family's search reports its best rule's main figure in ticks, negated where that is a gain.
        stage.journal, stage.on_bounds = (
            control.journal,
            lambda cost, *_: report(_risk_at(hull, int(abs(cost)))),
        )
        reached = family.search_for(problem, goal, stage, _guide(hull))
        stage.end()
    found = hull.corner_of(reached.classifier)
    if not goal.allows(found.sums):
        raise RuntimeError("The search returned a rule that breaks its limit. Please report this bug.")
    # A stop may come before the family's search has found anything, and the corners lie far from the limit.
    best = found
    for rival in (_best(hull), *(_cut_corners(hull) if stage.is_stopped else ())):
        if clears(goal.bar(best.sums), *rival.sums):
            best = rival
    bound = (min if goal.caps_load else max)(reached.bound, _hull_bound(hull))
    return Found(
        best.classifier, Solution(best.classifier, _risk_at(hull, bound), reached.solver, reached.obstacle)
    )


def guide_at_limit(problem: Problem, family: Family, control: Control) -> Guide:
    """For a proof, which may be written long after the solve."""
    hull = Hull(problem, family, "auto", control)
    _find_edge(hull, control)
    return _guide(hull)


def _find_edge(hull: Hull, control: Control) -> None:
    """Work is counted, so the same options give the same corners on any machine that is not far slower."""
    allowed = control.allowed_work / WORK_PER_SECOND
    is_timed = control.work_limit > allowed  # under a tighter work limit, a run must repeat exactly
    while (edge := _edge_at_limit(hull)) and not (control.is_stopped or hull.work >= HULL_SHARE * allowed):
        if (
            hull.is_final(edge.slope)
            or hull.attempts(edge.slope)
            or (is_timed and control.elapsed > control.remaining)
        ):
            return
        hull.search(edge.slope, edge.low.classifier, SEARCH_SHARE * allowed)


def _edge_at_limit(hull: Hull) -> Edge | None:
    """From a corner that keeps to the limit to one that does not. With none, the last or the first edge."""
    edges, allows = hull.edges, hull.goal.allows
    crossing = [edge for edge in edges if allows(edge.low.sums) != allows(edge.high.sums)]
    return next(iter(crossing or (edges[-1:] if hull.goal.caps_load else edges[:1])), None)


def _guide(hull: Hull) -> Guide:
    def distance(corner: Corner) -> int:
        return abs((corner.sums.load if hull.goal.caps_load else corner.sums.gain) - hull.goal.limit)

    corners = tuple(corner.classifier for corner in sorted(hull.corners, key=distance))
    if (edge := _edge_at_limit(hull)) and (slope := edge.slope) in hull.least_costs:
        least = hull.least_costs[slope] / slope.rise
        # Less the rounding of these quotients.
        return Guide(
            corners,
            slope.run / slope.rise,
            least - 1e-15 * (abs(least) + slope.run / slope.rise * hull.goal.gain.total),
        )
    # An edge that is not yet proved still has about the right slope.
    return Guide(corners, edge.slope.run / edge.slope.rise if edge else None)


def _best(hull: Hull) -> Corner:
    allowed = [corner for corner in hull.corners if hull.goal.allows(corner.sums)]
    if not allowed:  # rounding tied the constant that catches all to a corner that falls just short
        return hull.corner_of(hull.family.constant(hull.problem, hull.goal.constant_is_positive))
    return allowed[-1] if hull.goal.caps_load else allowed[0]


def _cut_corners(hull: Hull) -> list[Corner]:
    """Those beside the limit, each with its threshold moved to it."""
    ruling = (corner.classifier for corner in _edge_at_limit(hull) or () if corner.classifier.used_features)
    return [hull.corner_of(held_to_objective(classifier, hull.problem)) for classifier in ruling]


def _hull_bound(hull: Hull) -> int:
    limit = hull.goal.limit
    return floor(hull.most_gain(limit)) if hull.goal.caps_load else ceil(hull.least_load(limit))


def _risk(hull: Hull, corner: Corner) -> float:
    goal = hull.goal
    return 1 - corner.sums.gain / goal.gain.total if goal.caps_load else corner.sums.load / goal.load.total


def _risk_at(hull: Hull, bound: int) -> float:
    """A bound in ticks as one on the risk, less what rounding to ticks may hide."""
    gain, load = hull.goal.gain, hull.goal.load
    return max(
        1 - (bound + gain.tie) / gain.total if hull.goal.caps_load else (bound - load.tie) / load.total, 0
    )
