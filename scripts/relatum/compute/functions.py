"""The functions of a `simd.Vector` that are more than one operator, at float32 precision."""

import math
from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from relatum.compute.jit import routine
from relatum.compute.simd import INT, where_greater

ROUNDER = 1.5 * 2**23  # a float32 of this size has no bits for a fraction
LN2_HIGH = 0.693359375  # so few bits that its multiples are exact
LN2_LOW = math.log(2) - LN2_HIGH
LOWEST, HIGHEST = -72.0, 72.0  # of exponents. Further out, products would be slow denormals


@intrinsic
def sqrt(_: Any, x: Any) -> Any:
    """The square root of each lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, name = ir.FunctionType(x.llvm, [x.llvm]), f"llvm.sqrt.v{x.width}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return x(x), generate


@intrinsic
def _last_bits_as_exponent(_: Any, x: Any) -> Any:
    """2ⁿ, from `ROUNDER + 127 + n`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        integers = ir.VectorType(INT, x.width)
        shifted = builder.shl(builder.bitcast(args[0], integers), integers([23] * x.width))
        return builder.bitcast(shifted, x.llvm)

    return x(x), generate


@routine
def exp(x: Any) -> Any:
    """2ⁿ times a Taylor polynomial in what is left over. NaN stays NaN."""
    x = where_greater(x, HIGHEST, HIGHEST, x)
    x = where_greater(LOWEST - x, 0, LOWEST, x)
    rounded = x * (1 / math.log(2)) + (ROUNDER + 127)
    n = rounded - (ROUNDER + 127)
    r = x - n * LN2_HIGH - n * LN2_LOW
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * _last_bits_as_exponent(rounded)
