"""Rows of float32 as single values in numba code.

numba vectorises short loops over channels poorly. Here a whole row is one LLVM vector, which
LLVM spreads over whatever registers the CPU has. Kernels then read like numpy:

    store(out, i, relu(load(bias, 0) + x * load(weight, j)))
"""

import operator
from collections.abc import Callable, Iterator
from functools import partial, reduce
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
LANES = 16  # in one cache line
FUSE = ["contract"]  # a product and a sum may become one instruction


class Vector(types.Type):
    """numba's type for float32 values in registers: one row, or a block of several."""

    def __init__(self, width: int, height: int = 1) -> None:
        self.width, self.height = width, height
        self.row = ir.VectorType(FLOAT, width)
        self.llvm = self.row if height == 1 else ir.ArrayType(self.row, height)
        super().__init__(f"Vector({width}, {height})")

    def split(self, builder: Any, value: Any) -> list[Any]:
        return [value] if self.height == 1 else cgutils.unpack_tuple(builder, value, self.height)

    def join(self, builder: Any, rows: list[Any]) -> Any:
        return rows[0] if self.height == 1 else cgutils.pack_array(builder, rows)


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    """It is LLVM's vector."""

    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _lanes(builder: Any, value: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(INT, len(lanes)), lanes))


def _rows(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> list[Any]:
    """The rows of a value. A number fills them all."""
    if isinstance(kind, Vector):
        return kind.split(builder, value)
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(vector.row, ir.Undefined), scalar, INT(0))
    return [_lanes(builder, first, [0] * vector.width)] * vector.height


def _pointers(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> list[Any]:
    """To the rows from `array[index]` on, where the index names every axis but the last."""
    array_type, index_type = signature.args[:2]
    if isinstance(index_type, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, args[1]), index_type, strict=True))
    else:
        parts = [(args[1], index_type)]
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    array = context.make_array(array_type)(context, builder, args[0])
    shape, number = cgutils.unpack_tuple(builder, array.shape), cgutils.intp_t
    offset = number(0)
    for position, length in zip(index, shape[:-1], strict=True):
        offset = builder.add(builder.mul(offset, length), position)
    if context.enable_boundscheck:
        last = builder.add(index[-1], number(vector.height - 1)), shape[-2]
        for bound in (*zip([*index, number(vector.width - 1)], shape, strict=True), last):
            cgutils.do_boundscheck(context, builder, *bound)
    first = builder.gep(builder.bitcast(array.data, vector.row.as_pointer()), [offset])
    return [builder.gep(first, [number(row)]) for row in range(vector.height)]


def _holds_rows(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def rows_of(width: int, height: int = 1) -> tuple[Any, Any]:
    """`load(array, index)` and `full(number)` for arrays whose last axis is `width` long."""
    vector = Vector(width, height)

    def load(_: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pointers = _pointers(context, builder, signature, args, vector)
            return vector.join(builder, [builder.load(each, align=4) for each in pointers])

        return (vector(array, index), generate) if _holds_rows(array) else None

    def full(_: Any, number: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return vector.join(builder, _rows(context, builder, args[0], number, vector))

        return vector(number), generate

    return intrinsic(load), intrinsic(full)


def _writer(adds: bool) -> Any:
    @intrinsic
    def write(_: Any, array: Any, index: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            pointers = _pointers(context, builder, signature, args, value)
            for pointer, row in zip(pointers, value.split(builder, args[2]), strict=True):
                new = builder.fadd(builder.load(pointer, align=4), row, flags=FUSE) if adds else row
                builder.store(new, pointer, align=4)

        return (types.void(array, index, value), generate) if _holds_rows(array) else None

    return write


# `array[index] = value` and `array[index] += value`.
store, add_to = _writer(adds=False), _writer(adds=True)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of all lanes, in an order that is the same on every CPU."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        row = reduce(partial(builder.fadd, flags=FUSE), value.split(builder, args[0]))
        while (half := row.type.count // 2) >= 1:
            low, high = list(range(half)), list(range(half, 2 * half))
            row = builder.fadd(_lanes(builder, row, low), _lanes(builder, row, high))
        return builder.extract_element(row, INT(0))

    return types.float32(value), generate


@intrinsic
def nonzero(_: Any, row: Any) -> Any:
    """An integer with one bit for each lane, which is set unless that lane is zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.fcmp_unordered("!=", args[0], ir.Constant(row.llvm, None))
        return builder.zext(builder.bitcast(flags, ir.IntType(row.width)), ir.IntType(64))

    return types.uint64(row), generate


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    """How many bits of an integer are set."""
    return bits(bits), lambda context, builder, signature, args: builder.ctpop(args[0])


@routine
def lowest_lane(bits: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The first lane that `nonzero` found, and the bits of the others."""
    return trailing_zeros(bits), bits & (bits - np.uint64(1))


@intrinsic
def _transpose_tile(_: Any, source: Any, to: Any, row: Any, column: Any) -> Any:
    """8 x 8 numbers. To interleave the upper rows with the lower, three times, transposes them."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def pointers(kind: Any, value: Any, row: Any, column: Any) -> Iterator[Any]:
            array = context.make_array(kind)(context, builder, value)
            for i in range(8):
                index = [builder.add(row, row.type(i)), column]
                start = cgutils.get_item_pointer(context, builder, kind, array, index)
                yield builder.bitcast(start, Vector(8).row.as_pointer())

        rows = [builder.load(each, align=4) for each in pointers(source, args[0], *args[2:])]
        low = [0, 8, 1, 9, 2, 10, 3, 11]
        halves = [ir.VectorType(INT, 8)([lane + first for lane in low]) for first in (0, 4)]
        for _ in range(3):
            rows = [builder.shuffle_vector(*rows[i::4], it) for i in range(4) for it in halves]
        for each, pointer in zip(rows, pointers(to, args[1], args[3], args[2]), strict=True):
            builder.store(each, pointer, align=4)

    return types.void(source, to, types.intp, types.intp), generate


@routine
def transpose(source: np.ndarray, to: np.ndarray) -> None:
    """`to[:] = source.T`, where both have contiguous rows, and sides that are multiples of 8."""
    for row in range(0, len(source), 8):
        for column in range(0, len(to), 8):
            _transpose_tile(source, to, row, column)


def _by_row(operation: Any, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector, pairs = signature.return_type, zip(args, signature.args, strict=True)
    operands = (_rows(context, builder, *pair, vector) for pair in pairs)
    return vector.join(builder, [operation(builder, *row) for row in zip(*operands, strict=True)])


def _where(comparison: str) -> Any:
    def select(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
        return builder.select(builder.fcmp_ordered(comparison, a, b), yes, no)

    return intrinsic(lambda _, a, b, yes, no: (a(a, b, yes, no), partial(_by_row, select)))


# `np.where(a > b, yes, no)` and the same for `a == b`. All but `a` may be numbers.
where_greater, where_equal = _where(">"), _where("==")


@routine
def relu(row: Any) -> Any:
    """Each lane, or 0 where that is larger."""
    return where_greater(row, 0, row, 0)


def _define(operators: list[Callable[..., Any]], instruction: str) -> None:
    """Give rows an arithmetic operator."""

    def result(a: Any, b: Any) -> Any:
        return next((each for each in (a, b) if isinstance(each, Vector)), None)

    def generate(*arguments: Any) -> Any:
        return _by_row(partial(getattr(ir.IRBuilder, instruction), flags=FUSE), *arguments)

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
