"""Small dense linear algebra for kernels, where a call to LAPACK would cost more than the work."""

import numpy as np

from ...arrays import Floats
from ...compiling.jit import allocator, proposal, subroutine
from ...tolerances import ROUNDOFF


@subroutine
def copy(source: Floats, target: Floats) -> None:
    for k in range(len(source)):
        target[k] = source[k]


@proposal
def dot(left: Floats, right: Floats) -> float:
    value = 0.0
    for k in range(len(left)):
        value += left[k] * right[k]
    return value


@subroutine
def add_multiple(target: Floats, factor: float, source: Floats) -> None:
    for k in range(len(target)):
        target[k] += factor * source[k]


@allocator
def diagonal(height: int, width: int, value: float) -> Floats:
    matrix = np.empty((height, width))
    for j in range(height):
        for k in range(width):
            matrix[j, k] = value if j == k else 0.0
    return matrix


@allocator
def product(left: Floats, right: Floats) -> Floats:
    result = np.empty((len(left), right.shape[1]))
    for j in range(len(left)):
        for k in range(right.shape[1]):
            value = 0.0
            for t in range(len(right)):
                value += left[j, t] * right[t, k]
            result[j, k] = value
    return result


@allocator
def inverse(matrix: Floats) -> Floats:
    """By Gauss-Jordan elimination with partial pivoting. Unchecked: a singular matrix gives nonsense."""
    size = len(matrix)
    result = diagonal(size, size, np.float64(1))
    work = product(result, matrix)
    for k in range(size):
        pivot = k
        for j in range(k, size):
            pivot = j if abs(work[j, k]) > abs(work[pivot, k]) else pivot
        shrink = 1 / work[pivot, k]
        for t in range(size):
            work[pivot, t], work[k, t] = work[k, t], work[pivot, t] * shrink
            result[pivot, t], result[k, t] = result[k, t], result[pivot, t] * shrink
        for j in range(size):
            if j != k:
                add_multiple(result[j], -work[j, k], result[k])
                add_multiple(work[j], -work[j, k], work[k])
    return result


@subroutine
def distance_from_identity(left: Floats, right: Floats) -> float:
    """Bounds the largest row sum of |I - left @ right|, with its rounding. Below 1, the product inverts.

    It also allows each entry of `left` to be two roundings off.
    """
    worst = 0.0
    for j in range(len(left)):
        distance = 0.0
        for k in range(len(left)):
            value, size = -1.0 * (j == k), 1.0
            for t in range(len(right)):
                value += left[j, t] * right[t, k]
                size += abs(left[j, t] * right[t, k])
            distance += abs(value) + (len(right) + 5) * ROUNDOFF * size
        if not distance < np.inf:
            return np.inf
        worst = max(worst, distance)
    return worst
