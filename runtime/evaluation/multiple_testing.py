"""Tests over all entries at once: the model confidence set, and superior predictive ability.

The tests check both against `arch`. They are written here because its confidence set takes time cubic
in the number of entries, and because its statistics cannot be discounted for noise in their variances.
"""

import math

import numpy as np

from curvezoo.runtime.evaluation.accuracy import ratio
from curvezoo.runtime.evaluation.bootstrap import DRAWS, resampling
from curvezoo.runtime.evaluation.significance import as_normal, bandwidth, testable
from curvezoo.zoo.types import Array

CONFIDENCE_SET_LEVEL = 0.1


def confidence_set(losses: Array, horizon: int, seed: int) -> Array:
    """Return the p-values of Hansen, Lunde and Nason's model confidence set, by the range statistic.

    `losses` is (entries, origins). A small p-value says that the entry is not the best.
    """
    entries, count = losses.shape
    if entries < 2 or not testable(count, horizon):
        return np.full(entries, np.nan)
    # Equal entries count once, or their difference would be rounding error over rounding error.
    losses, copies = np.unique(losses, axis=0, return_inverse=True)
    means, noise = losses.mean(1), _noise(losses, horizon, seed)
    errors = np.array([np.sqrt(((row - noise) ** 2).mean(1)) for row in noise])
    worse = np.nan_to_num(ratio(means[:, None] - means, errors))

    order, statistics, left = [], [], list(range(len(losses)))
    while left:
        worst = worse[np.ix_(left, left)].max(1)
        order.append(left.pop(worst.argmax()))
        statistics.append(worst.max())
    # Backwards, each set is the last with one entry more, so each pair is resampled once.
    p, largest = np.ones(len(order)), np.zeros(DRAWS)
    for step in reversed(range(len(order) - 1)):
        entry, rest = order[step], order[step + 1 :]
        gaps = np.nan_to_num(ratio(np.abs(noise[entry] - noise[rest]), errors[entry, rest, None]))
        largest = np.maximum(largest, gaps.max(0))
        p[step] = _share_above(largest, as_normal(statistics[step], count, horizon))
    return np.maximum.accumulate(p)[np.argsort(order)][copies.ravel()]


def superior_ability(gains: Array, horizon: int, seed: int) -> float:
    """Return Hansen's consistent SPA p-value for a positive mean in any row of (entries, origins) gains."""
    gains, count = gains[np.ptp(gains, axis=1) > 0], gains.shape[1]
    if not len(gains) or not testable(count, horizon):
        return math.nan
    noise = _noise(gains, horizon, seed)
    errors = np.sqrt((noise**2).mean(1))
    statistics = gains.mean(1) / errors
    # Entries that are plainly worse stay so in the resamples, or padding the field would hide a good one.
    handicap = np.where(statistics < -math.sqrt(2 * math.log(math.log(count))), statistics, 0)
    largest = np.maximum((noise / errors[:, None] + handicap[:, None]).max(0), 0)
    return _share_above(largest, as_normal(statistics.max(), count, horizon))


def _noise(values: Array, horizon: int, seed: int) -> Array:
    """Return how far the mean of each resample is from the sample's, as (entries, draws)."""
    count = values.shape[1]
    return (values - values.mean(1, keepdims=True)) @ resampling(count, bandwidth(count, horizon), seed)


def _share_above(draws: Array, observed: float) -> float:
    return float(1 + (draws >= observed).sum()) / (1 + len(draws))
