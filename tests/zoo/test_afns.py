import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad, quad_vec
from scipy.linalg import expm

from curvezoo.zoo.afns.likelihood import Likelihood, Product
from curvezoo.zoo.afns.model import Parameters, adjustment
from curvezoo.zoo.contract import Context, History
from curvezoo.zoo.curves import Curves, nelson_siegel
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.forecasters.kalman import Kalman
from curvezoo.zoo.reducers.afns import AFNS
from tests.zoo import afns_helpers as truth
from tests.zoo.afns_helpers import YEARS, PlainAFNS, natural, simulated, weekly

CONTEXT = Context(seed=0, backend=None)


@pytest.fixture(scope="module")
def fitted():
    curves = simulated(5200)
    return curves, AFNS().fit(curves, CONTEXT)


def somewhere(correlated):
    parameters = Parameters(simulated(150), correlated, 0.01)
    start = parameters.start()
    return parameters, start + np.random.default_rng(1).normal(0, 0.2, len(start))


@pytest.mark.parametrize("decay", [0.1, 0.7272, 3.0])
def test_the_adjustment_is_the_integral(decay):
    sigma = np.array([[0.006, 0, 0], [-0.004, 0.011, 0], [0.009, -0.005, 0.025]])
    years = np.array([1 / 12, 1, 10, 30])

    def variance(s):
        return np.sum((s * nelson_siegel(np.array([s]), decay) @ sigma) ** 2)

    expected = [-quad(variance, 0, end, epsabs=0)[0] / (2 * end) for end in years]
    np.testing.assert_allclose(adjustment(years, np.array(decay), sigma @ sigma.T), expected, rtol=1e-6)


def test_the_discretisation_is_exact():
    parameters, vector = somewhere(correlated=True)
    system = parameters.system(vector)

    def covariance(s):
        shock = expm(-system.reversion * s) @ system.volatility
        return shock @ shock.T

    np.testing.assert_allclose(system.shocks, quad_vec(covariance, 0, 1 / 52)[0], atol=1e-12)


@pytest.mark.parametrize("correlated", [False, True])
def test_the_score_is_the_gradient(correlated):
    parameters, vector = somewhere(correlated)
    expected = [
        (Likelihood(parameters, vector + step).value - Likelihood(parameters, vector - step).value) / 2e-5
        for step in 1e-5 * np.eye(len(vector))
    ]
    np.testing.assert_allclose(Likelihood(parameters, vector).score, expected, rtol=1e-5, atol=1e-5)


def test_derivatives_kept_as_factors_equal_those_multiplied_out():
    rng = np.random.default_rng(0)
    factors = Product(*rng.normal(size=(2, 3, 6)), *rng.normal(size=(2, 4, 3, 6)))
    whole = factors.left_slopes.mT @ factors.right + factors.left.T @ factors.right_slopes
    before, after = (each + each.T for each in rng.normal(size=(2, 6, 6)))
    weighted = factors.between(before, after)
    np.testing.assert_allclose(weighted.diagonals(), np.einsum("ptt->pt", before @ whole @ after))
    np.testing.assert_allclose(
        factors.inner_products(weighted), np.einsum("pst,qst->pq", whole, before @ whole @ after)
    )


def test_simulated_parameters_are_recovered(fitted):
    _, state = fitted
    assert state["decay"] == pytest.approx(truth.DECAY, rel=0.01)
    np.testing.assert_allclose(np.diag(state["volatility"]), truth.VOLATILITY, rtol=0.06)
    np.testing.assert_allclose(np.sqrt(state["noise"]), truth.NOISE, rtol=0.05)
    # Within three standard errors of an Ornstein-Uhlenbeck process seen for a century.
    assert np.all(np.abs(np.diag(state["reversion"]) - truth.REVERSION) < 3 * np.sqrt(truth.REVERSION / 50))
    assert np.all(np.abs(state["mean"] - truth.MEAN) < 3 * truth.VOLATILITY / truth.REVERSION / 10)


def test_likelihood_states_and_forecasts_match_plain_statsmodels(fitted):
    curves, state = fitted
    plain = PlainAFNS(curves).filter(natural(state))
    factors = AFNS().encode(state, curves)
    assert state["log_likelihood"] == pytest.approx(plain.llf, abs=1e-4)
    np.testing.assert_allclose(factors[0], plain.filtered_state[:, 0], atol=1e-8)
    np.testing.assert_allclose(factors[30:], plain.filtered_state.T[30:], atol=1e-6)
    kalman = Kalman().fit(History(factors, factors, curves, 4, True, state), CONTEXT)
    ahead = factors[-1:] + Kalman().predict(kalman, factors[-1:])
    np.testing.assert_allclose(AFNS().decode(state, ahead), plain.forecast(4)[-1:], atol=1e-6)


def test_the_likelihood_is_no_lower_than_plain_statsmodels_finds():
    curves = simulated(200)
    plain = PlainAFNS(curves).fit(maxiter=500, disp=False, cov_type="none")
    assert AFNS().fit(curves, CONTEXT)["log_likelihood"] >= plain.llf - 1e-4


@pytest.mark.parametrize("rows", [1, 2, 3, 17, 64, 65, 1000])
def test_encoding_is_causal_bit_for_bit(fitted, rows):
    curves, state = fitted
    np.testing.assert_array_equal(AFNS().encode(state, curves[:rows]), AFNS().encode(state, curves)[:rows])


@pytest.mark.parametrize("correlated", [False, True])
@pytest.mark.parametrize(
    ("years", "per_year"), [(np.array([0.25, 2, 10]), 52), (YEARS, 12), (np.arange(1, 121) / 4, 52)]
)
def test_other_tenors_frequencies_and_negative_rates(years, per_year, correlated):
    curves = simulated(300, years, per_year, mean=np.array([0.0, -1, -1]))
    reducer = AFNS(correlated=correlated)
    state = reducer.fit(curves, CONTEXT)
    errors = reducer.decode(state, reducer.encode(state, curves)) - curves.rates
    assert curves.rates.min() < 0
    assert np.sqrt(np.mean(errors**2)) < 1.05 * truth.NOISE


def test_non_convergence_is_an_error():
    with pytest.raises(CurvezooError, match=r"did not converge.*max_iterations"):
        AFNS(max_iterations=2).fit(simulated(200), CONTEXT)


@pytest.mark.parametrize("curves", [simulated(10), simulated(100, YEARS[:2])])
def test_too_little_data_is_an_error(curves):
    with pytest.raises(CurvezooError, match="at least 3 tenors and 24 rows"):
        AFNS().fit(curves, CONTEXT)


def test_the_us_forecast_with_parameters_frozen_in_2014(data_dir):
    panel = weekly(data_dir, "us")
    curves, first = Curves(panel.to_numpy(), YEARS), panel.index.searchsorted("2014-12-01")
    state = AFNS().fit(curves[: first + 1], CONTEXT)
    factors = AFNS().encode(state, curves)
    kalman = Kalman().fit(History(factors, factors, curves, 4, True, state)[: first + 1], CONTEXT)
    today = factors[first:-4]
    errors = AFNS().decode(state, today + Kalman().predict(kalman, today)) - curves.rates[first + 4 :]
    assert len(errors) == 531
    assert np.sqrt(np.mean(errors**2, axis=0)).mean() == pytest.approx(0.223, abs=0.001)
    assert np.sqrt(state["noise"].min()) == pytest.approx(0.01)


@pytest.mark.parametrize("market", ["us", "eu", "fama_bliss"])
def test_expanding_windows_of_real_curves_converge(data_dir, market):
    if market == "fama_bliss":
        panel = pd.read_csv(data_dir / "reference" / "fama_bliss_monthly.txt", sep=r"\s+", index_col=0)
        curves = Curves(panel.to_numpy(), panel.columns.to_numpy(float) / 12, 12)
    else:
        curves = Curves(weekly(data_dir, market).to_numpy(), YEARS)
    for rows in np.linspace(len(curves) // 3, len(curves), 8, dtype=int):
        assert 0.2 < AFNS().fit(curves[:rows], CONTEXT)["decay"] < 2
