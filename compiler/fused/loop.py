"""The training loop, written once for every device. `memory[slot]` is one number for each lane.

`job` and `layers` are the records that layout.py describes. Shapes are run-time values, so one compilation
serves every network. `archive` holds what lasts from one call to the next, and `memory` is room to work in.
"""

from collections.abc import Callable, Sequence
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from curvezoo.compiler.fused import formulas, primitives
from curvezoo.compiler.fused.formulas import (
    INFINITY,
    LINEAR,
    ONE,
    ZERO,
    activate,
    chain,
    descend,
    if_less,
    mean_square,
)
from curvezoo.compiler.fused.primitives import (
    Record,
    blocks,
    cells,
    gather,
    load,
    places,
    product,
    store,
    synchronise,
    transposed,
)
from curvezoo.zoo.types import Array


def prepare(memory: Array, archive: Array, job: Record, layers: Array) -> None:
    """Fetch the weights and squares, clear the rest, and put a row of ones after each layer's inputs."""
    kept = 2 * job["size"]
    for i in cells(kept):
        memory[i] = archive[i]
    for i in cells(job["room"] - kept):
        memory[kept + i] = ZERO
    synchronise()
    for depth in range(job["depth"]):
        for r in cells(job["chunk"]):
            memory[layers[depth]["sink"] - job["pitch"] + r] = ONE


def forward(memory: Array, job: Record, layers: Array, numbers: Array, rows: Array) -> None:
    n, pitch, source, inputs = len(rows), job["pitch"], layers[0]["source"], layers[0]["inputs"]
    for r in blocks(n):
        at = places(rows, r, job["width"])
        for i in range(inputs):
            store(memory, source + i * pitch + r, gather(numbers, at, i))
    for depth in range(job["depth"]):
        apply_layer(memory, layers[depth], pitch, n)


def apply_layer(memory: Array, layer: Record, pitch: int, n: int) -> None:
    """Compute a layer's outputs on `n` rows."""
    terms, units, matrix = layer["inputs"], layer["units"], layer["matrix"]
    bias, weights = (matrix + terms * units, 1, 0), (matrix, 1, units)
    product(memory, (layer["sink"], pitch, 1), bias, weights, (layer["source"], pitch, 1), (units, n, terms))
    if layer["activation"] != LINEAR:
        activate_outputs(memory, layer, pitch, n)


def activate_outputs(memory: Array, layer: Record, pitch: int, n: int) -> None:
    units, sink, activation = layer["units"], layer["sink"], layer["activation"]
    for r in blocks(n):
        for u in range(units):
            slot = sink + u * pitch + r
            store(memory, slot, activate(activation, load(memory, slot)))


def differentiate_loss(
    memory: Array, archive: Array, job: Record, last: Record, numbers: Array, rows: Array
) -> None:
    """Replace the last layer's outputs with the gradient before their activation."""
    pitch, width, weights = job["pitch"], job["width"], job["row_weights"]
    outputs, sink, activation = last["units"], last["sink"], last["activation"]
    for r in blocks(len(rows)):
        factor = gather(archive, places(rows, r, 1), weights) if weights else ONE
        at = places(rows, r, width)
        for u in range(outputs):
            slot = sink + u * pitch + r
            h = load(memory, slot)
            store(memory, slot, chain(activation, h, factor * (h - gather(numbers, at, width - outputs + u))))


def backward(memory: Array, job: Record, layers: Array, n: int) -> None:
    """Add `n` rows' share of the weights' gradient. Each output gives way to the gradient before it."""
    pitch, scratch = job["pitch"], job["scratch"]
    for depth in range(job["depth"] - 1, -1, -1):
        layer = layers[depth]
        terms, units, source, sink = layer["inputs"], layer["units"], layer["source"], layer["sink"]
        gradient = (job["gradient"] + layer["matrix"], units, 1)
        deltas = transposed(memory, sink, pitch, units, n, scratch)
        product(memory, gradient, gradient, (source, pitch, 1), deltas, (terms + 1, units, n))
        if depth:
            matrix, zero = (layer["matrix"], units, 1), (job["zero"], 0, 0)
            product(memory, (scratch, pitch, 1), zero, matrix, (sink, pitch, 1), (terms, n, units))
            activation = layers[depth - 1]["activation"]
            for r in blocks(n):
                for i in range(terms):
                    h, after = load(memory, source + i * pitch + r), load(memory, scratch + i * pitch + r)
                    store(memory, source + i * pitch + r, chain(activation, h, after))


def add_gradient(
    memory: Array, archive: Array, job: Record, layers: Array, numbers: Array, rows: Array
) -> None:
    """Add the gradient of half of these rows' weighted squared errors. `update` scales it to a mean's."""
    forward(memory, job, layers, numbers, rows)
    differentiate_loss(memory, archive, job, layers[job["depth"] - 1], numbers, rows)
    backward(memory, job, layers, len(rows))


def update(memory: Array, job: Record, layers: Array, errors: int) -> None:
    """Take one step on the mean of the squares of so many `errors`, and clear the gradient."""
    size, gradient, rate, shrink = job["size"], job["gradient"], job["rate"], job["shrink"]
    scale = np.float32(2) / np.float32(errors)
    if shrink != ONE:
        for depth in range(job["depth"]):
            matrix = layers[depth]["matrix"]
            for i in cells(layers[depth]["inputs"] * layers[depth]["units"]):
                memory[matrix + i] = shrink * memory[matrix + i]
        synchronise()
    # A processor overlaps the work on more weights in two short loops than in one long one.
    for i in cells(size):
        memory[size + i] = mean_square(memory[size + i], memory[gradient + i], scale)
    for i in cells(size):
        memory[i] = descend(memory[i], memory[size + i], memory[gradient + i], scale, rate)
        memory[gradient + i] = ZERO
    synchronise()


def score(memory: Array, archive: Array, job: Record, last: Record, numbers: Array, rows: Array) -> None:
    """Add these rows' held-out squared error to the epoch's score."""
    pitch, width, scratch, outputs = job["pitch"], job["width"], job["scratch"], last["units"]
    for r in blocks(len(rows)):
        at, squared = places(rows, r, width), ZERO
        for u in range(outputs):
            error = load(memory, last["sink"] + u * pitch + r) - gather(numbers, at, width - outputs + u)
            squared = squared + error * error
        factor = gather(archive, places(rows, r, 1), job["holdout"])
        # A row that only other members hold out must not count here, even if its error is not finite.
        store(memory, scratch + r, if_less(ZERO, factor, factor * squared, ZERO))
    synchronise()
    for _ in cells(1):
        for r in range(len(rows)):
            memory[job["score"]] = memory[job["score"]] + memory[scratch + r]
    synchronise()


def keep_best(memory: Array, archive: Array, job: Record, epoch: int) -> None:
    """Copy out the lanes whose score is their lowest yet, and those that have had no finite score."""
    best, now = job["best"], memory[job["score"]]
    lowest = archive[job["lowest"]] if epoch else INFINITY
    better = if_less(lowest, INFINITY, if_less(now, lowest, ONE, ZERO), ONE)
    for i in cells(2 * job["size"]):
        archive[best + i] = if_less(ZERO, better, memory[i], archive[best + i])
    synchronise()
    for _ in cells(1):
        archive[job["epoch"]] = if_less(ZERO, better, np.float32(epoch + 1), archive[job["epoch"]])
        archive[job["lowest"]] = if_less(ZERO, better, now, lowest)
        memory[job["score"]] = ZERO


def train(
    memory: Array,
    archive: Array,
    job: Record,
    layers: Array,
    numbers: Array,
    order: Array,
    scored: Array,
    first: int,
    last: int,
) -> None:
    """Take the steps from `first` up to `last`, counted over all epochs."""
    chunk, batch_size, epoch_rows, size = job["chunk"], job["batch_size"], job["epoch_rows"], job["size"]
    output = layers[job["depth"] - 1]
    prepare(memory, archive, job, layers)
    batches = (epoch_rows + batch_size - 1) // batch_size
    epoch = first // batches
    begin = epoch * epoch_rows + (first - epoch * batches) * batch_size
    for _ in range(first, last):
        at, end = begin, min(begin + batch_size, (epoch + 1) * epoch_rows)
        while at < end:
            add_gradient(memory, archive, job, layers, numbers, order[at : min(at + chunk, end)])
            at += chunk
        update(memory, job, layers, (end - begin) * output["units"])
        begin = end
        if end < (epoch + 1) * epoch_rows:
            continue
        if job["trace"]:
            kept = job["trace"] + epoch * size
            for i in cells(size):
                archive[kept + i] = memory[i]
        if job["holdout"]:
            at = 0
            while at < job["scored_rows"]:
                rows = scored[at : min(at + chunk, job["scored_rows"])]
                forward(memory, job, layers, numbers, rows)
                score(memory, archive, job, output, numbers, rows)
                at += chunk
            keep_best(memory, archive, job, epoch)
        epoch += 1
    for i in cells(2 * size):
        archive[i] = memory[i]


def compiled(jit: Callable[[Any], Any], modules: Sequence[ModuleType] = (), **replacements: Any) -> Any:
    """Return `train` for one device, with every function under `jit`.

    The functions of `modules`, and then `replacements`, take the place of those of the same name.
    """
    scope = vars(formulas) | vars(primitives) | globals()
    for module in modules:
        scope |= vars(module)
    scope |= replacements
    for name, value in scope.items():
        if isinstance(value, FunctionType) and value.__module__.startswith(__package__):
            scope[name] = jit(FunctionType(value.__code__, scope))
    return scope["train"]
