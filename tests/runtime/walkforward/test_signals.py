"""Signals from end to end: what they learn, what they never see, and what happens when they are lacking."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import curvezoo
from curvezoo.compiler.spec import Spec
from curvezoo.runtime.config.packaged import PACKAGED
from curvezoo.runtime.markets.calendar import Calendar
from curvezoo.runtime.walkforward.signals import fit_signals
from curvezoo.zoo import registry
from curvezoo.zoo.priors import Prior
from curvezoo.zoo.signals.calendar import Events, MonthEnd
from tests.helpers import curve_frame, market, write_models
from tests.real_markets import MARKETS, download_folder
from tests.runtime.evaluation.helpers import daily_market, market_of

VOLATILITY = 0.04
PLAN = ["origin", "date", "duration"]


def planted(size, weeks=2000):
    """A random walk whose yields fall by `size` standard deviations on each month's last two weekdays."""
    daily = daily_market(0, weeks).daily
    left = daily.groupby(daily.index.to_period("M")).cumcount(ascending=False)
    falls = np.cumsum((left < 2) - (left < 2).mean())
    daily = daily.sub(size * VOLATILITY * falls - 8, axis=0)
    return market_of(daily.to_numpy()[4::5], daily=daily)


def fitted(market, prior=None, signal=None):
    prior = prior and Prior(("x",), (date(2001, 1, 1),), {"month_end": (prior,)})
    return fit_signals(Spec(signals={"month_end": signal or MonthEnd()}, signal_prior=prior), market)


def test_a_weight_is_the_least_squares_slope_drawn_towards_the_prior():
    market = planted(0.3)
    fall = -market.daily["10Y"].diff().dropna() / VOLATILITY
    at_end = fall.groupby(fall.index.to_period("M")).cumcount(ascending=False) < 2
    own, years = (fall - fall.expanding().mean())[at_end].mean(), len(fall) / 252
    for prior in (None, 0.1):
        expected = (10 * (prior or 0) + years * own) / (10 + years)
        assert fitted(market, prior).weights[-1, 0] == pytest.approx(expected, abs=0.01)


def test_a_prior_counts_only_from_its_date():
    market = planted(0.3, 200)
    differs = fitted(market, 0.2).weights[:, 0] != fitted(market).weights[:, 0]
    assert market.curve.index[differs][0] == pd.Timestamp("2001-01-05")


def test_costs_and_a_contrary_record_switch_a_signal_off():
    found = fitted(planted(0.3), 0.1)
    # Two trades earn two days' returns, so a basis point of cost takes one from each day's return.
    duration_bp = 100 * found.volatility[-1] * 6
    assert found.weights[-1, 0] - found.net_weights(1)[-1, 0] == pytest.approx(1 / duration_bp, rel=0.35)
    assert found.net_weights(20)[-1, 0] == 0
    contrary = fitted(planted(-0.2), 0.1).weights[:, 0]
    assert contrary[60] > 0 and not contrary[-500:].any()


def test_events_of_unknown_direction_may_earn_a_negative_weight():
    market = planted(-0.3)
    ends = market.daily.index.to_series().groupby(market.daily.index.to_period("M")).max()
    assert fitted(market, signal=Events(dates=tuple(ends.dt.date))).weights[-2, 0] < -0.15


def test_a_backcast_is_not_the_markets_own_record():
    market = planted(0.3, 600)
    found = fitted(replace(market, backcast_until=market.curve.index[400]))
    assert not found.weights[:401].any() and found.weights[-1, 0] > 0


@pytest.mark.parametrize("cut", ["2004-10-27", "2004-11-26", "2005-05-27"])
def test_cutting_the_data_in_mid_month_changes_no_plan_made_before_the_cut(cut):
    """The last two cuts make a Friday the month's last row, though the calendar has more days to come."""
    calendar, curve = "UnitedStates.GovernmentBond", curve_frame()
    curve = curve[Calendar(calendar).is_open(curve.index)]
    rewritten = curve.drop(curve[cut:].index[1:4])
    rewritten.loc[rewritten.index > cut] += 0.3
    settings = {"market.calendar": calendar, "forecast.follow": "model", "end": cut}

    whole, other = (
        curvezoo.run(**market(each, **settings | {"end": None})).plan.query("model == 'default'")[PLAN]
        for each in (curve, rewritten)
    )
    pd.testing.assert_frame_equal(whole[whole.origin <= cut], other[other.origin <= cut], check_exact=True)
    assert not whole.equals(other)

    outlook = curvezoo.forecast(**market(curve[:cut], **settings))
    firm, made = outlook.plan.table().query("~provisional"), whole[whole.origin == outlook.origin]
    assert list(firm.date) == list(made.date) and list(firm.duration) == list(made.duration)
    assert len(firm) > 1 or cut == "2004-10-27"


def test_later_prices_change_no_earlier_plan():
    whole, cut = (
        curvezoo.run(start="2019-01-01", end=end, workers=1).plan.query("model == 'default'")[PLAN]
        for end in (None, "2020-03-18")
    )
    pd.testing.assert_frame_equal(cut, whole[: len(cut)], check_exact=True)


@dataclass(frozen=True)
class Tomorrow(curvezoo.Signal):
    kind = title = "tomorrow"

    def compute(self, evidence, origins, days):
        rates = evidence.curves.rates[:, -1]
        return np.sign(rates[origins] - rates[np.minimum(origins + 1, len(rates) - 1)])


def test_a_users_signal_that_looks_ahead_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setitem(registry.parts("signal"), "tomorrow", Tomorrow)
    folder = write_models(tmp_path, leaky={"forecaster": {"kind": "rw"}, "signals": {"tomorrow": None}})
    with pytest.warns(UserWarning, match="leaky failed: the signal tomorrow .* looks ahead"):
        result = curvezoo.study(**market(), config_dir=folder, models=["leaky", "default"])
    assert "default" in set(result.leaderboard.model)


def test_a_bare_curve_runs_and_what_is_lacking_is_named_first():
    weekly = curve_frame().iloc[4::5]
    result = curvezoo.run(market=weekly, workers=1)
    assert "left out: equities (the market has no series EQUITIES); commodities" in result.verdict
    assert "The data is not daily" in result.verdict
    plan = result.plan.query("model == 'default'")
    assert (plan.date == plan.origin).all() and plan.duration.nunique() > 10

    monthly = curve_frame(days=4000).resample("ME").last()
    assert "month_end (monthly curves cannot" in curvezoo.run(market=monthly, workers=1, horizon=1).verdict


def test_a_users_own_prices_and_events(tmp_path):
    curve = curve_frame()
    gold = pd.DataFrame({"gold": np.exp(curve["5Y"] / 10)})[:"2005-01-31"]
    meetings = tmp_path / "meetings.csv"
    meetings.write_text("Meetings\n" + "".join(f"{day:%d.%m.%Y}\n" for day in curve.index[9::30]))
    signals = {"gold": {"kind": "price_return", "series": "gold"}, "events": {"path": meetings}}
    settings = {"market": {"curve": curve, "macro": gold}, "model.signals": signals, "workers": 1}
    outlook = curvezoo.forecast(**settings, end="2005-02-25")
    assert {"gold", "events", "month_end"} <= set(outlook.plan.weights)
    assert (
        "gold (gold has no recent price)" in curvezoo.forecast(**settings, end="2005-03-04").plan.cautions[0]
    )
    with pytest.raises(curvezoo.CurvezooError, match="transform=growth: must be level"):
        curvezoo.run(**settings | {"market.series.gold": {"transform": "growth"}})


def test_a_study_lends_no_model_the_signals_of_another():
    result = curvezoo.study("model.signals.month_end.days=3", **market(), models=["default", "short_end"])
    specs = result.manifest["config"]["models"]
    assert specs["default"]["signals"]["month_end"]["days"] == 3 and not specs["short_end"]["signals"]
    alone = curvezoo.study(**market(), models=["short_end"]).positions.query("model == 'short_end'")
    beside = result.positions.query("model == 'short_end'")
    pd.testing.assert_frame_equal(
        *(each.reset_index(drop=True) for each in (alone, beside)), check_exact=True
    )
    assert not result.plan.query("model != 'default'").duplicated(["model", "period", "origin"]).any()


def test_priors_are_estimated_again_and_take_the_place_of_those_that_ship(tmp_path):
    early, late = (curvezoo.priors(end=end, out=tmp_path / end) for end in ("2004-12-31", "2010-06-30"))
    pd.testing.assert_frame_equal(early.tables["signals"], late.tables["signals"][:"2004"])
    assert late.tables["signals"]["month_end"].iloc[-1] == pytest.approx(0.2, abs=0.08)
    used = curvezoo.run(config_dir=late.out, start="2024-01-01", workers=1).manifest["config"]["model"]
    assert used["signal_prior"]["markets"] == ["demo"] and used["signal_prior"]["until"][-1] == "2010-06-25"


def test_the_shipped_priors_are_what_the_documented_command_gives(data_dir, tmp_path):
    curvezoo.priors(markets=list(MARKETS), end="2014-11-28", data_dir=download_folder(data_dir), out=tmp_path)
    made, shipped = (pd.read_csv(folder / "priors/signals.csv") for folder in (tmp_path, PACKAGED))
    pd.testing.assert_frame_equal(made, shipped, atol=2e-4)
