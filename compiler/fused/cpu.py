"""Runs the fused kernel on one core."""

from curvezoo.compiler.fused.layout import lay_out
from curvezoo.compiler.fused.native import kernel
from curvezoo.zoo.network import Trained, Training

WORK_PER_CALL = 50_000_000
"""Weights times rows, about a twentieth of a second. Python sees Ctrl-C only between calls."""


def train(job: Training) -> Trained:
    compiled, layout = kernel(), lay_out(job)
    memory = layout.memory(compiled.lanes)
    shared = [
        a.ctypes.data for a in (layout.header, layout.layers, layout.numbers, layout.order, layout.scored)
    ]
    stride = layout.steps_within(WORK_PER_CALL)
    for group in memory:
        for first in range(0, layout.steps, stride):
            compiled.run(group.ctypes.data, *shared, first, min(first + stride, layout.steps))
    return layout.result(memory)
