"""The affine model of Adrian, Crump and Moench (2013), estimated by three linear regressions."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from curvezoo.zoo.contract import Context, TermStructure
from curvezoo.zoo.curves import Curves
from curvezoo.zoo.regression import regress
from curvezoo.zoo.series import principal_axes
from curvezoo.zoo.types import Array, Count, State

PRICED_BONDS = 20
"""How many maturities' excess returns identify the prices of risk."""
WORST_FIT = 0.15
"""In percent. On a short or noisy sample the prices of risk can make long yields explode. If the model
misses the curve by more than this, least squares gives the yields' loadings. Expectations need neither."""


@dataclass(frozen=True)
class ACM(TermStructure):
    """Principal components that follow a VAR, with prices of risk that are linear in them.

    The model's period is a month, or four weeks in a weekly market. Inside it, rates are log returns a
    period. The curve is filled in at every period's maturity by a cubic spline.
    """

    kind: ClassVar[str] = "acm"
    title: ClassVar[str] = "ACM"
    seeded: ClassVar[bool] = False

    factors: Count = 5
    """How many components there are. A curve with fewer tenors has one a tenor."""

    def fit(self, curves: Curves, context: Context) -> State:
        rows = curves.rows_in(4)
        period = rows / curves.per_year
        periods = np.arange(1, max(np.ceil(curves.years[-1] / period - 1e-9), 2) + 1)
        filling = _spline(curves.years, period * periods)
        mean = curves.rates.mean(axis=0)
        # As in the paper, the components leave out the two shortest maturities.
        longer = filling[:, min(2, len(periods) - 1) :]
        count = min(self.factors, np.linalg.matrix_rank((curves.rates - mean) @ longer, rtol=1e-7))
        axes = longer @ principal_axes((curves.rates - mean) @ longer, max(count, 1))
        axes /= np.maximum(((curves.rates - mean) @ axes).std(axis=0), 1e-9)
        factors = (curves.rates - mean) @ axes
        log_prices = -curves.rates @ filling * periods * period / 100
        before, short = factors[:-rows], -log_prices[:, 0]

        # First, the VAR. Its factors have mean zero, and may not explode.
        transition = regress(before, factors[rows:])[1].T
        transition /= max(1, np.abs(np.linalg.eigvals(transition)).max())
        shocks = factors[rows:] - before @ transition.T
        covariance = shocks.T @ shocks / len(shocks)

        # Second, excess returns on the factors and their shocks.
        held = np.unique(np.linspace(1, len(periods) - 1, PRICED_BONDS + 1)[1:].round().astype(int))
        excess = log_prices[rows:, held - 1] - log_prices[:-rows, held] - short[:-rows, None]
        regressors = np.hstack([before, shocks])
        constant, slopes = regress(regressors, excess)
        noise = np.mean((excess - constant - regressors @ slopes) ** 2)
        on_factors, exposure = np.split(slopes.T, 2, axis=1)

        # Third, the prices of risk, across the bonds.
        convexity = (np.sum(exposure @ covariance * exposure, axis=1) + noise) / 2
        prices = np.linalg.lstsq(exposure, np.column_stack([constant + convexity, on_factors]))[0]

        short_rate = np.append(*regress(factors, short))

        def yields(prices: Array) -> Array:
            """Return the (1 + factors, tenors) constant and loadings of the yields, in percent a year."""
            terms = _log_prices(len(periods), short_rate, transition, covariance, noise, prices)
            rates = -100 * terms / (periods[:, None] * period)
            return np.array([np.interp(curves.years, period * periods, term) for term in rates.T])

        with np.errstate(all="ignore"):
            fitted = yields(prices)
            error = np.sqrt(np.mean((fitted[0] + factors @ fitted[1:] - curves.rates) ** 2))
        if not error < WORST_FIT:
            fitted = np.vstack(regress(factors, curves.rates))
        return {"mean": mean, "axes": axes, "fitted": fitted, "expected": yields(0 * prices)}

    def encode(self, state: State, curves: Curves) -> Array:
        return (curves.rates - state["mean"]) @ state["axes"]

    def decode(self, state: State, factors: Array) -> Array:
        return state["fitted"][0] + factors @ state["fitted"][1:]

    def expected_rates(self, state: State, curves: Curves) -> Array:
        return state["expected"][0] + self.encode(state, curves) @ state["expected"][1:]


def _spline(known: Array, wanted: Array) -> Array:
    """Return the (known, wanted) matrix that fills in zero rates by a natural cubic spline of log prices.

    Straight lines between yields would put a kink at each tenor, which the excess returns would inherit.
    """
    from scipy.interpolate import CubicSpline

    growth = np.vstack([np.zeros(len(known)), np.diag(known)])
    return CubicSpline(np.append(0, known), growth, bc_type="natural")(wanted).T / wanted


def _log_prices(
    periods: int, short_rate: Array, transition: Array, covariance: Array, noise: float, prices: Array
) -> Array:
    """Return the (periods, 1 + factors) constant and loadings of each zero bond's arbitrage-free log
    price."""
    terms = [-short_rate]
    for _ in range(periods - 1):
        constant, loadings = terms[-1][0], terms[-1][1:]
        constant += (loadings @ covariance @ loadings + noise) / 2 - loadings @ prices[:, 0]
        terms.append(np.append(constant, loadings @ (transition - prices[:, 1:])) - short_rate)
    return np.array(terms)
