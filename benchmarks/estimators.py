"""The estimators in docs/internals/accuracy.md, with the picture: python -m benchmarks.estimators"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import erm01
from instances.contrasts import few_labels, outliers

DRAWS = 20
FRESH_ROWS = 20_000
PROPENSITY_ROWS = 4000
PICTURE = Path(__file__).parents[1] / "docs" / "figures" / "outliers.png"


def features(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns=["s", "propensity", "y"])


def compared(rows: pd.DataFrame, fresh: pd.DataFrame) -> pd.DataFrame:
    test = {"X": fresh, "s": fresh["s"], "propensity": fresh["propensity"], "truth": fresh["y"]}
    table = erm01.compare(features(rows), rows["s"], propensity=rows["propensity"], test=test, threads=1)
    if set(table["status"]) != {"optimal"}:
        raise RuntimeError("An exact fit ended unproved, so the table would not be the exact minimiser's.")
    return table.set_index("method")


def contrast(draws: list[pd.DataFrame], fresh: pd.DataFrame) -> pd.DataFrame:
    """The first draw is the shipped file."""
    tables = [compared(rows, fresh) for rows in draws]
    errors = pd.concat([table["true_error"] for table in tables], axis=1)
    summary = errors.agg(["mean", "sem"], axis=1)
    return pd.DataFrame(
        {
            "training risk": tables[0]["train_risk"].map("{:.3f}".format),
            "true error": tables[0]["true_error"].map("{:.3f}".format),
            "mean true error": [f"{mean:.3f} ± {spread:.3f}" for mean, spread in summary.to_numpy()],
            "beats exact-linear": errors.lt(errors.loc["exact-linear"]).sum(axis=1),
        }
    )


def propensity_errors(distance: float, seed: int) -> dict[str, float]:
    random = np.random.default_rng(seed)
    y = random.random(PROPENSITY_ROWS) < 0.4
    X = random.normal(size=(PROPENSITY_ROWS, 3)) + np.outer(y, [distance, 0, 0])
    errors = {}
    for name, planted in (("0.5", np.full(len(y), 0.5)), ("logistic", expit(X[:, 2]))):
        s = y & (random.random(len(y)) < planted)
        for method, columns in (("auto", None), ("elkan-noto", None), ("sar-em", [2])):
            if method == "auto" and np.ptp(planted):
                continue
            estimate = erm01.estimate_propensity(X, s, method=method, propensity_features=columns)
            errors[f"{method}, {name}"] = float(np.abs(estimate.values - planted).mean())
    return errors


def recovery() -> pd.DataFrame:
    means = {
        d: pd.DataFrame([propensity_errors(d, seed) for seed in range(DRAWS)]).mean() for d in (1, 2, 4, 6)
    }
    return pd.DataFrame(means).T.rename_axis("distance").map("{:.3f}".format)


def print_markdown(title: str, table: pd.DataFrame) -> None:
    flat = table.reset_index()
    lines = [flat.columns.tolist(), ["---"] * flat.shape[1], *flat.to_numpy().tolist()]
    print(title, "", *(f"| {' | '.join(map(str, cells))} |" for cells in lines), "", sep="\n", flush=True)


def main() -> None:
    warnings.simplefilter("ignore", erm01.PUWarning)  # few labels are the point
    for law in (outliers, few_labels):
        print_markdown(law.__name__, contrast([law(seed) for seed in range(DRAWS)], law(DRAWS, FRESH_ROWS)))
    print_markdown("propensities", recovery())
    rows = outliers()
    table = erm01.compare(features(rows), rows["s"], propensity=rows["propensity"], truth=rows["y"])
    erm01.plot_comparison(table, features(rows), rows["s"]).savefig(PICTURE, dpi=80)


if __name__ == "__main__":
    main()
