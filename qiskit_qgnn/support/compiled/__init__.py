"""How a function is compiled: as a kernel that Python calls, or as a part that only compiled code calls."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba.core import event
from numba.core.registry import CPUDispatcher

from qiskit_qgnn.support.compiled.cache import KernelCache
from qiskit_qgnn.support.compiled.compiler import Compiler
from qiskit_qgnn.support.compiled.parts import linked_part

Function = TypeVar("Function", bound=Callable[..., Any])


class Kernel(CPUDispatcher):
    """Python calls it as any Numba function. Another kernel links it in as a part."""

    def __init__(self, function: Callable[..., Any]) -> None:
        options = {"nopython": True, "nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
        super().__init__(function, targetoptions=options, pipeline_class=Compiler)
        self._as_part = linked_part(function, is_inlined=False)

    @property
    def _numba_type_(self) -> Any:
        return self.typingctx.resolve_value_type(self._as_part)


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. The interpreter lock is released while it runs."""
    compiled = Kernel(function)
    with suppress(RuntimeError):  # neither the installation nor the user's cache folder can be written
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a part that is merged into its callers. It owns no array, and Python cannot call it."""
    return cast(Function, linked_part(function, is_inlined=True))


class _CompileNotice(event.Listener):
    """Explains the first run's pause, once."""

    has_spoken = False

    def on_start(self, started: Any) -> None:
        if not self.has_spoken and isinstance(started.data["dispatcher"], Kernel):
            self.has_spoken = True
            logging.getLogger("qiskit_qgnn").warning(
                "qgnn: compiling the kernels that this kind of work needs; later runs reuse them"
            )

    def on_end(self, ended: Any) -> None:
        return None


event.register("numba:compile", _CompileNotice())
