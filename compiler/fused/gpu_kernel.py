"""The training loop as a CUDA kernel: a block is a group of one job's members, and a lane is a thread."""

import numpy as np
from numba import cuda, float32

from curvezoo.compiler.fused import loop
from curvezoo.compiler.fused.loop import Matrix
from curvezoo.zoo.types import Array

TILE = 4

GROUP = np.dtype(
    [
        (name, np.int64)
        for name in ("job", "members", "steps", "stride", "memory", "layers", "numbers", "order", "scored")
    ]
)
"""A block's job, its lanes in use, its steps in all and in one launch, and where its arrays begin."""

_device = cuda.jit(device=True)


@_device
def _product(memory: Array, out: Matrix, start: Matrix, a: Matrix, b: Matrix, shape: Matrix) -> None:
    """`loop.product` with a tile in registers. Cells past an edge repeat the edge, which avoids branches."""
    rows, columns, terms = shape
    sums, right = cuda.local.array((TILE, TILE), float32), cuda.local.array(TILE, float32)
    for band in range((rows + TILE - 1) // TILE):
        for tile in range((columns + TILE - 1) // TILE):
            i, j = band * TILE, tile * TILE
            for r in range(TILE):
                for c in range(TILE):
                    row, column = min(i + r, rows - 1), min(j + c, columns - 1)
                    sums[r, c] = memory[start[0] + row * start[1] + column * start[2]]
            for k in range(terms):
                for c in range(TILE):
                    right[c] = memory[b[0] + k * b[1] + min(j + c, columns - 1) * b[2]]
                for r in range(TILE):
                    left = memory[a[0] + min(i + r, rows - 1) * a[1] + k * a[2]]
                    for c in range(TILE):
                        sums[r, c] += left * right[c]
            for r in range(TILE):
                for c in range(TILE):
                    memory[out[0] + min(i + r, rows - 1) * out[1] + min(j + c, columns - 1)] = sums[r, c]


_train = loop.compiled(_device, product=_product)


def train_groups(
    memory: Array,
    groups: Array,
    jobs: Array,
    layers: Array,
    numbers: Array,
    order: Array,
    scored: Array,
    launch: int,
) -> None:
    """Take each group's steps for this launch. `memory` is (slots, lanes), and each array joins all jobs'."""
    group, lane = groups[cuda.blockIdx.x], cuda.threadIdx.x
    if lane < group["members"]:
        _train(
            memory[group["memory"] :, lane],
            jobs[group["job"]],
            layers[group["layers"] :],
            numbers[group["numbers"] :],
            order[group["order"] :],
            scored[group["scored"] :],
            launch * group["stride"],
            min((launch + 1) * group["stride"], group["steps"]),
        )


kernel = cuda.jit(train_groups)
