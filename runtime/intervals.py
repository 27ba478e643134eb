"""90% intervals from a model's own matured errors (adaptive conformal).

The half-width is a scale times a multiplier. The scale follows the market's volatility and the
model's recent errors. The multiplier tracks the 90% quantile of scaled errors: it grows after each
miss and shrinks after each hit, so that in the long run one outcome in ten falls outside.
"""

import numpy as np

from curvezoo.zoo.curves import Curves
from curvezoo.zoo.series import fading_mean, volatility
from curvezoo.zoo.types import Array

COVERAGE = 0.9
NORMAL_QUANTILE = 1.645
HALF_LIFE_WEEKS = 6
STEP = 0.05
FLOOR = 0.005
"""In percent. Quotes are rounded, and a pinned rate can still move."""


def half_widths(errors: Array, curves: Curves, horizon: int) -> Array:
    """(rows, entries, tenors), for the last rows of `curves`.

    A row of `errors` holds those that matured on that row, or NaN.
    """
    half_life = curves.rows_in(HALF_LIFE_WEEKS) + 1
    market = horizon * volatility(curves.rates, half_life)[-len(errors) :, None] ** 2
    own = fading_mean(errors**2, half_life)
    scale = np.sqrt((market + np.where(np.isnan(own), market, own)) / 2 + FLOOR**2)
    widths, multiplier = np.empty_like(scale), np.full(scale.shape[1:], NORMAL_QUANTILE)
    for row in range(len(errors)):
        if row >= horizon:
            missed = np.abs(errors[row]) > widths[row - horizon]
            multiplier *= np.exp(STEP * (missed - (1 - COVERAGE)))
        widths[row] = multiplier * scale[row]
    return widths
