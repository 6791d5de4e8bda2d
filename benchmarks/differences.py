"""How often the intervals of `compare` hold the true difference: python -m benchmarks.differences"""

import warnings
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import erm01

DRAWS = 100
FRESH_ROWS = 20_000
FOLDS = 5
RIVALS = {
    "logistic": erm01.SurrogatePUClassifier(C=0.1),
    "squared": erm01.SurrogatePUClassifier(loss="squared", C=0.1),
}


def drawn(rows: int, seed: int) -> dict[str, Any]:
    random = np.random.default_rng(seed)
    y = random.random(rows) < 0.4
    X = random.normal(size=(rows, 2)) + np.outer(y, [2, 0.7])
    e = 0.2 + 0.6 * expit(X[:, 1])
    return {"X": X, "s": y & (random.random(rows) < e), "propensity": e, "truth": y}


def compared(rows: dict[str, Any], **options: Any) -> pd.DataFrame:
    methods = ["exact-linear", "impurity-stump"]
    return erm01.compare(**rows, methods=methods, estimators=RIVALS, threads=1, **options).set_index("method")


@cache
def true_errors(rows: int) -> pd.Series:
    """Each method's true error, averaged over training sets of a fold's size."""
    fresh, size = drawn(FRESH_ROWS, 2 * DRAWS), rows - rows // FOLDS
    errors = [compared(drawn(size, DRAWS + seed), test=fresh)["true_error"] for seed in range(DRAWS)]
    return pd.concat(errors, axis=1).mean(axis=1)


def coverage(rows: int, repeats: int) -> dict[str, float]:
    true, held, widths = true_errors(rows), [], []
    for seed in range(DRAWS):
        table = compared(drawn(rows, seed), folds=FOLDS, repeats=repeats)
        best = table["heldout_risk"].idxmin()
        others = table.drop(best)
        held += list(
            (true - true[best]).drop(best).between(others["difference_low"], others["difference_high"])
        )
        widths += list(others["difference_high"] - others["difference_low"])
    return {"rows": rows, "repeats": repeats, "held": np.mean(held), "width": np.mean(widths)}


if __name__ == "__main__":
    warnings.simplefilter("ignore", erm01.PUWarning)
    print(pd.DataFrame([coverage(rows, repeats) for rows in (150, 1000) for repeats in (1, 3)]).round(3))
