"""Teaches Numba SIMD vectors of float32, so that the formulas compile to one instruction for all lanes."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model, type_callable


class Vectors(types.Type):
    """`count` vectors that stay in registers. A float32 converts to them, and so does a single vector."""

    def __init__(self, lanes: int, count: int = 1) -> None:
        self.lanes, self.count = lanes, count
        super().__init__(f"float32x{lanes}x{count}")

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if other in (types.float32, Vectors(self.lanes)) else None

    def unify(self, context: Any, other: types.Type) -> "Vectors | None":
        return self if self.can_convert_from(context, other) else None


@register_model(Vectors)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vectors) -> None:
        super().__init__(manager, kind, ir.ArrayType(ir.VectorType(ir.FloatType(), kind.lanes), kind.count))


def broadcast(builder: Any, value: ir.Value, lanes: int) -> ir.Value:
    empty = ir.VectorType(value.type, lanes)(ir.Undefined)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, lanes)(None))


def as_vector(builder: Any, pointer: ir.Value, lanes: int) -> ir.Value:
    return builder.bitcast(pointer, ir.VectorType(ir.FloatType(), lanes).as_pointer())


def keep_loops_rolled(function: ir.Function) -> None:
    """Keep LLVM from unrolling a function's loops. Their bodies fill the registers, and more would spill."""
    function.attributes.add("optsize")


def keep_apart(function: ir.Function) -> None:
    """Keep LLVM from copying a function into its callers, whose values would compete for its registers."""
    keep_loops_rolled(function)
    function.attributes.discard("alwaysinline")
    function.attributes.add("noinline")


@lower_cast(types.float32, Vectors)
@lower_cast(Vectors, Vectors)
def _repeat(context: Any, builder: Any, source: types.Type, kind: Vectors, value: ir.Value) -> ir.Value:
    one = (
        broadcast(builder, value, kind.lanes) if source == types.float32 else builder.extract_value(value, 0)
    )
    return cgutils.pack_array(builder, [one] * kind.count)


def _widest(kinds: Sequence[types.Type]) -> types.Type:
    return max(kinds, key=lambda kind: kind.count if isinstance(kind, Vectors) else 0)


def _each(builder: Any, emit: Callable[..., ir.Value], values: Sequence[ir.Value]) -> ir.Value:
    """Emit an instruction for each vector of the values, or once if they are float32s."""
    if not isinstance(values[0].type, ir.ArrayType):
        return emit(builder, *values)
    columns = zip(*(cgutils.unpack_tuple(builder, value) for value in values), strict=True)
    return cgutils.pack_array(builder, [emit(builder, *column) for column in columns])


def lanewise(arguments: Sequence[types.Type], emit: Callable[..., ir.Value]) -> tuple[Any, Any]:
    """Return an intrinsic's signature and code. Its arguments are repeated to match the widest."""
    kind = _widest([types.float32, *arguments])
    return kind(*[kind] * len(arguments)), lambda _, builder, __, values: _each(builder, emit, values)


def call(builder: Any, name: str, *values: ir.Value) -> ir.Value:
    """Call the LLVM intrinsic `name` on float32s, or on vectors of them."""
    kind = values[0].type
    name = f"llvm.{name}.v{kind.count}f32" if isinstance(kind, ir.VectorType) else f"llvm.{name}.f32"
    signature = ir.FunctionType(kind, [kind] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _define(operation: Any, instruction: Callable[..., ir.Value]) -> None:
    @type_callable(operation)
    def typer(context: Any) -> Any:
        return lambda a, b: kind if isinstance(kind := _widest((a, b)), Vectors) else None

    @lower_builtin(operation, Vectors, Vectors)
    @lower_builtin(operation, Vectors, types.float32)
    @lower_builtin(operation, types.float32, Vectors)
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        pairs = zip(values, signature.args, strict=True)
        return _each(builder, instruction, [context.cast(builder, *p, signature.return_type) for p in pairs])


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)


@type_callable(operator.neg)
def _type_negation(context: Any) -> Any:
    return lambda a: a if isinstance(a, Vectors) else None


@lower_builtin(operator.neg, Vectors)
def _negate(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
    return _each(builder, ir.IRBuilder.fneg, values)


@intrinsic
def fma(context: Any, a: Any, b: Any, c: Any) -> Any:
    """Only here is a product left unrounded, so that no result depends on the optimiser's choices."""
    return lanewise((a, b, c), lambda builder, *values: call(builder, "fmuladd", *values))


@intrinsic
def if_less(context: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, x: ir.Value, y: ir.Value, *choices: ir.Value) -> ir.Value:
        return builder.select(builder.fcmp_ordered("<", x, y), *choices)

    return lanewise((a, b, then, otherwise), emit)


@intrinsic
def dot(context: Any, a: Any, b: Any, start: Any) -> Any:
    """Add the products of the vectors of `a` and `b` to the single vector `start`, one after another."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        left, right, (total,) = (cgutils.unpack_tuple(builder, value) for value in values)
        for x, y in zip(left, right, strict=True):
            total = call(builder, "fmuladd", x, y, total)
        return cgutils.pack_array(builder, [total])

    return start(b, b, start), emit


@intrinsic
def outer(context: Any, weights: Any, x: Any, one: Any, two: Any, three: Any) -> Any:
    """Add `x` to three sums, times one of three single vectors for each.

    It is done with each vector of `x` before it takes the next, so they need one register between them.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        factors = [builder.extract_value(w, 0) for w in cgutils.unpack_tuple(builder, values[0])]
        totals = [cgutils.unpack_tuple(builder, total) for total in values[2:]]
        for row, vector in enumerate(cgutils.unpack_tuple(builder, values[1])):
            for factor, total in zip(factors, totals, strict=True):
                total[row] = call(builder, "fmuladd", factor, vector, total[row])
        return cgutils.pack_array(builder, [cgutils.pack_array(builder, total) for total in totals])

    return types.UniTuple(x, 3)(weights, x, x, x, x), emit
