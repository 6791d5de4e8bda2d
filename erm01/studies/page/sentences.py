"""What the page says in words."""

from collections.abc import Iterator

import numpy as np

from erm01_solvers.arrays import Flags

from ...problem.chances.table import Chances
from ...problem.intervals import Interval
from ..evaluation import Sample


def headline(sample: Sample, called: Flags, figures: dict[str, Interval]) -> str:
    """In rows, unless weights make rows stand for others."""
    terms, recall = sample.terms, figures["recall"].estimate
    population = terms.marginal > 0
    rows, reviewed = int(population.sum()), int(np.sum(called & population))
    if np.ptp(terms.weight):
        workload = figures["positive_share"].estimate
        return f"Review {_percent(workload)} of the rows, and catch about {_percent(recall)} of the positives"
    start = f"Review {reviewed:,} of {rows:,} rows, and catch"
    if sample.is_stand_in:
        caught, known = int(np.sum(called & terms.labelled)), int(terms.labelled.sum())
        if terms.options.sampling != "single":  # the known ones are not among those rows
            return f"{start} about {_percent(recall)} of the positives"
        return f"{start} {caught:,} of the {known:,} known positives"
    positives = rows * terms.total_positive / terms.total
    # An estimate can exceed the rows that it is about.
    return f"{start} about {min(recall * positives, reviewed):,.0f} of {min(positives, rows):,.0f} positives"


def summary(sample: Sample, figures: dict[str, Interval]) -> Iterator[str]:
    recall, lift, precision = (figures[name] for name in ("recall", "lift", "precision"))
    if not figures["positive_share"].estimate:
        yield "The rule picks none of these rows."
        return
    times = f"{lift.estimate:.1f} times what a random pick would catch"
    yield f"That is {_about(recall)} of all positives, or {times}."
    if not sample.is_stand_in:  # only by chance does an estimate from hidden positives reach 100%
        share = _about(precision) if precision.estimate < 1 else f"probably over {_percent(precision.low)}"
        yield f"Of the rows to review, {share} are positive."


def small_print(sample: Sample, chances: Chances | None) -> Iterator[str]:
    terms = sample.terms
    yield f"{int(terms.labelled.sum()):,} of these {len(terms.labelled):,} rows are known to be positive."
    prior = _percent(terms.total_positive / terms.total)
    if sample.is_stand_in:
        yield "Others may be hidden. Every positive is taken to have been as likely to become known."
    elif sample.estimate:
        yield f"With the hidden ones, positives are roughly estimated at {prior} of all rows."
    elif terms.options.prior is not None:
        yield f"Positives are taken to be {prior} of all rows."
    elif not np.array_equal(terms.positive, terms.weight * terms.labelled):
        yield f"Given how often a positive becomes known, about {prior} of all rows are positive."
    if np.ptp(terms.weight):
        yield "Shares follow the rows' weights, and counts do not."
    yield "Ranges are 95% intervals, which hold only if the rule was not fitted or chosen on these rows."
    if chances:
        yield f"The bars were estimated from the {sum(chances.rows):,} rows that it was fitted on."
    else:
        yield "This model was saved without chances. Fit it again to have them shown."


def _about(interval: Interval) -> str:
    return "about {} ({} to {})".format(*map(_percent, interval))


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.995 <= share < 1 else f"{min(share, 1):.0%}"
