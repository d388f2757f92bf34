"""A vector type for Numba: 512 bits on a processor with AVX-512, and 256 on any other.

LLVM will not vectorise a butterfly whose two halves lie in one array, so the kernels name their
vectors themselves. The code is portable: LLVM splits a vector on a narrower processor.
Arrays are indexed in whole vectors, without bounds checks.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
VECTOR_BYTES = 64 if "+avx512f" in _FEATURES else 32
MOST_LANE_QUBITS = 4  # sixteen singles
Vector = Any  # exists only inside compiled code

_INDEX = ir.IntType(32)


class VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = 8 * VECTOR_BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = signature.args[0]
    data = context.data_model_manager[array].get(builder, arguments[0], "data")
    vectors = builder.bitcast(data, context.get_value_type(VectorType(array.dtype)).as_pointer())
    return builder.gep(vectors, [arguments[1]])


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(order)), order))


@intrinsic
def lane_qubits(_: Any, array: Any) -> Any:
    """How many qubits index the lanes of one vector of this array, as a constant: 2 to 4."""
    count = VectorType(array.dtype).lanes.bit_length() - 1
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return VectorType(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, VectorType(array.dtype)), emit


@intrinsic
def splat(_: Any, like: Any, value: Any) -> Any:
    """`value` in every lane, at the precision of the array `like`."""
    vector = VectorType(like.dtype)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blank = ir.Constant(context.get_value_type(vector), ir.Undefined)
        first = builder.insert_element(blank, arguments[1], _INDEX(0))
        return _shuffle(builder, first, [0] * vector.lanes)

    return vector(like, like.dtype), emit


@intrinsic(prefer_literal=True)
def flip(_: Any, vector: Any, qubit: Any) -> Any:
    """Exchange the lanes that differ in one qubit, which must be a literal."""
    order = [(lane ^ (1 << qubit.literal_value)) % vector.lanes for lane in range(vector.lanes)]
    return vector(vector, qubit), lambda _, builder, __, arguments: _shuffle(builder, arguments[0], order)


@intrinsic(prefer_literal=True)
def interleave(_: Any, first: Any, second: Any, half: Any) -> Any:
    """The lower (0) or the upper (1) lanes of two vectors, in turn. `half` must be a literal."""
    start = half.literal_value * first.lanes // 2
    order = [start + lane // 2 + lane % 2 * first.lanes for lane in range(first.lanes)]

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.shuffle_vector(*arguments[:2], ir.Constant(ir.VectorType(_INDEX, len(order)), order))

    return first(first, second, half), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, as a double."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for qubit in range(vector.lanes.bit_length() - 1):
            partners = [lane ^ (1 << qubit) for lane in range(vector.lanes)]
            sums = builder.fadd(sums, _shuffle(builder, sums, partners))
        return context.cast(builder, builder.extract_element(sums, _INDEX(0)), vector.dtype, types.float64)

    return types.float64(vector), emit


@intrinsic
def popcount(_: Any, bits: Any) -> Any:
    return types.intp(types.intp), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def lanewise(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            # "contract" lets a product and a sum fuse, and allows no other rewriting.
            return getattr(builder, instruction)(*arguments, flags=("contract",))

        return left(left, right), emit

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares it with the lambda's signature
        if isinstance(left, VectorType) and left == right:
            return lambda left, right: lanewise(left, right)
        return None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
