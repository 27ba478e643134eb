"""The CPU's matrix product: tiles of the result stay in vector registers while their terms are summed."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product as pairs
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from curvezoo.compiler.fused.vectors import call

INDEX = ir.IntType(64)


def tiled_product(height: int, width: int) -> Any:
    """`loop.product` in tiles of at most `height` by `width`. Each sum runs in the same order in any tile."""

    @intrinsic
    def product(context: Any, memory: Any, out: Any, start: Any, a: Any, b: Any, shape: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            flat = [
                values[0],
                *(part for value in values[1:] for part in cgutils.unpack_tuple(builder, value)),
            ]
            kind = ir.FunctionType(ir.VoidType(), [value.type for value in flat])
            function = cgutils.get_or_insert_function(builder.module, kind, "product")
            if function.is_declaration:
                function.linkage = "internal"
                function.attributes.add("noinline")
                _Product(function).emit(height, width)
            builder.call(function, flat)

        return types.void(memory, *[types.UniTuple(types.int64, 3)] * 5), emit

    return product


class _Product:
    """Writes the body of the LLVM function."""

    def __init__(self, function: ir.Function) -> None:
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.memory, *rest = function.args
        self.out, self.start, self.a, self.b, self.shape = (rest[i : i + 3] for i in range(0, 15, 3))
        self.out[2] = INDEX(1)

    def emit(self, height: int, width: int) -> None:
        builder, rows = self.builder, self.shape[0]
        # Bands of nearly equal height: 6 rows as 3 + 3 keep the multipliers busier than as 5 + 1.
        bands = builder.udiv(builder.add(rows, INDEX(height - 1)), INDEX(height))
        low, taller = builder.udiv(rows, bands), builder.urem(rows, bands)
        with cgutils.for_range(builder, bands) as band:
            tall = builder.icmp_signed("<", band.index, taller)
            i = builder.add(builder.mul(band.index, low), builder.select(tall, band.index, taller))
            self.switch(builder.add(low, builder.zext(tall, INDEX)), height, partial(self.band, i, width))
        builder.ret_void()

    def band(self, i: ir.Value, width: int, height: int) -> None:
        builder, columns = self.builder, self.shape[1]
        whole, left = builder.udiv(columns, INDEX(width)), builder.urem(columns, INDEX(width))
        with cgutils.for_range(builder, whole) as tile:
            self.tile(i, builder.mul(tile.index, INDEX(width)), height, width)
        self.switch(left, width - 1, partial(self.tile, i, builder.sub(columns, left), height))

    def tile(self, i: ir.Value, j: ir.Value, height: int, width: int) -> None:
        builder = self.builder
        rows = [builder.add(i, INDEX(r)) for r in range(height)]
        columns = [builder.add(j, INDEX(c)) for c in range(width)]
        cells = list(pairs(range(height), range(width)))
        first = [builder.load(self.at(self.start, rows[r], columns[c])) for r, c in cells]
        before, loop, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
        builder.branch(loop)

        builder.position_at_end(loop)
        k, *sums = (builder.phi(value.type) for value in (INDEX(0), *first))
        b = [builder.load(self.at(self.b, k, column)) for column in columns]
        totals = []
        for r, row in enumerate(rows):
            a = builder.load(self.at(self.a, row, k))
            totals += [call(builder, "fmuladd", a, b[c], sums[r * width + c]) for c in range(width)]
        following = builder.add(k, INDEX(1))
        for phi, initial, later in zip((k, *sums), (INDEX(0), *first), (following, *totals), strict=True):
            phi.add_incoming(initial, before)
            phi.add_incoming(later, loop)
        again = builder.cbranch(builder.icmp_signed("<", following, self.shape[2]), loop, after)

        builder.position_at_end(after)
        for (r, c), total in zip(cells, totals, strict=True):
            builder.store(total, self.at(self.out, rows[r], columns[c]))

    def at(self, matrix: Sequence[ir.Value], row: ir.Value, column: ir.Value) -> ir.Value:
        builder = self.builder
        pointer = builder.gep(self.memory, [builder.add(matrix[0], builder.mul(row, matrix[1]))])
        return builder.gep(pointer, [builder.mul(column, matrix[2])])

    def switch(self, value: ir.Value, most: int, case: Callable[[int], None]) -> None:
        """Run `case(value)`, specialised for each value from 1 to `most`."""
        builder = self.builder
        after = builder.append_basic_block()
        switch = builder.switch(value, after)
        for n in range(1, most + 1):
            block = builder.append_basic_block()
            switch.add_case(INDEX(n), block)
            builder.position_at_end(block)
            case(n)
            builder.branch(after)
        builder.position_at_end(after)
