"""Scores of forecast distributions, beside those of RiskMetrics. docs/outputs.md defines each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvezoo.runtime.evaluation.accuracy import interval_score, mean_defined, ratio
from curvezoo.runtime.evaluation.comparison import Comparison
from curvezoo.runtime.evaluation.significance import mean_test
from curvezoo.runtime.walkforward.forecast import Forecast
from curvezoo.runtime.walkforward.spread import Spread
from curvezoo.zoo.discount import zero_weights
from curvezoo.zoo.samplers.riskmetrics import RiskMetrics
from curvezoo.zoo.types import Array

LEVELS = tuple(step / 20 for step in range(1, 20))
"""The quantile levels 5%, 10% ... 95%. The first and last bound the 90% interval."""
LOSS_LEVEL = 0.01
JOINT = ("2s10s", "portfolio")
PORTFOLIO = {2: 0.5, 5: 0.2, 10: 0.3}
"""The share of a portfolio's value in zero bonds of each maturity in years. Its duration is five years."""


def crps(quantiles: Array, actual: Array) -> Array:
    """Return the continuous ranked probability score of each outcome, from (19, ...) quantiles at LEVELS.

    It is the mean of twice the pinball loss at each level.
    """
    errors = actual - quantiles
    tilted = np.tensordot(2 * np.array(LEVELS) - 1, errors, 1)
    return (tilted + np.abs(errors, out=errors).sum(axis=0)) / len(LEVELS)


def joint_weights(years: Array) -> Array:
    """Return the (tenors, 2) weights of the 2s10s slope, and of the portfolio's return to first order."""
    maturities = np.array(list(PORTFOLIO))
    rates = zero_weights(years, maturities)
    return np.column_stack([rates[:, -1] - rates[:, 0], -rates @ (maturities * list(PORTFOLIO.values()))])


@dataclass(frozen=True)
class SpreadScores:
    """Scores the entries of one period. The series are the market's tenors, then those of JOINT."""

    comparison: Comparison

    @cached_property
    def weights(self) -> Array:
        years = self.comparison.market.curves.years
        return np.column_stack([np.eye(len(years)), joint_weights(years)])

    @cached_property
    def outcomes(self) -> Array:
        """(origins, series): the value of each series on each target date, or NaN if it was not observed."""
        actual = self.comparison.actual
        return np.where(np.isnan(actual) @ (self.weights != 0), np.nan, np.nan_to_num(actual) @ self.weights)

    def quantiles(
        self, forecast: Forecast | None, step: int, weights: Array, levels: tuple[float, ...]
    ) -> Array:
        """Return a forecast's (levels, origins, series) quantiles, or with None those of RiskMetrics."""
        if forecast is not None:
            return forecast.quantiles(step, weights, levels)
        departures = self._riskmetrics.departures(self.comparison.origins, step, weights, levels)
        return self.comparison.current @ weights + departures

    def calibration(self, forecast: Forecast | None) -> Array:
        """Return the (levels, 3) percentages of outcomes under each quantile: all tenors, then JOINT."""
        under = self.outcomes < self.quantiles(forecast, self.comparison.horizon, self.weights, LEVELS)
        return _summary(mean_defined(self._percent(under), 1))

    def breaches(self, forecast: Forecast | None) -> float:
        """Return the percentage of origins after which the portfolio lost more in a row than its 99% loss."""
        portfolio = self.weights[:, -1:]
        returns = self.comparison.market.curves.rates[self.comparison.origins + 1] @ portfolio
        return 100 * np.mean(returns < self.quantiles(forecast, 1, portfolio, (LOSS_LEVEL,)))

    def columns(self) -> tuple[dict[str, Array], dict[str, Array]]:
        """Return the leaderboard's columns: the overall scores, then those of each tenor and of JOINT."""
        forecasts = self.comparison.entries
        theirs, *own = (self._losses(forecast) for forecast in [None, *forecasts])
        overall, by_series = dict[str, Array](), dict[str, Array]()
        for name in theirs:
            losses = np.stack([each[name] for each in own])
            means = mean_defined(losses, 1)
            scores = {name: _summary(means)}
            if name != "coverage":
                gains = np.nan_to_num(_summary(theirs[name] - losses)).swapaxes(1, 2)
                scores[f"{name}_ratio"] = ratio(scores[name], _summary(mean_defined(theirs[name], 0)))
                scores[f"{name}_p"] = mean_test(gains, self.comparison.horizon)
            if name == "crps":
                tenors = enumerate(self.comparison.tenors)
                by_series |= {f"crps_{tenor.lower()}": means[:, n] for n, tenor in tenors}
            for score, values in scores.items():
                if score not in ("interval_score", "coverage"):  # The comparison has these, also by phase.
                    overall[score] = values[:, 0]
                by_series |= {f"{score}_{series}": values[:, n] for n, series in enumerate(JOINT, 1)}
        return overall | {"var_breaches": np.array([self.breaches(each) for each in forecasts])}, by_series

    @cached_property
    def _riskmetrics(self) -> Spread:
        return Spread(RiskMetrics(), self.comparison.market)

    def _percent(self, happened: Array) -> Array:
        return np.where(np.isnan(self.outcomes), np.nan, 100.0 * happened)

    def _losses(self, forecast: Forecast | None) -> dict[str, Array]:
        """Return each score of each outcome, as (origins, series)."""
        quantiles, outcomes = (
            self.quantiles(forecast, self.comparison.horizon, self.weights, LEVELS),
            self.outcomes,
        )
        lower, upper = quantiles[0], quantiles[-1]
        return {
            "crps": crps(quantiles, outcomes),
            "interval_score": interval_score(lower, upper, outcomes),
            "coverage": self._percent((lower <= outcomes) & (outcomes <= upper)),
        }


def _summary(by_series: Array) -> Array:
    """Replace the tenors on the last axis with their mean."""
    tenors, joint = np.split(by_series, [-len(JOINT)], axis=-1)
    return np.concatenate([mean_defined(tenors)[..., None], joint], axis=-1)
