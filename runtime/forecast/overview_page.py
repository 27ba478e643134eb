"""The one page for several forecasts."""

from collections.abc import Sequence
from urllib.parse import quote

from markupsafe import Markup

from curvezoo.runtime.forecast.overview import Summary, overview_briefing, overview_table
from curvezoo.runtime.forecast.plan_page import staircase
from curvezoo.runtime.report.charts import chart
from curvezoo.runtime.report.columns import pick
from curvezoo.runtime.report.page import Section, callout, page, paragraph
from curvezoo.runtime.report.tables import Column, table

OVERVIEW = {
    "job": Column("Job"),
    "origin": Column("Curve of"),
    "advice": Column("Advice", ".2f", "The duration to hold, in years"),
    "follows": Column("Follows", help="The model, if its record shows timing skill; else the benchmark"),
    "expected_bp": Column("Expected bp", "+z.1f", "The plan's return over the benchmark, after costs"),
    "horizon": Column("In"),
    "n": Column("Forecasts", "d", "How many the record holds"),
    **pick("rmse_ratio", "timing_ir", "timing_p"),
    "verdict": Column("Verdict"),
}


def overview_page(summaries: Sequence[Summary]) -> bytes:
    made = [each for each in summaries if each.failure is None]
    plans = [staircase(each.steps, each.until, each.job) for each in made if each.row["follows"] == "model"]
    return page(
        "Forecasts",
        [Section(each.job, _details(each)) for each in made],
        briefing=overview_briefing(summaries),
        opening=[
            table(overview_table(summaries), OVERVIEW),
            chart("The plans", *plans, y="Duration in years") if plans else None,
        ],
    )


def _details(summary: Summary) -> list[Markup | None]:
    briefing = summary.briefing
    link = Markup('<p><a href="{}/report.html">The full report</a></p>').format(quote(summary.folder or ""))
    return [
        paragraph(briefing.subject),
        callout(briefing.headline, briefing.points, briefing.tone),
        link if summary.folder else None,
    ]
