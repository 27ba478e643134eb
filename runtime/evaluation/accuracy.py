"""Scores of forecasts. Arrays are (..., origins, tenors) in percent; scores are (..., tenors).

An outcome that is NaN is left out.
"""

import numpy as np

from curvezoo.zoo.types import Array

MISS_RATE = 0.1
"""Intervals are meant to cover 90%."""
FEWEST_OUTCOMES = 24


def ratio(top: Array | float, bottom: Array | float) -> Array:
    """Divide, giving NaN without a warning where `bottom` is zero."""
    return top / np.where(np.asarray(bottom) == 0, np.nan, bottom)


def mean_defined(values: Array, axis: int = -1) -> Array:
    """Return the mean of the values that are not NaN, or NaN if there are none."""
    # NumPy adds up several times faster along the last axis than across a short one.
    terms = np.array(np.moveaxis(values, axis, -1), float, order="C")
    missing = np.isnan(terms)
    terms[missing] = 0
    return ratio(terms.sum(-1), terms.shape[-1] - missing.sum(-1))


def outcomes(rates: Array, imputed: Array, origins: Array, horizon: int) -> Array:
    """Return (origins, tenors): the rate on each target date, or NaN if it or the origin's was imputed.

    `rates` and `imputed` have a row for each of the market's. A tenor that is hardly ever observed on both
    dates is left out, as it would weigh as much as the others.
    """
    observed = ~(imputed[origins] | imputed[origins + horizon])
    observed &= observed.sum(0) >= min(FEWEST_OUTCOMES, len(origins) / 2)
    return np.where(observed, rates[origins + horizon], np.nan)


def change(later: Array, current: Array) -> Array:
    """Return the difference without rounding error, so that an unchanged rate gives exactly zero."""
    return np.round(later - current, 9)


def rmse(forecast: Array, actual: Array) -> Array:
    return np.sqrt(mean_defined((forecast - actual) ** 2, -2))


def mae(forecast: Array, actual: Array) -> Array:
    return mean_defined(np.abs(forecast - actual), -2)


def hit_rate(called: Array, moved: Array, axis: int) -> Array:
    """Return the percentage of forecast changes with the right sign, leaving out zeros and NaN."""
    agreement = np.sign(called) * np.sign(moved)
    return 100 * ratio((agreement > 0).sum(axis), (np.abs(agreement) > 0).sum(axis))


def direction(forecast: Array, current: Array, actual: Array) -> Array:
    """Return the percentage of forecast changes with the right sign, averaged over tenors."""
    return mean_defined(hit_rate(change(forecast, current), change(actual, current), -2))


def best_constant_direction(current: Array, actual: Array) -> float:
    """Return the `direction` score of "always up" or "always down", whichever did better."""
    up = float(direction(current + 1, current, actual))
    return max(up, 100 - up)


def interval_score(lower: Array, upper: Array, actual: Array) -> Array:
    """Return Gneiting and Raftery's score of each 90% interval: its width, plus 20 times any miss."""
    return upper - lower + 2 / MISS_RATE * (np.maximum(lower - actual, 0) + np.maximum(actual - upper, 0))


def interval_scores(lower: Array, upper: Array, actual: Array) -> dict[str, Array]:
    """Return the intervals' mean coverage in percent, width and interval score, where there are any."""
    width, inside = upper - lower, (lower <= actual) & (actual <= upper)
    return {
        "coverage": mean_defined(np.where(np.isnan(width + actual), np.nan, 100.0 * inside), -2),
        "width": mean_defined(width, -2),
        "interval_score": mean_defined(interval_score(lower, upper, actual), -2),
    }
