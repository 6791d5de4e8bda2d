"""numba's rules for scalars, for kernels that run as plain Python.

Integers are widened to 64 bits and wrap there, and are unsigned only if both are. A float32 stays one
only beside another, or beside an integer that it can hold. A division by zero raises nothing.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

WIDE = frozenset({int, float, np.int64, np.float64, np.ndarray})  # numpy treats these as numba does
_BITWISE = (operator.and_, operator.or_, operator.xor)
_SHIFTS = (operator.lshift, operator.rshift)
_NEVER_RAISE = (operator.add, operator.sub, operator.mul)
_UNSIGNED = (np.uint8, np.uint16, np.uint32, np.uint64)
_kinds: dict[tuple, Any] = {}


def binary(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    key = operation, type(left), type(right)
    kind = _kinds.get(key) or _kinds.setdefault(key, _common_type(*key))
    if kind is object:
        return operation(left, right)
    try:
        return operation(kind(left), kind(right))
    except OverflowError:
        return operation(_wrapped(left, kind), _wrapped(right, kind))


def unary(operation: Callable[[Any], Any], value: Any) -> Any:
    if type(value) in WIDE:
        return operation(value)
    if isinstance(value, bool | np.bool_):
        return not value if operation is operator.invert else operation(int(value))
    return operation(np.int64(value) if isinstance(value, np.signedinteger) else value)


def _chosen(choose: Callable[..., Any]) -> Callable[..., Any]:
    def chosen(*values: Any) -> Any:
        value = choose(values if len(values) > 1 else values[0])
        if len(values) > 1 and np.float32 in (kinds := set(map(type, values))) and len(kinds) > 1:
            return choose(map(float, values))
        return value

    return chosen


least, greatest = _chosen(min), _chosen(max)


def _common_type(operation: Callable[[Any, Any], Any], left: type, right: type) -> type:
    if not all(issubclass(kind, int | float | np.number | np.bool_) for kind in (left, right)):
        return object
    kinds = np.dtype(left), np.dtype(right)
    if any(kind.kind == "f" for kind in kinds):
        common = np.result_type(*kinds).type
        return float if common is np.float64 and operation in _NEVER_RAISE else common  # which is quicker
    if operation is operator.truediv:
        return np.float64
    if operation in _BITWISE and all(kind.kind == "b" for kind in kinds):
        return np.bool_
    is_unsigned = left in _UNSIGNED and (right in _UNSIGNED or operation in _SHIFTS)
    return np.uint64 if is_unsigned else np.int64


def _wrapped(value: Any, kind: type) -> Any:
    return np.uint64(int(value) % (1 << 64)).astype(kind)
