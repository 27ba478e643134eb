"""Parts against other libraries, closed forms and published values."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import trim_mean
from sklearn import decomposition, linear_model
from statsmodels.tsa.api import VAR, AutoReg

from curvezoo import CurvezooError
from curvezoo.compiler.backends import backend
from curvezoo.compiler.pipeline import Pipeline
from curvezoo.compiler.schema import checked
from curvezoo.compiler.spec import Spec
from curvezoo.zoo.combiners.averages import InverseError, TrimmedMean
from curvezoo.zoo.compressors.ae import MacroAutoencoder
from curvezoo.zoo.contract import Context, History
from curvezoo.zoo.curves import Curves, forward_change
from curvezoo.zoo.features.shape import Carry
from curvezoo.zoo.forecasters.mlp import MLP
from curvezoo.zoo.forecasters.ridge import Ridge
from curvezoo.zoo.reducers.ae import CurveAutoencoder
from curvezoo.zoo.reducers.loadings import DNS, Svensson
from curvezoo.zoo.reducers.pca import PCA
from curvezoo.zoo.series import fading_mean
from tests.helpers import panel

CONTEXT = Context(0, backend(), members=4)
DATA = panel(290)
CURVES = DATA.curves


def newest(forecaster, reducer="dns", mode="factor", **more):
    """A fit on all of the data: its pipeline, and its forecast curve from the last row."""
    spec = checked(Spec, {"reducer": {"kind": reducer}, "forecaster": forecaster, "mode": mode, **more})
    states = {"reducer": spec.reducer.fit(CURVES, CONTEXT)}
    states["forecaster"] = Pipeline(spec, states, DATA, 4).fit(CONTEXT)
    pipeline = Pipeline(spec, states, DATA, 4)
    return pipeline, pipeline.walk(1, CONTEXT).forecast[0]


DNS_STATE = DNS().fit(CURVES, CONTEXT)
FACTORS, LOADINGS = DNS().encode(DNS_STATE, CURVES), DNS_STATE["loadings"]


def test_pca_equals_scikit_learn_and_refits_agree_in_sign():
    state, reference = PCA().fit(CURVES, CONTEXT), decomposition.PCA(3).fit(CURVES.rates)
    factors, theirs = PCA().encode(state, CURVES), reference.transform(CURVES.rates)
    np.testing.assert_allclose(np.abs(factors), np.abs(theirs), atol=1e-9)
    np.testing.assert_allclose(PCA().decode(state, factors), reference.inverse_transform(theirs))
    for rows in range(200, 290, 10):
        assert (np.diag(PCA().fit(CURVES[:rows], CONTEXT)["axes"].T @ state["axes"]) > 0.5).all()


def test_dns_on_fama_bliss_gives_diebold_and_lis_factors(data_dir):
    table = pd.read_csv(data_dir / "reference/fama_bliss_monthly.txt", sep=r"\s+", index_col=0)
    table = table.loc[19850101:].drop(columns="1")
    curves, dns = Curves(table.to_numpy(), table.columns.astype(float).to_numpy() / 12, 12), DNS(0.0609)
    factors = dns.encode(dns.fit(curves, CONTEXT), curves)
    np.testing.assert_allclose(factors.mean(axis=0), [7.580, -2.099, -0.164], atol=6e-4)
    np.testing.assert_allclose(factors.std(axis=0, ddof=1), [1.524, 1.608, 1.686], atol=6e-4)


def test_svensson_recovers_its_own_curve_and_needs_four_tenors():
    months = np.array([3, 6, 12, 24, 60, 120.0])
    slope = [(1 - np.exp(-d * months)) / (d * months) for d in (0.12, 0.025)]
    rates = 4 - 2 * slope[0] + (slope[0] - np.exp(-0.12 * months)) + 3 * (slope[1] - np.exp(-0.025 * months))
    curves = Curves(rates[None], months / 12)
    np.testing.assert_allclose(Svensson().encode(Svensson().fit(curves, CONTEXT), curves), [[4, -2, 1, 3]])
    with pytest.raises(CurvezooError, match="4 factors apart on 3 tenors"):
        Svensson().fit(Curves(rates[None, :3], months[:3] / 12), CONTEXT)


@pytest.mark.parametrize("hidden", [(), (4,)])
def test_a_linear_autoencoder_comes_near_pca(hidden):
    encoder = CurveAutoencoder(factors=2, hidden=hidden, activation="linear", epochs=400)
    state, spread = encoder.fit(CURVES, CONTEXT), CURVES.rates.std(axis=0)
    error = np.mean(((encoder.decode(state, encoder.encode(state, CURVES)) - CURVES.rates) / spread) ** 2)
    least = np.linalg.eigvalsh(np.corrcoef(CURVES.rates.T))[:3].sum() / 5
    assert least <= error < 1.2 * least + 1e-4


def test_the_macro_autoencoder_keeps_a_living_start():
    series = np.random.default_rng(0).normal(size=(300, 1)) + np.random.default_rng(1).normal(
        0, 0.2, (300, 2)
    )
    encoder = MacroAutoencoder(epochs=100)
    factor = encoder.encode(encoder.fit(series, CONTEXT), series)[:, 0]
    assert abs(np.corrcoef(factor, series.mean(axis=1))[0, 1]) > 0.98


@pytest.mark.parametrize("lags", [1, 3])
def test_ar_and_var_equal_statsmodels(lags):
    steps = np.diff(FACTORS, axis=0)
    ar = [AutoReg(column, lags).fit().forecast(4).sum() for column in steps.T]
    var = VAR(steps).fit(lags).forecast(steps, 4).sum(axis=0)
    for kind, change in (("ar", ar), ("var", var)):
        np.testing.assert_allclose(newest({"kind": kind, "lags": lags})[1], LOADINGS @ (FACTORS[-1] + change))


def test_log_differences_need_positive_series():
    with pytest.raises(CurvezooError, match="needs positive series, but slope falls"):
        newest({"kind": "ar", "differences": "log"})
    spec = checked(
        Spec,
        {"reducer": {"kind": "dns"}, "forecaster": {"kind": "ar", "differences": "log"}, "mode": "factor"},
    )
    level = FACTORS[:, :1]
    x = np.column_stack(list(spec.forecaster.inputs({"level": level[:, 0]}, CURVES).values()))
    state = spec.forecaster.fit(History(x, level, CURVES, 4, True, {})[1:], CONTEXT)
    growth = AutoReg(np.diff(np.log(level[:, 0])), 1).fit().forecast(4).sum()
    np.testing.assert_allclose(
        level[-1] + spec.forecaster.predict(state, x[-1:])[0], level[-1] * np.exp(growth)
    )


def test_the_minnesota_prior_runs_from_a_drifting_random_walk_to_a_var():
    loose = VAR(FACTORS).fit(2).forecast(FACTORS, 4)[-1]
    tight = FACTORS[-1] + 4 * np.diff(FACTORS[1:], axis=0).mean(axis=0)
    for tightness, factors in ((1e5, loose), (1e-8, tight)):
        np.testing.assert_allclose(
            newest({"kind": "bvar", "lags": 2, "tightness": tightness})[1], LOADINGS @ factors
        )


@pytest.mark.parametrize("intercept", [True, False])
def test_anchored_ridge_equals_scikit_learn(intercept):
    settings = {"kind": "ridge", "penalty": 0.3, "half_life": 2, "intercept": intercept}
    x = FACTORS / (FACTORS[:-4].std(axis=0) if intercept else np.sqrt(np.mean(FACTORS[:-4] ** 2, axis=0)))
    weights = 0.5 ** (np.arange(286)[::-1] / 104)
    reference = linear_model.Ridge(0.3 * weights.sum(), fit_intercept=intercept)
    for mode, series, decode in (("direct", CURVES.rates, np.eye(5)), ("factor", FACTORS, LOADINGS)):
        change = reference.fit(x[:-4], series[4:] - series[:-4], weights).predict(x[-1:])[0]
        np.testing.assert_allclose(
            newest(settings, mode=mode, anchor=True)[1], CURVES.rates[-1] + decode @ change
        )


def test_forward_rates_follow_from_discount_factors():
    years, rates = np.array([1.0, 2, 3]), np.array([2.0, 3, 3.5])
    # One year on: from 1 to 2, from 1 to 3, and from 1 to 4 with the last forward rate, 4.5, held.
    np.testing.assert_allclose(rates + rates @ forward_change(years, years, 1), [4, 4.25, 13 / 3])
    np.testing.assert_allclose(np.full(3, 5.0) @ forward_change(years, years, 0.1), 0, atol=1e-12)


def test_carry_is_the_return_on_an_unchanged_curve():
    curves = Curves(np.array([[1.0, 2, 3]]), np.array([0.25, 1, 2]))
    earned = np.log(np.exp(-0.02 * 1) / np.exp(-0.03 * 2)) * 100
    assert Carry((24,)).compute(curves, {}, 52)["24M carry"] == pytest.approx(earned - 1)


def test_fading_mean_equals_pandas():
    values = CURVES.rates.copy()
    values[:3] = np.nan
    np.testing.assert_allclose(fading_mean(values, 7), pd.DataFrame(values).ewm(halflife=7).mean())


def test_combiners_equal_their_definitions():
    forecasts = np.random.default_rng(0).normal(size=(9, 5, 2))
    np.testing.assert_allclose(
        TrimmedMean().combine(forecasts, forecasts, 52), trim_mean(forecasts, 0.2, axis=1)
    )
    errors = np.ones((9, 2, 2)) * np.array([1, 2])[:, None]
    expected = 0.8 * forecasts[:, 0] + 0.2 * forecasts[:, 1]
    np.testing.assert_allclose(InverseError().combine(forecasts[:, :2], errors, 52), expected)


def planted(noise):
    """A series whose value four rows on is a nonlinear function of today's input."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (290, 1))
    return History(x, np.roll(x**2 + rng.normal(0, noise, x.shape), 4, axis=0), CURVES, 4, False, {})


def test_a_network_learns_the_horizon_and_resumes_exactly():
    history, mlp = planted(0), MLP(learning_rate=0.01, epochs=300)
    state = mlp.fit(history, CONTEXT)
    assert np.abs(mlp.predict(state, history.x) - history.x**2).mean() < 0.15
    checkpoint = replace(mlp, epochs=100).fit(history, CONTEXT)
    resumed = mlp.fit(history, replace(CONTEXT, checkpoint=checkpoint))
    np.testing.assert_array_equal(resumed["weights"], state["weights"])
    assert resumed["epochs"].tolist() == [300] * 4


def test_a_network_predicts_many_rows_as_it_does_each_alone():
    history, mlp = planted(0), MLP(epochs=1)
    state = mlp.fit(history, CONTEXT)
    x = np.random.default_rng(0).normal(size=(1100, history.x.shape[1]))
    np.testing.assert_allclose(mlp.predict(state, x), [mlp.predict(state, row[None])[0] for row in x])


def test_early_stopping_and_weight_decay_hold_back_a_network_that_fits_noise():
    history, mlp = planted(100), MLP(hidden=(32, 32), learning_rate=0.01, epochs=100)
    assert replace(mlp, early_stopping=0.3).fit(history, CONTEXT)["epochs"].mean() < 70
    free, held = (replace(mlp, weight_decay=decay).fit(history, CONTEXT) for decay in (0, 10))
    assert mlp.predict(held, history.x).std() < 0.5 * mlp.predict(free, history.x).std()


@pytest.mark.parametrize(
    "settings", [{}, {"half_life": 0.5, "intercept": False}, {"half_life": 2, "volatility_weights": True}]
)
def test_the_ridge_of_a_long_walk_equals_a_weighted_regression_from_scratch(settings):
    ridge, history = Ridge(**settings), History(FACTORS, CURVES.rates, CURVES, 4, True, {})
    fitted = ridge.fit(history[:60], CONTEXT)
    *_, last = ridge.states(fitted, history, 59, CONTEXT)
    (x, y), (centre, spread) = history.pairs(), fitted["scaler"]
    theirs = linear_model.Ridge(ridge.penalty * len(x), fit_intercept=ridge.intercept)
    theirs.fit((x - centre) / spread, y, ridge.weights(history))
    np.testing.assert_allclose(ridge.predict(last, x), theirs.predict((x - centre) / spread), atol=1e-10)
