"""From a forecast to a dated plan of durations. What is decided at an origin uses no later row."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from curvezoo.runtime.config.strategy import StrategyConfig
from curvezoo.runtime.portfolio.assets import DURATION_AGE, Assets
from curvezoo.runtime.portfolio.trading_days import TradingDays
from curvezoo.runtime.walkforward.forecast import RANDOM_WALK, Forecast
from curvezoo.zoo import bonds
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.signals.curve import carry, trend
from curvezoo.zoo.types import Array

NOISE = 1e-9
"""A change in percent that is smaller than this is rounding error."""
LEAST_VOLATILITY = 0.001
"""The floor of the volatility, in percent, which keeps a pegged yield from dividing by zero."""
CURVE, OVERLAY = "the curve forecast", "the strategy's carry and trend"
"""The names of the reasons for a bet that are not signals."""

SHAPES: dict[str, Callable[[Array], Array]] = {
    "tanh": np.tanh,
    "linear": lambda strength: np.clip(strength, -1, 1),
    "step": lambda strength: np.sign(strength) * (np.abs(strength) >= 1),
}
"""Each shape turns the strength of a view into a bet, where 1 is the lower limit and -1 the upper."""


@dataclass(frozen=True)
class Position:
    """What the rule holds after one of an origin's trades."""

    signal: float
    """The forecast change in the par yield over the horizon, in percent."""
    target: float
    """The rule's duration, after the band and the limits."""
    duration: float
    """What is held: the target, or the bond's own duration if that is less."""
    bond_weight: float
    cash_weight: float
    bond_duration: float
    par_yield: float


@dataclass(frozen=True)
class DailyReasons:
    """What the newest forecast says at each close on which it could be traded."""

    dates: Array
    names: list[str]
    strengths: Array
    """(dates, names): as `Rule.reasons` gives them."""

    def __getitem__(self, rows: Array | slice) -> "DailyReasons":
        return DailyReasons(self.dates[rows], self.names, self.strengths[rows])

    def in_force(self, day: date | None) -> int:
        """Return the number of the last close up to `day`, or 0 if there is none or no day."""
        return 0 if day is None else int((self.dates[1:] <= np.datetime64(day)).sum())


@dataclass(frozen=True)
class Rule:
    """A strategy on one market at one horizon. It caches its volatilities, so reuse it."""

    assets: Assets
    strategy: StrategyConfig
    horizon: int
    capped: bool = True
    """Whether the portfolio is the bond and cash, so that it cannot be longer than the bond."""

    def longest(self, origin: int) -> float:
        """Return the longest duration that can be held on an origin."""
        return float(self.assets.duration[origin]) if self.capped else np.inf

    def benchmark(self, origin: int) -> float:
        """Return the benchmark's duration on an origin, which is at most the longest that can be held."""
        return min(self.strategy.benchmark, self.longest(origin))

    def par_change(self, forecast: Forecast) -> Array:
        """Return (origins,): the forecast par yield less today's, in percent."""
        years, maturity = self.assets.curves.years, self.strategy.maturity
        if forecast.expected.fitted is None:
            today = self.assets.par[forecast.origins]
        else:
            today = bonds.par_yield(forecast.expected.fitted, years, maturity)
        with np.errstate(all="ignore"):
            # Past these bounds discount factors overflow, and the bet is at its limit anyway.
            change = bonds.par_yield(np.clip(forecast.expected.forecast, -500, 500), years, maturity) - today
        return np.where(np.abs(change) > NOISE, change, 0.0)

    def reasons(self, forecast: Forecast, days: TradingDays | None = None) -> dict[str, Array]:
        """Return each reason to expect yields to rise, by name, as (origins, steps) or (origins, 1).

        Each is in standard deviations over its own span, divided by `rule.scale`. Their sum is the
        strength of the view. `days` are by default those of the forecast's origins. If they lie further
        ahead, the forecast must have one origin.
        """
        origins, signals, scale = forecast.origins, forecast.signals, self.strategy.rule.scale
        found = {}
        if weight := 1.0 if signals is None else signals.curve_weight:
            found[CURVE] = weight * self._strength(self.par_change(forecast), origins)
        if (self.strategy.carry or self.strategy.trend) and forecast.model != RANDOM_WALK:
            found[OVERLAY] = self._strength(self.overlay[origins], origins)
        if signals is not None and signals.parts:
            days = days or self.assets.days[origins]
            origins = np.broadcast_to(origins, days.dates.shape)
            moves = days.by_step(signals.moves(origins, days.held, self.strategy.cost))
            # A position that is the expected move over its variance is smaller when the market is wild.
            risk = signals.volatility[origins] ** 2 / signals.usual_volatility[origins]
            strengths = np.nan_to_num(moves / (scale * risk[:, None, None]))
            found |= dict(zip(signals.parts, np.moveaxis(strengths, -1, 0), strict=True))
        return found

    def daily_reasons(self, forecast: Forecast, rows: int) -> DailyReasons:
        """Return the reasons of the market's last origin at each close in the coming `rows`."""
        last, days = forecast.origins[-1], self.assets.days.ahead(rows)
        reasons, traded = self.reasons(forecast.over(range(last, last + 1)), days), ~np.isnat(days.steps)
        strengths = np.zeros((traded.sum(), len(reasons)))
        for place, strength in enumerate(reasons.values()):
            strengths[:, place] = np.broadcast_to(strength, traded.shape)[traded]
        return DailyReasons(days.steps[traded], list(reasons), strengths)

    def daily_targets(self, reasons: DailyReasons, present: float | None = None) -> Array:
        """Return (dates,): the target at each close of `reasons`, with the band starting from `present`."""
        last = np.array([len(self.assets.dates) - 1])
        return self.targets(reasons.strengths.sum(axis=1)[None], last, present)[0]

    def strength(self, forecast: Forecast) -> Array:
        """Return the sum of a forecast's `reasons`, which has one step unless the forecast has signals."""
        return sum(self.reasons(forecast).values(), np.zeros((len(forecast.origins), 1)))

    def targets(self, strengths: Array, origins: Array, present: float | None = None) -> Array:
        """Return the durations for (..., origins, steps) sums of `reasons`.

        The no-trade band starts from the duration `present`, or else from the benchmark.
        """
        strategy, middle = self.strategy, self.strategy.benchmark
        bet = SHAPES[strategy.rule.kind](strengths)
        wanted = middle - bet * np.where(bet > 0, middle - strategy.lower, strategy.upper - middle)
        lowest = np.maximum(middle - self.reach[origins], strategy.lower)
        highest = np.minimum(middle + self.reach[origins], strategy.upper)
        targets = np.clip(wanted, lowest[:, None], highest[:, None])
        if strategy.band:
            last = np.full(targets.shape[:-2], middle if present is None else present)
            for row, step in np.ndindex(targets.shape[-2:]):
                near = np.abs(targets[..., row, step] - last) <= strategy.band
                allowed = (lowest[row] <= last) & (last <= highest[row])
                last = targets[..., row, step] = np.where(near & allowed, last, targets[..., row, step])
        return targets

    def overlay_targets(self, origins: Array) -> Array:
        """Return (origins, 1): the durations that the strategy's carry and trend give with no forecast."""
        return self.targets(self._strength(self.overlay[origins], origins), origins)

    def position(self, forecast: Forecast, present: float | None = None, day: date | None = None) -> Position:
        """Return what the last origin's plan holds after its first trade, or after the close of `day`.

        A band makes it depend on what is held: `present`, in years, or else whatever the earlier
        origins in `forecast` led to. For a backtest's answer, pass all of the period's origins.
        """
        rows, origin = slice(None if present is None else -1, None), forecast.origins[-1]
        strengths = self.strength(forecast)
        target = float(self.targets(strengths[rows], forecast.origins[rows], present)[-1, 0])
        if day is not None:
            reasons = self.daily_reasons(forecast, self.horizon + 1)
            so_far = reasons[: reasons.in_force(day) + 1][rows]
            target = float(self.daily_targets(so_far, target if present is None else present)[-1])
        bond = float(self.assets.duration[origin])
        if np.isnan(bond):
            raise CurvezooError(
                f"strategy.index has no duration in the {DURATION_AGE.days} days "
                f"up to {self.assets.dates[origin]}"
            )
        duration = min(target, self.longest(origin))
        change, par = float(self.par_change(forecast)[-1]), float(self.assets.par[origin])
        return Position(change, target, duration, duration / bond, 1 - duration / bond, bond, par)

    @cached_property
    def volatility(self) -> Array:
        """(rows,): the standard deviation of the par yield's changes over the horizon, in percent."""
        return self._volatility(self.horizon)

    @cached_property
    def annual_volatility(self) -> Array:
        """(rows,): the par yield's annual volatility. Times an active duration, it gives the tracking
        error."""
        return self._volatility(1) * np.sqrt(self.assets.curves.per_year)

    @cached_property
    def reach(self) -> Array:
        """(rows,): how far from the benchmark, in years, the tracking-error limit lets duration go."""
        if self.strategy.tracking_error is None:
            return np.full(len(self.assets.par), np.inf)
        return self.strategy.tracking_error / self.annual_volatility

    @cached_property
    def overlay(self) -> Array:
        """(rows,): the strategy's own carry and trend, as a change in yield over the horizon."""
        curves, strategy = self.assets.curves, self.strategy
        earned = carry(curves, strategy.maturity, self.horizon, self.assets.cash_rate)
        fallen = np.nan_to_num(trend(curves, strategy.maturity, strategy.trend_weeks))
        fallen *= self.horizon / curves.rows_in(strategy.trend_weeks)
        return -strategy.carry * earned - strategy.trend * fallen

    def _strength(self, change: Array, origins: Array) -> Array:
        """Return (origins, 1): the strength of a view that yields will `change` over the horizon."""
        return (change / (self.strategy.rule.scale * self.volatility[origins]))[:, None]

    def _volatility(self, step: int) -> Array:
        """Return the volatility of the par yield's changes over `step` rows, on each row.

        It is infinite until there are two changes to measure, so that nothing is bet.
        """
        par = self.assets.par
        volatility = np.full(len(par), np.inf)
        changes = par[step:] - par[:-step]
        window = self.assets.curves.rows_in(self.strategy.window)
        for count in range(2, min(window, len(changes) + 1)):
            volatility[step + count - 1] = changes[:count].std(ddof=1)
        if len(changes) >= window:
            volatility[step + window - 1 :] = sliding_window_view(changes, window).std(-1, ddof=1)
        return np.maximum(volatility, LEAST_VOLATILITY)
