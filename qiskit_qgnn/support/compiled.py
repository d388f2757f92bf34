"""The options that every Numba kernel is compiled with."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# A kernel is compiled again for each constant or narrower integer that it is called with, unless that is cast.
as_int: Any = np.int64


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. The interpreter lock is released while it runs."""
    try:
        return cast(
            Function, njit(cache=True, nogil=True, no_cfunc_wrapper=True, error_model="numpy")(function)
        )
    except RuntimeError:  # neither the installation nor the user's cache folder can be written
        return cast(Function, njit(nogil=True, no_cfunc_wrapper=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """Compile a part of a kernel. It is merged into its callers and cannot be called from Python."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, njit(error_model="numpy", **options)(function))


class _CompileNotice(event.Listener):
    """Explains the first run's pause, once."""

    has_spoken = False

    def on_start(self, started: Any) -> None:
        if not self.has_spoken and started.data["dispatcher"].py_func.__module__.startswith("qiskit_qgnn"):
            self.has_spoken = True
            logging.getLogger("qiskit_qgnn").warning(
                "qgnn: compiling kernels for this machine; later runs reuse them"
            )

    def on_end(self, ended: Any) -> None:
        return None


event.register("numba:compile", _CompileNotice())
