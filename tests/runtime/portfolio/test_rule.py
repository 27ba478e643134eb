from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
import yaml

import curvezoo.conf
from curvezoo.runtime.config.strategy import RuleConfig, StrategyConfig
from curvezoo.runtime.portfolio.assets import prepare
from curvezoo.runtime.portfolio.rule import CURVE, Rule
from tests.runtime.evaluation.helpers import (
    against_random_walk,
    daily_market,
    entry,
    market_of,
    opinion,
    wandering,
)

ORIGINS = np.arange(120, 280)
VIEWS = opinion(np.random.default_rng(0), len(ORIGINS), 0.05)
EVERYTHING = {"band": 0.4, "tracking_error": 1.0, "carry": 1.0, "trend": 0.5}


def rule_for(market, **settings):
    strategy = StrategyConfig(**settings)
    return Rule(prepare(market, strategy), strategy, 4)


def targets(market, views=VIEWS, model="m", **settings):
    rule = rule_for(market, **settings)
    return rule.targets(rule.strength(entry(market, model, ORIGINS, views)), ORIGINS)[:, 0]


def test_the_default_file_holds_the_defaults():
    text = (Path(curvezoo.conf.__file__).parent / "strategy" / "default.yaml").read_text()
    assert msgspec.convert(yaml.safe_load(text), StrategyConfig) == StrategyConfig()


@pytest.mark.parametrize(
    "wrong", [{"lower": 8}, {"benchmark": 9}, {"band": 3}, {"window": 2}, {"maturity": 999}]
)
def test_settings_that_cannot_work_are_named(wrong):
    (problem,) = StrategyConfig(**wrong).problems()
    assert problem.startswith("{}={}:".format(*next(iter(wrong.items()))))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("linear", [9, 7, 5, 4.5, 4]),
        ("step", [9, 5, 5, 5, 4]),
        ("tanh", [5 + 4 * np.tanh(2), 5 + 4 * np.tanh(0.5), 5, 5 - np.tanh(0.5), 5 - np.tanh(2)]),
    ],
)
def test_each_rule_between_uneven_limits(kind, expected):
    rule = rule_for(wandering(0), rule=RuleConfig(kind, 0.5), lower=4, upper=9)
    made = entry(wandering(0), "m", ORIGINS[:5], 1e-4)
    wanted = np.array([-1, -0.25, 0, 0.25, 1]) * rule.volatility[ORIGINS[:5]]
    strengths = rule.reasons(made)[CURVE] * (wanted / rule.par_change(made))[:, None]
    assert rule.targets(strengths, ORIGINS[:5])[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize("settings", [{}, EVERYTHING])
def test_a_position_knows_nothing_later_and_equals_the_backtest(settings):
    market = daily_market(1)
    full = against_random_walk(market, entry(market, "m", ORIGINS, VIEWS), **settings).positions
    for count in (1, 37, len(ORIGINS)):
        today = market.curve.index[ORIGINS[count - 1]]
        known = replace(market, curve=market.curve[:today], daily=market.daily[:today])
        position = rule_for(known, **settings).position(entry(known, "m", ORIGINS[:count], VIEWS[:count]))
        row = full.iloc[count - 1]
        assert (position.target, position.bond_weight) == (row["target_duration"], row["bond_weight"])


def test_fitting_error_is_no_signal():
    market = wandering(0)
    forecasts = entry(market, "m", ORIGINS, 0.2)
    assert not rule_for(market).par_change(forecasts.with_curves(fitted=forecasts.expected.forecast)).any()


def test_the_band_leaves_small_changes_alone():
    free, banded = targets(wandering(0)), targets(wandering(0), band=0.5)
    steps = np.abs(np.diff(banded, prepend=5))
    assert 0 < (steps > 0).sum() < len(steps)
    assert steps[steps > 0].min() > 0.5
    assert np.abs(banded - free).max() <= 0.5


def test_the_band_starts_from_the_present_duration_but_never_keeps_one_past_a_limit():
    market = wandering(0)
    rule = rule_for(market, band=0.5)
    assert rule.position(entry(market, "m", ORIGINS), present=5.3).target == 5.3
    assert rule.position(entry(market, "m", ORIGINS), present=5.6).target == 5
    assert rule.position(entry(market, "m", ORIGINS, -1), present=7.7).target == pytest.approx(7.5)


def test_the_tracking_error_limit_holds_in_the_event():
    market = wandering(0)
    always = entry(market, "m", np.arange(120, 690), -1)
    free, limited = (against_random_walk(market, always, tracking_error=limit) for limit in (None, 0.5))
    assert free.leaderboard["tracking_error"][0] > 1.2
    assert limited.leaderboard["tracking_error"][0] == pytest.approx(0.5, rel=0.1)


def test_carry_and_trend_lengthen_on_a_steep_or_falling_curve_but_not_for_the_random_walk():
    steep = market_of(wandering(0).curve.to_numpy() + np.linspace(0, 3, 7))
    assert (targets(steep, 0, carry=1) > 5).all()
    assert (targets(wandering(0, drift=-0.06), 0, trend=1) > 5).all()
    assert (targets(steep, 0, "rw", carry=1, trend=1) == 5).all()


def test_a_pegged_curve_and_a_wild_forecast_stay_within_the_limits():
    assert (targets(market_of(np.full((300, 7), 2.0)), 0.01) == 2.5).all()
    assert set(targets(wandering(0), np.sign(VIEWS) * 1e9)) == {2.5, 7.5}
