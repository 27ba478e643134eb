"""What the network forecasters share: members, scaling and the two tiers of training."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from curvezoo.zoo.contract import Context, Engine, History
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.forecasters.weighted import Weighted
from curvezoo.zoo.network import ROWS_AT_ONCE, Network, Trained, Training, shuffled
from curvezoo.zoo.series import pieces, scale, scaler, unscale
from curvezoo.zoo.training import UPDATES, train
from curvezoo.zoo.types import Array, Count, Epochs, NonNegative, Positive, State


@dataclass(frozen=True)
class Neural(Weighted):
    engine: ClassVar[Engine] = Engine.DENSE_NETWORK

    learning_rate: Positive = 0.003
    """RMSprop's learning rate."""
    batch_size: Count = 50
    """How many pairs a step of training sees."""
    epochs: Epochs = 200
    """How many passes training makes over the pairs."""
    weight_decay: NonNegative = 0.0
    """How fast weights decay, apart from the gradient. Biases do not decay."""
    early_stopping: Annotated[float, Meta(ge=0, le=0.5)] = 0.0
    """The share of the newest matured pairs that is held out to choose each member's last epoch."""

    @abstractmethod
    def network(self, inputs: int, outputs: int) -> Network: ...

    def fit(self, history: History, context: Context) -> State:
        x, y = history.pairs()
        state = {"x_scaler": scaler(x), "y_scaler": scaler(y)}
        held = round(self.early_stopping * len(x))
        # A training target must not overlap the held-out ones.
        rows = len(x) - held - history.horizon if held else len(x)
        if rows < 1:
            raise CurvezooError(f"forecaster.early_stopping={self.early_stopping} leaves no pair to train on")
        return state | train(
            self,
            self._network(state),
            *self._pairs(state, history),
            context.members,
            context,
            rows,
            weight_decay=self.weight_decay,
            row_weights=self._row_weights(history),
            holdout=(np.arange(len(x)) >= len(x) - held)[:, None].astype(np.float32) if held else None,
        )

    def update(self, state: State, history: History, context: Context) -> State:
        pairs = len(history) - history.horizon
        if context.update == "step":
            trained = self._steps(state, history, np.array([[pairs - 1]]), context)
        else:
            order = shuffled(pairs, 1, context.rng(UPDATES, pairs))
            trained = self._steps(state, history, order, context, self._row_weights(history))
        return state | {"weights": trained.weights, "squares": trained.squares}

    def predict(self, state: State, x: Array) -> Array:
        return np.concatenate([self._mean(state, piece) for piece in pieces(x, ROWS_AT_ONCE)])

    def states(self, state: State, history: History, first: int, context: Context) -> Iterator[State]:
        if context.update != "step":
            return super().states(state, history, first, context)
        return (state | {"weights": weights} for weights in self._trace(state, history, first, context))

    def walk(self, state: State, history: History, first: int, context: Context) -> Array:
        if context.update != "step":
            return super().walk(state, history, first, context)
        trace = self._trace(state, history, first, context)
        return self._mean(state | {"weights": trace}, history.x[first:, None, None])[:, 0]

    def _mean(self, state: State, x: Array) -> Array:
        """Return the members' mean output. If the weights have a first axis of rows, so must `x`."""
        members = self._network(state).forward(state["weights"], scale(x, state["x_scaler"]))
        return unscale(members.mean(axis=-3), state["y_scaler"])

    def _trace(self, state: State, history: History, first: int, context: Context) -> Array:
        """Return the (rows - first, members, size) weights on each row, from one call to the back end."""
        order = np.arange(first + 1, len(history))[:, None] - history.horizon
        trace = self._steps(state, history, order, context).trace if len(order) else None
        return np.concatenate([state["weights"][None], *([] if trace is None else [trace])])

    def _steps(
        self, state: State, history: History, order: Array, context: Context, row_weights: Array | None = None
    ) -> Trained:
        job = Training(
            self._network(state),
            state["weights"],
            *self._pairs(state, history),
            order.astype(np.int32),
            self.batch_size,
            self.learning_rate,
            self.weight_decay,
            state["squares"],
            row_weights,
            trace=True,
        )
        return context.backend.train(job)

    def _network(self, state: State) -> Network:
        return self.network(state["x_scaler"].shape[1], state["y_scaler"].shape[1])

    def _pairs(self, state: State, history: History) -> tuple[Array, Array]:
        x, y = history.pairs()
        return scale(x, state["x_scaler"]).astype(np.float32), scale(y, state["y_scaler"]).astype(np.float32)

    def _row_weights(self, history: History) -> Array | None:
        weighted = self.half_life or self.volatility_weights
        return self.weights(history)[:, None].astype(np.float32) if weighted else None
