"""Tables that hold one independent problem in each lane of a vector.

In numba code `table[row][column]` is a `simd.Vector`, and a kernel reads as if it solved one
problem. The number of columns is part of a table's type, so loops over them unroll and `scratch`
rows stay in registers. A kernel is therefore compiled once for each set of widths.
"""

import operator
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    NativeValue,
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
    unbox,
)

from relatum.compute.jit import processor
from relatum.compute.simd import Vector, aligned_zeros

# One register of AVX-512 or AVX2, or two of SSE or Arm's NEON.
WIDTH = 16 if "+avx512f" in processor()[-1].split(",") else 8


class Lanes:
    """A float32 array by row, column and lane, which starts on a vector's boundary."""

    def __init__(self, array: np.ndarray) -> None:
        self.array, self.address, self.rows = array, array.ctypes.data, len(array)
        self._numba_type_ = _table_type(*array.shape[1:])

    # Only compiled code calls these two.
    def __getitem__(self, row: int) -> Any: ...
    def __len__(self) -> int:
        return self.rows


class RowType(types.Type):
    """numba's type for a row of vectors. Its `part` is what an index gives."""

    def __init__(self, columns: int, lanes: int) -> None:
        self.columns, self.part = columns, Vector(lanes)
        super().__init__(f"Row({columns}, {lanes})")


class TableType(types.Type):
    """numba's type for a `Lanes`."""

    def __init__(self, columns: int, lanes: int) -> None:
        self.part = RowType(columns, lanes)
        super().__init__(f"Table({columns}, {lanes})")


@register_model(RowType)
class RowModel(models.PrimitiveModel):
    """A row is a pointer."""

    def __init__(self, manager: Any, row: RowType) -> None:
        super().__init__(manager, row, cgutils.voidptr_t)


@register_model(TableType)
class TableModel(models.StructModel):
    """A table is its first row, and a count of rows."""

    def __init__(self, manager: Any, table: TableType) -> None:
        super().__init__(manager, table, [("first", table.part), ("rows", types.intp)])


_table_type = cache(TableType)


@unbox(TableType)
def _unbox(kind: TableType, table: Any, c: Any) -> Any:
    def number(name: str) -> Any:
        attribute = c.pyapi.object_getattr_string(table, name)
        value = c.pyapi.number_as_ssize_t(attribute)
        c.pyapi.decref(attribute)
        return value

    first = c.builder.inttoptr(number("address"), cgutils.voidptr_t)
    return NativeValue(cgutils.make_anonymous_struct(c.builder, [first, number("rows")]))


def _length(builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, TableType):
        return builder.extract_value(value, 1)
    return cgutils.intp_t(kind.columns)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Of a table's row, or of a row's vector."""
    kind, index = signature.args[0], context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, _length(builder, kind, args[0]))
    if isinstance(kind, TableType):
        first, size = builder.extract_value(args[0], 0), kind.part.columns * kind.part.part.width
    else:
        first, size = args[0], kind.part.width
    return builder.gep(first, [builder.mul(index, index.type(4 * size))], inbounds=True)


def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.return_type.llvm
    pointer = builder.bitcast(_address(context, builder, signature, args), kind.as_pointer())
    return builder.load(pointer, typ=kind)


def _store(context: Any, builder: Any, signature: Any, args: Any) -> None:
    pointer = _address(context, builder, signature, args)
    builder.store(args[2], builder.bitcast(pointer, args[2].type.as_pointer()))


def _len(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _length(builder, signature.args[0], args[0])


@type_callable(operator.getitem)
def _type_item(_: Any) -> Any:
    return lambda whole, index: whole.part if isinstance(whole, RowType | TableType) else None


@type_callable(operator.setitem)
def _type_assignment(_: Any) -> Any:
    return lambda row, index, it: types.void if isinstance(row, RowType) else None


@type_callable(len)
def _type_len(_: Any) -> Any:
    return lambda whole: types.intp if isinstance(whole, RowType | TableType) else None


lower_builtin(operator.getitem, TableType, types.Integer)(_address)
lower_builtin(operator.getitem, RowType, types.Integer)(_load)
lower_builtin(operator.setitem, RowType, types.Integer, Vector)(_store)
lower_builtin(len, TableType)(_len)
lower_builtin(len, RowType)(_len)


@intrinsic(prefer_literal=True)
def scratch(_: Any, rows: Any, like: Any) -> Any:
    """A constant number of rows of zeros, as wide as those of `like`, on the stack."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.ArrayType(like.part.part.llvm, rows.literal_value * like.part.columns)
        first = cgutils.alloca_once(builder, kind)
        cgutils.memset(builder, first, cgutils.intp_t(context.get_abi_sizeof(kind)), 0)
        parts = [builder.bitcast(first, cgutils.voidptr_t), cgutils.intp_t(rows.literal_value)]
        return cgutils.make_anonymous_struct(builder, parts)

    return (like(rows, like), generate) if isinstance(rows, types.IntegerLiteral) else None


def zeros(rows: int, columns: int) -> Lanes:
    """A table of zeros."""
    return Lanes(aligned_zeros(rows, columns, WIDTH))


def deal(values: np.ndarray) -> np.ndarray:
    """From an array by vector, lane, row and column, to the array of a table for each vector."""
    vectors, lanes, *shape = values.shape
    arrays = aligned_zeros(vectors, *shape, lanes)
    arrays[:] = np.moveaxis(values, 1, -1)
    return arrays
