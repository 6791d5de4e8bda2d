"""SAR-EM: p(s = 1 | x) = p(y = 1 | x) e(x), both factors logistic, with the true class y hidden."""

import warnings
from contextlib import suppress

import numpy as np
from scipy.special import expit, log_expit
from sklearn.exceptions import ConvergenceWarning

from erm01_solvers.arrays import Floats
from erm01_solvers.search.control import Stopped

from ...errors import PUWarning
from ...wording import option
from ..fitting.design import Design
from ..fitting.newton import minimise_smooth
from ..fitting.objective import SurrogateRisk
from ..risk import RiskTerms
from ..scorer import LinearScorer
from .clock import Clock

TOLERANCE = 1e-6  # on the largest change of a standardised coefficient in a round
# Weak Gaussian priors keep the fit finite where the classes are separable, or every positive is labelled.
CLASS_PENALTY = 0.1
PROPENSITY_PENALTY = 1.0
INTERCEPT_PENALTY = 0.01


def fit_log_odds(
    X: Floats,
    names: tuple[str, ...] | None,
    terms: RiskTerms,
    columns: list[int],
    max_iter: int,
    clock: Clock,
) -> tuple[LinearScorer, bool]:
    """The log odds of the propensity, as a linear score over all columns, and whether the EM converged.

    At a stop, they are those of the last whole round.
    """
    if len(columns) == X.shape[1]:
        warnings.warn(
            "The propensity depends on every feature, so it is easily confused with the chance of being "
            f"positive. Name the few that drive the labelling in {option('propensity_features')}.",
            PUWarning,
            stacklevel=5,
        )
    model = _Model(X, terms, columns, clock)
    point, converged = _iterate(model, max_iter)
    if not (converged or clock.timed_out):
        warnings.warn(
            f"SAR-EM did not converge in {max_iter} rounds, so its propensities are unreliable. Use fewer "
            "propensity features, or from Python raise max_iter in erm01.estimate_propensity.",
            ConvergenceWarning,
            stacklevel=5,
        )
    narrow = model.propensity_design.scorer(model.halves(point)[1])
    coef = np.zeros(X.shape[1])
    coef[columns] = narrow.coef
    return LinearScorer(coef, narrow.intercept, names), converged


class _Model:
    """A point holds the class model's coefficients, then the propensity model's."""

    def __init__(self, X: Floats, terms: RiskTerms, columns: list[int], clock: Clock) -> None:
        self.clock, self.round = clock, 0
        self.labelled, self.weight = terms.labelled, terms.weight
        self.propensity_design = Design(X[:, columns], terms.weight)
        self.class_rows, self.propensity_rows = (
            Design(X, terms.weight).rows,
            self.propensity_design.rows,
        )
        self.penalty = np.concatenate(
            [_penalty(self.class_rows, CLASS_PENALTY), _penalty(self.propensity_rows, PROPENSITY_PENALTY)]
        )

    def halves(self, point: Floats) -> list[Floats]:
        return np.split(point, [self.class_rows.shape[1]])

    def fitted(self, risk: SurrogateRisk, start: Floats) -> Floats:
        words = f"round {self.round}"
        return self.clock.step(words, lambda: minimise_smooth(risk, start)[0], work=50 * risk.rows.size)

    def start(self) -> Floats:
        """Labelled against unlabelled at equal weight, and a propensity of one half."""
        labelled, unlabelled = self.weight * self.labelled, self.weight * ~self.labelled
        classes, propensity = self.halves(np.zeros(len(self.penalty)))
        balanced = labelled * (unlabelled.sum() / labelled.sum())
        risk = SurrogateRisk(self.class_rows, balanced, unlabelled, self.halves(self.penalty)[0])
        return np.concatenate([self.fitted(risk, classes), propensity])

    def step(self, point: Floats) -> Floats:
        """Expect each row's class, then fit both models to the expected rows."""
        (classes, propensity), penalties = self.halves(point), self.halves(self.penalty)
        odds_if_unlabelled = self.class_rows @ classes + log_expit(-(self.propensity_rows @ propensity))
        positive = self.weight * np.where(self.labelled, 1, expit(odds_if_unlabelled))
        class_risk = SurrogateRisk(self.class_rows, positive, self.weight - positive, penalties[0])
        propensity_risk = SurrogateRisk(
            self.propensity_rows, positive * self.labelled, positive * ~self.labelled, penalties[1]
        )
        return np.concatenate([self.fitted(class_risk, classes), self.fitted(propensity_risk, propensity)])

    def log_posterior(self, point: Floats) -> float:
        classes, propensity = self.halves(point)
        a, b = self.class_rows @ classes, self.propensity_rows @ propensity
        unlabelled = np.logaddexp(log_expit(-a), log_expit(a) + log_expit(-b))
        likelihood = np.where(self.labelled, log_expit(a) + log_expit(b), unlabelled)
        return float(self.weight @ likelihood - self.penalty @ point**2 / 2)


def _penalty(rows: Floats, on_slopes: float) -> Floats:
    return np.append(np.full(rows.shape[1] - 1, on_slopes), INTERCEPT_PENALTY)


def _iterate(model: _Model, max_iter: int) -> tuple[Floats, bool]:
    point = np.zeros(len(model.penalty))
    with suppress(Stopped):
        point = model.start()
        while model.round < max_iter:
            model.round += 1
            previous, point = point, _round(model, point)
            if np.abs(point - previous).max() <= TOLERANCE:
                return point, True
    return point, False


def _round(model: _Model, point: Floats) -> Floats:
    """Two EM steps, then a leap along their path if that does better: plain EM crawls."""
    once = model.step(point)
    twice = model.step(once)
    velocity, bend = once - point, twice - 2 * once + point
    leap = np.linalg.norm(velocity) / np.linalg.norm(bend) if bend.any() else 1.0
    to_beat = model.log_posterior(twice)
    while leap > 1.5:
        landed = model.step(point + 2 * leap * velocity + leap**2 * bend)
        if model.log_posterior(landed) >= to_beat:
            return landed
        leap /= 3
    return twice
