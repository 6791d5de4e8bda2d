"""The ticks of the rows that are inside one, two or three chains, where each chain has one cut.

For each chain i, and each j from i on, there is a *line*: the ticks inside i, j and each k from j's vector
on. Most rows share their ticks with many others, as all the unlabelled ones do. Those are counted, 64 to a
word, and the rest are added one by one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..compiling.jit import allocator, int64, kernel, subroutine
from ..compiling.simd import WIDTH, lowest_bit
from ..compiling.simd_ticks import at_bits, load, plus, shared_bits, splat, store, times
from .chains import Chains, Shorts, row_index

Bits = NDArray[np.uint8]
WORD = 64
BLOCK = 128 * WORD  # rows that are counted at once, so that their words stay in the cache


class Sums(NamedTuple):
    lines: Indices
    # For each chain, and last for all the rows: how many there are, and their ticks below 0.
    counts: Indices
    gains: Indices
    total: int


class FlagRows(NamedTuple):
    """Rows whose ticks are not 0, in the order of those."""

    bits: Bits  # (rows, vectors), with a bit for each chain that has the row inside
    ticks: Indices
    width: int

    @classmethod
    def of(cls, chains: Chains) -> "FlagRows":
        kept, width = chains.row_ticks.nonzero()[0], len(chains.starts) - 1
        kept = kept[chains.row_ticks[kept].argsort(kind="stable")]
        return cls(
            _bits(chains.starts, chains.rows, len(chains.row_ticks))[kept], chains.row_ticks[kept], width
        )

    def inside(self, chain: int) -> "FlagRows":
        kept = (self.bits[:, chain // WIDTH] >> chain % WIDTH & 1).nonzero()[0]
        return FlagRows(self.bits.take(kept, axis=0), self.ticks[kept], self.width)

    def sums(self) -> tuple[Sums, int]:
        """With the work."""
        counted, work = self.plan()
        return Sums(*_summed(self.bits, self.ticks, counted, self.width), int(self.ticks.sum())), work

    def plan(self) -> tuple[Indices, int]:
        """The first and the end of each run of equal ticks that is quicker to count; and the work in all."""
        inside = np.bitwise_count(self.bits).sum(axis=1, dtype=float)
        adding = np.append(0, (inside * (inside + 3) * (self.width / WIDTH / 3 + 2) / 2).cumsum())
        edges = np.flatnonzero(np.diff(self.ticks, prepend=0, append=0))
        counting = (np.diff(edges) // WORD + 2) * _size(self.width) + np.diff(edges) * self.width
        by_rows = np.diff(adding[edges])
        runs = np.column_stack([edges[:-1], edges[1:]])
        return runs[counting < by_rows], int(np.minimum(counting, by_rows).sum() + 4 * inside.sum())


def _size(width: int) -> int:
    """Of all the lines, in vectors."""
    j = np.arange(width)
    return int((j + 1) @ (-(-width // WIDTH) - j // WIDTH))


@kernel("u1[:, ::1](i8[::1], i4[::1], i8)")
def _bits(starts: Indices, rows: Shorts, count: int) -> Bits:
    bits = np.zeros((count, (len(starts) + WIDTH - 2) // WIDTH), np.uint8)
    for j in range(len(starts) - 1):
        for entry in range(starts[j], starts[j + 1]):
            bits[row_index(rows[entry]), j // WIDTH] |= 1 << j % WIDTH
    return bits


@kernel("(u1[:, ::1], i8[::1], i8[:, ::1], i8)")
def _summed(bits: Bits, ticks: Indices, counted: Indices, width: int) -> tuple[Indices, Indices, Indices]:
    vectors, size = bits.shape[1], 0
    for j in range(width):
        size += (j + 1) * (vectors - j // WIDTH)
    sums, is_added = np.zeros(size * WIDTH, np.int64), np.ones(len(ticks), np.bool_)
    for run in range(len(counted)):
        first, end = counted[run, 0], counted[run, 1]
        for start in range(first, end, BLOCK):
            _count_rows(sums, _words(bits, start, min(start + BLOCK, end)), ticks[first], vectors, width)
        for row in range(first, end):
            is_added[row] = False
    counts, gains = np.zeros(width + 1, np.int64), np.zeros(width + 1, np.int64)
    starts = np.zeros(width + 1, np.int64)
    for row in range(len(ticks)):
        gain = min(ticks[row], 0)
        counts[width], gains[width] = counts[width] + 1, gains[width] + gain
        for v in range(vectors):
            own = int64(bits[row, v])
            while own:
                j, own = v * WIDTH + lowest_bit(own), own & own - 1
                counts[j], gains[j], starts[j] = counts[j] + 1, gains[j] + gain, starts[j] + is_added[row]
    _add_rows(sums, bits, ticks, is_added, starts)
    return sums, counts, gains


@subroutine
def place_lines(i: int, vectors: int, end: int, lines: Indices) -> int:
    """Sets where each line of i would have its vector 0, if they begin at `end`. Returns their own end."""
    for j in range(i, len(lines)):
        lines[j] = end - j // WIDTH
        end += vectors - j // WIDTH
    return end


@allocator
def _words(bits: Bits, first: int, end: int) -> Indices:
    """For each vector of chains and each 64 of these rows, a word for each chain."""
    vectors, count = bits.shape[1], (end - first + WORD - 1) // WORD
    words = np.zeros(vectors * count * WIDTH, np.int64)
    for row in range(end - first):
        for v in range(vectors):
            place = v * count + row // WORD
            store(words, place, plus(load(words, place), at_bits(1 << row % WORD, bits[first + row, v])))
    return words


@allocator
def _count_rows(sums: Indices, words: Indices, ticks: int, vectors: int, width: int) -> None:
    count, place = len(words) // (vectors * WIDTH), 0
    both = np.empty(count, np.int64)
    for i in range(width):
        for j in range(i, width):
            of_i, of_j = i // WIDTH * count * WIDTH + i % WIDTH, j // WIDTH * count * WIDTH + j % WIDTH
            for word in range(count):
                both[word] = words[np.uint64(of_i + word * WIDTH)] & words[np.uint64(of_j + word * WIDTH)]
            for k in range(j // WIDTH, vectors):
                rows = splat(0)
                for word in range(count):
                    rows = plus(rows, shared_bits(load(words, k * count + word), both[word]))
                store(sums, place, plus(load(sums, place), times(rows, ticks)))
                place += 1


@allocator
def _add_rows(
    sums: Indices, bits: Bits, ticks: Indices, is_added: NDArray[np.bool_], starts: Indices
) -> None:
    """Chain by chain, so that its lines stay in the cache. At first `starts` has the rows of each."""
    vectors, width = bits.shape[1], len(starts) - 1
    for j in range(width):
        starts[j + 1] += starts[j]
    rows, lines, end = np.empty(starts[width], np.int32), np.empty(width, np.int64), 0
    for row in range(len(ticks) - 1, -1, -1):
        for v in range(vectors if is_added[row] else 0):
            own = int64(bits[row, v])
            while own:
                j, own = v * WIDTH + lowest_bit(own), own & own - 1
                starts[j] -= 1
                rows[starts[j]] = row
    for i in range(width):
        end = place_lines(i, vectors, end, lines)
        for entry in range(starts[i], starts[i + 1]):
            _add_row(sums, lines, bits, row_index(rows[entry]), i, ticks[rows[entry]])


@subroutine
def _add_row(sums: Indices, lines: Indices, bits: Bits, row: int, i: int, ticks: int) -> None:
    vectors, wanted = bits.shape[1], -1 << i % WIDTH
    for first in range(i // WIDTH, vectors):
        others, wanted = bits[row, first] & wanted, -1
        while others:
            line = lines[first * WIDTH + lowest_bit(others)]
            others &= others - 1
            for k in range(first, vectors):
                store(sums, line + k, plus(load(sums, line + k), at_bits(ticks, bits[row, k])))
