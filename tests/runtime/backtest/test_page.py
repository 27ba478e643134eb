from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from curvezoo.runtime.backtest.page import study_report
from tests.runtime.evaluation.helpers import assessed, contenders, daily_market, entry, wandering

NAME = "</script><a href='#x'><b>Q&A</b></a>"
PERIODS = {"validation": np.arange(110, 396), "test": np.arange(400, 690), "live": np.arange(694, 696)}


def report(market, entries, select=True, **strategy):
    result = assessed(market, entries, select, **strategy)
    return study_report(market, result, settings={"market": {"name": NAME}}, notes=["A caveat."]).decode()


@pytest.fixture(scope="module")
def html():
    about = {"notes": ("Read as percent.",), "inputs": {NAME: "ab12"}}
    market = wandering(0, simulated=True, diagnostics={"Fit": pd.DataFrame({"r2": [0.9]}, ["3M"])}, **about)
    entries = contenders(market, 6, PERIODS, insight=0.2, intervals=True)
    named = [replace(item, model=NAME, title=NAME) if item.model == "m06" else item for item in entries]
    return report(replace(market, title=NAME), named)


def test_the_verdict_comes_first_and_every_caveat_shows(html):
    expected = [
        "Simulated market",
        "Skill: ",
        "<h2>Leaderboard",
        "Hindsight: ",
        "A caveat.",
        "Read as percent.",
    ]
    places = [html.index(text) for text in expected]
    assert places == sorted(places)
    assert NAME not in html
    assert len(html.encode()) < 8e6


def test_a_winner_that_is_not_recommended_is_labelled():
    market = wandering(1)
    assert "is not recommended" in report(market, contenders(market, 1, PERIODS, insight=-0.2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("select", [False, True])
@pytest.mark.parametrize("models", [0, 1])
@pytest.mark.parametrize(
    "market",
    [wandering(0, 60, tenors=("10Y",), freq="ME", per_year=12), daily_market(0, 60)],
    ids=["monthly", "daily"],
)
def test_the_smallest_runs_have_a_report(market, models, select):
    entries = [entry(market, "rw", [58], 0, "validation", 1), entry(market, "m", [58], 0.1, "validation", 1)]
    page = report(market, entries[: models + 1], select, carry=1)
    assert "Carry and trend alone" in page
    assert "Simulated market" not in page
