"""`min` and `max` of numbers as single instructions. Numba compiles a function of its own for each use of them."""

import operator
from functools import reduce
from typing import Any

from numba import types
from numba.core import compiler_machinery, ir
from numba.extending import intrinsic


def _extreme(is_better: Any) -> Any:
    @intrinsic
    def extreme(typing: Any, *given: Any) -> Any:
        kind = typing.unify_types(*map(types.unliteral, given))
        if len(given) < 2 or not isinstance(kind, types.Number):
            raise TypeError("in a kernel, min and max take two or more numbers")

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            compare = context.get_function(is_better, types.boolean(kind, kind))
            values = [builder.extract_value(arguments[0], at) for at in range(len(given))]
            numbers = [
                context.cast(builder, value, own, kind) for value, own in zip(values, given, strict=True)
            ]
            return reduce(
                lambda best, other: builder.select(compare(builder, (other, best)), other, best), numbers
            )

        return kind(types.StarArgTuple.from_types(given)), emit

    return extreme


_OWN = {"min": _extreme(operator.lt), "max": _extreme(operator.gt)}


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class UseOwnExtremes(compiler_machinery.FunctionPass):
    _name = "qiskit_qgnn_extremes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                if isinstance(assignment.value, ir.Global) and assignment.value.name in _OWN:
                    assignment.value.value = _OWN[assignment.value.name]
        return True
