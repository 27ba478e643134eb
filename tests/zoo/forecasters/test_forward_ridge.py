"""The curve forecast of `default`, and its prior."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import curvezoo
from curvezoo.compiler.pipeline import Pipeline
from curvezoo.compiler.pooling import forecaster_prior
from curvezoo.compiler.spec import Spec
from curvezoo.runtime.config.compose import compose
from curvezoo.runtime.config.packaged import PACKAGED
from curvezoo.runtime.walkforward.entries import panel_of
from curvezoo.zoo.curves import forward_change
from curvezoo.zoo.features.past import Momentum
from curvezoo.zoo.forecasters.forward_ridge import ForwardRidge
from curvezoo.zoo.priors import Prior
from tests.helpers import curve_frame, market, panel
from tests.real_markets import MARKETS, real_market


def spec_of(**settings):
    return Spec(features={"momentum": Momentum((4,), (24,))}, forecaster=ForwardRidge(**settings))


def newest_change(spec, data, horizon=4):
    history = Pipeline(spec, {}, data, horizon).history
    return spec.forecaster.predict(spec.forecaster.fit(history, None), history.x[-1:])[0]


def test_it_is_a_weighted_ridge_on_what_forward_rates_miss():
    data, tenor = panel(), 2
    rates, years = pd.DataFrame(data.curves.rates), data.curves.years
    momentum = rates[2].diff(4)[4:]
    rates = rates[4:]
    spread = (rates @ forward_change(years, years, 4 / 52))[tenor]
    x = np.column_stack([spread, spread - spread.ewm(halflife=130).mean(), momentum])
    y = (rates[tenor].shift(-4) - rates[tenor] - spread)[:-4]
    variance = (rates.diff() ** 2).ewm(halflife=26).mean().mean(axis=1)
    weights = np.minimum(np.arange(len(x)) / 26, 1) / (variance + variance.expanding().mean() / 4 + 1e-6)
    weights = weights.fillna(0).to_numpy()[:-4]
    size = np.sqrt(weights @ x[:-4] ** 2)
    ridge = Ridge(0.2 + 52 / len(y), fit_intercept=False).fit(x[:-4] / size, y, weights)
    expected = spread.iloc[-1] + ridge.predict(x[-1:] / size)[0]
    assert newest_change(spec_of(penalty=0.2), data)[tenor] == pytest.approx(expected)


def test_under_a_heavy_penalty_forward_rates_come_true():
    curves = panel().curves
    forwards = curves.rates[-1] @ forward_change(curves.years, curves.years, 13 / 52)
    assert newest_change(spec_of(penalty=1e9), panel(), 13) == pytest.approx(forwards, abs=1e-7)


def test_a_prior_is_interpolated_in_the_logs_of_tenor_and_horizon():
    name, data = "24M change over 4 weeks", panel()
    values = {f"{m}M in {w}w: {name}": (m * w,) for m in (3, 12, 24, 60) for w in (1, 4)}
    spec = spec_of(penalty=1e9, prior=Prior(("x",), (date(2001, 1, 1),), values), prior_years=1e12)
    added = newest_change(spec, data, 2) - newest_change(spec_of(penalty=1e9), data, 2)
    momentum = data.curves.rates[-1, 2] - data.curves.rates[-5, 2]
    # Two weeks lie halfway from one to four. The prior says nothing of 10Y.
    assert added / momentum == pytest.approx(2.5 * np.array([3, 12, 24, 60, 0]), abs=1e-4)


def test_a_prior_changes_no_forecast_before_its_date(tmp_path):
    header, *rows = (PACKAGED / "priors/forward_ridge.csv").read_text().splitlines()
    (tmp_path / "priors").mkdir()
    (tmp_path / "priors/forward_ridge.csv").write_text("\n".join([header, *rows[-3:]]))

    def forecasts(**settings):
        found = curvezoo.run(**market(), **settings).forecasts.query("model == 'default'")
        return found.set_index("origin").forecast

    differs = forecasts(config_dir=tmp_path) != forecasts(**{"model.forecaster.prior": None})
    assert differs[differs].index.min() == pd.Timestamp("2004-12-31")


def test_pooling_finds_what_markets_share_and_sees_nothing_later():
    def trending(seed):
        steps = np.random.default_rng(seed).normal(0, 0.05, 700)
        for row in range(4, len(steps)):
            steps[row] += 0.15 * steps[row - 4 : row].sum()
        rates = 5 + steps.cumsum()[:, None] + np.zeros(5)
        dates = np.datetime64("2000-01-07") + np.timedelta64(7, "D") * np.arange(len(steps))
        return replace(panel(), dates=dates, curves=replace(panel().curves, rates=rates))

    panels, dates = (
        {str(seed): trending(seed) for seed in range(4)},
        [date(y, 1, 1) for y in range(2001, 2014)],
    )
    prior = forecaster_prior(spec_of(), panels, dates)
    assert [day.year for day in prior.until] == [2003, 2008, 2013]
    assert prior.values["24M in 1w: 24M change over 4 weeks"][-1] == pytest.approx(0.15, abs=0.02)
    early = forecaster_prior(spec_of(), {name: each[:418] for name, each in panels.items()}, dates[:8])
    assert {name: column[:2] for name, column in prior.values.items()} == early.values


def test_the_shipped_prior_is_what_the_five_markets_give(data_dir):
    spec = compose({}).model
    shipped = spec.forecaster.prior
    panels = {name: panel_of(real_market(name, data_dir, end=date(2014, 11, 30))) for name in MARKETS}
    again = forecaster_prior(spec, panels, shipped.until)
    assert (again.until, again.markets) == (shipped.until, shipped.markets)
    pd.testing.assert_frame_equal(pd.DataFrame(again.values), pd.DataFrame(shipped.values), atol=1e-3)


@pytest.mark.parametrize(("frequency", "horizon"), [("weekly", 1), ("weekly", 60), ("monthly", 1)])
def test_default_runs_on_any_tenors_frequency_and_horizon(frequency, horizon):
    curves = curve_frame(days=4000).iloc[:, 2:].set_axis(["4Y", "15Y", "40Y"], axis=1)
    result = curvezoo.run(market={"curve": curves, "frequency": frequency}, horizon=horizon)
    assert result.leaderboard.set_index("model").rmse_ratio["default"] < 1.25


def test_a_missing_prior_is_named():
    with pytest.raises(curvezoo.CurvezooError, match=r"there is no priors/mine\.csv"):
        curvezoo.check("model.forecaster.prior=mine")
