"""The report of `explain`."""

import pandas as pd
from markupsafe import Markup

from curvezoo.runtime.explain.coefficients import coefficients_section
from curvezoo.runtime.explain.explanation import PLAN_CAPTION, Explanation
from curvezoo.runtime.explain.term_premium import term_premium_section
from curvezoo.runtime.markets.market import Market
from curvezoo.runtime.report.charts import BLUE, GREY, ORANGE, PALETTE, Chart, bars, chart, line, points
from curvezoo.runtime.report.page import Section, details, grid, page
from curvezoo.runtime.report.tables import Column, table

BARS, LINES = 12, 6
"""How many inputs a chart names."""
INPUTS = {
    "input": Column("Input"),
    "value": Column("Value", ".4g"),
    "mean": Column("Typical", ".4g", "Its mean over the background"),
    "move_bp": Column("Effect, bp", "+z.2f"),
}


def explain_page(result: Explanation, market: Market) -> bytes:
    tenor, importance = result.tenor, result.importance
    by_tenor = 100 * result.newest.pivot_table("move", "tenor", "input", sort=False)
    today = by_tenor.loc[tenor].sort_values(key=abs, ascending=False, kind="stable")
    past = result.history[result.history["tenor"] == tenor]
    by_date, values = (past.pivot(index="origin", columns="input", values=name) for name in ("move", "value"))
    by_date = 100 * by_date[importance.index]
    colors = dict(
        zip(dict.fromkeys([*today.index[:LINES], *by_date.columns[:LINES]]), 2 * PALETTE[:-1], strict=False)
    )

    stacked = _leaders(by_tenor[today.index], LINES)
    newest = [
        grid(
            effects_chart(result),
            chart(
                "Across the curve",
                *(bars(stacked.index, stacked[name], name, colors.get(name, GREY)) for name in stacked),
                y="Basis points",
                height=380,
                layout={"barmode": "relative"},
            ),
        ),
        details("Every input", grid(table(result.shown, INPUTS))),
    ]
    paths = _leaders(by_date, LINES)
    period = [
        grid(
            _bars(
                f"Mean absolute effect on {tenor}",
                importance[tenor].iloc[:BARS],
                BLUE,
                f"Over {len(by_date)} origins.",
            ),
            table(
                importance.reset_index(),
                {"input": INPUTS["input"]} | {name: Column(name, ".1f") for name in importance},
                caption="Mean absolute effect by tenor, in bp",
            ),
        ),
        chart(
            f"Effects on {tenor} over time",
            *(line(paths.index, paths[name], name, colors.get(name, GREY)) for name in paths),
            y="Basis points",
            level=0,
            height=380,
        ),
        grid(
            *(
                chart(
                    name,
                    points(values[name], by_date[name], "", colors[name], size=4),
                    x="Its value",
                    y=f"Effect on {tenor}, bp",
                    level=0,
                    height=220,
                )
                for name in by_date.columns[:4]
            )
        ),
    ]
    return page(
        f"What moves {result.name}",
        [
            Section("The model's own plan", [_plan_table(result.plan)]),
            term_premium_section(result.term_premium, tenor),
            coefficients_section(result.coefficients),
            Section(f"The {result.period} period", period),
        ],
        briefing=result.briefing,
        opening=newest,
        market=market,
        notes=[f"The model is {result.name}: {result.title}.", *result.notes],
        settings=result.manifest["config"],
    )


def effects_chart(result: Explanation) -> Chart:
    effects = result.shown.set_index("input")["move_bp"].sort_values(key=abs, ascending=False, kind="stable")
    effects = effects.iloc[: max((effects.abs() > 1e-6).sum(), 1)]
    note = "Orange raises the forecast, and blue lowers it. The bars add up to the forecast change."
    return _bars(f"What moves {result.tenor}", effects, ORANGE, note)


def _plan_table(plan: pd.DataFrame | None) -> Markup | None:
    if plan is None:
        return None
    columns = {"date": Column("At the close on"), "duration": Column("Duration", ".2f")}
    columns |= {name: Column(name.replace("_", " ").capitalize(), "+z.2f") for name in plan.columns[2:]}
    return table(plan.assign(date=plan["date"].dt.strftime("%Y-%m-%d, %A")), columns, caption=PLAN_CAPTION)


def _leaders(effects: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return the first columns, and the sum of the rest."""
    rest = effects.iloc[:, count:]
    return effects.iloc[:, :count].assign(**{"all others": rest.sum(axis=1)} if rest.shape[1] else {})


def _bars(title: str, effects: pd.Series, positive: str, note: str) -> Chart:
    shown = _leaders(effects.to_frame().T, BARS).iloc[0]
    marker = {"color": [positive if value > 0 else BLUE for value in shown]}
    trace = bars(shown, shown.index) | {"marker": marker}
    return chart(title, trace, x="Basis points", note=note, height=380)
