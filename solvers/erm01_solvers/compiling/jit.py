"""The decorators for compiled functions. `kernels` decides when and where they are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from .kernels import Kernel
from .kernels import load_kernels as load_kernels
from .native import config, inner_function

Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, this keeps a literal or an int32 from compiling its callee once more for that type.
int64 = cast(Callable[[Any], int], np.int64)


def kernel(signature: str, **records: np.dtype) -> Callable[[Function], Function]:
    """A compiled function that Python calls. `records` are the structured types that the signature names.

    It is compiled once. Other kernels call that code, and hold no copy of it.
    """

    def decorate(function: Function) -> Function:
        if config.DISABLE_JIT:
            return cast(Function, np.errstate(all="ignore")(function))  # as compiled code is
        return cast(Function, Kernel(function, signature, records))

    return decorate


def subroutine(function: Function) -> Function:
    """A compiled function that only kernels call. It allocates nothing, so it counts no references.

    It is inlined, since a call would copy every array of its named tuples field by field.
    """
    return cast(Function, inner_function(function, _nrt=False, forceinline=True))


def allocator(function: Function) -> Function:
    """A subroutine that makes arrays."""
    return cast(Function, inner_function(function))


def proposal(function: Function) -> Function:
    """A subroutine whose sums may be reordered, for vector instructions. No bound may rest on its result."""
    return cast(Function, inner_function(function, _nrt=False, fastmath={"reassoc"}))
