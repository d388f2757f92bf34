"""A function as a part of the kernels that call it."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types
from numba.core import compiler, registry
from numba.extending import intrinsic

from qiskit_qgnn.support.compiled.compiler import Compiler


def _widened(given: Any) -> Any:
    """Constants and narrower integers share one compilation."""
    return types.int64 if isinstance(given, types.Integer) else types.unliteral(given)


def linked_part(function: Callable[..., Any], *, is_inlined: bool) -> Any:
    """What a kernel can call in the function's place."""

    @cache
    def compile_for(*argument_types: Any) -> Any:
        typing, target = registry.cpu_target.typing_context, registry.cpu_target.target_context
        flags = compiler.Flags()
        flags.nrt = not is_inlined  # counting references is a quarter of the code
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.error_model, flags.forceinline = "numpy", is_inlined
        return compiler.compile_extra(
            typing, target, function, argument_types, None, flags, {}, pipeline_class=Compiler
        )

    def declare(_: Any, *given: Any) -> Any:
        compiled = compile_for(*map(_widened, given))

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            returns_array = context.data_model_manager[signature.return_type].contains_nrt_meminfo()
            if returns_array and (is_inlined or not context.enable_nrt):
                raise TypeError(f"{function.__name__} returns an array, so it and its caller must be kernels")
            context.add_linking_libs([compiled.library])
            return context.call_internal(builder, compiled.fndesc, signature, arguments)

        return compiled.signature, emit

    # Numba matches a call to the parameters' names, after one for its own context.
    context = inspect.Parameter("_", inspect.Parameter.POSITIONAL_ONLY)
    parameters = [context, *inspect.signature(function).parameters.values()]
    declare.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return intrinsic(declare)
