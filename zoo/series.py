"""Arithmetic on (rows, columns) time series. Nothing here looks ahead."""

from collections.abc import Iterable
from statistics import NormalDist

import numpy as np

from curvezoo.zoo.types import Array


def lag(values: Array, rows: int) -> Array:
    """Return the values as they were `rows` rows earlier, and NaN before that is possible."""
    lagged = np.full(values.shape, np.nan)
    lagged[rows:] = values[: max(len(values) - rows, 0)]
    return lagged


def pieces(values: Array, rows: int) -> list[Array]:
    """Cut the values into pieces of so many rows, and at least one. The last may be shorter."""
    rows = max(1, rows)
    return np.split(values, range(rows, len(values), rows))


def fading_mean(values: Array, half_life: float) -> Array:
    """Return the exponentially weighted mean up to each row, ignoring NaN. `half_life` counts rows."""
    known = ~np.isnan(values)
    sums = np.stack([np.where(known, values, 0), known])
    # Doubling the reach each pass takes log(rows) vector steps where a recursion takes one a row.
    reach = 1
    while reach < len(values):
        sums[:, reach:] += 0.5 ** (reach / half_life) * sums[:, :-reach]
        reach *= 2
    return np.divide(sums[0], sums[1], out=np.full(values.shape, np.nan), where=sums[1] > 0)


def volatility(values: Array, half_life: float) -> Array:
    """Return the recent root mean square of one-row changes, which is NaN in the first row."""
    return np.sqrt(fading_mean((values - lag(values, 1)) ** 2, half_life))


def scaler(values: Array, centre: bool = True) -> Array:
    """Return each column's centre and spread as a (2, columns) array. A constant column gets a spread of
    1."""
    middle = values.mean(axis=0) if centre else np.zeros(values.shape[1])
    spread = np.sqrt(np.mean((values - middle) ** 2, axis=0))
    return np.array([middle, np.where(spread > 1e-9, spread, 1.0)])


def scale(values: Array, scaler: Array) -> Array:
    return (values - scaler[0]) / scaler[1]


def unscale(values: Array, scaler: Array) -> Array:
    return values * scaler[1] + scaler[0]


def normal_scores(levels: Iterable[float]) -> Array:
    """Return the quantiles of the standard normal distribution at these levels."""
    return np.array(list(map(NormalDist().inv_cdf, levels)))


def centred_quantiles(draws: Array, levels: Array) -> Array:
    """Return the (levels, series) quantiles of (series, draws) values less their mean.

    It equals `np.quantile`, which takes several times as long as sorting does.
    """
    ordered = np.sort(np.ascontiguousarray(draws))
    below, share = np.divmod(levels * (draws.shape[1] - 1), 1)
    low, high = (ordered.take(below.astype(int) + later, axis=1, mode="clip") for later in (0, 1))
    return (low + share * (high - low)).T - ordered.mean(axis=1)


def principal_axes(centred: Array, count: int) -> Array:
    """Return the (columns, count) principal axes, with their signs fixed so that refits agree.

    Axis k points the way of the k-th cosine across the columns: level up, then short end up, and so on.
    """
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]
    # The tilt settles an axis that is exactly orthogonal to its cosine, such as (1, -1) to (1, 1).
    across = np.linspace(0, np.pi, len(axes))[:, None]
    guide = np.cos(across * np.arange(count)) - 1e-3 * across
    return axes * np.where(np.sum(axes * guide, axis=0) < 0, -1, 1)
