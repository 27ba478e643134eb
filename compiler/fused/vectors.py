"""Teaches Numba a SIMD vector of float32, so that the formulas compile to one instruction for all lanes."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model, type_callable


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


def broadcast(builder: Any, value: ir.Value, lanes: int) -> ir.Value:
    empty = ir.VectorType(value.type, lanes)(ir.Undefined)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, lanes)(None))


@lower_cast(types.float32, Vector)
def _fill(context: Any, builder: Any, scalar: types.Float, vector: Vector, value: ir.Value) -> ir.Value:
    return broadcast(builder, value, vector.lanes)


def _lanewise(arguments: tuple[types.Type, ...], emit: Callable[..., ir.Value]) -> tuple[Any, Any]:
    """An intrinsic's signature and code. If one argument is a vector, all are broadcast."""
    kind = next((argument for argument in arguments if isinstance(argument, Vector)), types.float32)
    return kind(*[kind] * len(arguments)), lambda _, builder, __, values: emit(builder, *values)


def call(builder: Any, name: str, *values: ir.Value) -> ir.Value:
    """Call the LLVM intrinsic `name` on float32s, or on vectors of them."""
    kind = values[0].type
    name = f"llvm.{name}.v{kind.count}f32" if isinstance(kind, ir.VectorType) else f"llvm.{name}.f32"
    signature = ir.FunctionType(kind, [kind] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _define(operation: Any, instruction: str) -> None:
    @type_callable(operation)
    def typer(context: Any) -> Any:
        return lambda a, b: next((kind for kind in (a, b) if isinstance(kind, Vector)), None)

    @lower_builtin(operation, Vector, Vector)
    @lower_builtin(operation, Vector, types.float32)
    @lower_builtin(operation, types.float32, Vector)
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        pairs = zip(values, signature.args, strict=True)
        return getattr(builder, instruction)(
            *(context.cast(builder, *p, signature.return_type) for p in pairs)
        )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def fma(context: Any, a: Any, b: Any, c: Any) -> Any:
    """The only rounding that is ever skipped, so that a result does not depend on the optimiser's choices."""
    return _lanewise((a, b, c), lambda builder, *values: call(builder, "fmuladd", *values))


@intrinsic
def sqrt(context: Any, a: Any) -> Any:
    return _lanewise((a,), lambda builder, x: call(builder, "sqrt", x))


@intrinsic
def if_less(context: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, x: ir.Value, y: ir.Value, *choices: ir.Value) -> ir.Value:
        return builder.select(builder.fcmp_ordered("<", x, y), *choices)

    return _lanewise((a, b, then, otherwise), emit)
