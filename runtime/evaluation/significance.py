"""One-sided tests on autocorrelated series, for many entries at once. Time is the last axis.

They are written on NumPy because importing statsmodels takes longer than all the rest of a run's
assessment. The tests check them against it.
"""

import math
import sys
from statistics import NormalDist

import numpy as np

from curvezoo.runtime.evaluation.accuracy import ratio
from curvezoo.zoo import student
from curvezoo.zoo.types import Array

LEVEL = 0.05


def testable(count: int, horizon: int) -> bool:
    """Say whether `count` overlapping forecasts are enough for a p-value to mean what it says."""
    return count >= max(24, 10 * horizon)


def bandwidth(count: int, horizon: int) -> int:
    """Return the Newey-West lags plus one, by Lazarus, Lewis, Stock and Watson or more for long horizons."""
    return max(math.ceil(1.3 * math.sqrt(count)), 3 * horizon)


def as_normal(statistic: Array, count: int, horizon: int) -> float:
    """Return the standard normal value as surprising as a statistic whose variance used `bandwidth`."""
    beyond = max(float(_fixed_b_tail(np.abs(statistic), count, horizon)), sys.float_info.min)
    return math.copysign(NormalDist().inv_cdf(beyond), statistic)


def critical_value(share: float) -> float:
    """Return the one-sided 5% point of the fixed-b law, for a bandwidth that is `share` of the sample."""
    return student.quantiles(1.5 / share, np.array([1 - LEVEL])).item() / math.sqrt(1 - share)


def mean_test(values: Array, horizon: int) -> Array:
    """Return the p-value of the test that the mean is positive, or NaN for a constant or short series."""
    count = values.shape[-1]
    if not testable(count, horizon):
        return np.full(values.shape[:-1], np.nan)
    errors, total = centred(values), values.sum(-1)
    statistic = ratio(np.abs(total), hac_deviation(errors, bandwidth(count, horizon)))
    # A call for yields to revert wins back its own losses, which shrinks a variance with many lags.
    # So the variance is never less than overlap alone implies.
    products = [np.vecdot(errors[..., lag:], errors[..., : count - lag]) for lag in range(horizon)]
    overlap = ratio(np.abs(total), np.sqrt(np.maximum(2 * sum(products) - products[0], 0)))
    beyond = np.maximum(_fixed_b_tail(statistic, count, horizon), np.nan_to_num(_normal_tail(overlap)))
    return np.where(total < 0, 1 - beyond, beyond)


def hac_deviation(errors: Array, width: int) -> Array:
    """Return the Newey-West standard deviation of the sum of centred `errors`, with `width - 1` lags."""
    # Bartlett's weights are what squaring every moving sum of `width` terms gives.
    count = errors.shape[-1]
    running = np.zeros((*errors.shape[:-1], count + 2 * width - 1))
    np.cumsum(errors, -1, out=running[..., width : width + count])
    moving = running[..., width:] - running[..., :-width]
    return np.sqrt(np.vecdot(moving, moving) / width)


def _fixed_b_tail(statistic: Array, count: int, horizon: int) -> Array:
    """Return the chance of a higher statistic, if its variance used `bandwidth`.

    Student's t, thus scaled, is close to the fixed-b law, which allows for noise in that variance.
    """
    share = bandwidth(count, horizon) / count
    return student.tail(1.5 / share, statistic * math.sqrt(1 - share))


def _normal_tail(z: Array) -> Array:
    return np.vectorize(math.erfc, [float])(z / math.sqrt(2)) / 2


def centred(values: Array) -> Array:
    """Subtract the mean, so that a constant series becomes exactly zero."""
    shifted = np.subtract(values, values[..., :1], dtype=float)
    shifted -= shifted.sum(-1, keepdims=True) / max(values.shape[-1], 1)
    return shifted


def centred_on_past(calls: Array, horizon: int) -> Array:
    """Return weights that follow `calls`, add up to zero, and use no later call.

    The whole period's mean holds the future: a call for yields to revert lies above it just when they
    went on to fall, even on a random walk. So each call is taken against the mean of those so far, and
    offset evenly over the rows from `horizon` later. This is recursive demeaning.
    """
    count = calls.shape[-1]
    early = (calls - calls[..., :1])[..., : max(count - horizon, 0)]
    steps = np.arange(1, early.shape[-1] + 1)
    surprise = early - np.cumsum(early, -1) / steps
    weights = np.zeros(calls.shape)
    weights[..., : len(steps)] = surprise
    weights[..., horizon:] -= np.cumsum(surprise / steps[::-1], -1)
    return weights


def overall_and_by_tenor(values: Array, horizon: int) -> Array:
    """Apply `mean_test` to (..., tenors, origins) values, first to the tenors' average and then to each."""
    return mean_test(np.concatenate([values.mean(-2, keepdims=True), values], -2), horizon)


def diebold_mariano(called: Array, moved: Array, horizon: int) -> Array:
    """Test whether the forecast changes `called` have a lower squared error than the random walk.

    `moved` holds the actual changes.
    """
    return overall_and_by_tenor(moved**2 - (moved - called) ** 2, horizon)


def clark_west(called: Array, moved: Array, horizon: int) -> Array:
    """Test whether anything is predictable. Against no change, the adjusted gain is 2 * called * moved."""
    return overall_and_by_tenor(2 * called * moved, horizon)


def slope_test(called: Array, moved: Array, horizon: int) -> Array:
    """Test for a positive slope in a regression of `moved` on `called`, with a constant for each tenor.

    It is a score test with a HAC variance. `called` is centred once on its mean and once on its past, and the
    larger p-value counts.
    """
    usual, causal = centred(called), centred_on_past(called, horizon)
    return np.maximum(*(overall_and_by_tenor(x * centred(moved), horizon) for x in (usual, causal)))


def timing_ex_ante(duration: Array, excess: Array, cost: Array) -> Array:
    """Return what timing earned after `cost`, with each duration centred on its past and not on the period.

    `excess` is the bond's return over cash for each year of duration.
    """
    return centred_on_past(duration, 1) * centred(excess) - cost


def timing_test(timing: Array, ex_ante: Array) -> Array:
    """Test whether timing earned more than it cost, both as it is scored and by `timing_ex_ante`."""
    return np.maximum(mean_test(timing, 1), mean_test(ex_ante, 1))
