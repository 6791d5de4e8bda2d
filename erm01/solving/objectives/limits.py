"""The best rule under a budget or above a recall floor.

The hull's edge at the limit gives a first rule and a bound. The family's own search closes the gap.
"""

from math import ceil, floor

from erm01_solvers.goals.bar import clears
from erm01_solvers.goals.goal import Goal
from erm01_solvers.search.control import WORK_PER_SECOND, Control
from erm01_solvers.solution import Solution

from ...families.classifier import Classifier, held_to_objective
from ...families.family import Family, Found, Guide
from ...problem.checked import Problem
from .hull import Corner, Hull
from .turns import FamilyStage, Turns

# Of what a proof's limits allow: for the hull, and for each of its searches.
HULL_SHARE, SEARCH_SHARE = 1 / 3, 1 / 12
# Where the family's search cannot go on, only the hull's bound can rise. It gets the turns of so much work.
WORK_AFTER_AN_OBSTACLE = 40.0


def best_within_limit(
    problem: Problem, family: Family, solver: str, control: Control, start: Classifier | None = None
) -> Found:
    hull = Hull(problem, family, solver, control, start)
    goal, turns, searched = hull.goal, Turns(hull), 1.0

    def report() -> None:
        control.report(min(_risk(hull, _best(hull)), searched), _risk_at(hull, _hull_bound(hull)))

    def on_bounds(cost: float, *_: object) -> None:
        """The family's search reports its best rule's main figure in ticks, negated where that is a gain."""
        nonlocal searched
        searched = min(searched, _risk_at(hull, int(abs(cost))))
        report()

    hull.on_step = report
    earlier: list[Corner] = []  # the best of the family's searches so far, once there is one
    bounds: list[int] = []
    with control.catching_ctrl_c():
        turns.give_hull_its_turn()
        while not earlier or (turns.price_has_moved and not control.is_stopped):
            stage, guide = FamilyStage(control, turns, on_bounds), turns.guide()
            guide = guide._replace(corners=(*(rule.classifier for rule in earlier), *guide.corners))
            reached = family.search_for(problem, goal, stage, guide)
            hull.work, found = stage.end(), hull.corner_of(reached.classifier)
            if not goal.allows(found.sums):
                raise RuntimeError(
                    "The search returned a rule that breaks its limit. Please report this bug."
                )
            earlier = [_best_of(goal, found, *earlier)]
            bounds.append(reached.bound)
        if reached.obstacle and not stage.is_stopped:
            turns.give_hull_its_turn(max(WORK_AFTER_AN_OBSTACLE - hull.work, 0))
    # A stop may come before the family's search has found anything, and the corners lie far from the limit.
    best = _best_of(goal, *earlier, _best(hull), *(_cut_corners(hull) if stage.is_stopped else ()))
    bound = (min if goal.caps_load else max)(*bounds, _hull_bound(hull))
    return Found(
        best.classifier, Solution(best.classifier, _risk_at(hull, bound), reached.solver, reached.obstacle)
    )


def guide_at_limit(problem: Problem, family: Family, control: Control) -> Guide:
    """For a proof, which may be written long after the solve, and must leave time for its own steps."""
    hull, allowed = Hull(problem, family, "auto", control), control.allowed_work / WORK_PER_SECOND
    is_timed = control.work_limit > allowed  # under a tighter work limit, a run must repeat exactly
    while (edge := hull.edge_at_limit) and not (control.is_stopped or hull.work >= HULL_SHARE * allowed):
        if (
            hull.is_final(edge.slope)
            or hull.attempts(edge.slope)
            or (is_timed and control.elapsed > control.remaining)
        ):
            break
        hull.search(edge.slope, edge.low.classifier, SEARCH_SHARE * allowed)
    return hull.guide()


def _best_of(goal: Goal, best: Corner, *rivals: Corner) -> Corner:
    """Of those that tie, the first."""
    for rival in rivals:
        if clears(goal.bar(best.sums), *rival.sums):
            best = rival
    return best


def _best(hull: Hull) -> Corner:
    allowed = [corner for corner in hull.corners if hull.goal.allows(corner.sums)]
    if not allowed:  # rounding tied the constant that catches all to a corner that falls just short
        return hull.corner_of(hull.family.constant(hull.problem, hull.goal.constant_is_positive))
    return allowed[-1] if hull.goal.caps_load else allowed[0]


def _cut_corners(hull: Hull) -> list[Corner]:
    """Those beside the limit, each with its threshold moved to it."""
    ruling = (corner.classifier for corner in hull.edge_at_limit or () if corner.classifier.used_features)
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
