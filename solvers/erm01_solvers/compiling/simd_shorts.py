"""Thirty-two int16 values as one vector. Written twice, as in `simd`."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from .jit import allocator, int64, subroutine
from .simd import VECTOR, WIDTH, Vector, VectorType, call, compiled_as, emit_address, emit_spread

Shorts = NDArray[np.int16]
LANES = 32
LARGEST = 16_000.0  # that is stored from a float

_SHORT, _INT = ir.IntType(16), ir.IntType(32)
_LANES, _PLACES = ir.VectorType(_SHORT, LANES), ir.VectorType(_INT, LANES)
_SHORTS, _ARRAY = VectorType("erm01_shorts", _LANES), types.int16[::1]


@allocator
def aligned_shorts(count: int) -> Shorts:
    """On whole cache lines, since a vector fills one."""
    memory = np.empty(count + LANES, np.int16)
    return memory[-(int64(memory.ctypes.data) // 2) % LANES :]


def _emit_load(context: Any, builder: Any, array: Any, index: Any) -> Any:
    return builder.load(emit_address(context, builder, array, index, _ARRAY, _LANES), align=2, typ=_LANES)


@compiled_as(_SHORTS(_ARRAY, types.intp), _emit_load)
def load(array: np.ndarray, index: int) -> Vector:
    return array[index : index + LANES].reshape(LANES).copy()


def _emit_store(context: Any, builder: Any, array: Any, index: Any, vector: Any) -> Any:
    builder.store(vector, emit_address(context, builder, array, index, _ARRAY, vector.type), align=2)
    return context.get_dummy_value()


@compiled_as(types.void(_ARRAY, types.intp, _SHORTS), _emit_store)
def store(array: np.ndarray, index: int, vector: Vector) -> None:
    array[index : index + LANES] = vector


def _emit_store_floats(context: Any, builder: Any, array: Any, index: Any, floats: Any) -> Any:
    for comparison, limit in (("<", floats.type([LARGEST] * WIDTH)), (">", floats.type([-LARGEST] * WIDTH))):
        floats = builder.select(builder.fcmp_ordered(comparison, floats, limit), floats, limit)
    return _emit_store(context, builder, array, index, builder.fptosi(floats, ir.VectorType(_SHORT, WIDTH)))


@compiled_as(types.void(_ARRAY, types.intp, VECTOR), _emit_store_floats)
def store_floats(array: np.ndarray, index: int, floats: Vector) -> None:
    """Clipped, and rounded towards 0."""
    array[index : index + WIDTH] = np.fmax(np.fmin(floats, LARGEST), -LARGEST)


@compiled_as(
    _SHORTS(types.int64), lambda _, builder, x: emit_spread(builder, builder.trunc(x, _SHORT), LANES)
)
def splat(value: int) -> Vector:
    return np.full(LANES, value, np.int64).astype(np.int16)


@compiled_as(_SHORTS(_SHORTS, _SHORTS), lambda _, builder, a, b: builder.add(a, b))
def plus(a: Vector, b: Vector) -> Vector:
    return a + b


@compiled_as(_SHORTS(_SHORTS, _SHORTS), lambda _, builder, a, b: builder.sub(a, b))
def minus(a: Vector, b: Vector) -> Vector:
    return a - b


@compiled_as(_SHORTS(_SHORTS), lambda _, builder, a: builder.ashr(a, _LANES([2] * LANES)))
def quarter(a: Vector) -> Vector:
    return a >> 2


@compiled_as(_SHORTS(_SHORTS), lambda _, builder, a: builder.sdiv(a, _LANES([2] * LANES)))
def half(a: Vector) -> Vector:
    """Rounded towards 0."""
    return (a + (a < 0)) >> 1


_EVEN_FOURS = [lane for lane in range(2 * LANES) if not lane & 4]
_ODD_FOURS = [lane + 4 for lane in _EVEN_FOURS]


def _emit_folded(_: Any, builder: Any, a: Any, b: Any) -> Any:
    even, odd = (builder.shuffle_vector(a, b, _PLACES(lanes)) for lanes in (_EVEN_FOURS, _ODD_FOURS))
    return call(builder, f"llvm.uadd.sat.v{LANES}i16", _LANES, even, odd)


@compiled_as(_SHORTS(_SHORTS, _SHORTS), _emit_folded)
def _folded(a: Vector, b: Vector) -> Vector:
    both = np.concatenate([a, b]).view(np.uint16).astype(np.int32)
    return np.minimum(both[_EVEN_FOURS] + both[_ODD_FOURS], 0xFFFF).astype(np.int16)


def _emit_sums_of_fours(_: Any, builder: Any, shorts: Any) -> Any:
    sums = builder.zext(shorts, _PLACES)
    for count in (2 * WIDTH, WIDTH):
        lanes = (ir.VectorType(_INT, count)(list(range(first, 2 * count, 2))) for first in (0, 1))
        sums = builder.add(*[builder.shuffle_vector(sums, sums, own) for own in lanes])
    return builder.sitofp(sums, VECTOR.lanes)


@compiled_as(VECTOR(_SHORTS), _emit_sums_of_fours)
def _sums_of_fours(shorts: Vector) -> Vector:
    return shorts.view(np.uint16).reshape(WIDTH, 4).sum(axis=1, dtype=np.float32)


@subroutine
def eight_totals(
    a: Vector, b: Vector, c: Vector, d: Vector, e: Vector, f: Vector, g: Vector, h: Vector
) -> Vector:
    """As floats, with the lanes read as unsigned. A total past 65,535 may come out as low as that."""
    low, high = _folded(_folded(a, b), _folded(c, d)), _folded(_folded(e, f), _folded(g, h))
    return _sums_of_fours(_folded(low, high))


def _emit_where(_: Any, builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.icmp_signed("<", left, right), then, otherwise)


@compiled_as(_SHORTS(_SHORTS, _SHORTS, _SHORTS, _SHORTS), _emit_where)
def where_below(left: Vector, right: Vector, then: Vector, otherwise: Vector) -> Vector:
    return np.where(left < right, then, otherwise)


def _emit_place(_: Any, builder: Any, scores: Any, firsts: Any) -> Any:
    places = builder.zext(builder.add(firsts, _LANES(list(range(LANES)))), _PLACES)
    keys = builder.or_(builder.shl(builder.sext(scores, _PLACES), _PLACES([16] * LANES)), places)
    least = call(builder, f"llvm.vector.reduce.smin.v{LANES}i32", _INT, keys)
    return builder.zext(builder.trunc(least, _SHORT), ir.IntType(64))


@compiled_as(types.int64(_SHORTS, _SHORTS), _emit_place)
def place_of_least(scores: Vector, firsts: Vector) -> int:
    """Each lane's score is of the place `firsts[lane] + lane`. Of tied scores, the lowest place wins."""
    return int((firsts + np.arange(LANES))[scores == scores.min()].min())
