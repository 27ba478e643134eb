"""Weights on training pairs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from curvezoo.zoo.contract import Forecaster, History
from curvezoo.zoo.series import volatility
from curvezoo.zoo.types import Array, Years


@dataclass(frozen=True)
class Weighted(Forecaster):
    """The base of the forecasters that can weight their training pairs by age or by volatility."""

    half_life: Years | None = None
    """The age at which a training pair counts half. Unset, age does not matter."""
    volatility_weights: bool = False
    """Whether a pair counts less, the more volatile the curve was at its origin."""

    def fading(self, history: History) -> float:
        """Return the share of its weight that a pair keeps from one row to the next."""
        return 0.5 ** (1 / (self.half_life * history.curves.per_year)) if self.half_life else 1.0

    def weights(self, history: History) -> Array:
        """Return the (pairs,) weight of each training pair. Their mean is 1."""
        return next(self.running_weights(history, len(history) - 1))

    def running_weights(self, history: History, first: int) -> Iterator[Array]:
        """Yield the `weights` of the pairs that are known on each row from `first`."""
        curves, most = history.curves, len(history) - history.horizon
        by_age = np.ones(most)
        if self.half_life:
            by_age = 0.5 ** (np.arange(most)[::-1] / (self.half_life * curves.per_year))
        if self.volatility_weights:
            variance = volatility(curves.rates[:most].mean(axis=1), curves.rows_in(26)) ** 2
        for pairs in range(first + 1 - history.horizon, most + 1):
            weights = by_age[-pairs:]
            if self.volatility_weights:
                variance[0] = typical = variance[1:pairs].mean() + 1e-8
                # The floor keeps a spell of pinned rates from outweighing all else.
                weights = weights / (variance[:pairs] + 0.25 * typical)
            yield weights / weights.mean()
