"""The scores of a period's entries, as tables. docs/outputs.md defines each column."""

from concurrent.futures import Executor

import numpy as np
import pandas as pd

from curvezoo.runtime.evaluation import accuracy
from curvezoo.runtime.evaluation.comparison import Comparison
from curvezoo.runtime.evaluation.performance import information_ratio
from curvezoo.runtime.evaluation.spread_scores import SpreadScores
from curvezoo.runtime.evaluation.trading import Trading
from curvezoo.runtime.portfolio.assets import Assets
from curvezoo.zoo.types import Array

FIRST = (
    *("model", "macro", "period", "n", "rmse", "mae", "direction", "rmse_ratio", "rmse_ratio_forward"),
    *("rmse_ratio_10y", "ir", "timing_ir", "omega", "mdd", "title"),
)


def leaderboard(trading: Trading, same_close: Assets | None, seed: int, beside: Executor) -> pd.DataFrame:
    """Return a row for each entry, in order.

    `same_close` is the assets as they trade without the delay. The scores of accuracy are left to `beside`.
    """
    comparison = trading.comparison
    accurate = beside.submit(_accuracy, comparison, seed)
    has_spreads = all(entry.spread for entry in comparison.entries)
    spread, spread_by_series = SpreadScores(comparison).columns() if has_spreads else ({}, {})
    traded = _performance(trading, same_close, seed)
    overall, by_tenor = accurate.result()
    columns = overall | spread | traded | by_tenor | spread_by_series
    return pd.DataFrame({name: columns[name] for name in FIRST} | columns)


def tenor_column(score: str, tenor: str) -> str:
    return f"{score}_{tenor.lower()}"


def baselines(trading: Trading) -> pd.DataFrame:
    """Return the strategy's scores for portfolios that use no forecast."""
    rule, strategy, ones = trading.rule, trading.rule.strategy, np.ones((len(trading.origins), 1))
    targets = {
        f"Benchmark: duration {strategy.benchmark:g}": strategy.benchmark * ones,
        f"Always short: duration {strategy.lower:g}": strategy.lower * ones,
        f"Always long: duration {strategy.upper:g}": strategy.upper * ones,
    }
    if strategy.carry or strategy.trend:
        targets["Carry and trend alone"] = rule.overlay_targets(trading.origins)
    stacked = np.stack(list(targets.values()))
    scores = trading.scores(trading.trade(stacked), stacked)
    return pd.DataFrame({"title": list(targets), "period": trading.comparison.period, **scores})


def _performance(trading: Trading, same_close: Assets | None, seed: int) -> dict[str, Array]:
    scores = trading.scores(trading.ledgers, trading.targets) | trading.tests(seed)
    if same_close is not None:
        prompt = trading.traded_on(same_close)
        scores["ir_same_close"] = information_ratio(prompt.active, trading.per_year)
        scores["timing_ir_same_close"] = information_ratio(prompt.timing, trading.per_year)
    return scores


def _accuracy(comparison: Comparison, seed: int) -> tuple[dict[str, object], dict[str, object]]:
    """Return the labels with the overall scores of the forecasts, and their scores by tenor."""
    overall: dict[str, object] = {
        name: [getattr(entry, name) for entry in comparison.entries]
        for name in ("model", "macro", "title", "trials")
    }
    overall |= {"period": comparison.period, "n": len(comparison.origins), "rmse_ratio_10y": np.nan}
    overall["constant_direction"] = accuracy.best_constant_direction(comparison.current, comparison.actual)
    by_tenor: dict[str, object] = {}
    for name, values in (comparison.scores() | comparison.tests(seed)).items():
        overall[name] = values[:, 0]
        by_tenor |= {tenor_column(name, t): values[:, n] for n, t in enumerate(comparison.tenors, 1)}
    return overall, by_tenor
