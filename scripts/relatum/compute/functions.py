"""The functions of a `simd.Vector` that are more than one operator, at float32 precision."""

import math
from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from relatum.compute.jit import routine
from relatum.compute.simd import INT

LOG2_E = 1 / math.log(2)  # exp(x) is exp2(LOG2_E * x), and the factor often joins another
ROUNDER = 1.5 * 2**23 + 127  # a float32 of this size has no bits for a fraction
WIDEST = 104.0  # of exponents. Further out, products would be slow denormals
# From -1/2 to 1/2, 2ʳ is 1 + r times this polynomial, with a relative error near 1e-7.
SERIES = (0.69314686, 0.24022238, 0.05550893, 0.0096717, 0.00132187)


def _call(builder: Any, name: str, x: Any) -> Any:
    """One of LLVM's own functions, from a vector to a vector."""
    kind, full = ir.FunctionType(x.type, [x.type]), f"llvm.{name}.v{x.type.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full), [x])


@intrinsic
def sqrt(_: Any, x: Any) -> Any:
    """The square root of each lane."""
    return x(x), lambda context, builder, signature, args: _call(builder, "sqrt", args[0])


@intrinsic
def absolute(_: Any, x: Any) -> Any:
    """The absolute value of each lane."""
    return x(x), lambda context, builder, signature, args: _call(builder, "fabs", args[0])


@intrinsic
def unless_negative(_: Any, condition: Any, x: Any) -> Any:
    """`x`, or 0 where the condition has a minus sign. The fence keeps LLVM from making this a
    comparison, which would compete with multiplications for the CPU's execution units."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        integers = ir.VectorType(INT, x.width)
        signs = builder.ashr(builder.bitcast(args[0], integers), integers([31] * x.width))
        fenced = _call(builder, "arithmetic.fence", builder.bitcast(signs, x.llvm))
        mask, bits = (builder.bitcast(each, integers) for each in (fenced, args[1]))
        return builder.bitcast(builder.and_(builder.not_(mask), bits), x.llvm)

    return x(condition, x), generate


@intrinsic
def sum_of_lanes(_: Any, x: Any) -> Any:
    """The sum of all lanes, in each lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total = args[0]
        for bit in range(x.width.bit_length() - 1):
            partners = ir.VectorType(INT, x.width)([it ^ (1 << bit) for it in range(x.width)])
            total = builder.fadd(total, builder.shuffle_vector(total, total, partners))
        return total

    return x(x), generate


@intrinsic
def _within_widest(_: Any, x: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        for comparison, limit in ((">", WIDEST), ("<", -WIDEST)):
            end = x.llvm([limit] * x.width)
            value = builder.select(builder.fcmp_ordered(comparison, value, end), end, value)
        return value

    return x(x), generate


@intrinsic
def _last_bits_as_exponent(_: Any, x: Any) -> Any:
    """2ⁿ, from `ROUNDER + n`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        integers = ir.VectorType(INT, x.width)
        shifted = builder.shl(builder.bitcast(args[0], integers), integers([23] * x.width))
        return builder.bitcast(shifted, x.llvm)

    return x(x), generate


@routine
def exp2(x: Any) -> Any:
    """2ⁿ for the nearest whole n, times a polynomial in what is left over. NaN stays NaN."""
    x = _within_widest(x)
    rounded = x + ROUNDER
    r = x - (rounded - ROUNDER)
    a, b, c, d, e = SERIES
    return (1 + r * (a + r * (b + r * (c + r * (d + r * e))))) * _last_bits_as_exponent(rounded)
