"""Write the instances in this folder, and their optimal risks: python -m instances.make"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

import erm01

from .contrasts import CONTRASTS

FOLDER = Path(__file__).parent


def labelled(features: pd.DataFrame, y: Any, seed: int = 0) -> pd.DataFrame:
    """A simulated SAR labelling: the propensity rises from 0.3 to 0.9 with the first column's rank."""
    rank = (features.iloc[:, 0].rank() - 1) / (len(features) - 1)
    propensity = (0.3 + 0.6 * rank).round(3)
    s = np.asarray(y, bool) & (np.random.default_rng(seed).uniform(size=len(features)) < propensity)
    return features.assign(s=s.astype(int), propensity=propensity, y=np.asarray(y, int))


def real(load: Callable[..., Any], positive: str, columns: list[str]) -> pd.DataFrame:
    bunch = load(as_frame=True)
    features = bunch.data.rename(columns=lambda name: name.removesuffix(" (cm)").replace(" ", "_"))
    return labelled(features[columns], bunch.target == list(bunch.target_names).index(positive))


def gaussians(rows: int, columns: int) -> pd.DataFrame:
    random = np.random.default_rng(columns)
    y = random.uniform(size=rows) < 0.4
    X = random.normal(size=(rows, columns)) + np.outer(y, np.full(columns, 2.5 / columns**0.5))
    return labelled(_named(X.round(3)), y)


def ratings() -> pd.DataFrame:
    random = np.random.default_rng(1)
    X = random.integers(1, 6, (300, 4))
    return labelled(_named(X), X @ [2, 1, -1, 1] + 2 * random.logistic(size=300) > 10)


def threshold() -> pd.DataFrame:
    random = np.random.default_rng(2)
    X = random.uniform(size=(500, 3)).round(3)
    return labelled(_named(X), (X[:, 1] > 0.6) != (random.uniform(size=500) < 0.1))


def pumps(rows: int = 600) -> pd.DataFrame:
    """A table as it comes: text, yes/no and gaps. A sensor fails more often on a worn pump."""
    random = np.random.default_rng(3)
    age, vibration = random.integers(1, 21, rows), random.gamma(6, 0.5, rows).round(1)
    fluid = random.choice(["water", "oil", "slurry"], rows, p=[0.5, 0.3, 0.2])
    worn = vibration + 2.5 * (fluid == "slurry") + 0.3 * random.logistic(size=rows) > 4.5
    features = pd.DataFrame(
        {
            "age": age,
            "vibration": np.where(random.uniform(size=rows) < np.where(worn, 0.25, 0.02), np.nan, vibration),
            "fluid": fluid,
            "site": random.choice(["north", "harbour", "mill", ""], rows, p=[0.4, 0.3, 0.25, 0.05]),
            "serviced": random.choice(["yes", "no"], rows),
        }
    )
    return labelled(features, worn)


def claims(rows: int = 3000) -> pd.DataFrame:
    """Rare fraud, half of it found. It is likeliest in large claims on new policies that no police saw."""
    random = np.random.default_rng(4)
    amount = (100 * np.ceil(random.gamma(3, 10, rows))).astype(int)
    months, police = random.integers(1, 61, rows), random.uniform(size=rows) < 0.6
    fraud = amount / 1000 - months / 12 - 2.5 * police + 0.4 * random.logistic(size=rows) > 3.3
    age = pd.Series(random.integers(18, 80, rows), dtype="Int64")
    found = random.choice(np.flatnonzero(fraud), fraud.sum() // 2, replace=False)
    return pd.DataFrame(
        {
            "amount": amount,
            "policy_months": months,
            "police_report": np.where(police, "yes", "no"),
            "incident": random.choice(["crash", "theft", "fire"], rows, p=[0.6, 0.3, 0.1]),
            "driver_age": age.mask(random.uniform(size=rows) < 0.04),
            "s": np.isin(np.arange(rows), found).astype(int),
            "y": fraud.astype(int),
        }
    )


def _named(X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(X.shape[1])])


_cancer = partial(real, datasets.load_breast_cancer, "malignant")
_IRIS = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
INSTANCES: dict[str, Callable[[], pd.DataFrame]] = {
    "breast_cancer": partial(_cancer, ["worst_radius", "worst_texture", "worst_concave_points"]),
    "breast_cancer_means": partial(
        _cancer, ["mean_radius", "mean_texture", "mean_smoothness", "mean_concavity", "mean_symmetry"]
    ),
    "iris_versicolor": partial(real, datasets.load_iris, "versicolor", _IRIS),
    "iris_virginica": partial(real, datasets.load_iris, "virginica", _IRIS),
    "wine_first": partial(real, datasets.load_wine, "class_0", ["alcohol", "flavanoids", "proline"]),
    "wine_second": partial(real, datasets.load_wine, "class_1", ["alcohol", "malic_acid", "ash", "hue"]),
    "gaussians_2d": partial(gaussians, 1000, 2),
    "gaussians_6d": partial(gaussians, 200, 6),
    "ratings": ratings,
    "threshold": threshold,
    **CONTRASTS,
}


def optimal_risk(path: Path, family: str) -> float:
    instance = erm01.read_instance(path)
    result = erm01.solve(instance.X, instance.s, propensity=instance.propensity, family=family)
    if result.status != "optimal":
        raise SystemExit(f"{path} was not proved.")
    return round(result.risk, 12)


def main() -> None:
    (FOLDER / "raw").mkdir(exist_ok=True)
    pumps().to_csv(FOLDER / "raw" / "pumps.csv", index=False)
    claims().to_csv(FOLDER / "raw" / "claims.csv", index=False)
    optima = {}
    for name, make in INSTANCES.items():
        path = FOLDER / f"{name}.csv"
        make().to_csv(path, index=False)
        optima[name] = {family: optimal_risk(path, family) for family in ("linear", "stump")}
    (FOLDER / "optima.json").write_text(json.dumps(optima, indent=2) + "\n")


if __name__ == "__main__":
    main()
