"""Rows of float32 as single values in numba code.

numba vectorises short loops over channels poorly. Here a whole row is one LLVM vector, which
LLVM spreads over whatever registers the CPU has. Kernels then read like numpy:

    store(out, i, relu(load(bias, 0) + x * load(weight, j)))
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from relatum.compute.jit import routine

FLOAT = ir.FloatType()
INT = ir.IntType(32)
LANES = 16  # every width is a multiple of this: one cache line


class Vector(types.Type):
    """numba's type for some float32 values in one register."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.llvm = ir.VectorType(FLOAT, width)
        super().__init__(f"Vector({width})")


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    """It is LLVM's vector."""

    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _lanes(builder: Any, value: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(INT, len(lanes)), lanes))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(vector.llvm, ir.Undefined), scalar, INT(0))
    return _lanes(builder, first, [0] * vector.width)


def _row_pointer(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> Any:
    """The address of `array[index]`, where the index names every axis but the last."""
    array_type, index_type = signature.args[:2]
    if isinstance(index_type, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, args[1]), index_type, strict=True))
    else:
        parts = [(args[1], index_type)]
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    array = context.make_array(array_type)(context, builder, args[0])
    shape = cgutils.unpack_tuple(builder, array.shape)
    offset = context.get_constant(types.intp, 0)
    for position, length in zip(index, shape[:-1], strict=True):
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, position, length)
        offset = builder.add(builder.mul(offset, length), position)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, offset.type(vector.width - 1), shape[-1])
    start = builder.gep(array.data, [builder.mul(offset, offset.type(vector.width))])
    return builder.bitcast(start, vector.llvm.as_pointer())


def _holds_rows(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def rows_of(width: int) -> tuple[Any, Any]:
    """`load(array, index)` and `full(number)` for arrays whose last axis is `width` long."""
    vector = Vector(width)

    def load(_: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pointer = _row_pointer(context, builder, signature, args, vector)
            return builder.load(pointer, typ=vector.llvm, align=4)

        return (vector(array, index), generate) if _holds_rows(array) else None

    def full(_: Any, number: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return _broadcast(context, builder, args[0], number, vector)

        return vector(number), generate

    return intrinsic(load), intrinsic(full)


@intrinsic
def store(_: Any, array: Any, index: Any, row: Any) -> Any:
    """`array[index] = row`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row_pointer(context, builder, signature, args, row), align=4)

    return (types.void(array, index, row), generate) if _holds_rows(array) else None


@intrinsic
def add_to(_: Any, array: Any, index: Any, row: Any) -> Any:
    """`array[index] += row`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = _row_pointer(context, builder, signature, args, row)
        before = builder.load(pointer, typ=row.llvm, align=4)
        builder.store(builder.fadd(before, args[2], flags=["contract"]), pointer, align=4)

    return (types.void(array, index, row), generate) if _holds_rows(array) else None


@intrinsic
def total(_: Any, row: Any) -> Any:
    """The sum of a row, in an order that is the same on every CPU."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        starts = range(0, row.width, LANES)
        parts = [_lanes(builder, args[0], list(range(start, start + LANES))) for start in starts]
        while len(parts) > 1:
            parts.append(builder.fadd(parts.pop(0), parts.pop(0), flags=["contract"]))
        value = parts[0]
        while (half := value.type.count // 2) >= 1:
            low, high = list(range(half)), list(range(half, 2 * half))
            value = builder.fadd(_lanes(builder, value, low), _lanes(builder, value, high))
        return builder.extract_element(value, INT(0))

    return types.float32(row), generate


@intrinsic
def nonzero(_: Any, row: Any) -> Any:
    """An integer with one bit for each lane, which is set unless that lane is zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.fcmp_unordered("!=", args[0], ir.Constant(row.llvm, None))
        return builder.zext(builder.bitcast(flags, ir.IntType(row.width)), ir.IntType(64))

    return types.uint64(row), generate


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    """How many bits of a 64-bit integer are set."""
    return types.int64(bits), lambda context, builder, signature, args: builder.ctpop(args[0])


@routine
def lowest_lane(bits: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The first lane that `nonzero` found, and the bits of the others."""
    return trailing_zeros(bits), bits & (bits - np.uint64(1))


def _lanewise(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    pairs = zip(args, signature.args, strict=True)
    return [_broadcast(context, builder, *pair, signature.return_type) for pair in pairs]


def _where(comparison: str) -> Any:
    @intrinsic
    def where(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            left, right, if_so, if_not = _lanewise(context, builder, signature, args)
            return builder.select(builder.fcmp_ordered(comparison, left, right), if_so, if_not)

        return a(a, b, yes, no), generate

    return where


# `np.where(a > b, yes, no)` and the same for `a == b`. All but `a` may be numbers.
where_greater, where_equal = _where(">"), _where("==")


@routine
def relu(row: Any) -> Any:
    """Each lane, or 0 where that is larger."""
    return where_greater(row, 0, row, 0)


def _define(operators: list[Callable[..., Any]], instruction: str) -> None:
    """Give rows an arithmetic operator. A product and a sum may fuse into one instruction."""

    def result(a: Any, b: Any) -> Any:
        return next((each for each in (a, b) if isinstance(each, Vector)), None)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        operands = _lanewise(context, builder, signature, args)
        return getattr(builder, instruction)(*operands, flags=["contract"])

    for each in operators:
        type_callable(each)(lambda _: result)
        for kinds in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
            lower_builtin(each, *kinds)(generate)


_define([operator.add, operator.iadd], "fadd")
_define([operator.sub], "fsub")
_define([operator.mul, operator.imul], "fmul")
_define([operator.truediv, operator.itruediv], "fdiv")


def aligned_zeros(*shape: int) -> np.ndarray:
    """float32 zeros that start on a cache line, so that no row straddles two."""
    size = int(np.prod(shape))
    padded = np.zeros(size + LANES, np.float32)
    start = -(padded.ctypes.data // 4) % LANES
    return padded[start : start + size].reshape(shape)
