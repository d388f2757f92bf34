"""Numba's compiler, without the work that kernels do not need. That shortens a first run.

In return, a kernel has no comprehension, no inner function and no negative index, which would read outside the array.
"""

from typing import Any

from numba import config, types
from numba.core import cgutils, codegen, compiler, compiler_machinery, lowering, typed_passes, untyped_passes

_UNNEEDED_PASSES = {
    untyped_passes.InlineClosureLikes,
    untyped_passes.ReconstructSSA,
    typed_passes.PreLowerStripPhis,
    typed_passes.NopythonRewrites,
}


class _PartLibrary(codegen.JITCodeLibrary):
    """Neither optimised nor made into machine code, since each kernel that links it in does both."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout

    def _optimize_final_module(self) -> None:
        return None

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _is_one_number(array: Any, index: Any) -> bool:
    axes = index if isinstance(index, types.BaseTuple) else [index]
    return (
        not config.BOUNDSCHECK  # only Numba's own code checks
        and isinstance(array, types.Array)
        and array.layout == "C"
        and isinstance(array.dtype, types.Number)
        and len(axes) == array.ndim
        and all(isinstance(axis, types.Integer) for axis in axes)
    )


class _Lowering(lowering.Lower):
    """Numba's own code for `array[i]` allows for negative indices and any layout, at ten times the length."""

    def lower_getitem(self, result_type: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if not _is_one_number(self.typeof(array.name), self.typeof(index.name)):
            self._check_not_negative(array, index)
            return super().lower_getitem(result_type, expression, array, index, signature)
        number = self.builder.load(self._address(array, index))
        return self.context.cast(self.builder, number, signature.return_type, result_type)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        array_type = self.typeof(array.name)
        if not _is_one_number(array_type, self.typeof(index.name)):
            self._check_not_negative(array, index)
            return super().lower_setitem(array, index, value, signature)
        number = self.context.cast(
            self.builder, self.loadvar(value.name), self.typeof(value.name), array_type.dtype
        )
        return self.builder.store(number, self._address(array, index))

    def _check_not_negative(self, array: Any, index: Any) -> None:
        """Numba's check of bounds would count such an index from the end, and let it pass."""
        if not (config.BOUNDSCHECK and isinstance(self.typeof(array.name), types.Array)):
            return
        index_type = self.typeof(index.name)
        value = self.loadvar(index.name)
        axes = [(index_type, value)]
        if isinstance(index_type, types.BaseTuple):
            axes = list(zip(index_type, cgutils.unpack_tuple(self.builder, value), strict=True))
        for place_type, place in axes:
            if isinstance(place_type, types.Integer) and place_type.signed:
                with cgutils.if_unlikely(self.builder, cgutils.is_neg_int(self.builder, place)):
                    self.context.call_conv.return_user_exc(self.builder, IndexError, ("negative index",))

    def _address(self, array: Any, index: Any) -> Any:
        builder, index_type = self.builder, self.typeof(index.name)
        fields = self.context.data_model_manager[self.typeof(array.name)]
        value, places = self.loadvar(array.name), self.loadvar(index.name)
        data = fields.get(builder, value, "data")
        axes = index_type if isinstance(index_type, types.BaseTuple) else [index_type]
        if any(getattr(axis, "literal_value", 0) < 0 for axis in axes):
            raise IndexError("an index in a kernel cannot be negative")
        if not isinstance(index_type, types.BaseTuple):
            return builder.gep(
                data, [self.context.cast(builder, places, index_type, types.intp)], inbounds=True
            )
        shape, offset = fields.get(builder, value, "shape"), self.context.get_constant(types.intp, 0)
        for axis, place_type in enumerate(index_type):
            place = self.context.cast(builder, builder.extract_value(places, axis), place_type, types.intp)
            offset = builder.add(builder.mul(offset, builder.extract_value(shape, axis)), place)
        return builder.gep(data, [offset], inbounds=True)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _LoweringPass(typed_passes.NativeLowering):
    _name = "qiskit_qgnn_lowering"
    lowering_class = _Lowering


class Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        state = self.state
        if state.flags.no_compile:
            state.library = _PartLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [
            (_LoweringPass if step is typed_passes.NativeLowering else step, name)
            for step, name in pipeline.passes
            if step not in _UNNEEDED_PASSES
        ]
        pipeline.finalize()
        return [pipeline]
