import numpy as np
import pytest

from curvezoo.runtime.backtest.page import study_report
from curvezoo.runtime.config.strategy import StrategyConfig
from curvezoo.runtime.evaluation.accuracy import direction
from curvezoo.runtime.evaluation.trading import timing_ir
from curvezoo.runtime.portfolio.assets import prepare
from curvezoo.runtime.portfolio.rule import Rule
from tests.runtime.evaluation.helpers import assessed, contenders, daily_market

MARKET = daily_market(0, weeks=2080)
PERIODS = {"validation": np.arange(927, 1440), "test": np.arange(1444, 1975), "live": np.arange(1979, 2075)}


def assess_and_report(entries, select):
    return study_report(MARKET, assessed(MARKET, entries, select), settings={}, notes=[])


@pytest.mark.parametrize("models", [80, 400])
def test_study(benchmark, models):
    entries = contenders(MARKET, models, PERIODS, intervals=True)
    assert len(benchmark.pedantic(assess_and_report, (entries, True), rounds=3)) < 6e6 + 15e3 * models


def test_run(benchmark):
    entries = contenders(MARKET, 1, {"test": PERIODS["test"]}, intervals=True)
    assert b"m01" in benchmark(assess_and_report, entries, False)


def test_screen_of_one_trial(benchmark):
    strategy, origins = StrategyConfig(), PERIODS["validation"]
    rule, rates = Rule(prepare(MARKET, strategy), strategy, 4), MARKET.curve.to_numpy()
    trial = contenders(MARKET, 1, {"validation": origins})[1]
    scores = benchmark(
        lambda: (
            direction(trial.expected.forecast, rates[origins], rates[origins + 4]),
            timing_ir(rule, trial),
        )
    )
    assert np.isfinite(scores).all()
