"""A CPU's versions of the two formulas that are quickest when done on a float's exponent."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from curvezoo.compiler.fused.formulas import Lanes, fma
from curvezoo.compiler.fused.vectors import lanewise


def _on_bits(emit: Callable[..., ir.Value]) -> Callable[..., ir.Value]:
    """Turn an instruction on 32-bit integers into one on the bits of floats."""

    def on_floats(builder: Any, *values: ir.Value) -> ir.Value:
        kind = values[0].type
        bits = (
            ir.VectorType(cgutils.int32_t, kind.count) if isinstance(kind, ir.VectorType) else cgutils.int32_t
        )
        return builder.bitcast(emit(builder, *(builder.bitcast(value, bits) for value in values)), kind)

    return on_floats


@intrinsic
def doubled(context: Any, a: Any, rounded: Any) -> Any:
    """Do `formulas.doubled`. The low bits of `rounded` hold n, which is added to the exponent of `a`."""
    return lanewise((a, rounded), _on_bits(lambda builder, x, n: builder.add(x, builder.shl(n, n.type(23)))))


@intrinsic
def _rough_inverse_root(context: Any, a: Any) -> Any:
    """Halve and negate a float's exponent. The result's square times `a` is between 3/4 and 27/32."""
    return lanewise(
        (a,), _on_bits(lambda builder, x: builder.sub(x.type(0x5F200000), builder.lshr(x, x.type(1))))
    )


_C0, _C1, _C2, _C3 = np.array([2.45272026, -3.08219117, 2.32258362, -0.69411581], np.float32)
"""A minimax fit: between 3/4 and 27/32, this cubic is the inverse root to a relative 5e-7."""


def over_root(a: Lanes, b: Lanes) -> Lanes:
    """Do `formulas.over_root` by multiplying, which is quicker than a processor's root and division.

    A processor's own estimate of the inverse root would be quicker still, but its bits differ between makers.
    """
    rough = _rough_inverse_root(b)
    near_one = b * rough * rough
    return rough * fma(near_one, fma(near_one, fma(near_one, a * _C3, a * _C2), a * _C1), a * _C0)
