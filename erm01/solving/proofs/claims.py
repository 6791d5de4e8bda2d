"""What a proof shows, in plain words and then exactly."""

from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, Context, Decimal
from typing import NamedTuple

import numpy as np

from erm01_solvers.exact_data import TOO_FINE

from ...columns.codes import Categories, Numbers, OneHot
from ...columns.encoding import Encoding
from ...families.proofs import Words
from ...problem.costs import CostTerms
from ...problem.propensity.estimate import PropensityEstimate
from ...problem.risk import RiskTerms

OPTIMAL = (
    "Optimal means that the two risks differ by at most 1e-9, or by that share of a risk above 1 in size."
)


class Measure(NamedTuple):
    """An objective in words."""

    name: str = "risk"  # of the figure that a reader cares for
    is_complement: bool = False  # whether the risk is 1 less that figure
    limit: str = ""  # under one, the figure is a share too
    meaning: str = "The risk is the share of errors, as estimated from the labels."
    definition: str = "The risk is the unbiased 0-1 risk of these labels, under the given options."

    @classmethod
    def of(cls, terms: RiskTerms) -> "Measure":
        """Where weights differ, another rule may do better by a mere count, so the plain words say so."""
        measure, propensity = cls._unweighted(terms), terms.options.propensity
        by_weight = "Rows count by their sample weights." * bool(np.ptp(terms.weight))
        by_propensity = ""
        if measure.limit and propensity is not None and np.ptp(propensity[terms.labelled]):
            by_propensity = "In the recall, each labelled row counts 1 / propensity times."
        return measure._replace(
            meaning=_joined(measure.meaning, by_weight, by_propensity),
            definition=_joined(measure.definition, by_weight, by_propensity),
        )

    @classmethod
    def _unweighted(cls, terms: RiskTerms) -> "Measure":
        if isinstance(terms, CostTerms):
            meaning = "The risk is the mean cost of a row, where one that is called negative costs nothing."
            return cls(meaning=meaning, definition="")
        options = terms.options
        rows = "the unlabelled rows" if options.sampling == "case-control" else "the rows"
        if options.has_limit:
            shares = (
                f"The workload is the share of {rows} that a rule calls positive, and the recall is that "
                "share of the labelled rows."
            )
            leeway = "The classifier itself keeps to the limit within 1e-10."
            if options.budget is not None:
                limit = f"a workload of at most {100 * options.budget:.10g}%"
                return cls("recall", True, limit, shares, f"The risk is 1 - recall. {leeway}")
            limit = f"a recall of at least {100 * (options.min_recall or 0):.10g}%"
            return cls("workload", False, limit, shares, f"The risk is the workload. {leeway}")
        if not options.is_plain:
            definition = (
                f"The risk is 1 - F1. F1 is twice the estimated positives among {rows} called positive, "
                "over the sum of those rows and all the estimated positives."
            )
            return cls("F1 score", True, "", "The F1 score is estimated from the labels.", definition)
        if options.miss_cost != 1:
            meaning = (
                "The risk is the mean cost of the errors, as estimated from the labels, with "
                f"{options.miss_cost:g} for a missed positive and 1 for a false alarm."
            )
            return cls(meaning=meaning)
        return cls()


@dataclass(frozen=True, kw_only=True)
class Claim:
    risk: float
    lower_bound: float
    optimal: bool
    estimated_propensity: PropensityEstimate | None
    too_fine: bool = False
    rivals: Words = field(repr=False)
    measure: Measure = field(repr=False)

    def __str__(self) -> str:
        return self.claim

    @property
    def claim(self) -> str:
        return f"{self.plain_claim}\n\nThe exact statement: {self.exact_claim}"

    @property
    def plain_claim(self) -> str:
        measure, rivals = self.measure, self.rivals
        better, beyond = ("higher", "above") if measure.is_complement else ("lower", "below")
        figure = f"{'an' if measure.name.startswith('F1') else 'a'} {measure.name}"
        among = f"Among the rules with {measure.limit}, no" if measure.limit else "No"
        within = measure.limit and f", with {measure.limit}"
        own, bound = Context(4).create_decimal(self.risk), _rounded_down(self.lower_bound, 4)
        if self.optimal:
            outcome = f"has a {better} {measure.name}. So the classifier is optimal."
        else:
            outcome = (
                f"has {figure} {beyond} {_in_words(measure, bound)}. "
                "That does not show that the classifier is optimal."
            )
        return _joined(
            f"On these rows the classifier has {figure} of {_in_words(measure, own)}{within}.",
            f"{among} {rivals.plain} {outcome}",
            rivals.caveat,
            TOO_FINE * (self.too_fine and not self.optimal),
            measure.meaning,
            "The propensities are estimates: all this holds for the values used, and not for the true ones."
            * bool(self.estimated_propensity),
            "The proof says nothing of other rows.",
        )

    @property
    def exact_claim(self) -> str:
        measure, rivals = self.measure, self.rivals
        return _joined(
            f"On these rows the classifier has a risk of {self.risk:.8g}.",
            f"No {rivals.exact} has {measure.limit and f'both {measure.limit} and '}a risk below",
            f"{_rounded_down(self.lower_bound, 8):g}.",
            OPTIMAL * self.optimal,
            measure.definition,
            rivals.definitions,
        )


def on_encoded_columns(rivals: Words, encoding: Encoding | None) -> Words:
    """A rule on the table as it came may part the rows in ways that none on its features does."""
    codes = encoding.codes if encoding else ()
    has_categories = any(isinstance(code, Categories | OneHot) for code in codes)
    has_rare = any(isinstance(code, Categories) and code.pooled for code in codes)
    has_gaps = any(isinstance(code, Numbers) and code.flagged for code in codes)
    columns = _joined(
        "Each value of an unordered category counts as a yes/no column of its own." * has_categories,
        "A category's rare values share one such column." * has_rare,
        "A missing number counts as its column's median, and a further yes/no column marks it." * has_gaps,
    )
    return rivals._replace(
        caveat=_joined(rivals.caveat, columns), definitions=_joined(rivals.definitions, columns)
    )


def _in_words(measure: Measure, risk: Decimal) -> str:
    figure = float(1 - risk if measure.is_complement else risk)
    return f"{100 * figure:.10g}%" if measure.limit else f"{figure:.10g}"


def _rounded_down(value: float, digits: int) -> Decimal:
    return Context(digits, ROUND_FLOOR).create_decimal(value)


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
