"""Giving a fitted rule its chances."""

from dataclasses import replace

from ..problem.chances.estimate import estimated_chances
from ..problem.chances.rows import PlacedRows
from ..problem.chances.table import Deferred
from ..problem.checked import Problem
from .classifier import Fitted


def with_chances(classifier: Fitted, problem: Problem, minimises_risk: bool = True) -> Fitted:
    """A rule that was fitted on the problem, for raw rows and with its chances.

    It keeps any that it has, and gets none where no row is labelled.
    """
    terms, deferred = problem.terms, classifier._chances
    if deferred is None and terms.total_positive:
        rows = PlacedRows.of(classifier._places(problem.X), terms)
        break_even = 1 / (1 + terms.options.miss_cost) if minimises_risk and terms.options.is_plain else None
        deferred = Deferred(lambda: estimated_chances(rows, classifier._layout(), break_even))
    encoding = problem.encoding or classifier.encoding
    return replace(classifier, encoding=encoding, label=problem.label, _chances=deferred)


def with_chances_now(classifier: Fitted, problem: Problem, minimises_risk: bool = True) -> Fitted:
    """For one rule of many, which would otherwise each hold a score for every row."""
    fitted = with_chances(classifier, problem, minimises_risk)
    if fitted._chances:
        fitted._chances.get()
    return fitted
