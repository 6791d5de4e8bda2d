"""scikit-learn's `cv` parameter, as splits of a problem's rows."""

from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from ..checks import check_count, is_whole
from ..errors import InputError
from ..problem.checked import Problem
from ..problem.fitting.folds import Split, stratified_folds


def splits_of(problem: Problem, cv: Any) -> list[Split]:
    """`cv` is a number of folds, a splitter or a list of splits. The last two count the caller's rows."""
    if is_whole(cv):
        check_count("cv", cv, least=2)
        return stratified_folds(problem.terms.labelled, int(cv))
    given = problem.given
    position = np.full(len(given.X), -1)
    position[given.kept] = np.arange(len(problem.X))
    splits = []
    for number, split in enumerate(check_cv(cv, classifier=True).split(given.X, given.labelled)):
        kept, held = (position[rows][position[rows] >= 0] for rows in split)
        if len(np.unique(problem.terms.labelled[kept])) < 2:
            raise InputError(
                f"Split {number} of cv leaves no labelled row to fit on, or no unlabelled one; "
                "use stratified folds."
            )
        splits.append((kept, held))
    return splits
