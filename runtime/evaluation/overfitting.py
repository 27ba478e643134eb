"""What trying many entries does to the best one's score."""

import math
from statistics import NormalDist

import numpy as np

from curvezoo.runtime.evaluation.accuracy import ratio
from curvezoo.runtime.evaluation.performance import at_risk, information_ratio
from curvezoo.runtime.evaluation.significance import testable
from curvezoo.zoo.types import Array

SLICES = 16


def expected_best(tried: int) -> float:
    """Return the expected largest of `tried` standard normal draws, by Bailey and López de Prado's
    formula."""
    if tried < 2:
        return 0.0
    quantile = NormalDist().inv_cdf
    return (1 - np.euler_gamma) * quantile(1 - 1 / tried) + np.euler_gamma * quantile(
        1 - 1 / (tried * math.e)
    )


def deflate(active: Array, winner: int, tried: int, per_year: int) -> dict[str, float]:
    """Deflate the information ratio of row `winner` of (entries, origins) active returns for luck.

    This is the deflated Sharpe ratio, stated as an annual figure.
    """
    count, own = active.shape[1], active[winner]
    ratios = information_ratio(active, 1)
    sharpe, luck, p = float(ratios[winner]), math.nan, math.nan
    if testable(count, 1) and not math.isnan(sharpe):
        # Entries that resemble each other spread little, but each still has the noise of its sample.
        spread = max(float(np.nanstd(ratios)), 1 / math.sqrt(count - 1))
        luck = spread * expected_best(tried)
        z = (own - own.mean()) / own.std()
        variance = (1 - (z**3).mean() * sharpe + ((z**4).mean() - 1) / 4 * sharpe**2) / (count - 1)
        p = NormalDist().cdf(float(ratio(luck - sharpe, math.sqrt(max(variance, 0)))))
    annual = math.sqrt(per_year)
    return {
        "tried": tried,
        "ir": annual * sharpe,
        "expected_by_luck": annual * luck,
        "deflated_ir": annual * (sharpe - luck),
        "p": p,
    }


def overfitting_probability(active: Array) -> float:
    """Return how often the entry with the best IR on half of the period is in the worse half on the rest.

    This is combinatorially symmetric cross-validation of (entries, origins) active returns. Pure luck gives
    0.5.
    """
    active = np.unique(active[at_risk(active)], axis=0)
    if len(active) < 2 or active.shape[1] < 2 * SLICES:
        return math.nan
    starts = np.arange(SLICES) * active.shape[1] // SLICES
    subsets = np.arange(2**SLICES)
    halves = (subsets[np.bitwise_count(subsets) == SLICES // 2, None] >> np.arange(SLICES) & 1).astype(float)
    sums, squares = (halves @ np.add.reduceat(values, starts, 1).T for values in (active, active**2))
    # This orders entries as the IR does. Read backwards, the halves are their own complements.
    inside = np.divide(sums, np.sqrt(squares, out=squares), out=sums, where=squares > 0)
    outside = inside[::-1]
    chosen = np.take_along_axis(outside, inside.argmax(1)[:, None], 1)
    standing = (outside < chosen).sum(1) - (outside > chosen).sum(1)
    return float((standing < 0).mean() + (standing == 0).mean() / 2)
