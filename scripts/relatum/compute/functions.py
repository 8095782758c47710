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


def _from_llvm(name: str) -> Any:
    @intrinsic
    def function(_: Any, x: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            kind, full = ir.FunctionType(x.llvm, [x.llvm]), f"llvm.{name}.v{x.width}f32"
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, full), args)

        return x(x), generate

    return function


sqrt, absolute = _from_llvm("sqrt"), _from_llvm("fabs")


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
