from collections.abc import Iterator
from dataclasses import replace
from math import ceil

from curvezoo.compiler.schema import ConfigError, choose_from
from curvezoo.compiler.spec import Spec
from curvezoo.runtime.commands.chosen import market_for, single
from curvezoo.runtime.config.settings import Settings
from curvezoo.runtime.explain.briefing import explain_briefing
from curvezoo.runtime.explain.coefficients import coefficients
from curvezoo.runtime.explain.contributions import contributions
from curvezoo.runtime.explain.explanation import Explanation, long_table
from curvezoo.runtime.explain.plan import plan_drivers
from curvezoo.runtime.explain.term_premium import has_term_premium, term_premium
from curvezoo.runtime.runs import output
from curvezoo.runtime.walkforward.model import FittedModel, fit
from curvezoo.runtime.walkforward.schedule import timeline
from curvezoo.zoo.contract import Engine
from curvezoo.zoo.errors import CurvezooError

MOST_ROWS = 20_000_000
"""The longest table of values that is made. It takes about 3 GB of memory."""


def explain(settings: Settings) -> Explanation:
    entry, config = single(settings), settings.explain
    if any(part.engine is Engine.PRETRAINED for leaf in entry.spec.leaves for part in leaf.parts):
        raise CurvezooError(
            f"{entry.name} cannot be explained: a pretrained model reads too many past rates for SHAP values"
        )
    market = market_for([entry], settings)
    tenor = (config.tenor or market.nearest_tenor(settings.strategy.maturity)).upper()
    if tenor not in market.curve:
        raise ConfigError(
            [f"explain.tenor={config.tenor}: no such tenor; {choose_from(tenor, market.curve.columns)}"]
        )
    walk = settings.walk(market.frequency)
    period, last = timeline(market, walk).required(settings.period, settings.start), len(market.curve) - 1
    output.reserve(settings.out)
    since = range(period.start, last + 1)
    spans = [since] if has_term_premium(entry.spec) else [period, since[-1:]]
    (model,), outcome = fit([entry], spans, market, walk, settings.resources)
    _refuse_too_many_rows(model, period, config.every)
    origins = [*period[:: config.every], last]
    found = contributions(model, origins, config.background, settings.seed)
    table = long_table(found, origins, market)
    past = len(table) - len(table) // len(origins)
    notes = [*market.notes, *_notes(entry.spec, found.exact)]
    result = Explanation(
        entry.name,
        entry.spec.words,
        market.simulated,
        settings.period,
        tenor,
        table.iloc[past:].reset_index(drop=True),
        table.iloc[:past],
        notes,
        output.manifest("explain", settings, market, notes=notes, exact=found.exact, fits=outcome.fits()),
        coefficients=coefficients(model, list(market.curve.columns)),
        term_premium=term_premium(model, market.curve, since),
        plan=plan_drivers(market, settings.strategy, model.forecast(since[-1:])),
    )
    result = replace(result, briefing=explain_briefing(result, market, walk.horizon))
    if settings.out is None:
        return result
    from curvezoo.runtime.explain.page import explain_page

    files = {
        "shap.parquet": table,
        "newest.csv": result.newest,
        "importance.csv": result.importance.reset_index().assign(simulated=market.simulated),
        "report.html": explain_page(result, market),
    }
    for name in ("coefficients", "term_premium", "plan"):
        if (extra := getattr(result, name)) is not None:
            files[f"{name}.csv"] = extra.assign(simulated=market.simulated)
    return replace(result, out=output.save(settings.out, files, result.manifest))


def _refuse_too_many_rows(model: FittedModel, period: range, every: int) -> None:
    walk, block = model.walks[model.horizon], model.timeline.block_of(period.start)
    inputs = sum(len(walk.pipeline(place, block).inputs) for place in walk.spec.pipelines)
    tenors, origins = len(walk.panel.curves.years), len(period[::every])
    most = max(1, MOST_ROWS // (tenors * inputs) - 1)  # The newest forecast is explained too.
    if origins > most:
        raise CurvezooError(
            f"{origins} origins, {tenors} tenors and {inputs} inputs would make more than {MOST_ROWS:,} rows "
            f"of SHAP values. Explain fewer origins, with explain.every={ceil(len(period) / most)}"
        )


def _notes(spec: Spec, exact: bool) -> Iterator[str]:
    yield "SHAP values say what the model responds to, not what moves the market."
    if not exact:
        yield "With so many inputs the values are sampled. They still add up."
    if spec.combiner:
        yield "Each model's values count by its weight in the combination on that origin."
