"""Thirty-two int16 values as one vector, for rough and quick choices. Written twice, as in `simd`."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from .simd import VECTOR, WIDTH, Vector, VectorType, call, compiled_as, emit_address, emit_spread

LANES = 32
LARGEST = 16_000.0  # that is stored from a float

_SHORT, _INT = ir.IntType(16), ir.IntType(32)
_LANES, _PLACES = ir.VectorType(_SHORT, LANES), ir.VectorType(_INT, LANES)
_SHORTS, _ARRAY = VectorType("erm01_shorts", _LANES), types.int16[::1]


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
