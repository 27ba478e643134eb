"""Runs the fused kernel on one core."""

from math import ceil, sqrt
from typing import cast

from curvezoo.compiler.fused.layout import aligned_zeros, lay_out
from curvezoo.compiler.fused.native import kernel
from curvezoo.compiler.fused.target import Target
from curvezoo.zoo.network import Dense, Trained, Training

CHUNK, SOLO_CHUNK = 32, 128
"""About how many rows pass through the layers together in each kernel."""
WORK_PER_CALL = 50_000_000
"""The weights times rows of one call, which takes a few hundredths of a second. Ctrl-C waits for it."""


def train(job: Training) -> Trained:
    target = Target.host()
    return run(job, target, suits_solo(job, target.lanes))


def suits_solo(job: Training, lanes: int) -> bool:
    """Say whether to train one member at a time, which is faster for wide layers or few members."""
    if cast(Dense, job.network.layers[-1]).activation != "linear":
        return True  # The other kernel has no room for an activation between its last sums and the loss.
    members, size = job.weights.shape
    if size * job.order.size < WORK_PER_CALL // 10:
        return False  # So little work is not worth compiling a second kernel.
    # Its measured speed against full lanes grows with the weights a unit has, and needs rows to fill vectors.
    speed = sqrt(size / sum(layer.units for layer in job.network.layers)) / 7
    speed *= min(1, job.batch_size / lanes, job.order.shape[1] / lanes)
    return members < speed * ceil(members / lanes) * lanes


def run(job: Training, target: Target, solo: bool) -> Trained:
    compiled = kernel(target, solo)
    layout = lay_out(job, SOLO_CHUNK if solo else CHUNK, target.block(solo))
    lanes = 1 if solo else target.lanes
    memory, archives = aligned_zeros(layout.room, lanes), layout.archives(lanes)
    shared = [
        a.ctypes.data for a in (layout.header, layout.layers, layout.numbers, layout.order, layout.scored)
    ]
    stride = layout.steps_within(WORK_PER_CALL)
    for archive in archives:
        for first in range(0, layout.steps, stride):
            compiled.run(
                memory.ctypes.data, archive.ctypes.data, *shared, first, min(first + stride, layout.steps)
            )
    return layout.result(archives)
