"""Numba's compiler, without the work that kernels do not need. That shortens a first run.

In return, a kernel has no comprehension, no inner function and no negative index, which would read outside the array.
"""

import operator
from typing import Any, ClassVar

from llvmlite import binding as llvm
from numba.core import codegen, compiler, typed_passes, untyped_passes

from qiskit_qgnn.support.compiled.extremes import UseOwnExtremes
from qiskit_qgnn.support.compiled.lowering import LoweringPass

_UNNEEDED_PASSES = {
    untyped_passes.InlineClosureLikes,
    untyped_passes.ReconstructSSA,
    typed_passes.PreLowerStripPhis,
    typed_passes.NopythonRewrites,
    untyped_passes.WithLifting,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.RewriteDynamicRaises,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
}


class _Flags(compiler.Flags):
    """Typing an operator looks these up many times, and Numba's own list all their options to compare."""

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Flags) and self._values == other._values


class _Typing:
    """A typing context that remembers. Numba tries every definition of an operator at each use, and in each round."""

    _signatures: ClassVar[dict[Any, Any]] = {}

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            return self._context.resolve_function_type(function, arguments, keywords)
        key = function, *arguments
        if key not in self._signatures:
            self._signatures[key] = self._context.resolve_function_type(function, arguments, keywords)
        return self._signatures[key]

    def resolve_setitem(self, array: Any, index: Any, value: Any) -> Any:
        return self.resolve_function_type(
            self.resolve_value_type(operator.setitem), (array, index, value), {}
        )


class _KernelLibrary(codegen.JITCodeLibrary):
    """Optimised once, where Numba optimises each function and then the whole twice. Loops are not unrolled."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout

    def _optimize_final_module(self) -> None:
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_unrolling = options.loop_interleaving = options.slp_vectorization = False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


class _PartLibrary(_KernelLibrary):
    """Neither optimised nor made into machine code, since each kernel that links it in does both."""

    def _optimize_final_module(self) -> None:
        return None

    def _finalize_final_module(self) -> None:
        self._finalized = True


class Compiler(compiler.CompilerBase):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.flags = _Flags(self.state.flags)
        self.state.typingctx = self.state.targetctx.typing_context = _Typing(self.state.typingctx)

    def define_pipelines(self) -> list[Any]:
        state = self.state
        kind = _PartLibrary if state.flags.no_compile else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [
            (LoweringPass if step is typed_passes.NativeLowering else step, name)
            for step, name in pipeline.passes
            if step not in _UNNEEDED_PASSES
        ]
        pipeline.add_pass_after(UseOwnExtremes, untyped_passes.IRProcessing)
        pipeline.finalize()
        return [pipeline]
