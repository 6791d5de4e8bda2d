"""Counting bits in the vectors of `simd_ticks`. Written twice, as in `simd`."""

from typing import Any

import numpy as np
from numba import types

from .simd import WIDTH, Vector, call, compiled_as, emit_spread
from .simd_ticks import _TICKS


def _emit_shared_bits(_: Any, builder: Any, words: Any, word: Any) -> Any:
    both = builder.and_(words, emit_spread(builder, word))
    return call(builder, f"llvm.ctpop.v{WIDTH}i64", both.type, both)


@compiled_as(_TICKS(_TICKS, types.int64), _emit_shared_bits)
def shared_bits(words: Vector, word: int) -> Vector:
    """How many set bits each of the words has in common with this one."""
    return np.bitwise_count((words & word).view(np.uint64)).astype(np.int64)


@compiled_as(_TICKS(_TICKS, types.int64), lambda _, builder, a, b: builder.mul(a, emit_spread(builder, b)))
def times(a: Vector, b: int) -> Vector:
    return a * b
