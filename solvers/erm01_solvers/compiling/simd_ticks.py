"""Eight int64 values as one vector, for exact sums in kernels. Written twice, as in `simd`."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from .simd import WIDTH, Vector, VectorType, call, compiled_as, emit_address, emit_spread

_LONGS = ir.VectorType(ir.IntType(64), WIDTH)
_MASKS = -(np.arange(1 << WIDTH, dtype=np.int64)[:, None] >> np.arange(WIDTH) & 1)


_TICKS, _ARRAY = VectorType("erm01_ticks", _LONGS), types.int64[::1]


def _address(context: Any, builder: Any, array: Any, place: Any) -> Any:
    return emit_address(context, builder, array, builder.mul(place, place.type(WIDTH)), _ARRAY, _LONGS)


def _emit_load(context: Any, builder: Any, array: Any, place: Any) -> Any:
    return builder.load(_address(context, builder, array, place), align=8, typ=_LONGS)


@compiled_as(_TICKS(_ARRAY, types.intp), _emit_load)
def load(array: np.ndarray, place: int) -> Vector:
    """`place` counts whole vectors."""
    return array.reshape(-1, WIDTH)[place].copy()


def _emit_store(context: Any, builder: Any, array: Any, place: Any, vector: Any) -> Any:
    builder.store(vector, _address(context, builder, array, place), align=8)
    return context.get_dummy_value()


@compiled_as(types.void(_ARRAY, types.intp, _TICKS), _emit_store)
def store(array: np.ndarray, place: int, vector: Vector) -> None:
    array.reshape(-1, WIDTH)[place] = vector


@compiled_as(_TICKS(types.int64), lambda _, builder, value: emit_spread(builder, value))
def splat(value: int) -> Vector:
    return np.full(WIDTH, value, np.int64)


def _emit_at_bits(_: Any, builder: Any, value: Any, bits: Any) -> Any:
    """By a table of masks, since AVX2 takes several instructions to spread the bits."""
    table = builder.module.globals.get("erm01_masks")
    if table is None:
        table = cgutils.global_constant(builder, "erm01_masks", cgutils.make_bytearray(_MASKS.tobytes()))
        table.align = 64
    place = builder.zext(bits, ir.IntType(64))
    address = builder.gep(builder.bitcast(table, _LONGS.as_pointer()), [place])
    return builder.and_(emit_spread(builder, value), builder.load(address, align=64, typ=_LONGS))


@compiled_as(_TICKS(types.int64, types.uint8), _emit_at_bits)
def at_bits(value: int, bits: int) -> Vector:
    """`value` in the places of the set bits, and 0 in the others."""
    return value & _MASKS[bits]


@compiled_as(_TICKS(_TICKS, _TICKS), lambda _, builder, a, b: builder.add(a, b))
def plus(a: Vector, b: Vector) -> Vector:
    return a + b


@compiled_as(_TICKS(_TICKS, _TICKS), lambda _, builder, a, b: builder.sub(a, b))
def minus(a: Vector, b: Vector) -> Vector:
    return a - b


@compiled_as(
    _TICKS(_TICKS, _TICKS), lambda _, builder, a, b: builder.select(builder.icmp_signed("<", a, b), a, b)
)
def lesser(a: Vector, b: Vector) -> Vector:
    return np.minimum(a, b)


@compiled_as(
    _TICKS(_TICKS, _TICKS), lambda _, builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b)
)
def greater(a: Vector, b: Vector) -> Vector:
    return np.maximum(a, b)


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
