"""How kernels make arrays: aligned for the widest vector, which Numba's own are not."""

from typing import Any

from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

_ALIGNMENT = 64  # the widest vector


def _declare(shape: Any, dtype: Any, *, is_cleared: bool) -> Any:
    axes = len(shape) if isinstance(shape, types.BaseTuple) else 1
    array_type = types.Array(dtype.dtype, axes, "C")
    shape_type = types.UniTuple(types.intp, axes) if axes > 1 else types.intp

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        lengths = cgutils.unpack_tuple(builder, arguments[0]) if axes > 1 else [arguments[0]]
        element = context.get_data_type(array_type.dtype)
        size = itemsize = context.get_constant(types.intp, context.get_abi_sizeof(element))
        strides: list[Any] = []
        for length in reversed(lengths):
            strides.insert(0, size)
            size = builder.mul(size, length)
        memory = context.nrt.meminfo_alloc_aligned_unchecked(builder, size, _ALIGNMENT)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, memory)):
            context.call_conv.return_user_exc(builder, MemoryError)
        data = context.nrt.meminfo_data(builder, memory)
        if is_cleared:
            cgutils.memset(builder, data, size, 0)
        array = context.make_array(array_type)(context, builder)
        data = builder.bitcast(data, element.as_pointer())
        context.populate_array(
            array, data=data, shape=lengths, strides=strides, itemsize=itemsize, meminfo=memory
        )
        return array._getvalue()

    return array_type(shape_type, dtype), emit


@intrinsic
def empty(_: Any, shape: Any, dtype: Any) -> Any:
    return _declare(shape, dtype, is_cleared=False)


@intrinsic
def zeros(_: Any, shape: Any, dtype: Any) -> Any:
    return _declare(shape, dtype, is_cleared=True)


@njit(inline="always")
def neighbours_of(offsets: Any, neighbours: Any, vertex: int) -> Any:
    return neighbours[offsets[vertex] : offsets[vertex + 1]]
