"""Folds that each hold labelled and unlabelled rows."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

from erm01_solvers.arrays import Flags, Indices

Split = tuple[Indices, Indices]  # the rows to fit on, and the rows held out
DEFAULT_FOLDS = 5


def stratified_folds(labelled: Flags, count: int = DEFAULT_FOLDS, seed: int = 0) -> list[Split]:
    """That many, or as many as leave no fold without a row of each kind. That may be none."""
    count = min(count, int(np.bincount(labelled, minlength=2).min()))
    if count < 2:
        return []
    return list(StratifiedKFold(count, shuffle=True, random_state=seed).split(labelled, labelled))
