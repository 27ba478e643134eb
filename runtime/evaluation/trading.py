"""What the entries of one period earn when the strategy trades their forecasts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from curvezoo.runtime.evaluation import bootstrap, performance, significance
from curvezoo.runtime.evaluation.accuracy import hit_rate, ratio
from curvezoo.runtime.evaluation.comparison import Comparison
from curvezoo.runtime.evaluation.performance import at_risk, information_ratio, mean
from curvezoo.runtime.portfolio.assets import Assets
from curvezoo.runtime.portfolio.ledger import Ledger, Ledgers, backtest
from curvezoo.runtime.portfolio.rule import Rule
from curvezoo.runtime.walkforward.forecast import RANDOM_WALK, Forecast
from curvezoo.zoo.types import Array


@dataclass(frozen=True)
class Trading:
    """The entries of one period, traded by one rule. Its ledgers and scores are computed on demand."""

    comparison: Comparison
    rule: Rule

    @property
    def origins(self) -> Array:
        return self.comparison.origins

    @property
    def per_year(self) -> int:
        return self.comparison.market.per_year

    @property
    def tenor(self) -> str:
        """The tenor that is nearest to the bond's maturity."""
        return self.comparison.market.nearest_tenor(self.rule.strategy.maturity)

    @cached_property
    def strengths(self) -> list[Array]:
        return [self.rule.strength(entry) for entry in self.comparison.entries]

    @cached_property
    def targets(self) -> Array:
        """(entries, origins, steps): the target durations."""
        return self.rule.targets(np.stack(np.broadcast_arrays(*self.strengths)), self.origins)

    @cached_property
    def ledgers(self) -> Ledgers:
        return self.trade(self.targets)

    @property
    def settled(self) -> Array:
        """The origins that the ledgers cover."""
        return self.origins[: len(self.ledgers.benchmark.net)]

    @property
    def earned(self) -> Array:
        """The day on which each settled origin's return is complete."""
        return self.rule.assets.traded[self.settled + 1]

    @cached_property
    def timing_ex_ante(self) -> Array:
        """(entries, settled origins): the timing return against each duration's own past, for its test."""
        assets, rows, held = self.rule.assets, self.settled, self.ledgers.strategy
        excess = (assets.bond_return - assets.cash_return)[rows] / assets.duration[rows]
        return (
            significance.timing_ex_ante(held.duration, excess, held.cost - self.ledgers.tilt.cost)
            + self.ledgers.strategy.between
        )

    @cached_property
    def overlay_alone(self) -> Ledgers | None:
        """What the strategy's own carry and trend earn with no model, if it has any."""
        strategy = self.rule.strategy
        return (
            self.trade(self.rule.overlay_targets(self.origins)) if strategy.carry or strategy.trend else None
        )

    @cached_property
    def own_timing(self) -> Array:
        """(entries, settled origins): the timing return beyond what the strategy earns with no model."""
        if self.overlay_alone is None:
            return self.ledgers.timing
        overlaid = np.array([entry.model != RANDOM_WALK for entry in self.comparison.entries])
        return self.ledgers.timing - overlaid[:, None] * self.overlay_alone.timing

    def trade(self, targets: Array) -> Ledgers:
        return backtest(self.rule.assets, self.rule.strategy, self.origins, targets, self.rule.horizon)

    def traded_on(self, assets: Assets) -> Ledgers:
        """Return the ledgers as they would be if the trades were on the days of other `assets`."""
        rule, both = (
            replace(self.rule, assets=assets),
            zip(self.comparison.entries, self.strengths, strict=True),
        )
        # Only signals depend on the days.
        strengths = [rule.strength(entry) if entry.signals else strength for entry, strength in both]
        return replace(self, rule=rule).trade(
            self.rule.targets(np.stack(np.broadcast_arrays(*strengths)), self.origins)
        )

    def scores(self, ledgers: Ledgers, targets: Array) -> dict[str, Array]:
        """Return the leaderboard's scores of the strategy, for the ledgers that `targets` gave."""
        held, active, timing, per_year = ledgers.strategy, ledgers.active, ledgers.timing, self.per_year
        moves = self.rule.assets.yield_change[self.settled]
        return {
            "ir": information_ratio(active, per_year),
            "timing_ir": information_ratio(timing, per_year),
            "omega": performance.omega(active),
            "timing_omega": performance.omega(timing),
            "mdd": performance.max_drawdown(held.net),
            "return": performance.annual_return(held.net, per_year),
            "active_return": 100 * per_year * mean(active),
            "tilt_return": 100 * per_year * mean(active - timing),
            "timing_return": 100 * per_year * mean(timing),
            "tracking_error": 100 * np.sqrt(per_year) * performance.deviation(active),
            "turnover": 100 * per_year * mean(held.turnover),
            "mean_duration": mean(held.duration),
            "right_calls": hit_rate(ledgers.benchmark.duration - held.duration, moves, -1),
            "capped": 100 * mean(targets[:, : len(moves)].max(-1) > self.rule.assets.duration[self.settled]),
            "break_even_cost": break_even_cost(held, ledgers.benchmark),
            "timing_break_even_cost": break_even_cost(held, ledgers.tilt),
        }

    def phase_scores(self, rows: slice) -> dict[str, Array]:
        """Return a few scores, each (entries,), over some of the origins. The tilt is still the period's."""
        active, timing = self.ledgers.active[:, rows], self.ledgers.timing[:, rows]
        return {
            "omega": performance.omega(active),
            "timing_omega": performance.omega(timing),
            "mdd": performance.max_drawdown(self.ledgers.strategy.net[:, rows]),
            "active_return": 100 * self.per_year * mean(active),
            "timing_return": 100 * self.per_year * mean(timing),
        }

    def tests(self, seed: int) -> dict[str, Array]:
        """Return the intervals and p-values of the two information ratios, each (entries,).

        If the strategy has carry or trend of its own, the scores of `own_timing` are added.
        """
        ledgers = self.ledgers
        returns = np.stack([ledgers.active, ledgers.timing])
        low, high = bootstrap.ir_interval(returns, self.per_year, self.rule.horizon, seed)
        timing = significance.timing_test(ledgers.timing, self.timing_ex_ante)
        own = {}
        if self.overlay_alone is not None:
            own = {
                "own_timing_ir": information_ratio(self.own_timing, self.per_year),
                "own_timing_omega": performance.omega(self.own_timing),
                "own_timing_p": np.where(
                    at_risk(self.own_timing), significance.mean_test(self.own_timing, 1), np.nan
                ),
            }
        return own | {
            "ir_low": low[0],
            "ir_high": high[0],
            "timing_ir_low": low[1],
            "timing_ir_high": high[1],
            "ir_p": np.where(at_risk(ledgers.active), significance.mean_test(ledgers.active, 1), np.nan),
            "timing_p": np.where(at_risk(ledgers.timing), timing, np.nan),
        }

    def positions(self) -> pd.DataFrame:
        """Return a row for each entry and origin. One that has not settled has weights but no returns.

        The durations and weights are those of the origin's first trade.
        """
        assets, ledgers, entries = self.rule.assets, self.ledgers, self.comparison.entries
        opening = self.targets[..., 0]
        duration = np.minimum(opening, assets.duration[self.origins])
        weight = duration / assets.duration[self.origins]

        def column(values: Array) -> Array:
            full = np.full(opening.shape, np.nan)
            full[:, : values.shape[-1]] = values
            return full.ravel()

        def repeated(texts: list[str]) -> pd.Index:
            return pd.Index(texts).repeat(len(self.origins))

        numbers = {
            "signal": np.stack([self.rule.par_change(entry) for entry in entries]),
            "target_duration": opening,
            "duration": duration,
            "bond_weight": weight,
            "cash_weight": 1 - weight,
            "bond_duration": assets.duration[self.origins],
            "bond_return": assets.bond_return[self.settled],
            "cash_return": assets.cash_return[self.settled],
            "turnover": ledgers.strategy.turnover,
            "cost": ledgers.strategy.cost,
            "return": ledgers.strategy.net,
            "benchmark_return": ledgers.benchmark.net,
            "active_return": ledgers.active,
            "timing_return": ledgers.timing,
            "timing_ex_ante": self.timing_ex_ante,
        }
        return pd.DataFrame(
            {
                "model": repeated([entry.model for entry in entries]),
                "macro": repeated([entry.macro for entry in entries]),
                "period": repeated([self.comparison.period] * len(entries)),
                "origin": np.tile(self.comparison.dates.astype("datetime64[us]"), len(entries)),
                "traded": np.tile(assets.traded[self.origins].astype("datetime64[us]"), len(entries)),
                **{name: column(values) for name, values in numbers.items()},
            }
        )

    def plan(self) -> pd.DataFrame:
        """Return a row for each trade: every origin's first target, and each later one that differs."""
        assets, entries = self.rule.assets, self.comparison.entries
        durations = np.minimum(self.targets, assets.duration[self.origins, None])
        days = assets.days[self.origins].steps
        entry, origin, step = np.nonzero(np.diff(self.targets, prepend=np.nan) != 0)
        entry, origin, step = (each[~np.isnat(days[origin, step])] for each in (entry, origin, step))
        return pd.DataFrame(
            {
                "model": pd.Index([each.model for each in entries])[entry],
                "macro": pd.Index([each.macro for each in entries])[entry],
                "period": pd.Index([self.comparison.period]).repeat(len(entry)),
                "origin": self.comparison.dates.astype("datetime64[us]")[origin],
                "date": days[origin, step].astype("datetime64[us]"),
                "duration": durations[entry, origin, step],
            }
        )


def break_even_cost(held: Ledger, other: Ledger) -> Array:
    """Return the cost, in basis points, at which `held` earns no more than `other`, or 0 if it never does."""
    gain, extra = mean(held.gross - other.gross), mean(held.turnover - other.turnover)
    cost = np.where(gain > 0, 1e4 * ratio(gain, np.maximum(extra, 0)), 0.0)
    return np.where(at_risk(held.gross - other.gross), cost, np.nan)


def timing_ir(rule: Rule, forecast: Forecast) -> float:
    """Return one entry's timing IR as the leaderboard has it, without working out any other score."""
    targets = rule.targets(rule.strength(forecast), forecast.origins)
    ledgers = backtest(rule.assets, rule.strategy, forecast.origins, targets, rule.horizon)
    return float(information_ratio(ledgers.timing, rule.assets.curves.per_year))
