from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from curvezoo.zoo.contract import Context, History
from curvezoo.zoo.forecasters.weighted import Weighted
from curvezoo.zoo.series import scale, scaler
from curvezoo.zoo.types import Array, Positive, State


@dataclass(frozen=True)
class Ridge(Weighted):
    """Penalised least squares on standardised inputs, estimated anew on every row."""

    kind: ClassVar[str] = "ridge"
    title: ClassVar[str] = "ridge"
    seeded: ClassVar[bool] = False

    penalty: Positive = 0.1
    """The penalty on the squared coefficients. 1 halves a lone input's effect."""
    intercept: bool = True
    """Whether there is a constant. Without one, inputs are not centred, and inputs of zero forecast zero."""

    def fit(self, history: History, context: Context) -> State:
        return self.update({"scaler": scaler(history.pairs()[0], self.intercept)}, history, context)

    def update(self, state: State, history: History, context: Context) -> State:
        return next(self._states(state, history, len(history) - 1))

    def states(self, state: State, history: History, first: int, context: Context) -> Iterator[State]:
        if context.update == "none":
            return super().states(state, history, first, context)
        return self._states(state, history, first)

    def predict(self, state: State, x: Array) -> Array:
        return scale(x, state["scaler"]) @ state["slopes"] + state["constant"]

    def _states(self, state: State, history: History, first: int) -> Iterator[State]:
        """Yield the state on each row from `first`. A new pair is added to the weighted sums of products."""
        x, y = history.pairs()
        table, terms = np.column_stack([np.ones(len(x)), scale(x, state["scaler"]), y]), 1 + x.shape[1]
        each_rows_weights = self.running_weights(history, first)
        for row in range(first, len(history)):
            known = table[: row + 1 - history.horizon]
            if row == first or self.volatility_weights:  # A new row changes every volatility weight.
                weights = next(each_rows_weights)
                sums = (known[:, :terms].T * (weights / weights[-1])) @ known
            else:
                sums = self.fading(history) * sums + np.outer(known[-1, :terms], known[-1])
            yield state | self._solved(sums / sums[0, 0])

    def _solved(self, products: Array) -> State:
        """Solve from the mean products of (1, inputs) with (1, inputs, outputs)."""
        inputs, means = len(products) - 1, self.intercept * products[0, 1:]
        centred = products[1:, 1:] - np.outer(means[:inputs], means)
        centred[np.diag_indices(inputs)] += self.penalty
        slopes = np.linalg.solve(centred[:, :inputs], centred[:, inputs:])
        return {"slopes": slopes, "constant": means[inputs:] - means[:inputs] @ slopes}
