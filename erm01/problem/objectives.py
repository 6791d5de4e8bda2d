"""The risks that are no sum of costs: under a budget, above a recall floor, and one minus F1."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats
from erm01_solvers.goals.goal import Goal
from erm01_solvers.goals.thresholds import best_cuts
from erm01_solvers.sweep import between

from ..errors import InputError
from .options import LEAST_MISS_COST, MOST_MISS_COST, RiskOptions
from .risk import RiskTerms

SCORE_ROUNDING = 1e-12  # of the largest score: closer ones may be equal rows that were summed in two orders


@dataclass(frozen=True, eq=False)
class ObjectiveTerms(RiskTerms):
    """Its risk depends on two sums over the rows called positive: of `positive`, and of `marginal`."""

    zero_one: RiskTerms  # the 0-1 risk of the same rows. Where their labelling is unknown, one stands in.

    @classmethod
    def of(cls, labelled: Flags, risk: RiskOptions) -> "ObjectiveTerms":
        if not risk.sample_weight[labelled].any():
            raise InputError("No row is labelled, so there is no recall to measure; label at least one.")
        options = risk.without_objective()
        if risk.lacks_labelling:  # neither recall nor workload depends on its value
            is_single = risk.sampling == "single"
            options = (
                replace(options, propensity=np.ones(len(labelled)))
                if is_single
                else replace(options, prior=0.5)
            )
        plain = RiskTerms.of(labelled, options)
        return cls(**vars(replace(plain, options=risk)), zero_one=plain)

    @property
    def plain(self) -> RiskTerms:
        return self.zero_one

    @property
    def has_large_costs(self) -> bool:
        return False

    @cached_property
    def goal(self) -> Goal:
        """F1 has no limit, which is a budget of all the rows."""
        budget, floor = self.options.budget, self.options.min_recall
        return Goal.of(self.positive, self.marginal, floor is None, floor or budget or 1)

    def risk(self, predictions: Flags) -> float:
        found = float(self.positive[predictions].sum()) / self.total
        return float(self.risk_of_shares(self.total_positive / self.total, found, self.share(predictions)))

    def risk_within_limit(self, predictions: Flags) -> float:
        """The expected risk once rows drawn at random are dropped, or added, until the limit is kept."""
        budget, floor = self.options.budget, self.options.min_recall
        recall = float(self.positive[predictions].sum()) / self.total_positive
        workload = self.share(predictions)
        if budget is not None and workload > budget:
            return 1 - recall * budget / workload
        if floor is not None and recall < floor:
            return workload + (1 - workload) * (floor - recall) / (1 - recall)
        return self.risk(predictions)

    def risk_of_shares(self, positive: Any, found: Any, called: Any) -> Any:
        if self.options.budget is not None:
            return 1 - found / positive
        return called if self.options.min_recall is not None else 1 - 2 * found / (positive + called)

    def true_risk(self, predictions: Flags, truth: Flags) -> float:
        shares = np.array([self.share(truth), self.share(truth & predictions), self.share(predictions)])
        with np.errstate(invalid="ignore"):  # NaN where no row is truly positive
            return float(self.risk_of_shares(*shares))

    def risk_at_cost(self, cost: float) -> float:
        """Its searches give their figures as risks."""
        return cost

    def doubts(self) -> list[str]:
        plain = self.plain
        return plain.doubts_of_weights() if self.options.lacks_labelling else plain.doubts()

    def ranking_options(self) -> dict[str, Any]:
        """Risk options for a fit whose scores are to be cut afterwards. They weigh both classes alike."""
        if self.options.lacks_labelling:  # a constant propensity leaves the order of the rows as it is
            share = float(self.weight[self.labelled].sum() / self.weight.sum())
            labelling: dict[str, Any] = {"propensity": 1, "sampling": "single"}
        else:
            share, labelling = self.total_positive / self.total, {}
        miss_cost = float(np.clip(1 / share - 1, max(LEAST_MISS_COST, 1), MOST_MISS_COST))
        return labelling | {"miss_cost": miss_cost, "budget": None, "min_recall": None, "objective": "risk"}

    def best_threshold(self, scores: Floats) -> float:
        """For the rule that is positive above it. It is -inf or inf where a constant is best."""
        order = scores.argsort()
        ordered = scores[order]
        ends = np.flatnonzero(np.diff(ordered) > SCORE_ROUNDING * np.abs(ordered).max())
        ranks = np.empty(len(scores))
        ranks[order] = np.searchsorted(ends, np.arange(len(scores)))
        if self.options.has_limit:
            cut = best_cuts(ranks, self.goal)[0].threshold
        else:
            found, called = (
                np.bincount(ranks.astype(np.intp), own)[::-1].cumsum()
                for own in (self.positive, self.marginal)
            )
            cut = len(ends) - int(self.risk_of_shares(self.total_positive, found, called).argmin()) - 0.5
        if not 0 < cut < len(ends):
            return float(np.copysign(np.inf, cut))
        return between(ordered[ends[int(cut)]], ordered[ends[int(cut)] + 1])
