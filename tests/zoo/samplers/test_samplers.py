"""Samplers against closed forms, and their quantiles against their own paths."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from curvezoo.zoo.contract import Sampler
from curvezoo.zoo.curves import Curves
from curvezoo.zoo.observations import Observations
from curvezoo.zoo.registry import parts
from curvezoo.zoo.samplers.elliptical import fading_sum
from curvezoo.zoo.samplers.historical import Historical
from curvezoo.zoo.samplers.reverting import Reverting
from curvezoo.zoo.samplers.riskmetrics import RiskMetrics
from tests.zoo.specs import kinds

YEARS = np.array([0.25, 2, 10])
DAILY = np.array([[9, 6, 3], [6, 25, 20], [3, 20, 25]]) * 1e-4
SERIES = np.column_stack([np.eye(3), [0, -1, 1]])
LEVELS = np.array([0.01, 0.05, 0.3, 0.95])


def observed(moves):
    rates = 3 + np.cumsum(moves, axis=0)
    known = np.arange(5, len(rates) + 1, 5)
    return Observations(Curves(rates[known - 1], YEARS), rates, np.arange(len(rates)) / 5, known)


def walk(days=2000, seed=0):
    return np.random.default_rng(seed).multivariate_normal(np.zeros(3), DAILY, days)


def newest(sampler, past, step, levels=LEVELS):
    return sampler.quantiles(past, np.array([len(past.curves) - 1]), step, SERIES, np.array(levels))[0]


def test_fading_sums_equal_the_recursion_over_thousands_of_half_lives():
    rng = np.random.default_rng(0)
    values, ticks = rng.normal(size=(4000, 2)), rng.uniform(0, 1, 4000)
    expected, total = [], 0
    for value, tick in zip(values, ticks, strict=True):
        expected.append(total := total * 0.5**tick + value)
    np.testing.assert_allclose(fading_sum(values.T, np.cumsum(ticks)).T, expected, atol=1e-9)


def test_riskmetrics_is_the_exponentially_weighted_normal():
    past = observed(walk())
    variance = (pd.DataFrame(np.diff(past.rates, axis=0) @ SERIES) ** 2).ewm(alpha=0.06).mean().iloc[-1]
    expected = stats.norm.ppf(LEVELS[:, None], scale=np.sqrt(20 * variance))
    np.testing.assert_allclose(newest(RiskMetrics(), past, 4), expected)


def test_historical_simulation_repeats_recent_weeks():
    past = observed(walk())
    changes = np.diff(past.curves.rates, axis=0)[-104:]
    drawn = Historical().draw(Historical().fit(past), 2, 2000, np.random.default_rng(0))
    steps = np.diff(drawn, axis=1)[:, 0] + changes.mean(axis=0)
    assert {tuple(step) for step in steps.round(8)} == {tuple(change) for change in changes.round(8)}


@pytest.mark.parametrize("quantiles", [Historical.quantiles, Sampler.quantiles])
def test_simulated_quantiles_are_numpys_of_the_drawn_paths(quantiles):
    past, sampler, levels = observed(walk()), Historical(), np.append(LEVELS, [0, 1])
    ends = sampler.draw(sampler.fit(past.until(300)), 3, 4000, np.random.default_rng(300))[:, -1] @ SERIES
    (found,) = quantiles(sampler, past, np.array([300]), 3, SERIES, levels)
    np.testing.assert_allclose(found, np.quantile(ends - ends.mean(axis=0), levels, axis=0), atol=1e-12)


@pytest.mark.parametrize("step", [1, 26])
@pytest.mark.parametrize("kind", kinds("sampler"))
def test_paths_have_the_quantiles_that_the_sampler_states(kind, step):
    sampler, past = parts("sampler")[kind](), observed(walk())
    drawn = sampler.draw(sampler.fit(past), step, 40_000, np.random.default_rng(1))[:, -1] @ SERIES
    stated = newest(sampler, past, step)
    assert (np.abs(drawn.mean(axis=0)) < 0.02 * drawn.std(axis=0)).all()
    assert np.abs((drawn[:, None] < stated).mean(axis=0) - LEVELS[:, None]).max() < 0.02


@pytest.mark.parametrize("kind", kinds("sampler"))
def test_quantiles_at_an_origin_use_its_past_alone(kind):
    sampler, past, origins = parts("sampler")[kind](), observed(walk()), np.array([60, 199])
    np.testing.assert_array_equal(
        *(sampler.quantiles(seen, origins, 4, SERIES, LEVELS) for seen in (past, past.until(199)))
    )


@pytest.mark.parametrize("every", [1, 5, 20], ids=["daily", "weekly", "monthly"])
def test_the_default_covers_a_random_walk_however_often_it_is_observed(every):
    daily = observed(walk(40_000))
    past = daily
    if every > 1:
        past = Observations.of_rows(Curves(daily.rates[::every], YEARS, {5: 52, 20: 12}[every]))
    rates = past.curves.rates @ SERIES
    origins = np.arange(60, len(rates) - 1)
    (upper,) = Reverting().quantiles(past, origins, 1, SERIES, np.array([0.95])).swapaxes(0, 1)
    cover = (np.abs(rates[origins + 1] - rates[origins]) < upper).mean(axis=0)
    assert cover.min() > 0.86
    assert cover[2] < 0.93  # Shorter rates also allow for a change of policy, which this market never has.


def test_the_default_has_fat_tails_and_keeps_the_tenors_co_movement():
    sampler = Reverting(half_life=520)
    drawn = sampler.draw(sampler.fit(observed(walk(8000))), 1, 50_000, np.random.default_rng(0))[:, 0]
    assert stats.t.fit(drawn[:5000, 2], floc=0)[0] == pytest.approx(5, abs=1)
    scale = np.sqrt(np.diag(DAILY))
    np.testing.assert_allclose(np.corrcoef(drawn.T), DAILY / np.outer(scale, scale), atol=0.06)


def test_volatility_reverts_after_a_storm_and_after_a_calm():
    def growth(last_quarter):
        moves = walk()
        moves[-65:] *= last_quarter
        week, year = (newest(Reverting(), observed(moves), step, [0.95])[0, 2] for step in (1, 52))
        return year / week / np.sqrt(52)

    assert growth(5) < 0.9 < 1.2 < growth(0.1)


def test_a_rate_that_has_always_been_pegged_may_still_move():
    past = observed(walk() * [0, 1, 1])
    assert newest(RiskMetrics(), past, 26, [0.95])[0, 0] == 0
    assert newest(Reverting(), past, 26, [0.95])[0, 0] > 0.25
    assert newest(Reverting(), observed(0 * walk()), 52, [0.95])[0, 0] > 0.15
