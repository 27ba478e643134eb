"""The report of `coupon`."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from curvezoo.runtime.config.coupon import VOLATILITIES
from curvezoo.runtime.coupon.result import CouponResult
from curvezoo.runtime.coupon.scenarios import MODELS
from curvezoo.runtime.coupon.scores import TITLES, advice
from curvezoo.runtime.report.charts import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, bars, chart, line, points
from curvezoo.runtime.report.page import Section, details, grid, page, pairs, paragraph
from curvezoo.runtime.report.tables import Column, table

LABELS = {name: title[0].upper() + title[1:] for name, title in TITLES.items()}
COLORS = dict(zip(TITLES, (GREY, ORANGE, BLUE, GREEN, PURPLE), strict=True))
ORIGINS = {"simulated": ": simulated market", "stand-ins": ": public stand-ins", "file": ""}
SCORES = {
    "model": Column("Model"),
    "n": Column("Days", "d"),
    "total_variance": Column("Total variance", ".2f", "Of the coupon's daily change, in bp²"),
    "msd": Column("MSD", ".2f", "Mean squared difference from the actual change, in bp²"),
    "explained": Column("Explained %", ".1f", "One less MSD over total variance"),
}
TESTS = {
    "p_constant_spread": Column("p, constant spread", ".3f", "Is it more accurate than the constant spread?"),
    "p_linear": Column("p, linear", ".3f", "Is it more accurate than the linear model?"),
}
ESTIMATED = {
    "turnover": "Prepayment speed with no incentive (CPR)",
    "peak": "Prepayment speed with a large incentive (CPR)",
    "volatility_response": "Response to quoted volatility",
}
ESTIMATES = {
    "name": Column("Setting"),
    "value": Column("Estimate", ".3f"),
    "standard_error": Column("Standard error", ".3f", "If the model is right and its errors are independent"),
}
SEARCH = {
    "model": Column("Model"),
    "features": Column("Features"),
    "hidden": Column("Units", "d"),
    "training": Column("Training %", ".2f", "Variance explained on the folds that it learned from"),
    "validation": Column("Validation %", ".2f", "Variance explained on the held-out fold"),
    "epochs": Column("Best epochs", help="One for each fold"),
}


def report(result: CouponResult) -> bytes:
    """Return the page as HTML."""
    sections = [
        Section("Scores", _scores(result)),
        Section("Choosing the network", _choice(result)),
        Section("What moves the coupon", _shap(result)),
        Section("Volatility", _volatility(result)),
        Section("Large shocks", _shocks(result)),
        Section("Market", _market(result)),
    ]
    config = result.manifest["config"]
    return page(
        f"The current coupon{ORIGINS[result.market.origin]}",
        sections,
        briefing=result.briefing,
        notes=result.manifest["notes"],
        settings={name: config[name] for name in ("coupon", "seed", "backend", "device", "start", "end")},
    )


def _scores(result: CouponResult) -> list[Markup | None]:
    scores, blocks = result.scores.assign(model=result.scores["model"].map(LABELS)), []
    for sample, columns, about in [
        ("test", SCORES | TESTS, "These days took part in no choice and no fit."),
        (
            "development",
            SCORES,
            "The models were fitted to these days, which flatters them.",
        ),
    ]:
        dates = result.predictions.loc[result.predictions["sample"] == sample, "date"]
        caption = f"{sample.capitalize()}, {dates.iloc[0]:%Y-%m-%d} to {dates.iloc[-1]:%Y-%m-%d}. {about}"
        if floor := result.manifest.get("noise_floor"):
            caption += f" The simulation's own rule has an MSD of {floor[sample]:.2f}."
        blocks.append(table(scores[scores["sample"] == sample], columns, caption=caption))
    about = (
        "The option-adjusted model values a prepayable mortgage on a short-rate lattice, at the spread that "
        "fits the day before. It is an open model, and is not MOATS."
    )
    return [*blocks, paragraph(about), _estimates(result)]


def _estimates(result: CouponResult) -> Markup | None:
    if (found := result.estimates).empty:
        return None
    caption = (
        "Estimated on the development days. These are the values that best explain the coupon's moves, "
        "and are no measure of what borrowers did."
    )
    return table(found.assign(name=found.index.map(ESTIMATED)), ESTIMATES, caption=caption)


def _choice(result: CouponResult) -> list[Markup | None]:
    tried = result.search.sort_values("validation", ascending=False)
    sizes = tried[(tried["model"] == "network") & (tried["features"] == " ".join(result.features))]
    sizes = sizes.sort_values("hidden")
    linear = result.scenarios.regressions["linear"]
    slopes = ", ".join(
        f"{name} {slope:.3f}" for name, slope in zip(linear.features, linear.state["slopes"], strict=True)
    )
    traces = [
        line(sizes["hidden"], sizes[part], part.capitalize(), color) | {"mode": "lines+markers"}
        for part, color in (("training", GREY), ("validation", BLUE))
    ]
    note = "With the chosen features, averaged over the folds. Dotted: the linear model's validation."
    return [
        pairs(
            {
                "Network": result.scenarios.regressions["network"].description,
                "Linear slopes": slopes,
            }
        ),
        chart("Explained variance", *traces, x="Hidden units", y="Percent", note=note, level=linear.score),
        details(f"All {len(tried)} models tried", table(tried, SEARCH, marked=list(tried["chosen"]))),
    ]


def _shap(result: CouponResult) -> list[Markup | None]:
    sizes = result.shap[list(result.features)].abs().mean().sort_values(ascending=False)
    each = [
        chart(
            name,
            points(result.market.changes[name], result.shap[name], color=BLUE, size=3),
            x="Move, bp",
            y="SHAP value, bp",
        )
        for name in sizes.index
    ]
    about = (
        "SHAP values share out the network's prediction for each day among its inputs. They add up to that "
        f"prediction less the one for a day on which nothing moves, {result.shap['base'].iloc[0]:.2f} bp."
    )
    return [
        paragraph(about),
        grid(chart("Mean absolute SHAP value", bars(sizes, sizes.index, color=BLUE), x="bp"), *each),
    ]


def _volatility(result: CouponResult) -> list[Markup | None]:
    levels, predictions = result.market.levels, result.predictions.set_index("date")
    name = next((name for name in ("vol1y10y", *VOLATILITIES) if name in levels), None)
    if name is None:
        return []
    spread = 100 * (levels["cc"] - levels["par10y"])
    charts = [_scatter("Spread over the 10-year rate", levels[name], spread, f"{name}, bp a year", GREY)]
    for model in (model for model in TITLES if model in predictions):
        residual = (predictions["actual"] - predictions[model]).dropna()
        moves = result.market.changes[name][residual.index]
        charts.append(
            _scatter(f"{LABELS[model]}: residual", moves, residual, f"Change in {name}, bp", COLORS[model])
        )
    return [
        paragraph("A residual that follows the change in volatility is something its model misses."),
        grid(*charts),
    ]


def _scatter(title: str, x: pd.Series, y: pd.Series, label: str, color: str) -> Markup:
    note = f"Correlation {np.corrcoef(x, y)[0, 1]:.2f}, over all days" if x.std() > 0 and y.std() > 0 else ""
    return chart(title, points(x, y, color=color, size=3), x=label, y="bp", note=note)


def _shocks(result: CouponResult) -> list[Markup | None]:
    if (shocks := result.shocks).empty:
        return []
    charts = []
    for kind, rows in shocks.groupby("shock"):
        traces = [line(rows["size"], rows[model], LABELS[model], COLORS[model]) for model in MODELS]
        if len(far := rows[rows["outside"]]):
            traces.append(points(far["size"], far["network"], "Outside the training range", RED, size=8))
        charts.append(
            chart(f"All {kind} move", *traces, x="Shock, bp", y="Change in the coupon, bp", height=340)
        )
    columns = {"shock": Column("Shock to"), "size": Column("Size, bp", "+g")}
    columns |= {model: Column(LABELS[model], "+.1f") for model in MODELS} | {
        "outside": Column("Training range")
    }
    has_line = result.scenarios.regressions["network"].has_line
    beyond = "only its line goes on rising" if has_line else "it understates the change"
    about = (
        "Each shock is one move from the last day. The network's tanh units level off beyond the moves that "
        f"they learned from, so {beyond} where a shock is flagged as outside that range. "
        + advice(result.scores)
    )
    flagged = shocks.assign(outside=np.where(shocks["outside"], "outside", "inside"))
    return [paragraph(about), grid(*charts), table(flagged, columns, marked=list(shocks["outside"]))]


def _market(result: CouponResult) -> list[Markup | None]:
    levels, days = result.market.levels, result.predictions
    rates = [line(levels.index, levels[name], name) for name in ("cc", "par10y")]
    spread = line(days["date"], days["oas"], color=GREEN)
    return [
        grid(chart("Levels", *rates, y="Percent"), chart("Fitted option-adjusted spread", spread, y="bp")),
        details("Inputs and their SHA-256", pairs(result.market.inputs)),
    ]
