"""Confirm how far each row's entries must move for a set of relations to hold exactly, all at once.

A linear solve proposes the move, and is not trusted: its residual proves that an exact move exists nearby.
"""

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import allocator, kernel, subroutine
from ...tolerances import LARGEST, PERTURBATION, ROUNDOFF, SMALLEST
from .dense import diagonal, distance_from_identity, inverse, product
from .relations import RELATIONS, Relations

MOST_COUPLED = 24  # relations that are solved together; a row that needs more is given up
# The shares are computed with a few dozen roundings, which this covers.
_LIMIT = 0.999 * PERTURBATION


@kernel(f"(f8[:, ::1], {RELATIONS})")
def row_perturbations(z: Floats, proposed: tuple) -> Floats:
    """For each row, the share of itself by which an entry of the basis moves, or inf.

    It is inf unless no entry, kept or dropped, moves by more than PERTURBATION.
    """
    relations = Relations(*proposed)
    count, rank = relations.mixes.shape
    shares, terms, misses = np.empty(len(z)), np.empty((count, rank + 1)), np.empty(count)
    moves, coupled = np.empty(rank), np.empty(count, np.int64)
    for i in range(len(z)):
        shares[i], size, solved = np.inf, 0, 0
        if not _measure(z[i], relations, terms, misses):
            continue
        for k in range(rank):
            moves[k] = 0.0
        while True:
            size = _couple_unmet(terms, misses, moves, coupled, size)
            if size == solved:
                shares[i] = 0.0
                for k in range(rank):
                    shares[i] = max(shares[i], moves[k])
                break
            solved = size
            if size > MOST_COUPLED or not _solve(terms, misses, coupled[:size], moves):
                break
    return shares


@subroutine
def _measure(row: Floats, relations: Relations, terms: Floats, misses: Floats) -> bool:
    """Fill in the terms of each relation, its own entry last, and a bound on the size of their exact sum."""
    rank = len(relations.basis)
    for j in range(len(misses)):
        miss, size, exact = 0.0, 0.0, True
        for k in range(rank + 1):
            column = relations.basis[k] if k < rank else relations.dropped[j]
            factor, entry = relations.mixes[j, k] if k < rank else -1.0, row[column] * relations.scale[column]
            terms[j, k] = 0.0
            if factor != 0 and row[column] != 0:
                if not (SMALLEST < abs(factor) < LARGEST and SMALLEST < abs(entry) < LARGEST):
                    return False
                term = terms[j, k] = factor * entry
                exact = exact and _adds_exactly(miss, term) and _multiplies_exactly(factor, entry)
                miss, size = miss + term, size + abs(term)
        misses[j] = abs(miss) + (0.0 if exact else (rank + 2) * ROUNDOFF * size)
    return True


@subroutine
def _adds_exactly(a: float, b: float) -> bool:
    return (a + b) - a == b and (a + b) - b == a


@subroutine
def _multiplies_exactly(a: float, b: float) -> bool:
    """By Dekker's product, whose halves multiply without rounding."""
    a_high, b_high = 134217729.0 * a - (134217729.0 * a - a), 134217729.0 * b - (134217729.0 * b - b)
    a_low, b_low = a - a_high, b - b_high
    return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low == 0


@subroutine
def _couple_unmet(terms: Floats, misses: Floats, moves: Floats, coupled: Indices, size: int) -> int:
    """List the relations whose own entry cannot take up both their miss and the basis's moves."""
    for j in range(len(misses)):
        left = misses[j]
        for k in range(len(moves)):
            left += abs(terms[j, k]) * moves[k]
        unmet = not left <= _LIMIT * abs(terms[j, -1])
        for t in range(size):
            unmet &= coupled[t] != j
        if unmet:
            coupled[size], size = j, size + 1
    return size


@allocator
def _solve(terms: Floats, misses: Floats, coupled: Indices, moves: Floats) -> bool:
    """Bound the moves, as shares of the entries, that make the coupled relations exact.

    They solve A d = r. For any R with |I - A R| <= e < 1, the vector d = R (A R)^-1 r does so exactly,
    and (A R)^-1 r is within e / (1 - e) * max|r| of r. Where relations coincide on the row, no R passes.
    """
    size, rank = len(coupled), len(moves)
    system, wanted, largest = diagonal(size, rank + size, np.float64(0)), np.empty(size), 0.0
    for t in range(size):
        own, weight = terms[coupled[t]], 0.0
        for k in range(rank + 1):
            weight += abs(own[k])
        for k in range(rank + 1):
            system[t, k if k < rank else rank + t] = own[k] / weight
        wanted[t] = misses[coupled[t]] / weight
        largest = max(largest, wanted[t])
    spread = np.empty((rank + size, size))  # its columns move all of a relation's entries by like shares
    for k in range(rank + size):
        tallest = 1e-300
        for t in range(size):
            tallest = max(tallest, abs(system[t, k]))
        for t in range(size):
            spread[k, t] = system[t, k] / tallest
    right = product(spread, inverse(product(system, spread)))
    residual = distance_from_identity(system, right)
    for k in range(rank + size):
        move = 0.0
        for t in range(size):
            move += abs(right[k, t]) * (wanted[t] + 2 * residual * largest)
        if not (residual <= 0.5 and move <= _LIMIT):
            return False
        if k < rank:
            moves[k] = move
    return True
