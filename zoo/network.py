"""A network as a list of layers, and a training job that any back end can carry out.

Members are independent copies of one network. Their weights are the rows of one float32 array.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import prod
from typing import Any, Literal, Protocol

import numpy as np

from curvezoo.zoo.types import Array

Activation = Literal["tanh", "sigmoid", "relu", "linear"]

RMSPROP_DECAY = 0.9
RMSPROP_EPSILON = 1e-7
ROWS_AT_ONCE = 512
"""How many rows to predict at once. Larger arrays would leave the cache, and need fresh memory."""

Functions = Mapping[str, Callable[[Any], Any]]
"""Activations by name. Given another library's, a layer's `forward` runs on that library's arrays."""

ACTIVATIONS: Functions = {
    "tanh": np.tanh,
    "sigmoid": lambda z: 0.5 + 0.5 * np.tanh(0.5 * z),
    "relu": lambda z: np.maximum(z, 0),
    "linear": lambda z: z,
}


@dataclass(frozen=True)
class Dense:
    """A fully connected layer. Its weights are an (inputs + 1, units) matrix whose last row is the bias."""

    inputs: int
    units: int
    activation: Activation

    @property
    def shape(self) -> tuple[int, int]:
        return self.inputs + 1, self.units

    @property
    def width(self) -> int:
        """How many values a row of its input has."""
        return self.inputs

    def forward(self, matrix: Array, x: Array, functions: Functions = ACTIVATIONS) -> Array:
        return functions[self.activation](x @ matrix[..., :-1, :] + matrix[..., -1:, :])


@dataclass(frozen=True)
class Recurrent:
    """A GRU over a row of `steps * inputs` values, oldest step first. It gives its last state.

    Its weights are an (inputs + units + 1, 3 * units) matrix. The rows act on the input, act on the state,
    and hold the bias. The columns are the reset gate, the update gate and the candidate state.
    """

    inputs: int
    units: int
    steps: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.inputs + self.units + 1, 3 * self.units

    @property
    def width(self) -> int:
        return self.steps * self.inputs

    def forward(self, matrix: Array, x: Array, functions: Functions = ACTIVATIONS) -> Array:
        n, u = self.inputs, self.units
        on_input, on_state, bias = matrix[..., :n, :], matrix[..., n:-1, :], matrix[..., -1:, :]
        state = 0 * bias[..., :u]
        for step in range(self.steps):
            seen, recalled = x[..., step * n : (step + 1) * n] @ on_input + bias, state @ on_state
            gates = functions["sigmoid"](seen[..., : 2 * u] + recalled[..., : 2 * u])
            candidate = functions["tanh"](seen[..., 2 * u :] + gates[..., :u] * recalled[..., 2 * u :])
            state = candidate + gates[..., u:] * (state - candidate)
        return state


@dataclass(frozen=True)
class Network:
    layers: tuple[Dense | Recurrent, ...]

    @classmethod
    def dense(cls, widths: Sequence[int], activation: Activation) -> "Network":
        """Build a dense network from `widths[0]` inputs to `widths[-1]` linear outputs."""
        *hidden, last = pairwise(widths)
        return cls((*(Dense(*sizes, activation) for sizes in hidden), Dense(*last, "linear")))

    @classmethod
    def recurrent(cls, inputs: int, steps: int, units: int, outputs: int) -> "Network":
        """Build a GRU over `steps` steps of `inputs` values each, followed by linear outputs."""
        return cls((Recurrent(inputs, units, steps), Dense(units, outputs, "linear")))

    @property
    def size(self) -> int:
        """How many weights a member has."""
        return sum(prod(layer.shape) for layer in self.layers)

    def initial(self, members: int, rng: np.random.Generator) -> Array:
        """Draw (members, size) starting weights, which are Glorot-uniform with zero biases."""
        blocks = []
        for layer in self.layers:
            rows, units = layer.shape
            limit = np.sqrt(6 / (rows - 1 + units))
            blocks += [rng.uniform(-limit, limit, (members, (rows - 1) * units)), np.zeros((members, units))]
        return np.hstack(blocks, dtype=np.float32)

    def matrices(self, weights: Array) -> list[Array]:
        """Split (..., size) weights into each layer's matrix. The matrices are views, and not copies."""
        ends = pairwise(accumulate((prod(layer.shape) for layer in self.layers), initial=0))
        return [
            weights[..., begin:end].reshape(*weights.shape[:-1], *layer.shape)
            for (begin, end), layer in zip(ends, self.layers, strict=True)
        ]

    def forward(self, weights: Array, x: Array, layers: slice = slice(None)) -> Array:
        """Pass (..., rows, inputs) through `layers` with (..., size) weights, giving (..., rows, outputs)."""
        for layer, matrix in zip(self.layers[layers], self.matrices(weights)[layers], strict=True):
            x = layer.forward(matrix, x)
        return x


@dataclass(frozen=True)
class Training:
    """A job that minimises each batch's mean squared error with RMSprop, as Keras defines it.

    Back ends leave its arrays unchanged.
    """

    network: Network
    weights: Array
    """(members, size): the weights to start from."""
    x: Array
    """(rows, inputs): the training inputs."""
    y: Array
    """(rows, outputs): the training targets."""
    order: Array
    """(epochs, n): the rows that each epoch visits, for all members. An epoch's last batch may be short."""
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.0
    """Each step first scales the weights, but not the biases, by 1 - learning_rate * weight_decay."""
    squares: Array | None = None
    """(members, size): the optimiser's running mean of squared gradients. Zero if not given."""
    row_weights: Array | None = None
    """(rows, 1) or (rows, members): a factor on each row's squared error."""
    holdout: Array | None = None
    """(rows, 1) or (rows, members): if given, each member ends as it was after the epoch with its
    lowest squared error under these row weights."""
    trace: bool = False
    """Whether to keep the weights after every epoch."""

    def check(self) -> None:
        """Refuse arrays that do not fit together: compiled code would read past their ends."""
        members, rows, layers = len(self.weights), len(self.x), self.network.layers
        if any(min(layer.width, layer.units) < 1 for layer in layers):
            raise ValueError(f"network has a layer with no inputs or no units: {layers}")
        if any(layer.units != following.width for layer, following in pairwise(layers)):
            raise ValueError(f"network has a layer that does not fit the next: {layers}")
        allowed = {
            "weights": [(members, self.network.size)],
            "squares": [(members, self.network.size)],
            "x": [(rows, layers[0].width)],
            "y": [(rows, layers[-1].units)],
            "row_weights": [(rows, 1), (rows, members)],
            "holdout": [(rows, 1), (rows, members)],
        }
        for name, shapes in allowed.items():
            array = getattr(self, name)
            if array is not None and array.shape not in shapes:
                raise ValueError(f"{name} has shape {array.shape}, not {' or '.join(map(str, shapes))}")
        if self.order.ndim != 2 or not self.order.shape[1] or self.order.dtype.kind not in "iu":
            raise ValueError("order must be integers of shape (epochs, n), with n at least 1")
        if self.order.size and not 0 <= self.order.min() <= self.order.max() < rows:
            raise ValueError(f"order must hold row numbers from 0 to {rows - 1}")
        if self.batch_size < 1 or members < 1:
            raise ValueError("batch_size and the number of members must be at least 1")


@dataclass(frozen=True)
class Trained:
    weights: Array
    """(members, size): the weights after training."""
    squares: Array
    """(members, size): the optimiser's running mean of squared gradients."""
    epochs: Array
    """(members,): how many epochs led to each member's weights."""
    trace: Array | None = None
    """(epochs, members, size): the weights after each epoch, if the job asked for them."""


class Backend(Protocol):
    def train(self, job: Training) -> Trained: ...


def shuffled(rows: int, epochs: int, rng: np.random.Generator) -> Array:
    """Return an (epochs, rows) random order of the rows. Asking for more epochs leaves the first
    unchanged."""
    # NumPy sorts several times faster than it shuffles, so sort row numbers under random high bits.
    # The key is wide enough that under 1 row in 250 ties with another.
    key = np.dtype(np.uint32 if rows <= 4096 else np.uint64)
    low = key.type((1 << (rows - 1).bit_length()) - 1)
    draws = rng.integers(2**64, size=(epochs, -(-rows * key.itemsize // 8)), dtype=np.uint64)
    keys = draws.view(key)[:, :rows]
    keys &= ~low
    keys |= np.arange(rows, dtype=key)
    keys.sort(axis=1)
    keys &= low
    return np.ascontiguousarray(keys.view(np.int32) if key == np.uint32 else keys, np.int32)
