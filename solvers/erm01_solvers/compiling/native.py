"""A kernel's machine code: have numba make it, load it, and let other kernels call it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from numba.core import cgutils, imputils, sigutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import nrt
from numba.core.typing.templates import make_concrete_template
from numba.extending import lower_builtin

from .late_optimisation import SubroutineCompiler

config: Any = numba.config
_numba: Any = numba  # its stubs lack the options and the hooks used here
_target: Any = cpu_target

# No fastmath: it would void the error bounds that the proofs rest on.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_SYMBOL = "erm01_kernel."


@dataclass(frozen=True)
class MachineCode:
    """Unlike an entry of numba's own cache, it loads without the compiler, which is slow to start."""

    object_file: bytes
    signature: Any
    function: str  # its symbol, for other kernels
    wrapper: str  # its symbol, for Python
    environments: list[Any]  # the Python objects that it refers to; the wrapper's come first
    callees: list[str]  # the kernels that must be loaded before it


def inner_function(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"no_cpython_wrapper": True, "pipeline_class": SubroutineCompiler}
    return _numba.njit(**_OPTIONS, **options)(function)


def new_dispatcher(function: Callable[..., Any]) -> Any:
    """It checks the types of a call's arguments."""
    return _numba.njit(**_OPTIONS)(function)


def toolchain() -> tuple:
    """All that decides the machine code, other than our source: the CPU, the compiler and its settings."""
    settings = config.BOUNDSCHECK, int(config.OPT), config.DEBUGINFO_DEFAULT
    return _codegen().magic_tuple(), numba.__version__, np.__version__.split(".")[0], settings


def compile_kernel(name: str, dispatcher: Any, signature: str, records: dict[str, np.dtype]) -> MachineCode:
    """This also loads it."""
    types = vars(numba.types) | {key: numba.from_dtype(kind) for key, kind in records.items()}
    wanted = eval(signature, types)
    dispatcher.compile(wanted)
    dispatcher.disable_compile()
    result = dispatcher.overloads[tuple(sigutils.normalize_signature(wanted)[0])]
    library, names = result.library, result.fndesc
    binding.add_symbol(_SYMBOL + name, library.get_pointer_to_function(names.llvm_func_name))
    symbols = [function.name for function in library._final_module.functions]
    return MachineCode(
        library._get_compiled_object(),
        result.signature.replace(pysig=None),
        names.llvm_func_name,
        names.llvm_cpython_wrapper_name,
        [result.environment, *result._find_referenced_environments()],
        [symbol.removeprefix(_SYMBOL) for symbol in symbols if symbol.startswith(_SYMBOL)],
    )


def load_kernel(name: str, dispatcher: Any, code: MachineCode) -> None:
    with global_compiler_lock:
        _export_runtime()
        engine = _codegen()._engine._ee
        engine.add_object_file(binding.ObjectFileRef.from_data(code.object_file))
        engine.finalize_object()
        for environment in code.environments:
            _codegen().set_env(environment.env_name, environment)
        binding.add_symbol(_SYMBOL + name, engine.get_function_address(code.function))
        wrapper = engine.get_function_address(code.wrapper)
        entry = _numba._dynfunc.make_function(numba, name, "", wrapper, code.environments[0], (code,))
        dispatcher.add_overload(_Overload(code.signature, entry))
        dispatcher.disable_compile()


@dataclass(frozen=True)
class _Overload:
    signature: Any
    entry_point: Any
    objectmode: bool = False


def callee_type(name: str, signature: Any) -> Any:
    """How numba sees a loaded kernel that another calls. Its own symbols differ from process to process."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        convention, result = context.call_conv, signature.return_type
        kind = convention.get_function_type(result, signature.args)
        callee = cgutils.get_or_insert_function(builder.module, kind, _SYMBOL + name)
        status, value = convention.call_function(builder, callee, result, signature.args, arguments)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return imputils.impl_ret_new_ref(context, builder, result, value)

    lower_builtin(emit, *signature.args)(emit)
    return _numba.types.Function(make_concrete_template(name, emit, [signature]))


def _codegen() -> Any:
    return _target.target_context.codegen()


@cache
def _export_runtime() -> None:
    """The C functions that allocate arrays. numba would also compile some that each kernel already holds."""
    for name, address in nrt._nrt.c_helpers.items():
        binding.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
