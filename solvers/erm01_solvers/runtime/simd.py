"""Sixteen float32 values as one vector, for kernels. LLVM maps it to the processor's own width."""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

intrinsic: Any = extending.intrinsic  # its stubs count the typing context among the caller's arguments

WIDTH = 16
TAG_MASK = 1023

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INT = ir.IntType(32)
_INTS = ir.VectorType(_INT, WIDTH)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="erm01_vector")


VECTOR = VectorType()


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, front_type: Any) -> None:
        super().__init__(manager, front_type, _FLOATS)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _FLOATS.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, WIDTH), None)
    return builder.shuffle_vector(builder.insert_element(blank, value, _INT(0)), blank, _INTS(None))


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest set bit."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.cttz(
        values[0], ir.IntType(1)(0)
    )


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array.flat[index : index + WIDTH]`, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4, typ=_FLOATS)

    return VECTOR(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.intp, VECTOR), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return VECTOR(types.float32), lambda context, builder, signature, values: _spread(builder, values[0])


@intrinsic
def magnitude(_: Any, vector: Any) -> Any:
    return VECTOR(VECTOR), lambda context, builder, signature, values: _call(
        builder, f"llvm.fabs.v{WIDTH}f32", _FLOATS, *values
    )


@intrinsic
def where_below(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(left < right, then, otherwise)`."""
    return VECTOR(VECTOR, VECTOR, VECTOR, VECTOR), lambda context, builder, signature, values: builder.select(
        builder.fcmp_ordered("<", *values[:2]), *values[2:]
    )


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        partial, step = arguments[0], WIDTH // 2
        while step:
            swapped = builder.shuffle_vector(partial, partial, _INTS([i ^ step for i in range(WIDTH)]))
            partial, step = builder.fadd(partial, swapped), step // 2
        return builder.extract_element(partial, _INT(0))

    return types.float32(VECTOR), emit


@intrinsic
def tagged(_: Any, vector: Any, first: Any) -> Any:
    """Positive scores with their positions, from `first` on, in place of their lowest bits."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        high = builder.and_(builder.bitcast(arguments[0], _INTS), _INTS([~TAG_MASK] * WIDTH))
        positions = builder.add(_spread(builder, arguments[1]), _INTS(list(range(WIDTH))))
        return builder.bitcast(builder.or_(high, positions), _FLOATS)

    return VECTOR(VECTOR, types.int32), emit


@intrinsic
def tag_of_least(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], _INTS)  # positive floats order as their bits do
        least = _call(builder, f"llvm.vector.reduce.smin.v{WIDTH}i32", _INT, bits)
        return builder.zext(builder.and_(least, _INT(TAG_MASK)), ir.IntType(64))

    return types.int64(VECTOR), emit


def _define(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return VECTOR(VECTOR, VECTOR), lambda context, builder, signature, values: getattr(
            builder, instruction
        )(*values)

    @overload(symbol)
    def choose(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        # numba requires this signature to equal the lambda's, annotations included.
        return (lambda left, right: apply(left, right)) if left == right == VECTOR else None


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
