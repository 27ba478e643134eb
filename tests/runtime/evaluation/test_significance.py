import numpy as np
import pytest
import statsmodels.api as sm

from curvezoo.runtime.evaluation import significance
from curvezoo.runtime.evaluation.bootstrap import ir_interval, rmse_ratio_interval

MARKETS, ORIGINS, HORIZON, PAST = 1000, 520, 4, 200


def random_walks(insight=0.0):
    """Each (markets, 1, origins): changes over the horizon and the next week, and three kinds of call."""
    rng = np.random.default_rng(0)
    level = np.cumsum(rng.normal(size=(MARKETS, 1, PAST + ORIGINS + HORIZON)), -1)
    now = np.arange(PAST, PAST + ORIGINS)
    moved = level[..., now + HORIZON] - level[..., now]
    other = np.cumsum(rng.normal(size=level.shape), -1)
    calls = {
        "noise": 0.05 * (other[..., now] - other[..., now - 12]) + insight * moved,
        "momentum": 0.05 * (level[..., now] - level[..., now - 26]),
        "reversion": 0.05 * (np.cumsum(level, -1)[..., now] / (now + 1) - level[..., now]),
    }
    return moved, level[..., now + 1] - level[..., now], calls


def rejections(called, moved, step):
    duration, excess = -np.tanh(called[:, 0]), -step[:, 0]
    timing = significance.centred(duration) * excess
    p = {
        "dm": significance.diebold_mariano(called, moved, HORIZON)[:, 0],
        "cw": significance.clark_west(called, moved, HORIZON)[:, 0],
        "direction": significance.slope_test(np.sign(called), np.sign(moved), HORIZON)[:, 0],
        "timing": significance.timing_test(timing, significance.timing_ex_ante(duration, excess, 0 * timing)),
        "naive timing": significance.mean_test(timing, 1),
    }
    return {name: (values < 0.05).mean() for name, values in p.items()}


def test_with_nothing_to_forecast_the_tests_keep_to_their_rate():
    moved, step, calls = random_walks()
    rates = {kind: rejections(called, moved, step) for kind, called in calls.items()}
    # 1.4 points is two standard errors of a rate of 5% over these markets.
    assert all(rate[name] <= 0.064 for rate in rates.values() for name in ("dm", "direction", "timing"))
    assert 0.03 <= rates["noise"]["cw"] <= 0.064
    assert rates["reversion"]["cw"] < 0.11
    assert rates["reversion"]["naive timing"] > 0.2


def test_they_find_a_planted_signal():
    moved, step, calls = random_walks(insight=0.06)
    assert min(rejections(calls["noise"], moved, step).values()) > 0.9


@pytest.mark.parametrize("width", [1, 4, 30])
def test_the_deviation_is_statsmodels(width):
    values = 0.2 + np.convolve(np.random.default_rng(1).normal(size=300), np.ones(4), "valid")
    fit = sm.OLS(values, np.ones(len(values))).fit(cov_type="HAC", cov_kwds={"maxlags": width - 1})
    assert significance.hac_deviation(values - values.mean(), width) == pytest.approx(
        len(values) * fit.bse[0]
    )


def test_clark_west_is_the_adjusted_difference_in_squared_errors():
    called, moved = np.random.default_rng(2).normal(size=(2, 1, 200))
    adjusted = moved**2 - ((moved - called) ** 2 - called**2)
    assert significance.clark_west(called, moved, 4)[0] == pytest.approx(
        significance.mean_test(adjusted[0], 4)
    )


@pytest.mark.parametrize("horizon", [1, 4])
def test_centring_on_the_past_is_balanced_and_causal(horizon):
    calls = np.random.default_rng(3).normal(size=50)
    weights = significance.centred_on_past(calls, horizon)
    assert weights.sum() == pytest.approx(0)
    calls[30:] += 5
    assert (significance.centred_on_past(calls, horizon)[:30] == weights[:30]).all()


def test_constant_calls_and_short_samples_have_no_p_value():
    moved = np.random.default_rng(4).normal(-1, 1, (1, 200))
    assert np.isnan(significance.slope_test(np.full((1, 200), -0.1), moved, 4)).all()
    assert np.isnan(significance.mean_test(moved[:, :39], 4)).all()


def test_bootstrap_intervals_cover_the_truth_nine_times_in_ten():
    rng = np.random.default_rng(5)
    low, high = ir_interval(rng.normal(0.5 / 52**0.5, 1, (500, 520)), 52, 4, seed=0)
    assert ((low < 0.5) & (high > 0.5)).mean() == pytest.approx(0.9, abs=0.04)
    covered = []
    for seed in range(400):
        moved, noise = (np.convolve(draw, np.ones(4), "valid") for draw in rng.normal(size=(2, 400)))
        low, high = rmse_ratio_interval((moved + 0.75 * noise)[None, None], moved[None], 4, seed)[:, 0, 0]
        covered.append(low < 1.25 < high)
    assert np.mean(covered) == pytest.approx(0.9, abs=0.04)
