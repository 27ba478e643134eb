"""One entry in one period, close up: what it earned, and how well it forecast."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from markupsafe import Markup

from curvezoo.runtime.backtest.entry_views import return_chart
from curvezoo.runtime.evaluation import performance
from curvezoo.runtime.evaluation.comparison import Comparison
from curvezoo.runtime.evaluation.leaderboard import tenor_column
from curvezoo.runtime.evaluation.trading import Trading
from curvezoo.runtime.report.charts import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    band,
    bars,
    chart,
    line,
    points,
)
from curvezoo.runtime.report.columns import COLUMNS, pick
from curvezoo.runtime.report.page import details, grid, paragraph
from curvezoo.runtime.report.tables import Column, table
from curvezoo.runtime.walkforward.forecast import Forecast
from curvezoo.zoo.types import Array

INTERVALS = ("coverage", "width", "interval_score")
BY_TENOR = (
    *("rmse", "rmse_ratio", "rmse_ratio_low", "rmse_ratio_high", "dm_p", "rmse_ratio_forward", "cw_p", "mae"),
    *("direction", "direction_p", *INTERVALS),
)


@dataclass(frozen=True)
class Focus:
    trading: Trading
    row: int
    scores: pd.Series
    """Its row of the leaderboard."""

    @property
    def comparison(self) -> Comparison:
        return self.trading.comparison

    @property
    def entry(self) -> Forecast:
        return self.comparison.entries[self.row]

    @property
    def matured(self) -> Array:
        return self.trading.rule.assets.dates[self.comparison.origins + self.comparison.horizon]


def overview(focus: Focus) -> Markup:
    comparison, row, result = focus.comparison, focus.row, focus.trading.ledgers
    saved = np.cumsum((comparison.moved**2).mean(0) - comparison.losses[row])
    return grid(
        return_chart(focus.trading.earned, result.active[row], result.timing[row]),
        chart(
            "Squared error saved against no change (the random walk)",
            line(focus.matured, saved, focus.entry.name, BLUE),
            y="Cumulative, points²",
            note="It rises while the model is the more accurate.",
            level=0,
            height=240,
        ),
    )


def strategy(focus: Focus) -> list[Markup]:
    comparison, row, result = focus.comparison, focus.row, focus.trading.ledgers
    assets, rows = focus.trading.rule.assets, focus.trading.settled
    portfolios = [
        (focus.entry.name, result.strategy.net[row], BLUE),
        ("Benchmark", result.benchmark.net, GREY),
    ]
    wealth = [
        line(focus.trading.earned, 100 * performance.wealth(net), name, color)
        for name, net, color in portfolios
    ]
    falls = [
        line(focus.trading.earned, -performance.drawdown(net), name, color) for name, net, color in portfolios
    ]
    dates, par, duration = assets.dates[rows], assets.par[rows], result.strategy.duration[row]
    call = (result.benchmark.duration - duration) * assets.yield_change[rows]
    span = {"xaxis": {"range": [str(comparison.dates[0]), str(focus.matured[-1])]}, "margin": {"l": 52}}
    by_phase = pd.DataFrame(
        {"phase": phase.label}
        | {name: values[row] for name, values in focus.trading.phase_scores(phase.rows).items()}
        for phase in comparison.phases
    )
    return [
        grid(chart("Wealth", *wealth, y="Start = 100"), chart("Drawdown", *falls, y="Percent")),
        chart(
            f"The {focus.trading.rule.strategy.maturity}-year par yield, and each call",
            line(dates, par, color=GREY) | {"hoverinfo": "skip"},
            points(dates[call > 0], par[call > 0], "Right", GREEN, size=5),
            points(dates[call < 0], par[call < 0], "Wrong")
            | {"marker": {"color": RED, "size": 5, "symbol": "x"}},
            y="Percent",
            note="Right: longer than the benchmark as the yield fell, or shorter as it rose.",
            layout=span | {"hovermode": "closest"},
        ),
        table(by_phase, pick(*by_phase), caption="Strategy by phase"),
    ]


def accuracy(focus: Focus) -> list[Markup | None]:
    comparison = replace(focus.comparison, entries=[focus.entry])
    by_tenor = pd.DataFrame({"tenor": comparison.tenors})
    for name in BY_TENOR:
        if name in focus.scores:
            by_tenor[name] = [focus.scores[tenor_column(name, tenor)] for tenor in comparison.tenors]
    labels = [phase.label for phase in comparison.phases]
    phases = [comparison.scores(phase.rows) for phase in comparison.phases]
    # Each is (phases, 1 + tenors).
    scores = {name: np.array([phase[name][0] for phase in phases]) for name in phases[0]}
    by_phase = pd.DataFrame({"phase": labels} | {name: values[:, 0] for name, values in scores.items()})
    crossed = [
        table(
            pd.DataFrame(scores[name][:, 1:], columns=comparison.tenors).assign(phase=labels),
            pick("phase") | {tenor: Column(tenor, COLUMNS[name].format) for tenor in comparison.tenors},
            caption=COLUMNS[name].label,
        )
        for name in ("rmse_ratio", *INTERVALS)
        if name in scores
    ]
    return [
        grid(
            *(
                _against_actual(focus, tenor)
                for tenor in dict.fromkeys([comparison.tenors.index(focus.trading.tenor), 0])
            )
        ),
        grid(
            _error_bars("Error by tenor", list(comparison.tenors), by_tenor, focus),
            _error_bars("Error by phase", [f"From {label.split()[0]}" for label in labels], by_phase, focus),
        ),
        table(by_tenor, pick(*by_tenor), caption="Accuracy by tenor"),
        paragraph(
            "The p-values are one-sided, and make no allowance for looking at several tenors. An interval "
            "comes from resampling and a p-value from a test, so in a close case they can differ: go by the "
            "p-value. Always calling the same direction would have been right at best "
            f"{focus.scores['constant_direction']:.1f}% of the time."
        ),
        table(
            by_phase,
            pick("phase", *(name for name in BY_TENOR if name in scores)),
            caption="Accuracy by phase",
        ),
        details("By phase and tenor", *crossed),
    ]


def _against_actual(focus: Focus, tenor: int) -> Markup:
    entry, dates = focus.entry.expected, focus.matured
    traces = [
        line(dates, focus.comparison.actual[:, tenor], "Actual", INK),
        line(dates, entry.forecast[:, tenor], "Forecast", ORANGE),
    ]
    if entry.lower is not None and entry.upper is not None:
        traces.insert(0, band(dates, entry.lower[:, tenor], entry.upper[:, tenor], "90% interval", ORANGE))
    return chart(f"{focus.comparison.tenors[tenor]}: forecast against actual", *traces, y="Percent")


def _error_bars(title: str, labels: list[str], scores: pd.DataFrame, focus: Focus) -> Markup:
    rmse = 100 * scores["rmse"]
    walk = bars(labels, rmse / scores["rmse_ratio"], "No change", GREY)
    return chart(title, bars(labels, rmse, focus.entry.name, BLUE), walk, y="RMSE in basis points")
