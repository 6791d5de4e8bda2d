"""Classifiers in words, with no more digits than their rows need."""

from collections.abc import Sequence

import numpy as np

from erm01_solvers.arrays import Floats

DIGITS = range(3, 17)


def stump_rule(name: str, threshold: float, positive_above: bool, values: Floats | None) -> str:
    if threshold == -np.inf:
        return _constant_rule(positive_above)
    if values is not None:
        shorter = (_rounded(threshold, digits) for digits in DIGITS)
        threshold = next((t for t in shorter if np.array_equal(values > t, values > threshold)), threshold)
    return f"positive if {name} {'>' if positive_above else '<='} {_number(threshold)}"


def linear_rule(coef: Floats, intercept: float, names: Sequence[str], X: Floats | None) -> str:
    used = np.flatnonzero(coef).tolist()
    if not len(used):
        return _constant_rule(intercept > 0)
    if X is not None:
        coef, intercept = _shortened(coef, intercept, X)
    if len(used) == 1 and abs(coef[used[0]]) == 1:
        sign = coef[used[0]]
        return f"positive if {names[used[0]]} {'>' if sign > 0 else '<'} {_number(-sign * intercept)}"
    terms = " ".join(f"{'-' if coef[j] < 0 else '+'} {_number(abs(coef[j]))} * {names[j]}" for j in used)
    terms = terms[2:] if terms[0] == "+" else f"-{terms[2:]}"
    return f"positive if {terms} > {_number(-intercept)}"


def _shortened(coef: Floats, intercept: float, X: Floats) -> tuple[Floats, float]:
    with np.errstate(over="ignore", invalid="ignore"):
        sides = np.where(X @ coef + intercept > 0, 1.0, -1.0)
        for digits in DIGITS:
            short, shift = np.array([_rounded(c, digits) for c in coef]), _rounded(intercept, digits)
            # Clear of rounding, so that the rule holds in decimal arithmetic too.
            if (sides * (X @ short + shift) > 1e-14 * (np.abs(X) @ np.abs(short) + abs(shift))).all():
                return short, shift
    return coef, intercept


def _constant_rule(positive: bool) -> str:
    return "always positive" if positive else "always negative"


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")
