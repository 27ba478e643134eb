"""How well each model explains the coupon's changes, and what the test days let one claim."""

import numpy as np
import pandas as pd

from curvezoo.runtime.evaluation.significance import LEVEL, mean_test
from curvezoo.runtime.evaluation.verdict import p_text

TITLES = {
    "constant_spread": "constant spread",
    "linear": "linear model",
    "network": "network",
    "option_adjusted": "option-adjusted model",
    "moats": "your MOATS predictions",
}
BASELINES = ("constant_spread", "linear")


def score(predictions: pd.DataFrame) -> pd.DataFrame:
    """A row a model and sample, from a column a model beside `sample` and `actual`. Squares are in bp².

    The p-values are one-sided Diebold-Mariano tests of a lower squared error than each baseline's.
    Development has none, as the models were fitted to it.
    """
    rows = []
    for sample, every in predictions.groupby("sample"):
        for model in (name for name in TITLES if name in predictions and every[name].notna().any()):
            days = every[every[model].notna()]
            squares = {name: ((days["actual"] - days[name]) ** 2).to_numpy() for name in (model, *BASELINES)}
            msd, variance = squares[model].mean(), days["actual"].var(ddof=0)
            row = {"model": model, "sample": sample, "n": len(days), "total_variance": variance, "msd": msd}
            row["explained"] = 100 * (1 - msd / variance) if variance else np.nan
            for baseline in BASELINES:
                tested = sample == "test" and model != baseline
                row[f"p_{baseline}"] = (
                    float(mean_test(squares[baseline] - squares[model], 1)) if tested else np.nan
                )
            rows.append(row)
    return pd.DataFrame(rows)


def beats(scores: pd.DataFrame, model: str, baseline: str) -> bool:
    return bool(_test(scores).loc[model, f"p_{baseline}"] < LEVEL)


def verdict(scores: pd.DataFrame) -> list[str]:
    """Sentences about the test days. The first is whether the network adds anything to a fitted slope."""
    test, sentences = _test(scores), []
    for model, baseline in [
        ("network", "linear"),
        ("network", "constant_spread"),
        ("linear", "constant_spread"),
        ("option_adjusted", "constant_spread"),
    ]:
        claim = "is more accurate than" if beats(scores, model, baseline) else "shows no gain over"
        p = test.loc[model, f"p_{baseline}"]
        evidence = "" if np.isnan(p) else f", {p_text(p)}"
        sentences.append(
            f"The {TITLES[model]} {claim} the {TITLES[baseline]} on the test days "
            f"(MSD {test.loc[model, 'msd']:.2f} against {test.loc[baseline, 'msd']:.2f} bp²{evidence})."
        )
    return sentences


def _test(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores["sample"] == "test"].set_index("model")
