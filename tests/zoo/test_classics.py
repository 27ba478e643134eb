"""The field's classic models against values that were worked out apart from curvezoo."""

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad_vec
from scipy.linalg import expm

import curvezoo
from curvezoo.zoo.curves import Curves, forward_change
from curvezoo.zoo.features.shape import YearForwards
from curvezoo.zoo.forecasters.return_factor import ReturnFactor
from curvezoo.zoo.reducers.acm import ACM
from curvezoo.zoo.reducers.afns import AFNS
from tests.helpers import market, panel


@pytest.fixture
def fama_bliss(data_dir):
    path = data_dir / "reference/fama_bliss_monthly.txt"
    frame = pd.read_csv(path, sep=r"\s+", index_col=0)
    return frame.set_axis(pd.to_datetime(frame.index.astype(str))).add_suffix("M")


@pytest.mark.parametrize(
    ("horizon", "expected"), [(1, [0.173, 0.276, 0.257]), (12, [0.873, 1.032, 1.224])], ids=["month", "year"]
)
def test_diebold_li_on_the_fama_bliss_yields(fama_bliss, horizon, expected):
    first_origin = pd.Timestamp("1994-01-01") - pd.DateOffset(months=horizon)
    periods = {"validation": "1990-01-01", "test": f"{first_origin:%Y-%m-%d}"}
    curves = fama_bliss.loc["1985":, "3M":]
    found = curvezoo.run(model="diebold_li", market=curves, horizon=horizon, periods=periods).forecasts
    found = found[found.model == "diebold_li"]
    rmse = ((found.forecast - found.actual) ** 2).groupby(found.tenor).mean() ** 0.5
    assert found.origin.nunique() == 84
    assert rmse[["3M", "3Y", "10Y"]].to_numpy() == pytest.approx(expected, abs=0.001)


def test_the_cochrane_piazzesi_factor_on_the_fama_bliss_yields(fama_bliss):
    curves = Curves(fama_bliss[["12M", "24M", "36M", "48M", "60M"]].to_numpy(), np.arange(1.0, 6), 12)
    forwards = np.column_stack(list(YearForwards().compute(curves, {}, 12).values()))
    constant, slopes = next(ReturnFactor().factors(forwards, curves, len(curves) - 1))
    assert [constant, *slopes] == pytest.approx([-5.06, -2.30, 1.52, 2.87, 0.57, -2.08], abs=0.006)


def test_cochrane_piazzesi_forecasts_the_return_that_its_factor_predicts(fama_bliss):
    """Over a year, its curve must give the 2- to 5-year bonds the mean excess return of the regression."""
    rates = fama_bliss[["12M", "24M", "36M", "48M", "60M"]]
    strategy = {"maturity": 5, "benchmark": 2.5, "lower": 1.25, "upper": 3.75}
    found = curvezoo.run(model="cochrane_piazzesi", market=rates, horizon=12, strategy=strategy).forecasts
    found = found[(found.model == "cochrane_piazzesi") & (found.origin == found.origin.max())]
    today, expected = found.current.to_numpy(), found.forecast.to_numpy()
    excess = np.arange(2, 6) * today[1:] - np.arange(1, 5) * expected[:4] - today[0]

    curves = Curves(rates.to_numpy()[:-12], np.arange(1.0, 6), 12)
    forwards = np.diff(curves.rates * curves.years, prepend=0)
    constant, slopes = next(ReturnFactor().factors(forwards, curves, len(curves) - 1))
    assert excess.mean() == pytest.approx(constant + forwards[-1] @ slopes)


def test_the_return_factor_waits_for_matured_returns():
    periods = {"validation": "2001-02-01", "test": "2004-01-01"}
    found = curvezoo.run(**market(periods=periods), model="cochrane_piazzesi", period="validation").forecasts
    first = found[(found.model == "cochrane_piazzesi") & (found.origin == found.origin.min())]
    years, today = panel().curves.years, first.current.to_numpy()
    assert first.forecast.to_numpy() == pytest.approx(today + today @ forward_change(years, years, 4 / 52))


@pytest.mark.parametrize("months", [range(1, 121), (3, 6, 12, 24, 36, 60, 120)], ids=["all", "seven"])
def test_acm_agrees_with_the_new_york_fed(data_dir, months):
    def monthly(name):
        return pd.read_csv(data_dir / "reference" / name, index_col=0, parse_dates=True).to_period("M")

    rates = monthly("us_liu_wu_monthly.csv")["1971-08":].iloc[:, np.array(months) - 1]
    curves, model = Curves(rates.to_numpy(), np.array(months) / 12, 12), ACM()
    state = model.fit(curves, None)
    fitted = model.decode(state, model.encode(state, curves))[:, -1]
    premium = pd.Series(fitted - model.expected_rates(state, curves)[:, -1], rates.index)
    published = monthly("acm_term_premium.csv")["10Y"]
    assert np.sqrt(np.mean((fitted - rates["10Y"]) ** 2)) < 0.055
    assert premium.corr(published) > 0.985
    assert np.sqrt(((premium - published) ** 2).mean()) < 0.30


def test_acm_finds_no_premium_where_investors_ask_for_none():
    rng, months = np.random.default_rng(0), np.array([1, 3, 12, 24, 60, 120])
    short = rng.normal(0, 0.1, 20_000)
    for row in range(1, len(short)):
        short[row] += 0.95 * short[row - 1]
    rates = 4 + short[:, None] * (1 - 0.95**months) / (0.05 * months)
    curves = Curves(rates, months / 12, 12)
    premium = rates - ACM().expected_rates(ACM().fit(curves, None), curves)
    assert np.abs(premium).max() < 0.05 < np.ptp(rates[:, -1]) / 4


def test_afns_expects_the_mean_of_its_short_rate():
    curves, model = panel().curves, AFNS()
    state = model.fit(curves, None) | {"reversion": np.array([[0.1, 0, 0], [0.2, 0.5, -0.3], [0, 0.1, 1]])}
    gap = model.encode(state, curves)[-1] - state["mean"]

    def short_rate(years):
        return (state["mean"] + expm(-state["reversion"] * years) @ gap)[:2].sum()

    means = [quad_vec(short_rate, 0, years)[0] / years for years in curves.years]
    assert model.expected_rates(state, curves)[-1] == pytest.approx(means)
