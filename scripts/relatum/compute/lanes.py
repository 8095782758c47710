"""Tables that hold one independent problem in each lane of a vector.

In numba code `table[row][column]` is a `simd.Vector`, and a kernel reads as if it solved one
problem. The number of columns is part of a table's type, so loops over them unroll and `scratch`
rows stay in registers. A kernel is therefore compiled once for each set of widths.
"""

import operator
from functools import cache, wraps
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    NativeValue,
    intrinsic,
    models,
    overload,
    register_model,
    typeof_impl,
    unbox,
)

from relatum.compute.simd import Vector, aligned_zeros


@cache
def native_lanes() -> int:
    """One register of AVX-512 or AVX2, or two of SSE or Arm's NEON."""
    host = None if numba.config.CPU_NAME else llvmlite.binding.get_host_cpu_features()
    return 16 if host and host.get("avx512f") else 8


class Lanes:
    """Python fills and reads `values`, by lane, row and column."""

    def __init__(self, rows: int, columns: int, lanes: int) -> None:
        self.array = aligned_zeros(rows, columns, lanes)
        self.values = self.array.transpose(2, 0, 1)
        self.address, self.rows = self.array.ctypes.data, rows
        self.type = _table_type(columns, lanes)

    # Only compiled code calls these two.
    def __getitem__(self, row: int) -> Any: ...
    def __len__(self) -> int:
        return self.rows


class RowType(types.Type):
    """numba's type for a row of vectors."""

    def __init__(self, columns: int, lanes: int) -> None:
        self.columns, self.vector = columns, Vector(lanes)
        super().__init__(f"Row({columns}, {lanes})")


class TableType(types.Type):
    """numba's type for a `Lanes`."""

    def __init__(self, columns: int, lanes: int) -> None:
        self.row = RowType(columns, lanes)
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
        super().__init__(manager, table, [("first", table.row), ("rows", types.intp)])


_table_type = cache(TableType)
typeof_impl.register(Lanes)(lambda table, _: table.type)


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
        first, size = builder.extract_value(args[0], 0), kind.row.columns * kind.row.vector.width
    else:
        first, size = args[0], kind.vector.width
    return builder.gep(first, [builder.mul(index, index.type(4 * size))], inbounds=True)


@intrinsic
def _get(_: Any, whole: Any, index: Any) -> Any:
    def load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _address(context, builder, signature, args)
        pointer = builder.bitcast(pointer, whole.vector.llvm.as_pointer())
        return builder.load(pointer, typ=whole.vector.llvm)

    if isinstance(whole, TableType):
        return whole.row(whole, index), _address
    return whole.vector(whole, index), load


@intrinsic
def _set(_: Any, row: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = _address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(pointer, row.vector.llvm.as_pointer()))

    return (types.void(row, index, value), generate) if value == row.vector else None


@intrinsic
def _len(_: Any, whole: Any) -> Any:
    return types.intp(whole), lambda _, builder, __, args: _length(builder, whole, args[0])


def _define(operation: Any, implementation: Any) -> None:
    @wraps(implementation)  # numba compares the signatures
    def choose(whole: Any, *_: Any) -> Any:
        return implementation if isinstance(whole, RowType | TableType) else None

    overload(operation, jit_options={"forceinline": True, "_nrt": False})(choose)


_define(operator.getitem, lambda whole, index: _get(whole, index))
_define(operator.setitem, lambda row, index, value: _set(row, index, value))
_define(len, lambda whole: _len(whole))


@intrinsic(prefer_literal=True)
def scratch(_: Any, rows: Any, like: Any) -> Any:
    """A constant number of rows of zeros, as wide as those of `like`, on the stack."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.ArrayType(like.row.vector.llvm, rows.literal_value * like.row.columns)
        first = cgutils.alloca_once(builder, kind)
        builder.store(kind(None), first)
        parts = [builder.bitcast(first, cgutils.voidptr_t), cgutils.intp_t(rows.literal_value)]
        return cgutils.make_anonymous_struct(builder, parts)

    return (like(rows, like), generate) if isinstance(rows, types.IntegerLiteral) else None


def by_lane(values: np.ndarray) -> Lanes:
    """From an array by lane, row and column."""
    table = Lanes(values.shape[1], values.shape[2], len(values))
    table.values[:] = values
    return table
