"""The network and the linear model, each fitted and scored on contiguous folds of the days it is given."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from curvezoo.runtime.config.coupon import NetworkConfig
from curvezoo.zoo.contract import Context
from curvezoo.zoo.network import ROWS_AT_ONCE, Network
from curvezoo.zoo.series import pieces, scale, scaler, unscale
from curvezoo.zoo.training import train
from curvezoo.zoo.types import Array, State


@dataclass(frozen=True)
class Regression:
    """A fitted model of the coupon's change on the same day's moves, all in bp."""

    features: tuple[str, ...]
    hidden: int
    """The number of tanh units, which is 0 in the linear model."""
    state: State

    @property
    def score(self) -> float:
        """The percentage of variance explained on the held-out fold, averaged over the folds."""
        return float(self.state["validation"].mean())

    @property
    def has_line(self) -> bool:
        """Whether part of the prediction is linear in the moves, and so does not level off."""
        return bool(self.state["slopes"].any())

    @property
    def description(self) -> str:
        """The network's form and inputs, in words."""
        return f"{'a line plus ' * self.has_line}{self.hidden} tanh units on {', '.join(self.features)}"

    def predict(self, moves: Array) -> Array:
        """Return (rows,) changes from (rows, features) moves: a line plus the folds' mean network."""
        line = moves @ self.state["slopes"] + self.state["intercept"]
        return line + _networks(self.state, self.hidden, moves).mean(axis=0) if self.hidden else line

    def outside(self, moves: Array) -> Array:
        """Return (rows,): whether any move is outside its range on the days that the model was fitted to."""
        low, high = self.state["range"]
        return ((moves < low) | (moves > high)).any(axis=1)


def fit_network(x: Array, y: Array, hidden: int, config: NetworkConfig, context: Context) -> State:
    """Train one network a fold, side by side. Each learns from the other folds, and keeps its best epoch.

    With `config.linear_base`, they learn what least squares on all the days leaves over. A fold is then
    scored with a line that has not seen it, as in the linear model.
    """
    held = held_out(len(x), config.folds)
    state: State = {"slopes": np.zeros(x.shape[1]), "intercept": np.array(0.0)}
    lines = np.zeros(held.T.shape)
    if config.linear_base:
        state, lines = _least_squares(x, y, held)
    left = (y - x @ state["slopes"] - state["intercept"])[:, None]
    state |= {"x_scaler": scaler(x), "y_scaler": scaler(left)}
    trained = train(
        config,
        _layers(x.shape[1], hidden),
        scale(x, state["x_scaler"]),
        scale(left, state["y_scaler"]),
        config.folds,
        context,
        row_weights=(~held).astype(np.float32),
        holdout=held.astype(np.float32),
    )
    state |= {"weights": trained["weights"], "epochs": trained["epochs"]}
    return state | _record(x, y, lines + _networks(state, hidden, x), held)


def fit_linear(changes: pd.DataFrame, features: tuple[str, ...], folds: int) -> Regression:
    """Return least squares on all the days of `changes`, scored on the same folds as the network."""
    x, y, held = changes[list(features)].to_numpy(), changes["cc"].to_numpy(), held_out(len(changes), folds)
    state, lines = _least_squares(x, y, held)
    return Regression(features, 0, state | _record(x, y, lines, held))


def _least_squares(x: Array, y: Array, held: Array) -> tuple[State, Array]:
    """Return the line through all the days, and (folds, rows) predictions of lines that each omit a fold."""
    design = np.column_stack([x, np.ones(len(x))])
    by_fold = np.array([design @ np.linalg.lstsq(design[~out], y[~out])[0] for out in held.T])
    *slopes, intercept = np.linalg.lstsq(design, y)[0]
    return {"slopes": np.array(slopes), "intercept": np.array(intercept)}, by_fold


def held_out(rows: int, count: int) -> Array:
    """Return (rows, count): whether each fold holds the row out."""
    return (np.arange(rows) * count // rows)[:, None] == np.arange(count)


def _layers(inputs: int, hidden: int) -> Network:
    return Network.dense([inputs, hidden, 1], "tanh")


def _networks(state: State, hidden: int, x: Array) -> Array:
    """Return (folds, rows): what each fold's network adds to the line."""
    network, scaled = _layers(x.shape[1], hidden), scale(x, state["x_scaler"]).astype(np.float32)
    parts = [network.forward(state["weights"], piece) for piece in pieces(scaled, ROWS_AT_ONCE)]
    return unscale(np.hstack(parts)[..., 0], state["y_scaler"])


def _record(x: Array, y: Array, by_fold: Array, held: Array) -> State:
    """Return the inputs' range, and the variance that each fold explains on the days it saw and held out."""

    def explained(part: Array) -> Array:
        spread = np.var(np.broadcast_to(y, part.shape), axis=1, where=part)
        return 100 * (1 - np.var(y - by_fold, axis=1, where=part) / spread)

    limits = np.array([x.min(axis=0), x.max(axis=0)])
    return {"range": limits, "training": explained(~held.T), "validation": explained(held.T)}
