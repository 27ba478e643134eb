"""Turns forecasts into positions, scores, a recommended model and a verdict."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from curvezoo.runtime.config.strategy import StrategyConfig
from curvezoo.runtime.evaluation import multiple_testing
from curvezoo.runtime.evaluation.comparison import Comparison
from curvezoo.runtime.evaluation.leaderboard import baselines, leaderboard
from curvezoo.runtime.evaluation.selection import hindsight, jsonable, recommend
from curvezoo.runtime.evaluation.trading import Trading
from curvezoo.runtime.evaluation.verdict import Verdict, judge
from curvezoo.runtime.markets.market import Market
from curvezoo.runtime.portfolio.assets import prepare
from curvezoo.runtime.portfolio.rule import Rule
from curvezoo.runtime.walkforward.forecast import Forecast
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.types import Array


@dataclass(frozen=True)
class Assessment:
    """The scores and positions of a run's entries, with the verdict on them."""

    leaderboard: pd.DataFrame
    positions: pd.DataFrame
    selection: dict[str, Any] | None
    verdict: Verdict
    baselines: pd.DataFrame
    """The strategy's scores for constant durations, in each period."""
    notes: tuple[str, ...]
    """Sentences on how the trades were made."""
    periods: dict[str, Trading]
    """How the entries traded in each period, with the earliest period first."""


def assess(
    market: Market,
    forecasts: Mapping[str, Sequence[Forecast]],
    strategy: StrategyConfig,
    *,
    phases: tuple[date, ...],
    seed: int,
    select: bool,
) -> Assessment:
    """Score each period's `forecasts`, and with `select` choose among them on validation.

    `phases` are the dates on which the test period's phases begin. Other periods, and a test period
    with none of them inside it, are cut into four equal parts.
    """
    if not forecasts or (select and "validation" not in forecasts):
        raise CurvezooError(
            f"No {'validation ' * select}forecast has a known outcome: check periods, start and end"
        )
    assets, everyone = prepare(market, strategy), [entry for each in forecasts.values() for entry in each]
    same_close = prepare(market, replace(strategy, delay=0)) if assets.delay else None
    rule = Rule(assets, strategy, everyone[0].horizon)
    periods = {
        period: Trading(Comparison(period, entries, market, phases if period == "test" else ()), rule)
        for period, entries in forecasts.items()
    }
    with ThreadPoolExecutor(1) as pool:  # Testing accuracy is NumPy's work, so it can use another core.
        boards, luck = {}, {}
        for period, trading in periods.items():
            if select:
                luck[period] = pool.submit(_luck, trading.comparison, seed)
            boards[period] = leaderboard(trading, same_close, seed, pool)

    selection = None
    if select:
        selection = recommend(periods["validation"], boards["validation"])
        selection["hindsight"] = hindsight(periods["test"], boards["test"]) if "test" in periods else None
        selection["luck"] = {}
        for period, board in boards.items():
            selection["luck"][period], p_values = luck[period].result()
            board.insert(board.columns.get_loc("slope_p") + 1, "mcs_p", p_values)
        subject = tuple(selection["recommended"].values())
    else:
        first = min(everyone, key=lambda entry: entry.is_yardstick)
        subject = (first.model, first.macro)
    period, row = next(
        (period, row)
        for period in sorted(periods, key=lambda period: period == "validation")
        if (row := periods[period].comparison.find(*subject)) is not None
    )
    verdict = judge(periods[period], boards[period], row, selection)
    if selection is not None:
        selection["verdict"] = {"label": verdict.label, "period": period, "text": str(verdict)}
        selection["simulated"] = market.simulated

    return Assessment(
        pd.concat(boards.values(), ignore_index=True),
        pd.concat([trading.positions() for trading in periods.values()], ignore_index=True),
        selection,
        verdict,
        pd.concat([baselines(trading) for trading in periods.values()], ignore_index=True),
        assets.notes,
        periods,
    )


def _luck(comparison: Comparison, seed: int) -> tuple[dict[str, Any], Array]:
    """Return the tests over all of a period's entries, and each one's p-value in the confidence set."""
    p = multiple_testing.confidence_set(comparison.losses, comparison.horizon, seed)
    losses = comparison.losses[[not entry.is_yardstick for entry in comparison.entries]]

    def some_model_beats(errors: Array) -> float:
        return multiple_testing.superior_ability((errors**2).mean(0) - losses, comparison.horizon, seed)

    inside = compress(comparison.entries, p >= multiple_testing.CONFIDENCE_SET_LEVEL)
    members = [{"model": entry.model, "macro": entry.macro} for entry in inside]
    tests = {
        "spa_p": some_model_beats(comparison.moved),
        "spa_p_forward": some_model_beats(comparison.moved - comparison.priced),
        "confidence_set": None if np.isnan(p).all() else members,
    }
    return jsonable(tests), p
