"""90% intervals from a circular block bootstrap. Every entry is resampled on the same weeks."""

import math

import numpy as np

from curvezoo.runtime.evaluation.accuracy import ratio
from curvezoo.runtime.evaluation.performance import at_risk
from curvezoo.runtime.evaluation.significance import LEVEL, bandwidth, testable
from curvezoo.zoo.types import Array

DRAWS = 1000


def resampling(count: int, block: int, seed: int) -> Array:
    """(origins, draws): each origin's share of each resample, so that means are one matrix product."""
    starts = np.random.default_rng([seed, count]).integers(count, size=(DRAWS, math.ceil(count / block), 1))
    rows = (starts + np.arange(block)).reshape(DRAWS, -1)[:, :count] % count
    cells = rows * DRAWS + np.arange(DRAWS)[:, None]
    return np.bincount(cells.ravel(), minlength=count * DRAWS).reshape(count, DRAWS) / count


def ir_interval(active: Array, per_year: int, horizon: int, seed: int) -> Array:
    """(2, ...) from active returns (..., origins)."""
    count = active.shape[-1]
    if not testable(count, 1):
        return np.full((2, *active.shape[:-1]), np.nan)
    shares = resampling(count, min(max(horizon, round(count ** (1 / 3))), count // 6), seed)
    means = active @ shares
    variances = np.maximum(active**2 @ shares - means**2, 0) * count / (count - 1)
    # A resample that misses every bet of a rare bettor earned nothing.
    draws = np.nan_to_num(math.sqrt(per_year) * ratio(means, np.sqrt(variances)))
    return np.where(at_risk(active), _bounds(draws), np.nan)


def rmse_ratio_interval(errors: Array, moved: Array, horizon: int, seed: int) -> Array:
    """(2, entries, 1 + tenors), overall and then by tenor.

    From errors (entries, tenors, origins) and the random walk's, (tenors, origins).
    """
    entries, tenors, count = errors.shape
    if not testable(count, horizon):
        return np.full((2, entries, 1 + tenors), np.nan)
    shares = resampling(count, bandwidth(count, horizon), seed)

    def resampled(values: Array) -> Array:
        rmse = np.sqrt(values.reshape(-1, count) ** 2 @ shares).reshape(-1, tenors, DRAWS)
        return np.concatenate([rmse.mean(1, keepdims=True), rmse], 1)

    return _bounds(ratio(resampled(errors), resampled(moved)))


def _bounds(draws: Array) -> Array:
    cut = round(LEVEL * DRAWS)
    return np.moveaxis(np.sort(draws, -1)[..., [cut - 1, -cut]], -1, 0)
