"""The calibration in docs/internals/accuracy.md: python -m benchmarks.chances [FOLDER] [--seed N]

FOLDER holds CSV files of numbers, each with its true class, 0 or 1, in a column y. The default is instances/.
`--speed` times what the chances add to a solve.
"""

import argparse
import timeit
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import erm01
from erm01.families.chances import with_chances, with_chances_now
from erm01.problem.checked import Problem
from erm01.problem.options import RiskOptions
from erm01_solvers.arrays import Flags, Floats

from .common import gaussians, with_few_labels

STATED = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1])
MOST_TRAINING_ROWS, MOST_TEST_ROWS, LEAST_ROWS, LEAST_LABELLED = 2000, 20_000, 200, 3
RULES: dict[str, dict[str, Any]] = {
    "stump": {"family": "stump"},
    "tree of depth 2": {"family": "tree", "max_depth": 2},
    "tree of depth 3": {"family": "tree", "max_depth": 3},
    "card of 4 items": {"family": "scorecard", "max_features": 4, "bins": "auto"},
    "hyperplane on 3 columns": {"max_features": 3},
    "hyperplane on all": {},
}
RARE_SHARE = 0.08
DESIGNS = CONSTANT, VARYING, CASE_CONTROL, RARE, NOISE = (
    "propensity 0.35",
    "propensity 0.2 to 0.9",
    "case-control, budget 20%",
    "8% positive, budget 5%",
    "shuffled classes",
)


class Case(NamedTuple):
    table: str
    design: str
    X: Floats
    s: Flags
    options: dict[str, Any]
    new_X: Floats
    new_y: Flags


def cases(folder: Path, seed: int) -> Iterator[Case]:
    for path in sorted(folder.glob("*.csv")):
        table = pd.read_csv(path)
        if "y" not in table or len(table) < LEAST_ROWS:
            continue
        X = table.drop(columns=["y", "s", "propensity"], errors="ignore").to_numpy(float)
        random = np.random.default_rng([seed, 3])
        for design in DESIGNS:
            case = Case(path.stem, design, *_drawn(X, table["y"].to_numpy() == 1, design, random))
            if case.s.sum() >= LEAST_LABELLED:
                yield case


def _drawn(
    X: Floats, y: Flags, design: str, random: np.random.Generator
) -> tuple[Floats, Flags, dict[str, Any], Floats, Flags]:
    if design == NOISE:
        y = random.permutation(y)
    if design == RARE:
        kept = ~y | (random.random(len(y)) < RARE_SHARE / (1 - RARE_SHARE) * (1 / y.mean() - 1))
        X, y = X[kept], y[kept]
    count = min(len(y) // 2, MOST_TRAINING_ROWS)
    train, test = np.split(random.permutation(len(y))[: count + MOST_TEST_ROWS], [count])
    e = 0.2 + 0.7 * rankdata(X[train, 0]) / count if design == VARYING else np.full(count, 0.35)
    drawn, options = random.random(count) < e, dict[str, Any](propensity=e)
    s = drawn & y[train]
    if design == CASE_CONTROL:  # the drawn rows give the positives, and the others the population
        train, s = train[s | ~drawn], s[s | ~drawn]
        options = {"prior": y.mean(), "sampling": "case-control", "budget": 0.2}
    return X[train], s, options | ({"budget": 0.05} if design == RARE else {}), X[test], y[test]


def trial(case: Case, rule: str) -> tuple[dict[str, float], Floats]:
    """Its figures, and in each range of STATED the new rows' share, summed chance and summed class."""
    model = erm01.solve(case.X, case.s, **case.options, **RULES[rule], work_limit=0.05, threads=1).classifier
    terms, chances = (
        Problem.checked(case.X, case.s, RiskOptions(**case.options)).terms,
        model.require_chances(),
    )
    own, new = (chances.bands_of(model._places(X)) for X in (case.X, case.new_X))
    positive, marginal = (np.bincount(own, w, len(chances.rows)) for w in (terms.positive, terms.marginal))
    counted = (positive / np.maximum(marginal, 1e-9)).clip(max=1)[new]  # the band's plain training share
    chance, true, called = model.chance(case.new_X), case.new_y, model.predict(case.new_X) == 1
    figures = {
        "counted": counted[called].mean(),
        "chance": chance[called].mean(),
        "true": true[called].mean(),
        "Brier of counted": np.mean((counted - true) ** 2),
        "Brier of chance": np.mean((chance - true) ** 2),
    }
    ranges = STATED[1:-1].searchsorted(chance)
    return figures, np.array([np.bincount(ranges, w, len(STATED) - 1) for w in (None, chance, true)]) / len(
        true
    )


def calibration(folder: Path, seed: int) -> Iterator[str]:
    fits, sums = [], np.zeros((3, len(STATED) - 1))
    for case in cases(folder, seed):
        for rule in RULES:
            figures, own = trial(case, rule)
            fits.append({"table": case.table, "design": case.design, "rule": rule, **figures})
            sums += own
    if not fits:
        raise SystemExit(f"{folder} has no CSV file with a column y and {LEAST_ROWS} rows.")
    table = pd.DataFrame(fits)
    yield f"{len(table)} fits on {table['table'].nunique()} tables. The new rows, by their chance:"
    yield pd.DataFrame(sums[1:] / sums[0], ["chance", "true"], STATED[1:]).round(3).to_string()
    yield "The share of positives among the new rows called positive, and the squared error over all:"
    for key in ("rule", "design"):
        yield table.groupby(key, sort=False).mean(numeric_only=True).round(3).to_string()


def speed() -> Iterator[str]:
    """In CPU time, as shares of a whole solve."""
    for rows, columns, family, calls in (
        (50, 2, "stump", 300),
        (50, 2, "linear", 30),
        (10**6, 10, "stump", 1),
    ):
        X, y = gaussians(rows, columns)
        s = with_few_labels(y, 0.5)
        solve = partial(erm01.solve, X, s, propensity=0.5, family=family, threads=1)
        rule, problem = solve().classifier.cut_at(0), Problem.checked(X, s, RiskOptions(0.5))
        steps = (
            problem.for_raw_rows,
            partial(with_chances, problem=problem),
            partial(with_chances_now, problem=problem),
        )
        whole, bare, deferred, read = (
            min(timeit.repeat(call, timer=process_time, number=calls, repeat=5)) / calls
            for call in (solve, *(partial(step, rule) for step in steps))
        )
        yield (
            f"{rows:,} x {columns}, {family}: {(deferred - bare) / whole:.1%} of a solve of {whole:.2g} s, "
            f"and {read - deferred:.2g} s when first read"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parents[1] / "instances")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for text in speed() if options.speed else calibration(options.folder, options.seed):
        print(text, flush=True)


if __name__ == "__main__":
    main()
