"""Teaches Numba a SIMD vector of float32, so that the formulas compile to one instruction for all lanes."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_cast, models, overload, register_model


class Vector(types.Type):
    """A float32 converts to it by filling every lane."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"float32x{lanes}")

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if other == types.float32 else None

    def unify(self, context: Any, other: types.Type) -> "Vector | None":
        return self if other == types.float32 else None


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.FloatType(), vector.lanes))


@lower_cast(types.Float, Vector)
def _broadcast(context: Any, builder: Any, scalar: types.Float, vector: Vector, value: ir.Value) -> ir.Value:
    empty = context.get_value_type(vector)(ir.Undefined)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, vector.lanes)(None))


def _lanewise(arguments: tuple[types.Type, ...], emit: Callable[..., ir.Value]) -> tuple[Any, Any]:
    """An intrinsic's signature and code, with every argument broadcast to a vector."""
    vector = next(argument for argument in arguments if isinstance(argument, Vector))
    return vector(*[vector] * len(arguments)), lambda _, builder, __, values: emit(builder, *values)


def call(builder: Any, name: str, *vectors: ir.Value) -> ir.Value:
    """Call the LLVM intrinsic `name` on vectors."""
    vector = vectors[0].type
    signature = ir.FunctionType(vector, [vector] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{vector.count}f32")
    return builder.call(function, vectors)


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(context: Any, a: Any, b: Any) -> Any:
        # "contract" allows fused multiply-adds, and no reordering.
        return _lanewise(
            (a, b), lambda builder, x, y: getattr(builder, instruction)(x, y, flags=["contract"])
        )

    @overload(operation)
    def choose(a, b):  # type: ignore[no-untyped-def]  # Numba wants the signature of the lambda
        return (lambda a, b: apply(a, b)) if isinstance(a, Vector) or isinstance(b, Vector) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def sqrt(context: Any, a: Any) -> Any:
    return _lanewise((a,), lambda builder, x: call(builder, "sqrt", x))


@intrinsic
def if_less(context: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, x: ir.Value, y: ir.Value, *choices: ir.Value) -> ir.Value:
        return builder.select(builder.fcmp_ordered("<", x, y), *choices)

    return _lanewise((a, b, then, otherwise), emit)
