"""The forecast that the AFNS model's own dynamics make."""

from dataclasses import dataclass

import numpy as np

from curvezoo.zoo.contract import Context, Forecaster, History
from curvezoo.zoo.types import Array, State


@dataclass(frozen=True)
class Kalman(Forecaster):
    """The filtered factors revert to their means. It learns nothing beyond what the reducer did."""

    kind = "kalman"
    title = "Kalman filter"
    modes = ("factor",)
    needs_reducer = "afns"
    takes_extras = False
    changes = True
    seeded = False

    def fit(self, history: History, context: Context) -> State:
        ahead = np.linalg.matrix_power(history.reducer["transition"], history.horizon)
        return {"reversion": ahead - np.eye(len(ahead)), "mean": history.reducer["mean"].copy()}

    def predict(self, state: State, x: Array) -> Array:
        return (x - state["mean"]) @ state["reversion"].T
