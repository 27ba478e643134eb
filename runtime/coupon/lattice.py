"""A Hull-White trinomial lattice, and the current coupon on it. Rates are decimals and time is in years."""

from typing import NamedTuple

import numpy as np
from numba import njit

from curvezoo.zoo.types import Array

DEVIATIONS = 4.0
"""How far the nodes reach, in standard deviations of the short rate at the last step."""
POOLS = 24
"""How many coupons are valued together: a constant, so that their loops compile to whole vectors."""

compiled = njit(cache=True, error_model="numpy", fastmath={"contract", "reassoc"})


class Lattice(NamedTuple):
    """Nodes ascend in the short rate, and today is the middle one. No move leaves the lattice."""

    discounts: Array
    """(steps, nodes): over one step."""
    down: Array
    """(steps, nodes): the chance of moving to the node below."""
    up: Array
    step: float


@compiled
def fit_lattice(curve: Array, variances: Array, reversion: float, step: float) -> Lattice:
    """From (steps,) discount factors to each step's end, and the short rate's variance a year over it."""
    steps, pull = len(curve), -np.expm1(-reversion * step)
    spacing = np.sqrt(3 * variances.max() * step)
    # The number of nodes depends on no market input, so that prices are continuous in them all.
    half = int(
        np.ceil(DEVIATIONS * np.sqrt(-np.expm1(-2 * reversion * steps * step) / (6 * reversion * step)))
    )
    nodes = 2 * half + 1
    discounts, down, up = np.empty((steps, nodes)), np.empty((steps, nodes)), np.empty((steps, nodes))
    shape = np.exp(-spacing * step * np.arange(-half, half + 1))
    prices, later = np.zeros(nodes + 2), np.zeros(nodes + 2)
    prices[half + 1] = 1.0
    for k in range(steps):
        shift = curve[k] / np.sum(prices[1:-1] * shape)
        variance = variances[k] * -np.expm1(-2 * reversion * step) / (2 * reversion * spacing**2)
        later[:] = 0.0
        for j in range(nodes):
            mean = (half - j) * pull
            square = max(variance + mean**2, abs(mean))
            down[k, j] = (square - mean) / 2 if j > 0 else 0.0
            up[k, j] = (square + mean) / 2 if j < nodes - 1 else 0.0
            discounts[k, j] = shift * shape[j]
            paid = prices[j + 1] * discounts[k, j]
            later[j] += paid * down[k, j]
            later[j + 1] += paid * (1 - down[k, j] - up[k, j])
            later[j + 2] += paid * up[k, j]
        prices, later = later, prices
    return Lattice(discounts, down, up, step)


@compiled
def current_coupon(
    lattice: Lattice,
    spread: float,
    price: float,
    coupons: Array,
    turnover: float,
    peak: float,
    threshold: float,
    width: float,
) -> float:
    """The coupon, compounded monthly, of a level-pay mortgage that is worth `price` per unit today.

    Pools with the POOLS evenly spaced `coupons` are valued backwards together. At each node, the coupon
    that is worth `price` there is the one that borrowers could refinance into, to the same maturity.
    It sets that node's prepayments, and so the values and coupons of all earlier nodes.
    """
    steps, nodes = lattice.discounts.shape
    interest = (1 + coupons / 12) ** (12 * lattice.step) - 1
    slow, fast = 1 - (1 - turnover) ** lattice.step, 1 - (1 - peak) ** lattice.step
    reluctance, extra = np.exp((coupons[0] - coupons) / width), np.exp(-spread * lattice.step)
    # Values per unit of balance, before a node's prepayments, with a spare row at each edge.
    later, now = np.ones((nodes + 2, POOLS)), np.ones((nodes + 2, POOLS))
    annuity, kept, values = np.zeros(POOLS), np.empty(POOLS), np.empty(POOLS)
    coupon = 0.0
    for k in range(steps - 1, -1, -1):
        for c in range(POOLS):
            annuity[c] = annuity[c] * (1 + interest[c]) + 1
            kept[c] = 1 - 1 / annuity[c]
        for j in range(max(0, nodes // 2 - k), min(nodes, nodes // 2 + k + 1)):
            down, up, discount = lattice.down[k, j], lattice.up[k, j], lattice.discounts[k, j] * extra
            for c in range(POOLS):
                expected = down * later[j, c] + (1 - down - up) * later[j + 1, c] + up * later[j + 2, c]
                values[c] = discount * (1 + interest[c] + kept[c] * (expected - 1))
            coupon = coupons[0] + (coupons[1] - coupons[0]) * _crossing(values, price)
            barrier = np.exp(min((coupon + threshold - coupons[0]) / width, 500.0))
            for c in range(POOLS):
                prepaid = slow + (fast - slow) / (1 + barrier * reluctance[c])
                now[j + 1, c] = values[c] + prepaid * (1 - values[c])
        later, now = now, later
    return coupon if coupons[0] <= coupon <= coupons[-1] else np.nan


@njit(inline="always")
def _crossing(values: Array, price: float) -> float:
    """The fractional index at which `values` first reach `price`: by a cubic, or a line past the ends."""
    last, i = POOLS - 1, 0
    while i < last - 1 and values[i + 1] < price:
        i += 1
    rise = values[i + 1] - values[i]
    t = (price - values[i]) / max(rise, 1e-12)
    if 0 < i < last - 1:
        # Newton steps on the cubic through the four nearest values.
        left, right = rise - values[i] + values[i - 1], values[i + 2] - values[i + 1] - rise
        for _ in range(2):
            bend = (left + (right - left) * (t + 1) / 3) / 2
            miss = values[i] + t * (rise - (1 - t) * bend) - price
            t = min(max(t - miss / max(rise + (2 * t - 1) * bend, rise / 4), 0.0), 1.0)
    return i + t
