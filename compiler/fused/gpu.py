"""Runs the fused kernel on an NVIDIA GPU, with many jobs of any shapes side by side."""

import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError

import numpy as np
from numba import cuda

from curvezoo.compiler.fused.gather import Gatherer, stopping
from curvezoo.compiler.fused.gpu_kernel import GROUP, kernel
from curvezoo.compiler.fused.layout import Layout, lay_out
from curvezoo.zoo.network import Trained, Training

LANES = 32
"""A warp: its threads share a job, so they never branch apart and their reads are adjacent."""
CHUNK = 16
WORK_PER_LAUNCH = 2_000_000
"""A thread's weights times rows. Ctrl-C acts only between launches, and a display's driver ends long ones."""
BYTES_AT_ONCE = 2**31
"""Jobs go to the card in loads of at most this size, unless one alone is larger."""
SHARED = ("layers", "numbers", "order", "scored")

# Numba warns of every launch with few blocks, which is nothing that a user can act on.
warnings.filterwarnings("ignore", "(?s).*Grid size .* GPU under-utilization")


def train_many(jobs: Sequence[Training]) -> list[Trained]:
    return [trained for load in _loads(jobs) for trained in _train(load)]


train = Gatherer(train_many)


def _loads(jobs: Sequence[Training]) -> Iterator[list[Layout]]:
    load: list[Layout] = []
    total = 0
    for job in jobs:
        layout = lay_out(job, CHUNK)
        size = 4 * layout.slots * (len(job.weights) + LANES) + layout.numbers.nbytes + layout.order.nbytes
        if load and total + size > BYTES_AT_ONCE:
            yield load
            load, total = [], 0
        load.append(layout)
        total += size
    if load:
        yield load


def _train(layouts: list[Layout]) -> list[Trained]:
    memories = [layout.memory(LANES) for layout in layouts]
    table, slot, starts = [], 0, np.zeros(len(SHARED), int)
    for index, layout in enumerate(layouts):
        stride = layout.steps_within(WORK_PER_LAUNCH)
        for left in range(len(layout.job.weights), 0, -LANES):
            table.append((index, left, layout.steps, stride, slot, *starts))
            slot += layout.slots
        starts += [len(getattr(layout, name)) for name in SHARED]
    groups = np.array(table, GROUP)

    memory = cuda.to_device(np.concatenate([block.reshape(-1, LANES) for block in memories]))
    joined = (np.concatenate([getattr(layout, name) for layout in layouts]) for name in ("header", *SHARED))
    arguments = [cuda.to_device(array) for array in (groups, *joined)]
    for launch in range(np.max(-(-groups["steps"] // groups["stride"]))):
        if stopping.is_set():
            raise CancelledError
        kernel[len(groups), LANES](memory, *arguments, launch)
        cuda.synchronize()

    parts = np.split(memory.copy_to_host().ravel(), np.cumsum([block.size for block in memories])[:-1])
    return [
        layout.result(part.reshape(-1, layout.slots, LANES))
        for layout, part in zip(layouts, parts, strict=True)
    ]
