"""The CPU's blocks of rows, which move between memory and vector registers as a whole.

Where a lane is a member, a block is several vectors, one for each row. In the solo kernel it is one vector.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from curvezoo.compiler.fused.vectors import Vectors, as_vector, broadcast, keep_apart, keep_loops_rolled


def block_primitives(kind: Vectors, size: int) -> dict[str, Any]:
    """Return `blocks`, `load`, `store`, `places` and `gather` for blocks of `size` rows."""

    @intrinsic
    def blocks(context: Any, rows: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
            keep_apart(builder.function)
            return context.compile_internal(builder, lambda n: range(0, n, size), signature, values)

        return types.range_state64_type(types.int64), emit

    def vectors(builder: Any, memory: ir.Value, slot: ir.Value) -> list[ir.Value]:
        keep_loops_rolled(builder.function)
        first = as_vector(builder, builder.gep(memory, [slot]), kind.lanes)
        return [cgutils.gep(builder, first, i) for i in range(kind.count)]

    @intrinsic
    def load(context: Any, memory: Any, slot: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
            return cgutils.pack_array(builder, [builder.load(at) for at in vectors(builder, *values)])

        return kind(memory, types.int64), emit

    @intrinsic
    def store(context: Any, memory: Any, slot: Any, block: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            pairs = zip(cgutils.unpack_tuple(builder, values[2]), vectors(builder, *values[:2]), strict=True)
            for vector, at in pairs:
                builder.store(vector, at)

        return types.void(memory, types.int64, kind), emit

    @intrinsic
    def places(context: Any, rows: Any, first: Any, width: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
            array, index = context.make_array(rows)(context, builder, values[0]), values[1].type
            last, starts = builder.sub(array.nitems, index(1)), []
            for r in range(size):
                at = builder.add(values[1], index(r))
                at = builder.select(builder.icmp_signed("<", at, last), at, last)
                row = builder.sext(builder.load(builder.gep(array.data, [at])), index)
                starts.append(builder.mul(row, values[2]))
            return cgutils.pack_array(builder, starts)

        return types.UniTuple(types.int64, size)(rows, types.int64, types.int64), emit

    @intrinsic
    def gather(context: Any, table: Any, at: Any, column: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
            first = builder.gep(values[0], [values[2]])
            rows = [
                builder.load(builder.gep(first, [row])) for row in cgutils.unpack_tuple(builder, values[1])
            ]
            if isinstance(table.dtype, Vectors):
                return cgutils.pack_array(builder, [builder.extract_value(row, 0) for row in rows])
            if kind.count == size:
                return cgutils.pack_array(builder, [broadcast(builder, row, kind.lanes) for row in rows])
            vector = ir.VectorType(ir.FloatType(), size)(ir.Undefined)
            for lane, row in enumerate(rows):
                vector = builder.insert_element(vector, row, cgutils.int32_t(lane))
            return cgutils.pack_array(builder, [vector])

        return kind(table, at, types.int64), emit

    return {"blocks": blocks, "load": load, "store": store, "places": places, "gather": gather}
