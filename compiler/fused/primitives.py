"""What the training loop asks of a device, in plain Python. Each device replaces some with faster code.

A block is the adjacent rows of one unit that a device works on at once.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

from curvezoo.compiler.fused.formulas import Lanes
from curvezoo.zoo.types import Array

Block: TypeAlias = Any
Places: TypeAlias = Any
Record: TypeAlias = Any
Matrix: TypeAlias = tuple[int, int, int]
"""The first slot, and the distances to the next row and the next column."""

BLOCK = 1
"""How many rows a block has."""


def cells(count: int) -> Iterable[int]:
    """Return this thread's share of `range(count)`."""
    return range(count)


def blocks(rows: int) -> Iterable[int]:
    """Return the first row of each block that this thread works on."""
    return range(0, rows, BLOCK)


def synchronise() -> None:
    """Wait until the other threads that train this member have written their shares."""


def load(memory: Array, slot: int) -> Block:
    return memory[slot]


def store(memory: Array, slot: int, block: Block) -> None:
    memory[slot] = block


def places(rows: Array, first: int, width: int) -> Places:
    """Return where a block's rows begin in a table `width` wide. A block past the end repeats the last."""
    return rows[first] * width


def gather(table: Array, at: Places, column: int) -> Block:
    return table[at + column]


def product(memory: Array, out: Matrix, start: Matrix, a: Matrix, b: Matrix, shape: Matrix) -> None:
    """Set `out`, whose columns are adjacent, to start + a @ b. `shape` is (rows, columns, terms)."""
    for i in range(shape[0]):
        for j in range(shape[1]):
            total: Lanes = memory[start[0] + i * start[1] + j * start[2]]
            for k in range(shape[2]):
                total += memory[a[0] + i * a[1] + k * a[2]] * memory[b[0] + k * b[1] + j * b[2]]
            memory[out[0] + i * out[1] + j] = total


def transposed(memory: Array, first: int, pitch: int, rows: int, columns: int, scratch: int) -> Matrix:
    """Return a matrix's transpose. Where `product` needs adjacent columns, this copies it to `scratch`."""
    return first, 1, pitch
