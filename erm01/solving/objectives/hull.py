"""The convex hull of a family's rules in the plane of (load, gain): of workload and recall.

Every propensity, prior and miss cost gives the costs `load - k * gain`, for some k. So the best rule at any
of them is a corner of this hull, and a search at the slope between two known corners either finds another
or proves that edge.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from math import frexp, gcd, inf, ldexp
from typing import Any, NamedTuple

import numpy as np

from erm01_solvers.arrays import Floats, are_whole
from erm01_solvers.goals.goal import Sums
from erm01_solvers.search.control import Control
from erm01_solvers.search.forecast import Forecast
from erm01_solvers.search.stage import Stage
from erm01_solvers.solution import Solution
from erm01_solvers.tolerances import ROUNDOFF

from ...families.classifier import Classifier
from ...families.family import Family, Guide
from ...problem.checked import Problem
from ...problem.objectives import ObjectiveTerms
from ...problem.scorer import called_positive

JOURNAL_KEY = "hull"
EDGE_GAP = Fraction(1, 10**9)  # in recall: an edge that no rule passes by more is proved


class Corner(NamedTuple):
    sums: Sums
    classifier: Classifier


class Slope(NamedTuple):
    """It stands for the costs `rise * load - run * gain`, which are the same all along a line of it."""

    rise: int
    run: int

    @classmethod
    def between(cls, low: Sums, high: Sums) -> "Slope":
        rise, run = high.gain - low.gain, high.load - low.load
        return cls(rise // gcd(rise, run), run // gcd(rise, run))

    def cost(self, sums: Sums) -> int:
        return self.rise * sums.load - self.run * sums.gain


class Edge(NamedTuple):
    low: Corner
    high: Corner

    @property
    def slope(self) -> Slope:
        return Slope.between(self.low.sums, self.high.sums)


@dataclass(frozen=True)
class HullState:
    classifiers: list[dict[str, Any]]
    least_costs: list[tuple[int, int, float]]  # each after its slope
    unfinished: dict[str, Any]
    attempts: dict[str, int]


class Hull:
    """The corners found so far, and for each slope that was searched, a bound on the cost."""

    def __init__(
        self, problem: Problem, family: Family, solver: str, control: Control, start: Classifier | None = None
    ) -> None:
        """A `start` must be of the family."""
        assert isinstance(problem.terms, ObjectiveTerms)
        self.problem, self.terms, self.goal = problem, problem.terms, problem.terms.goal
        self.family, self.solver, self.control = family, solver, control
        self.solver_used, self.work = solver, 0.0
        self.obstacle: str | None = None
        self.on_step: Callable[[], None] = lambda: None  # now and then, during a search
        self.corners: list[Corner] = []
        self.least_costs: dict[Slope, float] = {}
        self._attempts: dict[str, int] = {}
        self._unfinished: dict[str, Any] = {}  # the open work of the searches that were stopped
        self._running: tuple[str, Stage] | None = None
        self._is_aside = False
        for positive in (False, True):
            self.add(family.constant(problem, positive))
        if start:
            self.add(start)
        if control.journal:
            if earlier := control.journal.earlier(JOURNAL_KEY, HullState):
                self._resume(earlier)
            control.journal.follow(JOURNAL_KEY, self._state)

    @property
    def edges(self) -> list[Edge]:
        return [Edge(*pair) for pair in pairwise(self.corners)]

    @property
    def edge_at_limit(self) -> Edge | None:
        """From a corner that keeps to the limit to one that does not. With none, the last or the first."""
        edges, allows = self.edges, self.goal.allows
        crossing = [edge for edge in edges if allows(edge.low.sums) != allows(edge.high.sums)]
        return next(iter(crossing or (edges[-1:] if self.goal.caps_load else edges[:1])), None)

    def guide(self) -> Guide:
        def distance(corner: Corner) -> int:
            return abs((corner.sums.load if self.goal.caps_load else corner.sums.gain) - self.goal.limit)

        corners = tuple(corner.classifier for corner in sorted(self.corners, key=distance))
        if not (edge := self.edge_at_limit):
            return Guide(corners)
        # An edge that is not yet proved still has about the right slope.
        price = edge.slope.run / edge.slope.rise
        least = self.least_costs.get(edge.slope, -inf) / edge.slope.rise
        # Less the rounding of these quotients.
        return Guide(corners, price, least - 1e-15 * (abs(least) + price * self.goal.gain.total))

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For searches in the middle of another, whose forecast they must leave alone."""
        self._is_aside = True
        try:
            yield
        finally:
            self._is_aside = False

    def corner_of(self, classifier: Classifier) -> Corner:
        return Corner(self.goal.sums(called_positive(classifier, self.problem.X)), classifier)

    def add(self, classifier: Classifier) -> None:
        """Of rules with equal sums, the earlier stays."""
        ordered = sorted(
            [*self.corners, self.corner_of(classifier)], key=lambda c: (c.sums.load, -c.sums.gain)
        )
        self.corners = []
        for corner in ordered:
            if self.corners and corner.sums.gain <= self.corners[-1].sums.gain + self.goal.gain.tie:
                continue
            while len(self.corners) > 1 and not self._juts_out(self.corners[-2], self.corners[-1], corner):
                self.corners.pop()
            self.corners.append(corner)

    def _juts_out(self, low: Corner, middle: Corner, high: Corner) -> bool:
        """By more than the rounding of its sums."""
        slope = Slope.between(low.sums, high.sums)
        rounding = slope.rise * self.goal.load.tie + slope.run * self.goal.gain.tie
        return slope.cost(middle.sums) < slope.cost(low.sums) - rounding

    def is_proved(self, slope: Slope, sums: Sums) -> bool:
        """Whether no rule lies above the line of this slope through these sums."""
        if slope not in self.least_costs:
            return False
        return (
            slope.cost(sums) - Fraction(self.least_costs[slope])
            <= EDGE_GAP * slope.run * self.goal.gain.total
        )

    def attempts(self, slope: Slope) -> int:
        """How many searches at this slope have used up their work."""
        return self._attempts.get(_name(slope), 0)

    def lines(self) -> Iterator[tuple[Slope, Fraction]]:
        """No rule costs less than this, at this slope."""
        return ((slope, Fraction(least)) for slope, least in self.least_costs.items())

    def most_gain(self, load: Fraction | int) -> Fraction:
        """No rule within this load gains more."""
        bounds = ((slope.rise * load - least) / slope.run for slope, least in self.lines())
        return min([Fraction(self.goal.gain.total), *bounds])

    def least_load(self, gain: int) -> Fraction:
        """No rule that reaches this gain has less load."""
        bounds = ((least + slope.run * gain) / slope.rise for slope, least in self.lines() if slope.rise)
        return max([Fraction(0), *bounds])

    def search(self, slope: Slope, start: Classifier, work_limit: float = inf) -> Solution[Any]:
        """For the rule of least cost at this slope. It goes on from any earlier search of it."""
        name, (cost, unit, rounding) = _name(slope), self._costs(slope)
        stage = Stage(self.control, self.work, work_limit, self._unfinished.pop(name, None))
        stage.on_bounds, self._running = lambda *_: self.on_step(), (name, stage)
        # The gap that a search may leave is a share of `total`, and counts here as a share of all the gain.
        total = float(min(slope.rise * self.goal.load.total, slope.run * self.goal.gain.total)) / unit
        priced = replace(self.problem, terms=replace(self.terms.plain, cost=cost, total=total))
        if self._is_aside:
            stage.forecast = Forecast()
        stage.forecast.forget()
        stage.forecast.is_partial = True
        classifier, solution = self.family.search(priced, stage, self.solver, start)
        self.work, self._running = stage.end(), None
        self.least_costs[slope] = max(solution.bound * unit - rounding, self.least_costs.get(slope, -inf))
        self.solver_used, self.obstacle = solution.solver, solution.obstacle
        self.add(classifier)
        if stage.is_stopped:
            self._attempts[name] = self.attempts(slope) + (not self.control.is_stopped)
            if stage.journal:
                self._unfinished[name] = stage.journal.state()
        else:
            self._attempts.pop(name, None)
        self.on_step()
        return solution

    def is_final(self, slope: Slope) -> bool:
        """Whether a search at this slope has run to its end, so that another would find nothing new."""
        return slope in self.least_costs and _name(slope) not in self._attempts

    def _costs(self, slope: Slope) -> tuple[Floats, float, float]:
        """The costs in some unit, that unit, and a bound on the rounding of any sum of them."""
        load, gain = float(slope.rise) * self.goal.load.values, float(slope.run) * self.goal.gain.values
        if are_whole(load + gain):
            return load - gain, 1.0, 0.0
        unit = ldexp(1.0, frexp(np.max(load + gain))[1])
        return (load - gain) / unit, unit, 8 * ROUNDOFF * float(np.sum(load + gain))

    def _state(self) -> HullState:
        running = {}
        if self._running and (journal := self._running[1].journal):
            running = {self._running[0]: journal.state()}
        classifiers = [corner.classifier.to_document() for corner in self.corners]
        least_costs = [(*slope, least) for slope, least in self.least_costs.items()]
        return HullState(classifiers, least_costs, self._unfinished | running, self._attempts)

    def _resume(self, state: HullState) -> None:
        columns, names = self.problem.X.shape[1], self.problem.names
        for document in state.classifiers:
            self.add(self.family.classifier.from_document(document, columns, names))
        self.least_costs = {Slope(rise, run): least for rise, run, least in state.least_costs}
        self._unfinished, self._attempts = state.unfinished, state.attempts


def _name(slope: Slope) -> str:
    return f"{slope.rise}/{slope.run}"
