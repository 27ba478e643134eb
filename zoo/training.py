"""Training a network from scratch, or from a checkpoint to the same result."""

from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from curvezoo.zoo.contract import Context
from curvezoo.zoo.network import Network, Training, shuffled
from curvezoo.zoo.types import Array, State

# Each has its own stream of random numbers, so that adding members does not change the batch order.
WEIGHTS, ORDER, UPDATES = range(3)


class Recipe(Protocol):
    """The settings that training reads from a part."""

    @property
    def learning_rate(self) -> float: ...
    @property
    def batch_size(self) -> int: ...
    @property
    def epochs(self) -> int: ...


def train(
    recipe: Recipe,
    network: Network,
    x: Array,
    y: Array,
    members: int,
    context: Context,
    rows: int | None = None,
    **options: Any,
) -> State:
    """Train on the first `rows`, and return a state with `weights`, `squares` and `epochs`.

    `options` are further fields of `Training`.
    """
    order = _order(rows or len(x), recipe.epochs, context.seed)
    start = context.checkpoint if options.get("holdout") is None else None
    done = int(start["epochs"].max()) if start else 0
    weights = start["weights"] if start else network.initial(members, context.rng(WEIGHTS))
    job = Training(
        network,
        weights,
        x.astype(np.float32),
        y.astype(np.float32),
        order[done:],
        recipe.batch_size,
        recipe.learning_rate,
        squares=start["squares"] if start else None,
        **options,
    )
    trained = context.backend.train(job)
    return {"weights": trained.weights, "squares": trained.squares, "epochs": trained.epochs + done}


@lru_cache(maxsize=2)
def _order(rows: int, epochs: int, seed: int) -> Array:
    """Return the batch order. A study's networks of one refit date share it, and are fitted together."""
    order = shuffled(rows, epochs, np.random.default_rng([seed, ORDER]))
    order.flags.writeable = False
    return order
