"""Eight float32 values as one vector, for kernels. LLVM maps it to the processor's own instructions.

Each operation is written twice: in numpy, which says what it means and runs in plain Python,
and as the instructions that a kernel gets. The two must agree to the last bit.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

Function = TypeVar("Function", bound=Callable[..., Any])
Vector = Any

WIDTH = 8
TAG_MASK = 1023

_INT, _LONG = ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_INT, WIDTH)
_ORDERS = np.argsort(~np.arange(1 << WIDTH)[:, None] >> np.arange(WIDTH) & 1, axis=1, kind="stable")


class VectorType(types.Type):
    def __init__(self, name: str, lanes: Any) -> None:
        super().__init__(name=name)
        self.lanes = lanes


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, front_type: Any) -> None:
        super().__init__(manager, front_type, front_type.lanes)


VECTOR, _SINGLES = VectorType("erm01_vector", _FLOATS), types.float32[::1]


def compiled_as(signature: Any, emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """`emit(context, builder, *arguments)` builds the instructions."""

    def decorate(function: Function) -> Function:
        def typer(context: Any) -> Any:
            def resolve(*given: Any) -> Any:
                return signature if all(map(context.can_convert, given, signature.args)) else None

            return [
                lambda a: resolve(a),
                lambda a, b: resolve(a, b),
                lambda a, b, c: resolve(a, b, c),
                lambda a, b, c, d: resolve(a, b, c, d),
            ][len(signature.args) - 1]

        type_callable(function)(typer)
        lower_builtin(function, *signature.args)(
            lambda context, builder, _, arguments: emit(context, builder, *arguments)
        )
        return function

    return decorate


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def emit_address(
    context: Any, builder: Any, array: Any, index: Any, kind: Any = _SINGLES, lanes: Any = _FLOATS
) -> Any:
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(lanes.count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index]), lanes.as_pointer())


def emit_spread(builder: Any, value: Any, width: int = WIDTH) -> Any:
    blank, first = ir.Constant(ir.VectorType(value.type, width), None), ir.VectorType(_INT, width)(None)
    return builder.shuffle_vector(builder.insert_element(blank, value, _INT(0)), blank, first)


def _emit_load(context: Any, builder: Any, array: Any, index: Any) -> Any:
    return builder.load(emit_address(context, builder, array, index), align=4, typ=_FLOATS)


@compiled_as(VECTOR(_SINGLES, types.intp), _emit_load)
def load(array: np.ndarray, index: int) -> Vector:
    return array[index : index + WIDTH].reshape(WIDTH).copy()


def _emit_store(context: Any, builder: Any, array: Any, index: Any, vector: Any) -> Any:
    builder.store(vector, emit_address(context, builder, array, index), align=4)
    return context.get_dummy_value()


@compiled_as(types.void(_SINGLES, types.intp, VECTOR), _emit_store)
def store(array: np.ndarray, index: int, vector: Vector) -> None:
    array[index : index + WIDTH] = vector


def _emit_prefetch(context: Any, builder: Any, array: Any, index: Any) -> Any:
    address = builder.gep(context.make_array(_SINGLES)(context, builder, array).data, [index])
    call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(1), _INT(3), _INT(1))
    return context.get_dummy_value()


@compiled_as(types.void(_SINGLES, types.intp), _emit_prefetch)
def prefetch(array: np.ndarray, index: int) -> None:
    """A hint that this place will soon be written. It may lie past the end."""


@compiled_as(VECTOR(types.float32), lambda _, builder, value: emit_spread(builder, value))
def splat(value: Any) -> Vector:
    return np.array(value, np.float32).repeat(WIDTH)


@compiled_as(VECTOR(VECTOR), lambda _, builder, x: call(builder, f"llvm.fabs.v{WIDTH}f32", _FLOATS, x))
def magnitude(vector: Vector) -> Vector:
    return np.abs(vector)


def _emit_where(_: Any, builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@compiled_as(VECTOR(VECTOR, VECTOR, VECTOR, VECTOR), _emit_where)
def where_below(left: Vector, right: Vector, then: Vector, otherwise: Vector) -> Vector:
    return np.where(left < right, then, otherwise)


def _emit_bits(_: Any, builder: Any, left: Any, right: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered("<", left, right), ir.IntType(WIDTH)), _LONG)


@compiled_as(types.int64(VECTOR, VECTOR), _emit_bits)
def bits_below(left: Vector, right: Vector) -> int:
    return np.packbits(left < right, bitorder="little").item()


def _emit_order(context: Any, builder: Any, bits: Any) -> Any:
    narrow = ir.VectorType(ir.IntType(8), WIDTH)
    table = context.insert_const_bytes(builder.module, _ORDERS.astype(np.uint8).tobytes(), "erm01_orders")
    address = builder.gep(builder.bitcast(table, narrow.as_pointer()), [bits])
    return builder.bitcast(builder.zext(builder.load(address, align=1, typ=narrow), _INTS), _FLOATS)


@compiled_as(VECTOR(types.int64), _emit_order)
def set_bits_first(bits: int) -> Vector:
    """The order, for `permuted`, that brings the places of these bits to the front."""
    return _ORDERS[bits]


def _emit_permuted(context: Any, builder: Any, vector: Any, order: Any) -> Any:
    places, result = builder.bitcast(order, _INTS), ir.Constant(_FLOATS, None)
    if "+avx2" in context.codegen().magic_tuple()[2]:  # LLVM has no portable name for this instruction
        return call(builder, "llvm.x86.avx2.permps", _FLOATS, vector, places)
    for k in map(_INT, range(WIDTH)):
        taken = builder.extract_element(vector, builder.extract_element(places, k))
        result = builder.insert_element(result, taken, k)
    return result


@compiled_as(VECTOR(VECTOR, VECTOR), _emit_permuted)
def permuted(vector: Vector, order: Vector) -> Vector:
    return vector[order]


def _emit_total(_: Any, builder: Any, partial: Any) -> Any:
    for step in (4, 2, 1):
        swapped = builder.shuffle_vector(partial, partial, _INTS([i ^ step for i in range(WIDTH)]))
        partial = builder.fadd(partial, swapped)
    return builder.fpext(builder.extract_element(partial, _INT(0)), ir.DoubleType())


@compiled_as(types.float64(VECTOR), _emit_total)
def total(vector: Vector) -> float:
    fours = vector[:4] + vector[4:]
    return float((fours[0] + fours[2]) + (fours[1] + fours[3]))


def _emit_tagged(_: Any, builder: Any, scores: Any, first: Any) -> Any:
    high = builder.and_(builder.bitcast(scores, _INTS), _INTS([~TAG_MASK] * WIDTH))
    positions = builder.add(emit_spread(builder, first), _INTS(list(range(WIDTH))))
    return builder.bitcast(builder.or_(high, positions), _FLOATS)


@compiled_as(VECTOR(VECTOR, types.int32), _emit_tagged)
def tagged(scores: Vector, first: int) -> Vector:
    """Positive scores with their positions, from `first` on, in place of their lowest bits."""
    return (scores.view(np.int32) & ~TAG_MASK | np.arange(first, first + WIDTH, dtype=np.int32)).view("f4")


@compiled_as(types.int64(types.int64), lambda _, builder, bits: builder.cttz(bits, ir.IntType(1)(0)))
def lowest_bit(bits: int) -> int:
    """The position of the lowest set bit, or 64."""
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


@compiled_as(types.int64(types.int64), lambda _, builder, bits: builder.ctpop(bits))
def bit_count(bits: int) -> int:
    return (int(bits) % (1 << 64)).bit_count()


def _define(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda left, right: VECTOR if left == right == VECTOR else None)
    lower_builtin(symbol, VECTOR, VECTOR)(
        lambda _, builder, __, arguments: getattr(builder, instruction)(*arguments)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
