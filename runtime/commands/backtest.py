"""What `run` and `study` share: they fit some entries, assess their forecasts and write the files."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial

import pandas as pd

from curvezoo.runtime.backtest.briefing import backtest_briefing
from curvezoo.runtime.backtest.result import Backtest, forecasts_table
from curvezoo.runtime.config.settings import Settings
from curvezoo.runtime.evaluation.assess import assess
from curvezoo.runtime.markets.market import Market
from curvezoo.runtime.portfolio.reach import refuse_long_bond
from curvezoo.runtime.report.briefing import remarks
from curvezoo.runtime.runs import output
from curvezoo.runtime.walkforward.entries import YARDSTICKS, Entry
from curvezoo.runtime.walkforward.model import FittedModel, fit, forecasts
from curvezoo.runtime.walkforward.spread import calibration_notes
from curvezoo.zoo.errors import CurvezooError


def backtest(
    command: str, entries: Sequence[Entry], periods: Mapping[str, range], market: Market, settings: Settings
) -> Backtest:
    refuse_long_bond(market, settings.strategy)
    output.reserve(settings.out)
    config = settings.walk(market.frequency)
    models, outcome = fit(entries, list(periods.values()), market, config, settings.resources)
    by_period, failures = {}, dict[str, str]()
    for period, origins in periods.items():
        by_period[period], failed = forecasts(models, origins)
        failures = failed | failures
    if failures and all(len(found) <= len(YARDSTICKS) for found in by_period.values()):
        raise CurvezooError("\n".join(f"{name} failed: {cause}" for name, cause in failures.items()))
    select = command == "study" and "validation" in periods
    strategy, phases = settings.strategy, settings.market.phases
    with ThreadPoolExecutor(1) as pool:  # Filling the table is NumPy's work, so it can use another core.
        filling = pool.submit(forecasts_table, by_period, market)
        assessment = assess(market, by_period, strategy, phases=phases, seed=settings.seed, select=select)
    notes = [*_notes(models, failures, list(settings.models)), *calibration_notes(config.horizon, market)]
    manifest = output.manifest(
        command,
        settings,
        market,
        notes=[*market.notes, *assessment.notes, *notes],
        verdict=str(assessment.verdict),
        failures=failures,
        fits=outcome.fits(),
    )
    table, folder = filling.result(), None
    plan = pd.concat([trading.plan() for trading in assessment.periods.values()], ignore_index=True)
    if settings.out is not None:
        from curvezoo.runtime.backtest.page import study_report

        files = {
            "forecasts.parquet": table,
            "leaderboard.csv": assessment.leaderboard,
            "positions.parquet": assessment.positions,
            "plan.parquet": plan,
            "report.html": partial(
                study_report, market, assessment, settings=manifest["config"], notes=notes
            ),
        }
        folder = output.save(
            settings.out, files | ({"selection.json": assessment.selection} if select else {}), manifest
        )
    briefing = backtest_briefing(market, assessment, remarks(manifest, market))
    return Backtest(
        assessment.leaderboard,
        table,
        assessment.positions,
        assessment.selection,
        manifest,
        folder,
        plan,
        briefing,
    )


def _notes(models: Sequence[FittedModel], failures: Mapping[str, str], asked: list[str]) -> Iterator[str]:
    for name, cause in failures.items():
        yield f"{name} failed, and is left out of the periods in which it did: {cause}"
    specs, rows = {model.entry.model: model.entry.spec for model in models}, models[0].timeline
    if left_out := [name for name in asked if name not in specs]:
        yield f"Left out, as no macro setting in this run suits them: {', '.join(left_out)}."
    tuned = {name: spec for name, spec in specs.items() if spec.trials}
    if tuned:
        who = ", ".join(tuned) if len(tuned) < 4 else f"{len(tuned)} models"
        yield f"The settings of {who} were chosen on validation data, which flatters validation scores."
    for day in rows.panel.dates[rows.test :][:1].tolist():
        for name, spec in tuned.items():
            if day <= (seen := max(tuning.until or date.min for tuning in spec.tunings)):
                yield f"{name} was chosen with data up to {seen}, which may flatter test scores."
