"""Trains stacked dense networks with JAX's `vmap` and `scan`, and prints microseconds per member and step.

    python jax_training.py '{"widths": [5, 10, 10, 7], "activation": "tanh", "members": 16,
                             "rows": 1600, "batch_size": 32, "epochs": 40, "device": "cpu"}'

It runs in an environment of its own, with jax and optax. Compilation is left out, and the best of
three runs counts: by CPU time on a CPU, by the clock on a GPU. `batch_size` must divide `rows`.
"""

import json
import sys
import time
import timeit
from itertools import pairwise

import jax
import numpy as np
import optax


def microseconds(widths, activation, members, rows, batch_size, epochs, device):
    jax.config.update("jax_platforms", device)
    jax.config.update("jax_default_matmul_precision", "highest")  # float32, where a GPU would take TF32
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, widths[0]))
    y = np.tanh(x @ rng.normal(size=(widths[0], widths[-1])))
    batches = rng.permuted(np.tile(np.arange(rows), (epochs, 1)), axis=1).reshape(-1, batch_size)
    start = [(rng.normal(0, n**-0.5, (members, n, m)), np.zeros((members, m))) for n, m in pairwise(widths)]
    start, x, y, batches = jax.device_put((start, x, y, batches))
    function = jax.nn.identity if activation == "linear" else getattr(jax.nn, activation)
    rmsprop = optax.rmsprop(1e-3, decay=0.9, eps=1e-7)

    def error(layers, values, targets):
        for depth, (matrix, bias) in enumerate(layers):
            values = (function(values) if depth else values) @ matrix + bias
        return optax.squared_error(values, targets).mean()

    def member(layers, x, y, batches):
        def advance(state, batch):
            layers, squares = state
            change, squares = rmsprop.update(jax.grad(error)(layers, x[batch], y[batch]), squares)
            return (optax.apply_updates(layers, change), squares), None

        (layers, _), _ = jax.lax.scan(advance, (layers, rmsprop.init(layers)), batches)
        return layers

    ensemble = jax.jit(jax.vmap(member, in_axes=(0, None, None, None))).lower(start, x, y, batches).compile()
    timer = time.process_time if device == "cpu" else time.perf_counter
    runs = timeit.repeat(
        lambda: jax.block_until_ready(ensemble(start, x, y, batches)), timer=timer, repeat=3, number=1
    )
    return min(runs) / len(batches) / members * 1e6


if __name__ == "__main__":
    print(microseconds(**json.loads(sys.argv[1])))
