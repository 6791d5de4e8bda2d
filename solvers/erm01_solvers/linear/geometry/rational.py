"""Decide in integer arithmetic whether one direction can get a few rows right. Slow, and never wrong."""

from fractions import Fraction

import numpy as np

from ...arrays import Floats, Indices
from ...search.control import Control
from ...tolerances import PERTURBATION


def decide_exactly(z: Floats, control: Control) -> tuple[Floats | None, Indices]:
    """A direction of clearance above PERTURBATION that gets every row right, or rows that none can."""
    direction, mix = _direction_or_mix(z, control)
    return direction, np.flatnonzero([share > 0 for share in mix])


def vanishing_mix(z: Floats, control: Control) -> Floats:
    """Multipliers under which the rows cancel to within PERTURBATION; all 0 where there are none."""
    mix = _direction_or_mix(z, control)[1]
    return np.array([share / max(mix) for share in mix]) if mix else np.zeros(len(z))


def _direction_or_mix(z: Floats, control: Control) -> tuple[Floats | None, list[int]]:
    """One of the two exists.

    Writing v = p - q with p, q >= 0 makes the clearance linear, so this is a matrix game: the rows
    against the signed columns. Its value is positive exactly where such a direction exists.
    """
    exponents = np.frexp(np.abs(z).max(axis=0))[1].tolist()
    scales = [Fraction(2) ** -exponent for exponent in exponents]
    perturbation, plus, minus = Fraction(PERTURBATION), [], []
    for column, scale in zip(z.T.tolist(), scales, strict=True):
        control.check()
        entries = [Fraction(x) * scale for x in column]
        plus.append([x - perturbation * abs(x) for x in entries])
        minus.append([-x - perturbation * abs(x) for x in entries])
    denominator = max(entry.denominator for line in plus + minus for entry in line)
    shift, payoff = 2 * denominator, []  # the shift makes every payoff positive
    for line in plus + minus:
        control.check()
        payoff.append([int(x * denominator) + shift for x in line])
    value, row_mix, column_mix = _play(payoff, control)
    if value <= shift:
        return None, row_mix
    exact = [(column_mix[k] - column_mix[k + len(scales)]) * scale for k, scale in enumerate(scales)]
    return _as_floats(exact), []


def _play(payoff: list[list[int]], control: Control) -> tuple[Fraction, list[int], list[int]]:
    """The value and both players' unnormalised mixes: maximise sum(y) with payoff @ y <= 1.

    Integer pivoting keeps every entry whole, and Bland's rule cannot cycle.
    """
    height, width = len(payoff), len(payoff[0])
    table = [[*line, 1] for line in payoff] + [[-1] * width + [0]]
    free, basic, divisor = list(range(width)), list(range(width, width + height)), 1
    while improving := [j for j in range(width) if table[-1][j] < 0]:
        j = min(improving, key=free.__getitem__)
        blocking = (i for i in range(height) if table[i][j] > 0)
        i = min(blocking, key=lambda i: (Fraction(table[i][-1], table[i][j]), basic[i]))
        pivot_line, pivot = table[i], table[i][j]
        for r, line in enumerate(table):
            control.check()
            if r != i:
                table[r] = [
                    (x * pivot - line[j] * y) // divisor for x, y in zip(line, pivot_line, strict=True)
                ]
                table[r][j] = -line[j]
        pivot_line[j], divisor = divisor, pivot
        free[j], basic[i] = basic[i], free[j]
    primal = {variable: table[i][-1] for i, variable in enumerate(basic)}
    dual = {variable: table[-1][j] for j, variable in enumerate(free)}
    value = Fraction(divisor, table[-1][-1])
    return value, [primal.get(j, 0) for j in range(width)], [dual.get(width + i, 0) for i in range(height)]


def _as_floats(exact: list[Fraction]) -> Floats:
    """The nearest floats to the multiple whose sizes lie around 1."""
    sizes = [x.numerator.bit_length() - x.denominator.bit_length() for x in exact if x]
    shift = max((max(sizes) + min(sizes)) // 2, max(sizes) - 1000)
    return np.array([float(x / Fraction(2) ** shift) for x in exact])
