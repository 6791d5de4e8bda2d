"""The rule of most F1, by Dinkelbach's method.

F1 is the gain over the load plus a constant. So the rules of one F1 lie on a line, and a search at the slope
of the best rule's line finds a better rule or proves that there is none.
"""

from fractions import Fraction

from erm01_solvers.search.control import Control
from erm01_solvers.solution import Solution

from ...families.family import Family, Found
from ...problem.checked import Problem
from .hull import Corner, Hull, Slope

SLOPE_DENOMINATOR = 10**13  # far finer than the gap that `optimal` allows


def best_f1(problem: Problem, family: Family, solver: str, control: Control) -> Found:
    hull = Hull(problem, family, solver, control)
    gain, load = hull.goal.gain, hull.goal.load
    positives = (
        Fraction(hull.terms.total_positive) / Fraction(hull.terms.total) * load.total
    )  # in ticks of load

    def f1(gained: Fraction | int, loaded: Fraction | int) -> Fraction:
        return 2 * positives * gained / gain.total / (positives + loaded)

    def best() -> Corner:
        return max(hull.corners, key=lambda corner: f1(*corner.sums))

    def least_risk() -> float:
        """The bound on the gain is concave, so its F1 peaks at an end or where two of its lines meet."""
        lines = [(Slope(0, 1), Fraction(-gain.total)), *hull.lines()]
        meetings = (
            (least * other.run - other_least * slope.run) / crossing
            for place, (slope, least) in enumerate(lines)
            for other, other_least in lines[:place]
            if (crossing := slope.rise * other.run - other.rise * slope.run)
        )
        loads = [Fraction(0), Fraction(load.total), *(at for at in meetings if 0 < at < load.total)]
        return float(
            1 - max(f1(hull.most_gain(at) + gain.tie, max(at - load.tie, Fraction(0))) for at in loads)
        )

    hull.on_step = lambda: control.report(float(1 - f1(*best().sums)), least_risk())
    with control.catching_ctrl_c():
        while not control.is_stopped:
            sums, classifier = best()
            ratio = (
                Fraction(sums.gain * load.total) / gain.total / (positives + sums.load)
            ).limit_denominator(SLOPE_DENOMINATOR)
            ratio *= Fraction(gain.total, load.total)
            if hull.is_final(slope := Slope(ratio.numerator, ratio.denominator)):
                break
            hull.search(slope, classifier)
    classifier = best().classifier
    return Found(classifier, Solution(classifier, least_risk(), hull.solver_used, hull.obstacle))
