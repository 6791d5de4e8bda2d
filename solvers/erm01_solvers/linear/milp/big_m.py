"""The textbook big-M model for linear classifiers. Compact, but not exact: for export and as a baseline."""

import numpy as np

from ...arrays import Floats
from .model import Model


def big_m_model(X: Floats, cost: Floats, margin: float) -> tuple[Model, Floats, Floats]:
    """The variables are coefficients, the intercept, and a binary for each row that may be lost.

    Columns are mapped onto [-1, 1] by `(x - centre) / spread`, both returned. Coefficients lie in [-1, 1],
    the intercept in [-d - 1, d + 1], and a row counts as right only beyond the margin.
    """
    rows, columns = X.shape
    low, high = X.min(axis=0), X.max(axis=0)
    centre, spread = low / 2 + high / 2, np.where(high > low, high / 2 - low / 2, 1.0)
    z = np.where(cost > 0, -1.0, 1.0)[:, None] * np.column_stack([(X - centre) / spread, np.ones(rows)])
    box = np.append(np.ones(columns), columns + 1)
    model = Model(
        cost=np.append(np.zeros(columns + 1), np.abs(cost)),
        lower=np.append(-box, np.zeros(rows)),
        upper=np.append(box, np.ones(rows)),
        integer=np.arange(columns + 1 + rows) > columns,
        starts=np.arange(rows + 1) * (columns + 2),
        columns=np.column_stack(
            [np.tile(np.arange(columns + 1), (rows, 1)), columns + 1 + np.arange(rows)]
        ).ravel(),
        entries=np.column_stack([z, np.abs(z) @ box + margin]).ravel(),
        at_least=np.full(rows, margin),
    )
    return model, centre, spread
