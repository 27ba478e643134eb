"""Student's t distribution, for 3 to 1,000 degrees of freedom.

It is written here because importing SciPy's would take a tenth of a forecast's time. The tests compare them.
"""

from functools import cache
from math import exp, lgamma, pi, sqrt

import numpy as np

from curvezoo.zoo.series import normal_scores
from curvezoo.zoo.types import Array


def tail(degrees: float, t: Array) -> Array:
    """Return the chance of a value above each `t`."""
    # A value is the root of `degrees` over the tangent of an angle whose density is a power of its sine.
    angle, (nodes, weights) = np.arctan2(sqrt(degrees), np.abs(t)), _quadrature()
    beyond = angle * (np.sin(np.multiply.outer(angle, nodes)) ** (degrees - 1) @ weights) / _area(degrees)
    return np.where(t < 0, 1 - beyond, beyond)


def quantiles(degrees: float, levels: Array) -> Array:
    """Return the values that have these chances of a lower one."""
    beyond = np.minimum(levels, 1 - levels)
    # The normal's quantile is nearer to zero and the tail is convex, so Newton's steps never overshoot.
    t, step = -normal_scores(beyond), np.ones(1)
    while (step > 1e-9 * (1 + t)).any():
        density = (1 + t**2 / degrees) ** (-(degrees + 1) / 2) / (sqrt(degrees) * _area(degrees))
        step = (tail(degrees, t) - beyond) / density
        t = t + step
    return np.sign(levels - 0.5) * t


def _area(degrees: float) -> float:
    """Return the integral of sin(angle) ** (degrees - 1) over half a turn."""
    return sqrt(pi) * exp(lgamma(degrees / 2) - lgamma((degrees + 1) / 2))


@cache
def _quadrature() -> tuple[Array, Array]:
    """Return Gauss and Legendre's nodes and weights between 0 and 1."""
    nodes, weights = np.polynomial.legendre.leggauss(48)
    return (nodes + 1) / 2, weights / 2
