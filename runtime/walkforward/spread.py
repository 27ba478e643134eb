"""The spread of outcomes around any forecast of one market. Models with the same sampler share one."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from curvezoo.compiler.audit import refuse_look_ahead
from curvezoo.compiler.expected import Expected
from curvezoo.runtime.markets.calendar import as_days
from curvezoo.runtime.markets.market import Market
from curvezoo.runtime.markets.tenors import tenor_years
from curvezoo.runtime.walkforward.distribution import Distribution, expected_changes
from curvezoo.zoo.contract import Sampler
from curvezoo.zoo.curves import Curves
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.observations import Observations
from curvezoo.zoo.registry import is_packaged
from curvezoo.zoo.series import normal_scores
from curvezoo.zoo.types import Array, State

INTERVAL = (0.05, 0.95)
LONGER_YEARS = (5, 7, 10, 15, 20, 30)
"""Beyond the model's longest tenor, paths have the market's tenors that are nearest to these."""


def longest_calibrated(market: Market) -> int:
    """Return the longest horizon that has 90% intervals: half a year, or if less a tenth of the history.

    A year ahead, such ranges have covered under 85% of outcomes in the five real markets.
    """
    return min(market.per_year // 2, len(market.curve) // 10)


def interval_words(horizon: int, market: Market) -> str:
    return "90% interval" if horizon <= longest_calibrated(market) else "Uncalibrated range"


def calibration_notes(horizon: int, market: Market) -> list[str]:
    """Warn if the ranges up to `horizon` reach further than they can be calibrated."""
    longest = longest_calibrated(market)
    too_short = longest < market.per_year // 2
    cause = "The history is too short for that" if too_short else "Such ranges have covered less"
    note = (
        f"Ranges and probabilities over {market.frequency.words(longest)} ahead are not calibrated: "
        f"do not read `lower` and `upper` as a 90% interval there. {cause}."
    )
    return [note] * (horizon > longest)


def with_doubt(departures: Array, change: Array, levels: tuple[float, ...]) -> Array:
    """Widen a sampler's (levels, ...) quantiles for the chance that the forecast `change` is wrong.

    That error is normal, and its standard deviation is the change itself. So a model that strays far from
    today's curve gets a wide interval, whatever the market's volatility.
    """
    normal = normal_scores(levels)
    # Next to the median, a skewed sampler's quantile may have the other sign than the normal's.
    squares, room = np.multiply.outer(normal * np.abs(normal), change**2), np.abs(departures)
    squares += np.multiply(room, departures, out=room)
    return np.copysign(np.sqrt(np.abs(squares, out=room), out=room), squares, out=room)


@dataclass(frozen=True, eq=False)
class Spread:
    """A sampler on a market. It remembers its quantiles, so each model adds only its own doubt to them."""

    sampler: Sampler
    market: Market
    seed: int = 0
    """The seed of the paths. Quantiles do not depend on it."""
    _found: dict[tuple, Array] = field(default_factory=dict, repr=False)

    @cached_property
    def past(self) -> Observations:
        market = self.market
        if market.daily is None:
            return Observations.of_rows(market.curves)
        days = as_days(market.daily.index)
        known = market.daily.index.searchsorted(market.curve.index, "right")
        rates = np.ascontiguousarray(market.daily, float)
        return Observations(market.curves, rates, np.busday_count(days[0], days) / 5, known)

    def with_intervals(self, origins: Array, curves: dict[int, Expected]) -> dict[int, Expected]:
        """Add 90% intervals to the curves that a model expects from `origins`, by horizon."""
        found, each_tenor = {}, np.eye(len(self.past.curves.years))
        for horizon, expected in curves.items():
            lower, upper = self.quantiles(origins, {horizon: expected}, horizon, each_tenor, INTERVAL)
            found[horizon] = replace(expected, lower=lower, upper=upper)
        return found

    def quantiles(
        self,
        origins: Array,
        curves: dict[int, Expected],
        step: int,
        weights: Array,
        levels: tuple[float, ...],
    ) -> Array:
        """Return the (levels, origins, series) quantiles around a model's `curves`, `step` rows ahead."""
        today = self.past.curves.rates[origins]
        changes = {horizon: expected.forecast - today for horizon, expected in curves.items()}
        change = (
            changes[step] if step in changes else expected_changes(changes, np.array([step]))[0]
        ) @ weights
        found = with_doubt(self.departures(origins, step, weights, levels), change, levels)
        return np.add(found, today @ weights + change, out=found)

    def distribution(self, origin: int, curves: dict[int, Array]) -> Distribution:
        """Return the joint distribution around the (tenors,) curves that a model expects, by horizon."""
        market, (today, state) = self.market, self.on(origin)
        changes = {horizon: curve - self.past.curves.rates[origin] for horizon, curve in curves.items()}
        return Distribution(
            market.curve.index[origin], market.frequency, today, changes, self.sampler, state, self.seed
        )

    def departures(self, origins: Array, step: int, weights: Array, levels: tuple[float, ...]) -> Array:
        """Return the sampler's (levels, origins, series) quantiles around zero, `step` rows ahead."""
        key = (origins.tobytes(), step, weights.tobytes(), levels)
        if key not in self._found:
            self._found[key] = self._quantiles(origins, step, weights, np.array(levels)).swapaxes(0, 1).copy()
        return self._found[key]

    def on(self, origin: int) -> tuple[pd.Series, State]:
        """Return the curve on an origin, with the market's longer tenors, and the sampler fitted to all."""
        past, today = self.past.until(origin), self.market.curve.iloc[origin]
        longer = self._longer(origin)
        if not longer.empty:
            rates, years = _joined(past.rates, longer.to_numpy(float)), tenor_years(longer.columns)
            curves = Curves(rates[past.known - 1], np.append(past.curves.years, years), past.curves.per_year)
            past, today = (
                Observations(curves, rates, past.weeks, past.known),
                pd.concat([today, longer.iloc[-1]]),
            )
        return today, self.sampler.fit(past)

    def _quantiles(self, origins: Array, step: int, weights: Array, levels: Array) -> Array:
        sampler, shape = self.sampler, (len(origins), len(levels), weights.shape[1])

        def first(count: int) -> Array:
            return sampler.quantiles(
                self.past.until(origins[count - 1]), origins[:count], step, weights, levels
            )

        try:
            found = first(len(origins))
            if found.shape != shape or not np.isfinite(found).all():
                raise CurvezooError(
                    f"its quantiles must be finite and of the shape {shape}, not {found.shape}"
                )
            if not is_packaged(type(sampler)) and type(sampler).quantiles is not Sampler.quantiles:
                refuse_look_ahead(found, first)
        except Exception as error:  # A user's part may raise anything, and it fails only its own models.
            raise CurvezooError(f"the {sampler.kind} sampler failed: {error}") from error
        return found

    def _longer(self, origin: int) -> pd.DataFrame:
        """Return the history up to an origin of the rates beyond the model's tenors that it quotes."""
        market, whole = self.market, self.market.whole
        if market.daily is not None:
            dates = market.daily.index[: self.past.known[origin]]
        else:
            dates = market.curve_dates[: origin + 1]
        quoted = whole.reindex(dates[-1:]).dropna(axis=1).columns
        years, last = tenor_years(quoted), market.curves.years[-1]
        if not (years > last).any():
            return pd.DataFrame()
        nearest = sorted({np.abs(years - wanted).argmin() for wanted in LONGER_YEARS})
        return whole[[quoted[n] for n in nearest if years[n] > last]].reindex(dates)


def _joined(rates: Array, longer: Array) -> Array:
    """Put longer rates beside `rates`. Where one was not quoted, it moved as the tenor before it did."""
    changes = np.diff(np.column_stack([rates[:, -1], longer]), axis=0)
    changes = pd.DataFrame(changes).ffill(axis=1).to_numpy()[:, 1:]
    since_first = np.vstack([np.zeros(longer.shape[1]), np.cumsum(changes, axis=0)])
    return np.column_stack([rates, longer[-1] + since_first - since_first[-1]])
