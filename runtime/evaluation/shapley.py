"""Shapley values of any function of rows: how much each input moves it from its mean over a background.

An input that is left out takes its value from a background row, whatever the other inputs are
(interventional SHAP). Exact or sampled, the values are a fixed weighted sum of the function at
mixtures of the row and background rows, and they add up to the function less the base.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb

import numpy as np

from curvezoo.zoo.series import pieces, scaler
from curvezoo.zoo.types import Array

POINTS = 4096
"""About how many rows the function is given at once: enough that the cost of a call hardly counts."""

Function = Callable[[Array], Array]


@dataclass(frozen=True)
class ShapleyValues:
    values: Array
    """(rows, inputs, ...): each input's Shapley value, for a function that returns (rows, ...)."""
    base: Array
    """(...): the function's mean over the background."""
    exact: bool


def shapley(
    function: Function,
    rows: Array,
    background: Array,
    exact_up_to: int = 8,
    orders: int = 256,
    seed: int = 0,
) -> ShapleyValues:
    """Return the Shapley values of (rows, inputs) `rows` against a background of n rows.

    `function` must treat each row on its own. With at most `exact_up_to` inputs, a row costs n * 2**inputs
    evaluations. With more, about `orders` orders of the inputs (at least 2n) are sampled, at `inputs`
    evaluations each. That is still exact where no more than two inputs interact at a time. A row's values do
    not depend on the other rows.
    """
    inputs = background.shape[1]
    exact = inputs <= exact_up_to
    if exact:
        values = _over_coalitions(function, rows, background)
    else:
        starts = np.tile(background, (-(-orders // (2 * len(background))), 1))
        values = _along_orders(function, rows, starts, np.random.default_rng(seed))
    base = np.mean(function(background), axis=0, dtype=float)
    return ShapleyValues(values.reshape(len(rows), inputs, *base.shape), base, exact)


def linear_form(function: Function, x: Array) -> tuple[Array, Array] | None:
    """Return a function's constant and its (inputs, ...) slopes, measured by moving one input at a time.

    Returns None if that line is flat, or misses the function on any of the rows of `x`.
    """
    centre, step = scaler(x)
    found = function(np.vstack([centre, centre + np.diag(step), x]))
    middle, moved, actual = found[0], found[1 : len(step) + 1], found[len(step) + 1 :]
    slopes = ((moved - middle).T / step).T
    constant = middle - np.tensordot(centre, slopes, 1)
    fits = slopes.any() and np.abs(constant + np.tensordot(x, slopes, 1) - actual).max() <= 1e-7
    return (constant, slopes) if fits else None


def linear_shapley(constant: Array, slopes: Array, rows: Array, background: Array) -> ShapleyValues:
    """Return the exact values of a linear function, which needs no mixtures of rows."""
    mean = background.mean(axis=0)
    values = np.einsum("ri,i...->ri...", rows - mean, slopes)
    return ShapleyValues(values, constant + np.tensordot(mean, slopes, 1), exact=True)


def _over_coalitions(function: Function, rows: Array, background: Array) -> Array:
    """Return (rows, inputs, outputs) values, from every coalition of the inputs on every background row."""
    count, inputs = background.shape
    kept = (np.arange(2**inputs)[:, None] >> np.arange(inputs) & 1).astype(bool)
    chance = np.array([1 / (inputs * comb(inputs - 1, size)) for size in range(inputs)])
    weights = np.where(kept, 1, -1) * chance[kept.sum(axis=1, keepdims=True) - kept] / count
    others = background[:, None]
    at_once = POINTS // len(kept)
    values = []
    for some in pieces(rows[:, None, None], at_once // count):
        totals = sum(
            _at(function, np.where(kept, some, part)).sum(axis=1) for part in pieces(others, at_once)
        )
        values.append(weights.T @ totals)
    return np.concatenate(values)


def _along_orders(function: Function, rows: Array, starts: Array, rng: np.random.Generator) -> Array:
    """Return (rows, inputs, outputs) values, as the mean step that each input makes on the way to a row.

    From each of `starts`, the inputs take the row's values in a random order, and again in its reverse.
    """
    count, inputs = starts.shape
    places = rng.permuted(np.tile(np.arange(inputs), (count, 1)), axis=1)
    places, starts = np.vstack([places, inputs - 1 - places]), np.vstack([starts, starts])
    sizes, at_once = np.arange(inputs + 1)[:, None], POINTS // inputs

    def total(row: Array, place: Array, start: Array) -> Array:
        steps = np.diff(_at(function, np.where(place[:, None] < sizes, row, start[:, None])), axis=1)
        return steps[np.arange(len(place))[:, None], place].sum(axis=0)

    parts = list(zip(pieces(places, at_once), pieces(starts, at_once), strict=True))
    return np.array([sum(total(row, *part) for part in parts) for row in rows]) / len(places)


def _at(function: Function, points: Array) -> Array:
    """Return the (..., outputs) values of a function at (..., inputs) points."""
    outputs = function(points.reshape(-1, points.shape[-1]))
    return np.asarray(outputs, float).reshape(*points.shape[:-1], -1)
