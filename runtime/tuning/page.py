"""The page that `tune` writes: the verdict, the contenders, and the trials of each search."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from curvezoo.runtime.markets.market import Market
from curvezoo.runtime.report.charts import BLUE, GREY, INK, ORANGE, chart, line, points
from curvezoo.runtime.report.page import Section, details, grid, page, paragraph
from curvezoo.runtime.report.tables import Column, table
from curvezoo.runtime.tuning.result import TuningResult, trials_table
from curvezoo.runtime.tuning.search import Search
from curvezoo.runtime.tuning.space import Dimension

SCORES = {
    "mse": Column("MSE", ".4g", "Mean squared error on validation, which BOHB minimises"),
    "rmse": Column("RMSE", ".4f", "By tenor, then averaged; in percentage points"),
    "rmse_ratio": Column("RMSE ratio", ".3f", "To the random walk's. Below 1 is better than no forecast"),
    "direction": Column("Direction %", ".1f"),
    "timing_ir": Column("Timing IR", ".2f"),
    "arqp": Column("ARQP", ".4f", "RMSE, and a penalty for the largest errors in each fifth of the period"),
}
LABELS = {
    "model": Column("Model"),
    "macro": Column("Macro"),
    "contender": Column("Contender"),
    "winner": Column("Winner"),
    "current_rmse": Column("Current RMSE", ".4f", "Of the model as it was, with any tuned values"),
    "search_rmse": Column("Search's RMSE", ".4f", "Of the trial that the search chose"),
}
CONTENDERS = (
    "“current” is the model as it was, “untuned” is the same without its tuned values, and “search” is the "
    "trial that the search chose."
)
LOG_SCORES = {"yaxis": {"type": "log"}}


def tuning_report(result: TuningResult, market: Market, searches: Sequence[Search]) -> bytes:
    if len(result.summary) == 1:
        rows, caption = result.contenders, "The contenders, with the winner marked"
        scores = table(rows, LABELS | SCORES, caption=caption, marked=list(rows.won))
        sections = [Section(f"Search: {search.name}", list(_search(search))) for search in searches]
    else:
        scores = table(result.summary, LABELS | SCORES, caption="Each model's winner, with its scores")
        sections = [Section("Searches", [details(search.name, *_search(search)) for search in searches])]
    return page(
        "Tuning",
        sections,
        briefing=result.briefing,
        opening=[scores, paragraph(CONTENDERS)],
        market=market,
        settings=result.manifest["config"],
    )


def _search(search: Search) -> Iterator[Markup]:
    trials = trials_table([search])
    finalists = trials[trials.full_budget & (trials.error == "")]
    failed = trials.error[trials.error != ""]
    yield paragraph(
        f"{len(trials)} trials, {trials.model_based.sum()} of them from BOHB's model. "
        f"{len(finalists)} reached the full budget"
        + (f", and {len(search.screened)} of those passed the screens." if "arqp" in trials else ".")
        + (f" {len(failed)} failed; the first: {failed.iloc[0]}" if len(failed) else "")
    )
    if len(finalists):
        yield grid(_progress(trials), *(_against(dimension, trials) for dimension in search.dimensions))
        columns = (
            {"trial": Column("Trial", "d")} | SCORES | {d.key: Column(_short(d)) for d in search.dimensions}
        )
        finalists = finalists.sort_values("arqp" if "arqp" in finalists else "mse")
        caption = "Trials at the full budget, with the search's choice marked"
        yield table(finalists, columns, caption=caption, marked=list(finalists.chosen))


def _short(dimension: Dimension) -> str:
    return dimension.key.removeprefix("forecaster.")


def _progress(trials: pd.DataFrame) -> Markup:
    spent, best = trials.seconds.cumsum(), trials.mse.where(trials.full_budget, np.inf).cummin()
    return chart(
        "Best score over time",
        *_groups(spent, trials),
        line(spent, best, "Best at the full budget", INK),
        x="Seconds of trials",
        y="MSE",
        layout=LOG_SCORES,
    )


def _against(dimension: Dimension, trials: pd.DataFrame) -> Markup:
    values, allowed = trials[dimension.key], dimension.allowed
    if allowed.choices is None and not allowed.length:
        axis: dict[str, Any] = {"type": "log" if allowed.log else "linear"}
    else:
        values, axis = values.map(str), {"type": "category", "categoryorder": "category ascending"}
    return chart(
        f"Score against {dimension.key}",
        *_groups(values, trials),
        y="MSE",
        layout=LOG_SCORES | {"xaxis": axis},
    )


def _groups(x: pd.Series, trials: pd.DataFrame) -> Iterator[dict[str, Any]]:
    groups = [
        ("Stopped early", ~trials.full_budget, GREY, 5),
        ("Full budget", trials.full_budget & ~trials.chosen, BLUE, 6),
        ("The search's choice", trials.chosen, ORANGE, 10),
    ]
    for name, rows, color, size in groups:
        if rows.any():
            labels = [f"trial {number}" for number in trials.trial[rows]]
            yield points(x[rows].tolist(), trials.mse[rows], name, color, labels=labels, size=size)
