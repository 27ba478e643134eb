"""90% intervals from a circular block bootstrap. Every entry is resampled on the same weeks."""

import math
from functools import lru_cache

import numpy as np

from curvezoo.runtime.evaluation.accuracy import ratio
from curvezoo.runtime.evaluation.performance import information_ratio
from curvezoo.runtime.evaluation.significance import bandwidth, critical_value, testable
from curvezoo.zoo.types import Array

DRAWS = 1000


@lru_cache(maxsize=4)
def resampling(count: int, block: int, seed: int) -> Array:
    """Return each origin's (origins, draws) share of each resample, so that means are a matrix product."""
    starts = np.random.default_rng([seed, count]).integers(count, size=(DRAWS, math.ceil(count / block)))
    # The number of blocks that cover a row rises where one starts and falls where one ends.
    lengths = np.diff(np.append(np.arange(0, count, block), count))
    steps, draws = np.zeros((count + block, DRAWS)), np.arange(DRAWS)
    for first, length in zip(starts.T, lengths, strict=True):
        steps[first, draws] += 1
        steps[first + length, draws] -= 1
    shares = np.cumsum(steps, axis=0, out=steps)[:count]
    shares[:block] += steps[count:]  # A block that runs past the end goes on at the beginning.
    shares /= count
    shares.flags.writeable = False
    return shares


def ir_interval(active: Array, per_year: int, horizon: int, seed: int) -> Array:
    """Return the (2, ...) ends of the information ratio's interval, from (..., origins) active returns."""
    count = active.shape[-1]
    if not testable(count, 1):
        return np.full((2, *active.shape[:-1]), np.nan)
    block = min(max(horizon, round(count ** (1 / 3))), count // 6)
    shares = resampling(count, block, seed)
    means = active @ shares
    variances = np.maximum(active**2 @ shares - means**2, 0) * count / (count - 1)
    # A resample that misses all the bets of an entry that seldom bets earned nothing.
    draws = np.nan_to_num(math.sqrt(per_year) * ratio(means, np.sqrt(variances)))
    return information_ratio(active, per_year) + _margins(draws, block / count)


def rmse_ratio_interval(errors: Array, moved: Array, horizon: int, seed: int) -> Array:
    """Return the (2, entries, 1 + tenors) ends of the RMSE ratio's interval, overall and then by tenor.

    `errors` is (entries, tenors, origins). `moved` holds the random walk's errors, as (tenors, origins).
    """
    entries, tenors, count = errors.shape
    if not testable(count, horizon):
        return np.full((2, entries, 1 + tenors), np.nan)
    block = bandwidth(count, horizon)
    # The first column is the sample itself.
    shares = np.column_stack([np.full(count, 1 / count), resampling(count, block, seed)])

    def resampled(values: Array) -> Array:
        rmse = np.sqrt(values.reshape(-1, count) ** 2 @ shares).reshape(-1, tenors, 1 + DRAWS)
        return np.concatenate([rmse.mean(1, keepdims=True), rmse], 1)

    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(ratio(resampled(errors), resampled(moved)))
        return np.exp(logs[..., 0] + _margins(logs[..., 1:], block / count))


def _margins(draws: Array, share: float) -> Array:
    """Return the (2, ...) margins below and above an estimate. The draws' percentiles would be too narrow."""
    margin = critical_value(share) * draws.std(-1)
    return np.stack([-margin, margin])
