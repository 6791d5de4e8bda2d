"""A proof's bytes, for any family and objective: the claim, and the best steps that time allows."""

import io
from contextlib import suppress
from functools import partial
from math import ceil, inf
from typing import Any, NamedTuple

import numpy as np

from erm01_checker import ProofError
from erm01_checker.claim import read_rules
from erm01_checker.fields import MAGIC, VERSIONS, Fields
from erm01_checker.objectives import LEEWAY, PRICE, F1Claim, LimitClaim, RiskClaim
from erm01_checker.rules import Losses, Target
from erm01_checker.ticks import FAMILY_STEPS, NO_STEPS, Ladder
from erm01_solvers.proof_fields import floats, packed, whole
from erm01_solvers.search.control import Control, Stopped
from erm01_solvers.tolerances import TIE

from ...families.classifier import Classifier
from ...families.family import Guide
from ...families.proofs import Proofs
from ...problem.objectives import ObjectiveTerms
from ..objectives.limits import guide_at_limit
from .objective import checkers_objective

PRICE_ROUNDING = 1e-12  # of all the priced costs: more than the solver and the checker differ by
FIRST_TRY = 0.7  # of the time under a limit; the rest is for the hull's bound, if that fails


class Proof(NamedTuple):
    content: bytes
    bound: float
    too_fine: bool


class Shown(NamedTuple):
    bound: float
    steps: bytes


def write_proof(proofs: Proofs[Any, Any], classifier: Classifier, bound: float, control: Control) -> Proof:
    """Aims at `bound`, which the solver has shown. It reads its own statement as the checker will."""
    X, objective = proofs.problem.X, checkers_objective(proofs.problem.terms)
    head = MAGIC + VERSIONS[-1] + whole(X.shape[1]) + whole(proofs.code)
    head += whole(objective.kind) + floats(objective.share) + proofs.statement(classifier)
    with np.errstate(all="ignore"):
        rules = read_rules(Fields(io.BytesIO(packed(head)), X.size), X, objective)
        claim, writer = objective.claim(rules), _Writer(proofs, rules, control)
        bound = min(bound, claim.risk)
        if isinstance(claim, RiskClaim):
            shown = writer.climbed(claim.ladder, bound)
        elif isinstance(claim, F1Claim):
            shown = writer.climbed(claim.ladder(1 - bound), bound, floats(1 - bound))
        else:
            assert isinstance(claim, LimitClaim)
            shown = writer.within_limit(claim, bound)
    content = packed(head + floats([claim.risk, shown.bound])) + shown.steps
    if isinstance(claim, LimitClaim):
        return Proof(content, claim.risk_at(claim.target(shown.bound)), rules.too_fine)
    return Proof(content, shown.bound, rules.too_fine)


class _Writer:
    def __init__(self, proofs: Proofs[Any, Any], rules: Any, control: Control) -> None:
        self._proofs, self._rules, self._control = proofs, rules, control
        self._guide: Guide | None = None

    def climbed(self, ladder: Ladder, figure: float, lead: bytes = b"") -> Shown:
        # Rounding the weights down takes a tick at most from each row.
        need, steps = min(ladder.ticks_at(figure), ladder.cap) * (1 - TIE) - len(ladder.cost), None
        if need > 0:
            with suppress(Stopped):
                losses = Losses(ladder.cost, ladder.cap, ceil(need))
                steps = self._proofs.prove_loss(self._rules, losses, self._control)
        if steps is None:
            return Shown(ladder.figure_at(0), packed(lead + whole(NO_STEPS)))
        return Shown(ladder.figure_at(steps.shown), packed(lead + whole(FAMILY_STEPS)) + steps.packed)

    def within_limit(self, claim: LimitClaim, bound: float) -> Shown:
        """The rows alone may show it. If the family's steps cannot, its hull may show a part."""
        target = claim.target(bound)
        best = self._priced(claim, target, _knapsack_price(claim, target), -inf)
        if best.bound < bound - LEEWAY / 2:
            if (steps := self._ruled_out(claim, target)) is not None:
                return Shown(bound, packed(whole(FAMILY_STEPS)) + steps)
            guide = self._guided(claim, self._control)
            if guide.price is not None:
                best = max(best, self._priced(claim, target, guide.price, guide.least_cost))
        if claim.is_out_of_reach(claim.target(min(best.bound, bound))):
            return Shown(0.0, packed(whole(NO_STEPS)))
        return Shown(min(best.bound, bound), best.steps)

    def _ruled_out(self, claim: LimitClaim, target: Target) -> bytes | None:
        control = self._control
        clock = control.extended((FIRST_TRY - 1) * min(max(control.remaining, 0), 1e300))
        clock.threads, clock.work_limit, clock.on_compile = (
            control.threads,
            control.work_limit,
            control.on_compile,
        )
        with suppress(Stopped, ProofError):
            control.check()
            return self._proofs.prove_target(
                self._rules, target, clock, partial(self._guided, claim, control)
            )
        return None

    def _priced(self, claim: LimitClaim, target: Target, price: float, least_cost: float) -> Shown:
        """From a bound on `load - price * gain`."""
        rounding = PRICE_ROUNDING * (claim.load.total + price * claim.gain.total)
        most_loss = max(least_cost - rounding - claim.ladder(price, 0).figure_at(0), 0)
        ladder = claim.ladder(price, most_loss)
        least, steps = self.climbed(ladder, inf, whole(PRICE) + floats([price, most_loss]))
        least -= rounding / 100
        if claim.caps_load:
            gain = (target.most_load - least) / price if price else inf
            reached = target._replace(least_gain=int(min(gain, claim.gain.total)) + 1)
        else:
            reached = target._replace(most_load=ceil(least + price * target.least_gain) - 1)
        return Shown(claim.risk_at(reached), steps)

    def _guided(self, claim: LimitClaim, control: Control) -> Guide:
        """The solver counts in units of its own."""
        if self._guide is None:
            problem = self._proofs.problem
            assert isinstance(problem.terms, ObjectiveTerms)
            goal, guide = problem.terms.goal, guide_at_limit(problem, self._proofs.family, control)
            load, gain = claim.load.total / goal.load.total, claim.gain.total / goal.gain.total
            price = guide.price and guide.price * load / gain
            self._guide = Guide(guide.corners, price, guide.least_cost * load)
        return self._guide


def _knapsack_price(claim: LimitClaim, target: Target) -> float:
    """The load for each gain of the row at which the limit is met, where the best rows are taken first."""
    gain, load = target.gain[target.gain > 0], target.load[target.gain > 0]
    order = (load / gain).argsort()
    summed, limit = (load, target.most_load) if claim.caps_load else (gain, target.least_gain)
    last = order[min(int(np.searchsorted(summed[order].cumsum(), limit)), len(order) - 1)]
    return float(load[last] / gain[last])
