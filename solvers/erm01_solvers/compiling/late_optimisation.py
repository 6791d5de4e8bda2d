"""Optimise a subroutine only within the kernels that use it, which halves the time to compile.

numba optimises each function together with all that it calls, and emits machine code for the whole. A
subroutine five calls deep goes through that five times, though only the last copy ever runs.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkedOnly(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Keep a copy for callers to link, and leave this module nothing to emit."""
        self._shared_module = self._final_module.clone()
        for module, linkage in (
            (self._shared_module, "linkonce_odr"),
            (self._final_module, "available_externally"),
        ):
            for function in module.functions:
                if not function.is_declaration and (
                    module is self._final_module or function.linkage.name == "external"
                ):
                    function.linkage = linkage


class SubroutineCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)
