"""The report of `run` and `study`."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from curvezoo.runtime.backtest import model_views
from curvezoo.runtime.backtest.briefing import backtest_briefing
from curvezoo.runtime.backtest.entry_views import description, viewer
from curvezoo.runtime.backtest.market_views import market_section
from curvezoo.runtime.backtest.model_views import Focus
from curvezoo.runtime.backtest.selection_views import luck, selection_sections
from curvezoo.runtime.backtest.signal_views import signal_blocks
from curvezoo.runtime.backtest.spread_views import spread_section
from curvezoo.runtime.evaluation.assess import Assessment
from curvezoo.runtime.evaluation.attribution import attribute
from curvezoo.runtime.markets.market import Market
from curvezoo.runtime.report.columns import pick
from curvezoo.runtime.report.page import Section, bullets, details, page, pairs, paragraph
from curvezoo.runtime.report.tables import Column, table
from curvezoo.runtime.walkforward.forecast import NO_MACRO, RANDOM_WALK

LEADERBOARD = (
    *("name", "title", "rmse_ratio", "dm_p", "rmse_ratio_forward", "direction"),
    *("timing_return", "timing_ir", "timing_p", "ir", "mdd", "coverage", "crps", "mcs_p"),
)
STRATEGY = (
    *(
        "return",
        "active_return",
        "tracking_error",
        "ir",
        "ir_same_close",
        "timing_ir",
        "timing_ir_same_close",
    ),
    *("omega", "mdd", "mean_duration", "turnover", "right_calls", "capped", "break_even_cost"),
)


def study_report(
    market: Market,
    assessment: Assessment,
    *,
    settings: Mapping[str, Any],
    notes: Sequence[str],
) -> bytes:
    """Return the page as HTML. `settings` is the resolved config, and `notes` are further caveats."""
    verdict, selection = assessment.verdict, assessment.selection
    forecasts = [entry for trading in assessment.periods.values() for entry in trading.comparison.entries]
    board = assessment.leaderboard.assign(name=[entry.name for entry in forecasts])
    focus = _focus(assessment, board)

    opening: list[Markup] = []
    earnings: list[Markup | None] = [_portfolios(assessment, focus)]
    accuracy: list[Markup | None] = []
    if focus is not None:
        shown = f"{focus.entry.name} ({focus.entry.title}) in the {verdict.period} period"
        if focus.entry.model != verdict.model:
            shown += ". It ranked first on validation but is not recommended"
            opening.append(paragraph(f"Shown below: {shown}."))
        opening.append(model_views.overview(focus))
        earnings = [paragraph(f"{shown}."), *earnings, *model_views.strategy(focus)]
        accuracy = [paragraph(f"{shown}."), *model_views.accuracy(focus)]
    leaderboards = _leaderboards(assessment, board.assign(title=list(map(description, forecasts))))
    declared = settings.get("market", {}).get("series", {})
    opened = focus.entry.name if focus else RANDOM_WALK
    sections = [
        Section(
            "Leaderboard",
            [*leaderboards, _macro_settings(market, {entry.macro for entry in forecasts}, declared)],
        ),
        Section("Forecasts and positions", [viewer(assessment.periods, verdict.period, opened)]),
        Section("Is it luck?", [bullets(verdict.statistics), luck(selection) if selection else None]),
        *(selection_sections(selection, board) if selection else ()),
        Section("Strategy", earnings),
        Section("Signals", _signals(focus)),
        Section("Accuracy", accuracy),
        spread_section(focus),
        market_section(market),
    ]
    dates = f"The data is from {market.curve.index[0]:%Y-%m-%d} to {market.curve.index[-1]:%Y-%m-%d}."
    return page(
        "Study" if selection else f"Backtest of {opened}",
        sections,
        briefing=backtest_briefing(market, assessment),
        opening=opening,
        market=market,
        notes=[*notes, *assessment.notes, dates],
        settings=settings,
    )


def _focus(assessment: Assessment, board: pd.DataFrame) -> Focus | None:
    """The model of the verdict or, if that is the random walk, the one that came closest."""
    verdict, selection = assessment.verdict, assessment.selection
    key = verdict.model, verdict.macro
    if selection and selection["ranking"] and verdict.model == RANDOM_WALK:
        key = selection["ranking"][0]["model"], selection["ranking"][0]["macro"]
    trading = assessment.periods[verdict.period]
    row = trading.comparison.find(*key)
    if row is None or key[0] == RANDOM_WALK:
        return None
    return Focus(trading, row, board[board["period"] == verdict.period].iloc[row])


def _signals(focus: Focus | None) -> list[Markup | None]:
    found = focus and attribute(focus.trading, focus.row)
    return signal_blocks(found, focus.trading.rule.strategy.cost) if focus and found else []


def _leaderboards(assessment: Assessment, board: pd.DataFrame) -> list[Markup]:
    verdict = assessment.verdict
    blocks: list[Markup] = []
    for period, trading in assessment.periods.items():
        rows = board[board["period"] == period].sort_values("rmse", kind="stable")
        dates, columns = trading.comparison.dates, pick(*LEADERBOARD)
        choices = [f"{period} {name}" for name in rows["name"]]
        marked = list((rows["model"] == verdict.model) & (rows["macro"] == verdict.macro))
        caption = f"{period.capitalize()}: {len(dates)} forecasts, {dates[0]} to {dates[-1]}"
        if period == verdict.period:
            blocks.insert(0, table(rows, columns, caption=caption, marked=marked, choices=choices))
        else:
            blocks.append(details(caption, table(rows, columns, marked=marked, choices=choices)))
    hint = (
        "Choose a row to see its forecasts and positions below, or a heading to sort. The yardsticks are rw, "
        "which forecasts no change, and forward, which forecasts what the curve has priced in."
    )
    if assessment.selection and verdict.period != "validation":
        hint += " The study chose the marked row on validation. Picking another from here would be hindsight."
    return [paragraph(hint), *blocks]


def _macro_settings(market: Market, used: set[str], declared: Mapping[str, Any]) -> Markup | None:
    """Say which series each macro setting in `used` gives to a model, with any `declared` titles."""
    described = {}
    for setting in sorted(used.intersection(market.settings) - {NO_MACRO}):
        groups: dict[str, list[str]] = {}
        for series in market.settings[setting]:
            title = declared.get(series, {}).get("title")
            name = f"{title} ({series})" if title else series
            groups.setdefault(market.categories.get(series, "other"), []).append(name)
        listed = "; ".join(f"{category}: {', '.join(names)}" for category, names in groups.items())
        described[f"Macro setting {setting}"] = listed
    if not described:
        return None
    return paragraph(
        "A macro setting is the economic series that a model is given beside the curve."
    ) + pairs(described)


def _portfolios(assessment: Assessment, focus: Focus | None) -> Markup:
    rows = assessment.baselines[assessment.baselines["period"] == assessment.verdict.period].to_dict(
        "records"
    )
    if focus is not None:
        rows.insert(0, focus.scores.to_dict() | {"title": focus.entry.name})
    columns = {"title": Column("Portfolio")} | pick(*STRATEGY)
    return table(pd.DataFrame(rows), columns, caption="Beside portfolios that use no forecast")
