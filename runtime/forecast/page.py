"""The report of `forecast`."""

from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd
from markupsafe import Markup

from curvezoo.runtime.forecast.chances_page import chances_section, fan_charts, views_section
from curvezoo.runtime.forecast.curves import marked
from curvezoo.runtime.forecast.fund_page import in_currency, orders_table, risk_section
from curvezoo.runtime.forecast.money import money
from curvezoo.runtime.forecast.outlook import Outlook
from curvezoo.runtime.forecast.plan_page import plan_blocks, plan_chart
from curvezoo.runtime.markets.market import Market
from curvezoo.runtime.markets.tenors import tenor_years
from curvezoo.runtime.report.charts import BLUE, INK, Chart, band, chart, line
from curvezoo.runtime.report.columns import pick
from curvezoo.runtime.report.page import Section, bullets, details, grid, page, pairs, paragraph
from curvezoo.runtime.report.tables import Column, table

CURVE = {
    "tenor": Column("Tenor"),
    "current": Column("Today", ".3f"),
    "forecast": Column("Forecast", ".3f"),
    "change_bp": Column("Change bp", "+.1f"),
    "lower": Column("90% from", ".3f"),
    "upper": Column("90% to", ".3f"),
}
UNCALIBRATED = {"lower": Column("Uncalibrated from", ".3f"), "upper": Column("Uncalibrated to", ".3f")}
CHANGE = {
    "tenor": Column("Tenor"),
    "curve": Column("Curve", "z.1f", "The new curve, through the model as it was"),
    "macro": Column("Macro", "z.1f", "New macro values"),
    "update": Column("Update", "z.1f", "What the model learned between refits"),
    "refit": Column("Refit", "z.1f", "A fit from scratch"),
    "total": Column("Total", "z.1f"),
}
CAUSES = {
    "curve": "the curve",
    "macro": "macro releases",
    "update": "the model's update",
    "refit": "a refit",
    "signals": "the signals",
}
SHIFTS = {
    "bp": Column("Move bp", "+.0f"),
    "portfolio": Column("Portfolio", "+z,.0f", "After the trade"),
    "active": Column("Over benchmark", "+z,.0f"),
    "trade": Column("The trade alone", "+z,.0f"),
}


def forecast_page(outlook: Outlook, market: Market) -> bytes:
    tenor, fund = market.nearest_tenor(outlook.strategy.maturity), outlook.fund
    fans = fan_charts(outlook.chances, market)
    until = outlook.target
    # A plan that only holds the benchmark is not worth a picture.
    following = outlook.advice.follows == "model"
    curve = curve_chart(outlook)
    first = plan_chart(outlook.plan, outlook.origin, until, outlook.present_duration) if following else curve
    has_orders = fund is not None and fund.orders is not None
    return page(
        "Forecast",
        [
            Section("Plan", [*plan_blocks(outlook.plan, following), orders_table(fund, outlook.plan)]),
            Section("The bond", _bond(outlook) if not has_orders else []),
            views_section(outlook.what_if, outlook.chances, market, fund),
            risk_section(fund),
            Section("Curve", _curves(outlook, curve if following else None)),
            chances_section(
                outlook.chances, market, outlook.horizon, [f for name, f in fans.items() if name != tenor]
            ),
            Section("Record", _record(outlook)),
        ],
        briefing=outlook.briefing,
        opening=[grid(first, fans.get(tenor))],
        market=market,
        notes=[f"The model is {outlook.model}: {outlook.title}.", *outlook.notes],
        settings=outlook.manifest["config"],
    )


def curve_chart(outlook: Outlook) -> Chart:
    rows = outlook.forecasts[outlook.forecasts["horizon"] == outlook.horizon]
    years, spread = (
        tenor_years(rows["tenor"]),
        "90% interval" if rows["calibrated"].all() else "Uncalibrated range",
    )
    return chart(
        f"The curve in {outlook.ahead(outlook.horizon)}",
        band(years, rows["lower"], rows["upper"], spread),
        line(years, rows["current"], "Today", INK),
        line(years, rows["forecast"], "Forecast", BLUE, dashed=True),
        x="Years",
        y="Percent",
        note="Zero rates. Each tenor's interval stands alone.",
    )


def curve_table(outlook: Outlook, horizon: int) -> tuple[pd.DataFrame, dict[str, Column], str]:
    """Return the rows, the columns and the caption of the curve at `horizon`."""
    rows = outlook.forecasts[outlook.forecasts["horizon"] == horizon]
    caption = f"Zero rates in {outlook.ahead(horizon)}, on {rows['target'].iloc[0]:%Y-%m-%d}, in percent"
    return marked(rows), CURVE if rows["calibrated"].all() else CURVE | UNCALIBRATED, caption


def _curves(outlook: Outlook, picture: Markup | None) -> list[Markup | None]:
    tables = {}
    for horizon in outlook.forecasts["horizon"].unique():
        rows, columns, caption = curve_table(outlook, horizon)
        tables[horizon] = table(rows, columns, caption=caption)
    blocks: list[Markup | None] = [grid(picture, tables.pop(outlook.horizon), *tables.values())]
    if change := outlook.change:
        parts = change.duration
        named = [f"{parts[key]:+z.2f} from {text}" for key, text in CAUSES.items() if parts.get(key)]
        moved = (
            f"The model's own duration moved {parts['total']:+z.2f} years"
            + f": {', '.join(named)}" * bool(named)
        )
        news = f" New macro values: {', '.join(change.released)}." * bool(change.released)
        moves = table(change.forecast_bp.reset_index(), CHANGE, caption="The change in the forecast, in bp")
        blocks.append(
            details(f"What changed since {change.since:%Y-%m-%d}", paragraph(f"{moved}.{news}"), moves)
        )
    return blocks


def _bond(outlook: Outlook) -> list[Markup | None]:
    """Describe the strategy's bond, for a portfolio that is that bond and cash."""
    facts = bullets(_bond_sentences(outlook))
    if outlook.trade is None:
        return [facts]
    unit = in_currency(outlook.fund)
    shifts = pd.DataFrame(asdict(outlook.trade)["shifts"])
    return [grid(facts, table(shifts, SHIFTS, caption=f"Profit or loss if all rates move at once{unit}"))]


def _bond_sentences(outlook: Outlook) -> Iterator[str]:
    position, maturity, span = outlook.position, outlook.strategy.maturity, outlook.ahead(outlook.horizon)
    held = "the index" if outlook.strategy.index.path is not None else f"the {maturity}-year par bond"
    weight = outlook.advice.duration / position.bond_duration
    yield f"The advice is {weight:.1%} in {held} and {1 - weight:.1%} in cash."
    yield (
        f"The {maturity}-year par yield, which unlike the zero rate includes coupons, is "
        f"{position.par_yield:.2f}%. It is forecast to move {100 * position.signal:+z.1f} bp in {span}."
    )
    if (trade := outlook.trade) is None:
        return
    yield (
        f"Over {span} the bond earns {trade.carry_bp:+z.1f} bp of carry over cash, and "
        f"{trade.roll_down_bp:+z.1f} bp of roll-down. It breaks even with cash if its yield moves "
        f"{100 * (trade.break_even_yield - position.par_yield):+z.1f} bp."
    )
    # A model with signals has its expected return in the plan.
    if outlook.advice.follows == "model" and not outlook.plan.weights:
        gain = money(trade.expected_active, outlook.currency, "+")
        yield (
            f"If the forecast comes true, the return over the benchmark is "
            f"{trade.expected_active_bp:+z.1f} bp ({gain}) in {span}, after costs."
        )


def journal_columns(outlook: Outlook) -> dict[str, Column]:
    return {
        "kind": Column("Kind", help="Only an issued forecast was recorded before its outcome could be known"),
        "horizon": Column(f"{outlook.unit.title()}s", "d"),
        "entries": Column("Entries", "d"),
        "scored": Column("Scored", "d"),
        **pick("rmse_ratio", "coverage"),
        "plans_scored": Column("Plans scored", "d"),
        "plans_bp": Column("Plans earned, bp", "+z.1f", "In all, over the benchmark and after costs"),
    }


def _record(outlook: Outlook) -> list[Markup | None]:
    horizon = {"horizon": Column(f"{outlook.unit.title()}s", "d")}
    scores = {"period": Column("Period"), **horizon, "n": Column("Forecasts", "d")}
    scores |= pick(
        "timing_ir", "timing_p", "rmse_ratio", "dm_p", "rmse_ratio_forward", "direction", "coverage"
    )
    judged = []
    if verdict := outlook.verdict:
        statistics = details("The statistics behind that", bullets([*verdict.caveats, *verdict.statistics]))
        judged = [paragraph(verdict.headline), pairs(verdict.findings), statistics]
    return [
        *judged,
        table(outlook.record, scores, caption="In the backtest") if len(outlook.record) else None,
        None
        if outlook.journal is None
        else table(outlook.journal, journal_columns(outlook), caption="In the journal"),
    ]
