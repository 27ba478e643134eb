"""The training loop, written once for every device. `memory[slot]` is one number for each lane.

`job` and `layers` are the records that layout.py describes. Shapes are run-time values, so one compilation
serves every network.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np

from curvezoo.compiler.fused import formulas
from curvezoo.compiler.fused.formulas import INFINITY, LINEAR, ONE, ZERO, activate, chain, if_less, rmsprop
from curvezoo.zoo.types import Array

Record: TypeAlias = Any
Matrix: TypeAlias = tuple[int, int, int]
"""The first slot, and the distances to the next row and the next column."""


def product(memory: Array, out: Matrix, start: Matrix, a: Matrix, b: Matrix, shape: Matrix) -> None:
    """out = start + a @ b, where `shape` is (rows, columns, terms). The columns of `out` are adjacent."""
    for i in range(shape[0]):
        for j in range(shape[1]):
            total = memory[start[0] + i * start[1] + j * start[2]]
            for k in range(shape[2]):
                total += memory[a[0] + i * a[1] + k * a[2]] * memory[b[0] + k * b[1] + j * b[2]]
            memory[out[0] + i * out[1] + j] = total


def transposed(memory: Array, first: int, pitch: int, rows: int, columns: int, scratch: int) -> Matrix:
    """A matrix's transpose. Where `product` needs adjacent columns, this makes a copy in `scratch`."""
    return first, 1, pitch


def forward(memory: Array, job: Record, layers: Array, numbers: Array, rows: Array) -> None:
    n, pitch, source, inputs = len(rows), job["pitch"], layers[0]["source"], layers[0]["inputs"]
    width = inputs + layers[job["depth"] - 1]["units"]
    for r in range(n):
        row = rows[r] * width
        for i in range(inputs):
            memory[source + i * pitch + r] = numbers[row + i]
    for depth in range(job["depth"]):
        layer = layers[depth]
        terms, units, matrix, sink = layer["inputs"], layer["units"], layer["matrix"], layer["sink"]
        bias, weights = (matrix + terms * units, 1, 0), (matrix, 1, units)
        product(memory, (sink, pitch, 1), bias, weights, (layer["source"], pitch, 1), (units, n, terms))
        activation = layer["activation"]
        if activation != LINEAR:
            for slot in range(sink, sink + units * pitch):  # one long loop beats skipping the unused rows
                memory[slot] = activate(activation, memory[slot])


def backward(memory: Array, job: Record, layers: Array, numbers: Array, rows: Array, batch: int) -> None:
    """Add these rows' share of a batch's gradient. Each output gives way to the gradient before it."""
    n, pitch, scratch, last = len(rows), job["pitch"], job["scratch"], layers[job["depth"] - 1]
    inputs, outputs, sink, activation = layers[0]["inputs"], last["units"], last["sink"], last["activation"]
    scale = np.float32(2) / np.float32(batch * outputs)
    for r in range(n):
        factor = scale * memory[job["row_weights"] + rows[r]] if job["row_weights"] else scale
        target = rows[r] * (inputs + outputs) + inputs
        for u in range(outputs):
            h = memory[sink + u * pitch + r]
            memory[sink + u * pitch + r] = chain(activation, h, factor * (h - numbers[target + u]))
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
            for i in range(terms * pitch):
                memory[source + i] = chain(activation, memory[source + i], memory[scratch + i])


def update(memory: Array, job: Record, layers: Array) -> None:
    """Take one step, and clear the gradient."""
    squares, gradient, rate, shrink = job["squares"], job["gradient"], job["rate"], job["shrink"]
    for depth in range(job["depth"]):
        layer = layers[depth]
        bias = layer["matrix"] + layer["inputs"] * layer["units"]
        for i in range(layer["matrix"], bias + layer["units"]):
            weight = memory[i] * (shrink if i < bias else ONE)
            memory[i], memory[squares + i] = rmsprop(weight, memory[squares + i], memory[gradient + i], rate)
            memory[gradient + i] = ZERO


def score(memory: Array, job: Record, layers: Array, numbers: Array, rows: Array) -> None:
    """Add these rows' held-out squared error to the epoch's score."""
    last, pitch, inputs = layers[job["depth"] - 1], job["pitch"], layers[0]["inputs"]
    outputs, sink, total = last["units"], last["sink"], memory[job["score"]]
    for r in range(len(rows)):
        factor = memory[job["holdout"] + rows[r]]
        target = rows[r] * (inputs + outputs) + inputs
        squared = memory[job["zero"]]
        for u in range(outputs):
            error = memory[sink + u * pitch + r] - numbers[target + u]
            squared = squared + error * error
        # A row that only other lanes hold out must not count here, even if its error is not finite.
        total = if_less(ZERO, factor, total + factor * squared, total)
    memory[job["score"]] = total


def keep_best(memory: Array, job: Record, epoch: int) -> None:
    """Copy out the lanes whose score is their lowest yet, and those that have had no finite score."""
    best, now = job["best"], memory[job["score"]]
    lowest = memory[job["score"] + 1] if epoch else INFINITY
    better = if_less(lowest, INFINITY, if_less(now, lowest, ONE, ZERO), ONE)
    for i in range(2 * job["size"]):
        memory[best + i] = if_less(ZERO, better, memory[i], memory[best + i])
    memory[job["epoch"]] = if_less(ZERO, better, np.float32(epoch + 1), memory[job["epoch"]])
    memory[job["score"] + 1] = if_less(ZERO, better, now, lowest)
    memory[job["score"]] = ZERO


def train(
    memory: Array,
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
    for depth in range(job["depth"]):
        for r in range(chunk):
            memory[layers[depth]["sink"] - job["pitch"] + r] = ONE
    batches = (epoch_rows + batch_size - 1) // batch_size
    for step in range(first, last):
        epoch = step // batches
        begin = epoch * epoch_rows + (step - epoch * batches) * batch_size
        end = min(begin + batch_size, (epoch + 1) * epoch_rows)
        at = begin
        while at < end:
            rows = order[at : min(at + chunk, end)]
            forward(memory, job, layers, numbers, rows)
            backward(memory, job, layers, numbers, rows, end - begin)
            at += chunk
        update(memory, job, layers)
        if end < (epoch + 1) * epoch_rows:
            continue
        if job["trace"]:
            kept = job["trace"] + epoch * size
            for i in range(size):
                memory[kept + i] = memory[i]
        if job["holdout"]:
            at = 0
            while at < job["scored_rows"]:
                rows = scored[at : min(at + chunk, job["scored_rows"])]
                forward(memory, job, layers, numbers, rows)
                score(memory, job, layers, numbers, rows)
                at += chunk
            keep_best(memory, job, epoch)


def compiled(jit: Callable[[Any], Any], **primitives: Any) -> Any:
    """`train` for one device: every function here and in `formulas` under `jit`, but for `primitives`."""
    scope = vars(formulas) | globals()
    for name, value in scope.items():
        if isinstance(value, FunctionType) and value.__module__ in (__name__, formulas.__name__):
            scope[name] = jit(FunctionType(value.__code__, scope))
    scope.update(primitives)
    return scope["train"]
