"""The solo kernel's matrix product: tiles of the result stay in registers while their terms are summed.

A vector holds adjacent cells of one member. Each sum runs in the same order in any tile, so all tiles give
the same bits.
"""

from collections.abc import Callable, Sequence
from itertools import product as pairs
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from curvezoo.compiler.fused.vectors import as_vector, broadcast, call, keep_apart

INDEX = ir.IntType(64)
Matrix: TypeAlias = Sequence[ir.Value]


def tiled_product(lanes: int, height: int, width: int) -> Any:
    """Return `primitives.product`, in tiles of at most `height` by `width` vectors."""

    @intrinsic
    def product(context: Any, memory: Any, out: Any, start: Any, a: Any, b: Any, shape: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            flat = [values[0], *(x for value in values[1:] for x in cgutils.unpack_tuple(builder, value))]
            kind = ir.FunctionType(ir.VoidType(), [value.type for value in flat])
            function = cgutils.get_or_insert_function(builder.module, kind, "product")
            if function.is_declaration:
                function.linkage = "linkonce_odr"  # Its callers, each in a module of its own, share one copy.
                keep_apart(function)
                _Product(function, lanes).write(height, width)
            builder.call(function, flat)

        return types.void(memory, *[types.UniTuple(types.int64, 3)] * 5), emit

    return product


def block_transpose(lanes: int) -> Any:
    """Return a function that transposes a square of `lanes` floats a side. A square is (slot, pitch)."""

    @intrinsic
    def transpose(context: Any, memory: Any, out: Any, source: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            def lines(square: ir.Value) -> list[ir.Value]:
                first, pitch = cgutils.unpack_tuple(builder, square)
                slots = (builder.add(first, builder.mul(pitch, INDEX(i))) for i in range(lanes))
                return [as_vector(builder, builder.gep(values[0], [slot]), lanes) for slot in slots]

            rows, half = [builder.load(line, align=4) for line in lines(values[2])], lanes // 2
            zips = [_integers([at + i // 2 + i % 2 * lanes for i in range(lanes)]) for at in (0, half)]
            for _ in range(half.bit_length()):  # log2(lanes) perfect shuffles make a transposition
                rows = [builder.shuffle_vector(rows[i], rows[i + half], z) for i in range(half) for z in zips]
            for row, line in zip(rows, lines(values[1]), strict=True):
                builder.store(row, line, align=4)

        return types.void(memory, *[types.UniTuple(types.int64, 2)] * 2), emit

    return transpose


def _integers(values: list[int]) -> ir.Constant:
    return ir.VectorType(cgutils.int32_t, len(values))(values)


class _Product:
    """Writes the body of the LLVM function.

    A column here is a vector of adjacent ones. The last reads past the matrix, but writes only in it.
    """

    def __init__(self, function: ir.Function, lanes: int) -> None:
        self.builder, self.lanes = ir.IRBuilder(function.append_basic_block()), lanes
        self.memory, *rest = function.args
        self.out, self.start, self.a, self.b, shape = (rest[i : i + 3] for i in range(0, 15, 3))
        builder, (self.rows, self.cells, self.terms) = self.builder, shape
        self.columns = builder.udiv(builder.add(self.cells, INDEX(lanes - 1)), INDEX(lanes))
        self.repeated = builder.icmp_signed("==", self.start[2], INDEX(0))
        self.start[2] = builder.mul(self.start[2], INDEX(lanes))
        self.out[2] = self.b[2] = INDEX(lanes)

    def write(self, height: int, width: int) -> None:
        def band(i: ir.Value, rows: int) -> None:
            self.split(self.columns, width, lambda j, columns: self.tile(i, j, rows, columns))

        self.split(self.rows, height, band)
        self.builder.ret_void()

    def split(self, length: ir.Value, most: int, part: Callable[[ir.Value, int], None]) -> None:
        """Cover `length` with calls of `part(first, size)`, specialised for each size up to `most`.

        The sizes are nearly equal, because 3 + 3 keeps the multipliers busier than 5 + 1.
        """
        builder = self.builder
        count = builder.udiv(builder.add(length, INDEX(most - 1)), INDEX(most))
        small, extra = builder.udiv(length, count), builder.urem(length, count)
        with cgutils.for_range(builder, count) as loop:
            larger = builder.icmp_signed("<", loop.index, extra)
            first = builder.add(builder.mul(loop.index, small), builder.select(larger, loop.index, extra))
            after = builder.append_basic_block()
            switch = builder.switch(builder.add(small, builder.zext(larger, INDEX)), after)
            for size in range(1, most + 1):
                builder.position_at_end(builder.append_basic_block())
                switch.add_case(INDEX(size), builder.block)
                part(first, size)
                builder.branch(after)
            builder.position_at_end(after)

    def tile(self, i: ir.Value, j: ir.Value, height: int, width: int) -> None:
        builder = self.builder
        rows = [builder.add(i, INDEX(r)) for r in range(height)]
        columns = [builder.add(j, INDEX(c)) for c in range(width)]
        first = self.initial(rows, columns)
        before, loop, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
        builder.branch(loop)

        builder.position_at_end(loop)
        k, *sums = (builder.phi(value.type) for value in (INDEX(0), *first))
        b = [self.right(k, column) for column in columns]
        totals = []
        for r, row in enumerate(rows):
            a = self.left(row, k)
            totals += [call(builder, "fmuladd", a, b[c], sums[r * width + c]) for c in range(width)]
        following = builder.add(k, INDEX(1))
        for phi, initial, later in zip((k, *sums), (INDEX(0), *first), (following, *totals), strict=True):
            phi.add_incoming(initial, before)
            phi.add_incoming(later, loop)
        builder.cbranch(builder.icmp_signed("<", following, self.terms), loop, after)

        builder.position_at_end(after)
        self.store(rows, columns, totals)

    def at(self, matrix: Matrix, row: ir.Value, column: ir.Value) -> ir.Value:
        builder = self.builder
        pointer = builder.gep(self.memory, [builder.add(matrix[0], builder.mul(row, matrix[1]))])
        return builder.gep(pointer, [builder.mul(column, matrix[2])])

    def load(self, pointer: ir.Value) -> ir.Value:
        return self.builder.load(as_vector(self.builder, pointer, self.lanes), align=4)

    def initial(self, rows: list[ir.Value], columns: list[ir.Value]) -> list[ir.Value]:
        """Return the values that a tile's sums start from. `start` may repeat one number along each row."""
        builder = self.builder
        with builder.if_else(self.repeated) as (repeated, whole):
            with repeated:
                numbers = (builder.load(self.at(self.start, row, INDEX(0))) for row in rows)
                lines = [broadcast(builder, number, self.lanes) for number in numbers]
                one = [line for line in lines for _ in columns], builder.block
            with whole:
                other = (
                    [self.load(self.at(self.start, *cell)) for cell in pairs(rows, columns)],
                    builder.block,
                )
        values = [builder.phi(value.type) for value in one[0]]
        for choices, block in (one, other):
            for value, choice in zip(values, choices, strict=True):
                value.add_incoming(choice, block)
        return values

    def left(self, row: ir.Value, k: ir.Value) -> ir.Value:
        return broadcast(self.builder, self.builder.load(self.at(self.a, row, k)), self.lanes)

    def right(self, k: ir.Value, column: ir.Value) -> ir.Value:
        return self.load(self.at(self.b, k, column))

    def store(self, rows: list[ir.Value], columns: list[ir.Value], totals: list[ir.Value]) -> None:
        """Write a tile. Only a vector that crosses the matrix's edge is masked, as AMD does that slowly."""
        builder, lanes = self.builder, self.lanes
        pointers = [as_vector(builder, self.at(self.out, *cell), lanes) for cell in pairs(rows, columns)]
        cells = list(zip(totals, pointers, strict=True))
        last = cells[len(columns) - 1 :: len(columns)]
        for index, cell in enumerate(cells, start=1):
            if index % len(columns):
                builder.store(*cell, align=4)
        left = builder.trunc(builder.sub(self.cells, builder.mul(columns[-1], INDEX(lanes))), cgutils.int32_t)
        with builder.if_else(builder.icmp_signed("<", left, left.type(lanes))) as (crossing, within):
            with crossing:
                mask = builder.icmp_signed(
                    "<", _integers(list(range(lanes))), broadcast(builder, left, lanes)
                )
                for cell in last:
                    _masked_store(builder, *cell, mask)
            with within:
                for cell in last:
                    builder.store(*cell, align=4)


def _masked_store(builder: Any, vector: ir.Value, pointer: ir.Value, mask: ir.Value) -> None:
    arguments = [vector, pointer, cgutils.int32_t(4), mask]
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    name = f"llvm.masked.store.v{vector.type.count}f32.p0"
    builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)
