"""The AFNS log likelihood, its exact gradient and its approximate curvature, from one smoother pass."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from statsmodels.tsa.statespace.kalman_smoother import (
    SMOOTHER_STATE,
    SMOOTHER_STATE_AUTOCOV,
    SMOOTHER_STATE_COV,
    KalmanSmoother,
)

from curvezoo.zoo.afns.model import Parameters, System
from curvezoo.zoo.types import Array

STEP = 1e-30
"""The step of the complex-step derivatives, which subtract nothing and so lose no digits."""


class Product(NamedTuple):
    """The derivatives of `left.T @ right` by each parameter.

    They are kept as factors, because multiplied out they would be slow for many tenors.
    """

    left: Array
    """(3, tenors), as is `right`."""
    right: Array
    left_slopes: Array
    """(parameters, 3, tenors), as is `right_slopes`."""
    right_slopes: Array

    @classmethod
    def of(cls, left: Array, right: Array) -> "Product":
        """Return those of `left @ right.mT`, whose factors are nudged."""
        return cls(left[0].real.T, right[0].real.T, left.imag.mT / STEP, right.imag.mT / STEP)

    def between(self, before: Array, after: Array) -> "Product":
        """Return `before @ each @ after` for each derivative. Both matrices are symmetric."""
        return Product(*map(partial(np.tensordot, axes=1), self, (before, after, before, after)))

    def diagonals(self) -> Array:
        return np.sum(self.left_slopes * self.right + self.left * self.right_slopes, axis=1)

    def inner_products(self, other: "Product") -> Array:
        """Return the sum of each derivative's elements times those of each of `other`."""

        def share(slopes: Array, fixed: Array, theirs: Product) -> Array:
            met = fixed @ theirs.right.T @ theirs.left_slopes + fixed @ theirs.right_slopes.mT @ theirs.left
            return np.tensordot(slopes, met, ((1, 2), (1, 2)))

        turned = Product(other.right, other.left, other.right_slopes, other.left_slopes)
        return share(self.left_slopes, self.right, other) + share(self.right_slopes, self.left, turned)


class Likelihood:
    """The log likelihood at one vector of parameters. Its states are the factors less their mean."""

    def __init__(self, parameters: Parameters, vector: Array) -> None:
        self.parameters, self.vector = parameters, vector
        self.system = system = parameters.system(vector)
        self.gaps = parameters.curves.rates - system.adjustment - system.loadings @ system.mean
        # Three combinations of the tenors hold all that they say about the states, and the rest is
        # white noise (Jungbacker and Koopman, 2015). So the smoother's cost is the same for any curve.
        scaled = self.gaps / np.sqrt(system.noise)
        basis, design = np.linalg.qr(system.loadings / np.sqrt(system.noise)[:, None])
        collapsed = scaled @ basis
        model = KalmanSmoother(3, 3, design=design, obs_cov=np.eye(3), selection=np.eye(3), tolerance=1e-26)
        model.bind(collapsed)
        model["transition"], model["state_cov"] = system.transition, system.shocks
        model.initialize_known(np.zeros(3), system.stationary)
        self.smoothed = model.smooth(SMOOTHER_STATE | SMOOTHER_STATE_COV | SMOOTHER_STATE_AUTOCOV)
        rows, tenors = scaled.shape
        constant = (tenors - 3) * np.log(2 * np.pi) + np.log(system.noise).sum()
        rest = np.sum((scaled - collapsed @ basis.T) ** 2) + rows * constant
        self.value = float(self.smoothed.llf_obs.sum() - rest / 2)

    @cached_property
    def _nudged(self) -> System:
        """One system for each parameter, whose imaginary parts hold the derivatives by that parameter."""
        return self.parameters.system(self.vector + 1j * STEP * np.eye(len(self.vector)))

    @cached_property
    def score(self) -> Array:
        """The gradient of the log likelihood. By Fisher's identity, it is that of the expected log density of
        the curves and states."""
        system, slope = self.system, System(*(field.imag / STEP for field in self._nudged))
        states, covariances = self.smoothed.smoothed_state.T, self.smoothed.smoothed_state_cov
        rows, covariance = len(states), covariances.sum(axis=2)

        errors = self.gaps - states @ system.loadings.T
        spread = system.loadings @ covariance
        squares = np.sum(errors**2, axis=0) + np.sum(spread * system.loadings, axis=1)
        by_adjustment = errors.sum(axis=0) / system.noise

        moves = states[1:] - states[:-1] @ system.transition.T
        before, after = covariance - covariances[..., -1], covariance - covariances[..., 0]
        across = self.smoothed.smoothed_state_autocov[..., :-1].sum(axis=2)
        unexplained = across - system.transition @ before
        moved = moves.T @ moves + after - unexplained @ system.transition.T - system.transition @ across.T
        precision = np.linalg.inv(system.shocks)
        by_mean = (np.eye(3) - system.transition).T @ precision @ moves.sum(axis=0)

        gradients = {
            "adjustment": by_adjustment,
            "loadings": (errors.T @ (states + system.mean) - spread) / system.noise[:, None],
            "noise": (squares / system.noise - rows) / (2 * system.noise),
            "mean": by_mean + np.linalg.solve(system.stationary, states[0]),
            "transition": precision @ (moves.T @ states[:-1] + unexplained),
            "shocks": _by_covariance(system.shocks, moved, rows - 1),
            "stationary": _by_covariance(
                system.stationary, np.outer(states[0], states[0]) + covariances[..., 0], 1
            ),
        }
        return np.sum([np.tensordot(getattr(slope, name), by, by.ndim) for name, by in gradients.items()], 0)

    def information(self) -> Array:
        """Return Fisher's information, as if each row were predicted from the row before it alone.

        Unlike the information of the complete data, it knows that the states move with the parameters.
        """
        nudged, system, rows = self._nudged, self.system, len(self.gaps)
        gain, filtered = update(nudged, nudged.stationary)
        ahead = nudged.transition @ filtered @ nudged.transition.mT + nudged.shocks
        # A row's forecast is centre + carried @ gain @ (the row before - centre).
        centre = nudged.adjustment[..., None] + nudged.loadings @ nudged.mean[..., None]
        carried = nudged.loadings @ nudged.transition
        errors, curves = _of_curves(system, ahead[0].real), _of_curves(system, system.stationary)
        whiten, first = (np.linalg.inv(np.linalg.cholesky(c)) for c in (errors, system.stationary))
        parts = [
            rows**0.5 * whiten @ (centre.imag - carried[0].real @ (gain[0].real @ centre.imag)),
            first @ nudged.mean.imag[..., None],
            0.5**0.5 * first @ nudged.stationary.imag @ first.T,
        ]
        jacobian = np.hstack([part.reshape(len(part), -1) for part in parts]) / STEP

        precision, by_noise = whiten.T @ whiten, nudged.noise.imag / STEP
        carry, spread = Product.of(carried, gain.mT), Product.of(nudged.loadings @ ahead, nudged.loadings)
        weighted = spread.between(precision, precision)
        across = weighted.diagonals() @ by_noise.T
        of_carry = carry.inner_products(carry.between(precision, curves))
        of_errors = spread.inner_products(weighted) + across + across.T + by_noise @ precision**2 @ by_noise.T
        return jacobian @ jacobian.T + rows * (of_carry + of_errors / 2)


def update(system: System, prior: Array) -> tuple[Array, Array]:
    """Return the (3, tenors) Kalman gain and the states' covariance after a row, given `prior` before it."""
    weighted = system.loadings.mT / system.noise[..., None, :]
    posterior = np.linalg.inv(np.linalg.inv(prior) + weighted @ system.loadings)
    return posterior @ weighted, posterior


def _of_curves(system: System, covariance: Array) -> Array:
    """Return the covariance of the curves, given that of the states."""
    noise = system.noise[..., None] * np.eye(system.noise.shape[-1])
    return system.loadings @ covariance @ system.loadings.mT + noise


def _by_covariance(covariance: Array, squares: Array, count: int) -> Array:
    """Return the derivative, by the covariance, of the log density of `count` normal draws.

    `squares` is the sum of the draws' outer products.
    """
    precision = np.linalg.inv(covariance)
    return (precision @ squares @ precision - count * precision) / 2
