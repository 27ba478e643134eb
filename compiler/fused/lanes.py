"""The passes through a network where each lane of a vector is a member. They replace the loop's own.

Such layers are narrow, so a general product would spend much of its time starting and ending tiles. Here
a block of rows stays in registers, and all that can be done with it is done before it is stored. Every sum
keeps the product's order, and so gives its bits. The last layer must be linear.
"""

from typing import NamedTuple, TypeAlias

from curvezoo.compiler.fused.formulas import LINEAR, ONE, RELU, ZERO, Lanes, activate, chain, fma
from curvezoo.compiler.fused.loop import activate_outputs
from curvezoo.compiler.fused.primitives import (
    BLOCK,
    Block,
    Places,
    Record,
    blocks,
    gather,
    load,
    places,
    store,
)
from curvezoo.compiler.fused.vectors import dot, outer
from curvezoo.zoo.types import Array

Table: TypeAlias = Array | None
"""The job's `numbers` where a layer reads its inputs or its targets from them, and otherwise None."""


class Layer(NamedTuple):
    """A layer's record and what it needs of the job's, as values that can stay in registers."""

    inputs: int
    units: int
    activation: int
    matrix: int
    source: int
    sink: int
    gradient: int
    """The first slot of the matrix's gradient."""
    pitch: int
    width: int
    factors: int
    """The first slot of the rows' factors on their errors."""
    plain: int
    """How many of the first rows have a factor of one, which is neither stored nor applied."""


def layer_of(job: Record, at: Record, rows: Array) -> Layer:
    own = at["inputs"], at["units"], at["activation"], at["matrix"], at["source"], at["sink"]
    shared = job["pitch"], job["width"], job["scratch"], plain_rows(job, rows)
    return Layer(*own, job["gradient"] + at["matrix"], *shared)


def plain_rows(job: Record, rows: Array) -> int:
    return 0 if job["row_weights"] else len(rows) - len(rows) % BLOCK


def forward(memory: Array, job: Record, layers: Array, numbers: Array, rows: Array) -> None:
    apply_first(memory, job, layers, job["depth"], numbers, rows)


def add_gradient(
    memory: Array, archive: Array, job: Record, layers: Array, numbers: Array, rows: Array
) -> None:
    n, last, weights = len(rows), job["depth"] - 1, job["row_weights"]
    for r in range(plain_rows(job, rows), n + -n % BLOCK):  # Those after `n` only fill the last block.
        memory[job["scratch"] + r] = ZERO if r >= n else archive[weights + rows[r]] if weights else ONE
    if not last:
        apply_layer(memory, job, layers[0], rows, numbers, numbers)
        return
    apply_first(memory, job, layers, last, numbers, rows)
    apply_layer(memory, job, layers[last], rows, None, numbers)
    for depth in range(last, 1, -1):
        go_back(memory, job, layers[depth], layers[depth - 1], rows, None)
    go_back(memory, job, layers[1], layers[0], rows, numbers)


def apply_first(memory: Array, job: Record, layers: Array, count: int, numbers: Array, rows: Array) -> None:
    """Compute the outputs of the first `count` layers."""
    apply_layer(memory, job, layers[0], rows, numbers, None)
    for depth in range(1, count):
        apply_layer(memory, job, layers[depth], rows, None, None)


def apply_layer(
    memory: Array, job: Record, record: Record, rows: Array, inputs: Table, targets: Table
) -> None:
    """Compute a layer's outputs, or if there are `targets`, the gradient of the loss by them.

    Each pattern of Nones gets machine code of its own, and so does each call of `apply_units`.
    """
    layer = layer_of(job, record, rows)
    # Units go in threes and then in twos, because one that is alone leaves multipliers idle.
    in_threes = max(0, layer.units - 2 * (-layer.units % 3))
    for r in blocks(len(rows)):
        at = places(rows, r, layer.width)
        for j in range(0, in_threes, 3):
            apply_units(memory, layer, j, j + 3, r, at, inputs, targets)
        for j in range(in_threes, layer.units - 1, 2):
            apply_units(memory, layer, j, j + 2, r, at, inputs, targets)
        if layer.units == 1:
            apply_units(memory, layer, in_threes, in_threes + 1, r, at, inputs, targets)
    if layer.activation != RELU and layer.activation != LINEAR:
        activate_outputs(memory, record, layer.pitch, len(rows))


def apply_units(
    memory: Array, layer: Layer, j: int, stop: int, r: int, at: Places, inputs: Table, targets: Table
) -> None:
    """Compute the units from `j` to before `stop`. They are three at most, and share each input's load."""
    one, two, three = three_weights(memory, layer, layer.inputs, j)
    for k in range(layer.inputs):
        x = load(memory, layer.source + k * layer.pitch + r) if inputs is None else gather(inputs, at, k)
        one, two, three = outer(three_weights(memory, layer, k, j), x, one, two, three)
    finish_unit(memory, layer, j, r, one, at, inputs, targets)
    if stop - j > 1:
        finish_unit(memory, layer, j + 1, r, two, at, inputs, targets)
    if stop - j > 2:
        finish_unit(memory, layer, j + 2, r, three, at, inputs, targets)


def three_weights(memory: Array, layer: Layer, k: int, j: int) -> tuple[Lanes, Lanes, Lanes]:
    """Return the weights of input `k` for three units from `j` on. The biases follow the last input's."""
    first = layer.matrix + k * layer.units + j
    return memory[first], memory[first + 1], memory[first + 2]


def finish_unit(
    memory: Array, layer: Layer, j: int, r: int, z: Block, at: Places, inputs: Table, targets: Table
) -> None:
    if targets is None:
        # A ReLU is applied before the sums leave their registers. The others need those registers themselves.
        early = RELU if layer.activation == RELU else LINEAR
        store(memory, layer.sink + j * layer.pitch + r, activate(early, z))
    else:
        error = z - gather(targets, at, layer.width - layer.units + j)
        if r >= layer.plain:
            error = load(memory, layer.factors + r) * error
        take_delta(memory, layer, j, r, error, at, inputs)


def take_delta(memory: Array, layer: Layer, j: int, r: int, delta: Block, at: Places, inputs: Table) -> None:
    """Use the gradient before a unit's activation: for its bias, and in the first layer for its weights.

    In a later layer it replaces the unit's output, for `go_back`.
    """
    if inputs is None:
        store(memory, layer.sink + j * layer.pitch + r, delta)
    else:
        for k in range(layer.inputs):
            slot = layer.gradient + k * layer.units + j
            memory[slot] = dot(gather(inputs, at, k), delta, memory[slot])
    bias = layer.gradient + layer.inputs * layer.units + j
    memory[bias] = dot(ONE, delta, memory[bias])


def go_back(memory: Array, job: Record, record: Record, before: Record, rows: Array, inputs: Table) -> None:
    """Add to the gradient of a layer's weights, and find the deltas of the layer before it."""
    layer, earlier = layer_of(job, record, rows), layer_of(job, before, rows)
    for r in blocks(len(rows)):
        at = places(rows, r, layer.width)
        for i in range(layer.inputs):
            h, after = load(memory, layer.source + i * layer.pitch + r), ZERO
            for j in range(layer.units):
                delta, cell = load(memory, layer.sink + j * layer.pitch + r), i * layer.units + j
                after = fma(memory[layer.matrix + cell], delta, after)
                memory[layer.gradient + cell] = dot(h, delta, memory[layer.gradient + cell])
            take_delta(memory, earlier, i, r, chain(earlier.activation, h, after), at, inputs)
