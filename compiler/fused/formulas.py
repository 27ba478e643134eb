"""The arithmetic of training. A number here is one float32 on a GPU, and a vector of them on a CPU."""

from math import exp2, log, sqrt
from typing import Any, TypeAlias, get_args

import numpy as np

from curvezoo.zoo.network import RMSPROP_DECAY, RMSPROP_EPSILON, Activation

Lanes: TypeAlias = Any

TANH, SIGMOID, RELU, LINEAR = map(get_args(Activation).index, ("tanh", "sigmoid", "relu", "linear"))

# A Python float would turn the GPU's arithmetic into float64.
ZERO, ONE, INFINITY = np.array([0, 1, np.inf], np.float32)
DECAY, UPTAKE, EPSILON = np.array([RMSPROP_DECAY, 1 - RMSPROP_DECAY, RMSPROP_EPSILON], np.float32)

LOG2_E = np.float32(1 / log(2))
ROUNDER = np.float32(1.5 * 2**23)
"""A float32 this large has no fraction, so adding it rounds a smaller one to a whole number."""
MOST_DOUBLINGS = np.float32(40)
A, B = np.array([25.03891844, 8.67777408], np.float32)
"""A minimax fit: within 1/2 of zero, 2**r is (r² + Br + A) / (r² - Br + A) to a relative 5e-7."""


def if_less(a: Lanes, b: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return then if a < b else otherwise


def fma(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    return a * b + c


def over_root(a: Lanes, b: Lanes) -> Lanes:
    return a / sqrt(b)


def doubled(a: Lanes, rounded: Lanes) -> Lanes:
    """Return a * 2**n, where `rounded` is ROUNDER + n."""
    return a * exp2(rounded - ROUNDER)


def power_of_two(z: Lanes, factor: Lanes) -> tuple[Lanes, Lanes]:
    """Return 2 ** (factor * z) as a numerator and a denominator, so that an activation divides only once."""
    rounded = fma(z, factor, ROUNDER)
    r = fma(z, factor, ROUNDER - rounded)
    rounded = if_less(rounded, ROUNDER + MOST_DOUBLINGS, rounded, ROUNDER + MOST_DOUBLINGS)
    rounded = if_less(ROUNDER - MOST_DOUBLINGS, rounded, rounded, ROUNDER - MOST_DOUBLINGS)
    even = fma(r, r, A)
    return doubled(fma(r, B, even), rounded), fma(r, -B, even)


def activate(activation: int, z: Lanes) -> Lanes:
    if activation == TANH:
        up, down = power_of_two(z, LOG2_E + LOG2_E)
        return (up - down) / (up + down)
    if activation == SIGMOID:
        up, down = power_of_two(z, LOG2_E)
        return up / (up + down)
    if activation == RELU:
        return if_less(z, ZERO, ZERO, z)
    return z


def chain(activation: int, h: Lanes, gradient: Lanes) -> Lanes:
    """Return the gradient before an activation, from its output `h` and the gradient after it."""
    if activation == TANH:
        return gradient * fma(-h, h, ONE)
    if activation == SIGMOID:
        return gradient * fma(-h, h, h)
    if activation == RELU:
        return if_less(ZERO, h, gradient, ZERO)
    return gradient


def mean_square(square: Lanes, total: Lanes, scale: Lanes) -> Lanes:
    """Return RMSprop's next running mean of squared gradients. The gradient is `scale * total`."""
    return fma(UPTAKE * scale * scale * total, total, DECAY * square)


def descend(weight: Lanes, square: Lanes, total: Lanes, scale: Lanes, rate: Lanes) -> Lanes:
    """Return the weight after RMSprop's step. `square` already includes this gradient."""
    return fma(total, over_root(-rate * scale, square + EPSILON), weight)
