"""Shorter code than Numba's own, for indexing, operators, loops and counting references."""

import operator
from typing import Any

from numba import config, types
from numba.core import cgutils, compiler_machinery, lowering, typed_passes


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

    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        """Numba first looks for three versions with constant operands, which only a power has."""
        signature = self.fndesc.calltypes[expression]
        if operation in (operator.pow, operator.ipow):
            return super().lower_binop(result_type, expression, operation)
        operands = [
            self.context.cast(self.builder, self.loadvar(each.name), self.typeof(each.name), kind)
            for each, kind in zip((expression.lhs, expression.rhs), signature.args, strict=True)
        ]
        function = self.context.typing_context.resolve_value_type(operation)
        self.context.typing_context.resolve_function_type(function, signature.args, {})
        result = self.context.get_function(function, signature)(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, result_type)

    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        """A loop over a range gets no branch but its own. Numba's has ten, to count the steps and check them."""
        kind = self.typeof(expression.value.name) if expression.op in ("getiter", "iternext") else None
        if kind == types.range_state64_type:
            return self._start_range(result_type, self.loadvar(expression.value.name))
        if kind == types.range_iter64_type:
            return self._next_in_range(result_type, self.loadvar(expression.value.name))
        return super().lower_expr(result_type, expression)

    def _start_range(self, iterator_type: Any, given: Any) -> Any:
        start, stop, step = (self.builder.extract_value(given, at) for at in range(3))
        position = cgutils.alloca_once_value(self.builder, start)
        return self._record(
            iterator_type, position, stop, step, position
        )  # the last is a count, which is not kept

    def _next_in_range(self, pair_type: Any, iterator: Any) -> Any:
        builder = self.builder
        position, stop, step = (builder.extract_value(iterator, at) for at in range(3))
        value = builder.load(position)
        builder.store(builder.add(value, step, flags=["nsw"]), position)
        is_rising = builder.icmp_signed(">", step, step.type(0))
        is_below, is_above = (builder.icmp_signed(sign, value, stop) for sign in "<>")
        return self._record(pair_type, value, builder.select(is_rising, is_below, is_above))

    def _record(self, kind: Any, *fields: Any) -> Any:
        record = self.context.get_constant_undef(kind)
        for at, field in enumerate(fields):
            record = self.builder.insert_value(record, field, at)
        return record

    def _is_counted(self, name: str) -> bool:
        return (
            self.context.enable_nrt
            and self.context.data_model_manager[self.typeof(name)].contains_nrt_meminfo()
        )

    def _owners(self, kind: Any, value: Any) -> list[tuple[Any, Any]]:
        """What holds a value's references. Numba reads every field of an array to find the one."""
        model = self.context.data_model_manager[kind]
        if not (self.context.enable_nrt and model.contains_nrt_meminfo()):
            return []
        if isinstance(kind, types.Array):
            return [(model.get_type("meminfo"), model.get(self.builder, value, "meminfo"))]
        if isinstance(kind, types.BaseTuple):
            members = zip(kind, cgutils.unpack_tuple(self.builder, value), strict=True)
            return [owner for member in members for owner in self._owners(*member)]
        return [(kind, value)]

    def incref(self, kind: Any, value: Any) -> None:
        for owner in self._owners(kind, value):
            super().incref(*owner)

    def decref(self, kind: Any, value: Any) -> None:
        for owner in self._owners(kind, value):
            super().decref(*owner)

    def delvar(self, name: str) -> None:
        """Numba also reads and clears a variable that holds no reference, here and before each assignment."""
        if self._is_counted(name):
            super().delvar(name)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        self._alloca_var(name, self.typeof(name))
        if self._is_counted(name) or name in self._singly_assigned_vars:
            super().storevar(value, name, argidx)
        else:
            self.builder.store(value, self.getvar(name))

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
class LoweringPass(typed_passes.NativeLowering):
    _name = "qiskit_qgnn_lowering"
    lowering_class = _Lowering
