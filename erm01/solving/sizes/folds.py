"""The cross-validation of one size after another, on the same folds."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import ceil, sqrt

import numpy as np

from erm01_solvers.arrays import Flags, Floats, Indices
from erm01_solvers.sampling import seeded

from ...problem.checked import Problem
from ...problem.fitting.folds import stratified_folds
from ..size_choice import SizeTrial

MOST_OF_A_KIND = 5000  # labelled rows, and unlabelled ones; more would slow the choice, and seldom change it
GROUPS = 50  # of the jackknife


class Folds:
    """Rows are of two kinds: labelled or not, and where the caller gave costs, gains or not."""

    def __init__(self, problem: Problem) -> None:
        labelled = problem.terms.labelled
        kind = labelled if labelled.any() else problem.terms.cost < 0
        self._whole, (self._rows, self._times) = problem, _thinned(kind)
        self._splits = stratified_folds(kind[self._rows])
        self.count, self.rows = len(self._splits), len(self._rows)

    def parts(self) -> Iterator[tuple[Problem, Floats, Indices]]:
        """The rows to fit on, the features of those held out, and their places among all that are."""
        for kept, held in self._splits:
            rows = self._rows[kept]
            part, X = self._whole.fold(rows, self._rows[held])
            yield replace(part, terms=self._whole.terms.subset(rows, self._times[kept])), X, held

    def risks(self, called: Flags) -> Floats:
        """Of the held-out predictions: on all the rows, and then without each group in turn.

        A rule keeps to a budget or a floor only on its own rows, so a breach on these is paid for.
        """
        places = np.arange(self.rows)
        groups = places % GROUPS
        samples = [places, *(places[groups != group] for group in range(min(GROUPS, self.rows)))]
        terms = (self._whole.terms.subset(self._rows[some], self._times[some]) for some in samples)
        return np.array(
            [own.risk_within_limit(called[some]) for own, some in zip(terms, samples, strict=True)]
        )


def _thinned(kind: Flags) -> tuple[Indices, Floats]:
    """Rows of one kind and then the other, each in random order, and how many rows each stands for."""
    random, rows, times = seeded(), [], []
    for alike in (np.flatnonzero(kind), np.flatnonzero(~kind)):
        step = max(ceil(len(alike) / MOST_OF_A_KIND), 1)  # whole weights keep the searches fast
        rows.append(random.permutation(alike)[::step])
        times.append(np.full(len(rows[-1]), float(step)))
    return np.concatenate(rows), np.concatenate(times)


def compared(risks: Mapping[int, Floats], too_large: float) -> tuple[SizeTrial, ...]:
    """Each size's `Folds.risks` against those of the best below `too_large`."""
    best = min((own for size, own in risks.items() if size < too_large), key=lambda own: own[0])

    def trial(size: int, own: Floats) -> SizeTrial:
        difference, *others = (own - best).tolist()
        error = float(np.std(others)) * sqrt(len(others) - 1)
        return SizeTrial(size, float(own[0]), difference, error, size < too_large)

    return tuple(trial(size, own) for size, own in risks.items())
