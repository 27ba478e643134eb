"""The single factor in bonds' excess returns of Cochrane and Piazzesi (2005)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from curvezoo.zoo.contract import Feature, History, Mode
from curvezoo.zoo.curves import Curves
from curvezoo.zoo.features.shape import CurveForwards
from curvezoo.zoo.forecasters.reestimated import Reestimated
from curvezoo.zoo.regression import regressions, triangles
from curvezoo.zoo.types import Array, Months, State

RETURNS_A_COEFFICIENT = 4


@dataclass(frozen=True)
class ReturnFactor(Reestimated):
    """Forward rates, less a risk premium that one combination of the inputs sets for every tenor.

    The combination best predicts the mean excess return of some zero bonds over the next year. Each
    tenor's departure from its forward rate over the horizon is then regressed on it, with no constant.
    Until enough years' returns have matured, the premium is zero.
    """

    kind: ClassVar[str] = "return_factor"
    title: ClassVar[str] = "one factor in excess returns"
    modes: ClassVar[tuple[Mode, ...]] = ("direct",)
    changes: ClassVar[bool] = True
    own_features: ClassVar[tuple[Feature, ...]] = (CurveForwards(),)

    months: Months = (24, 36, 48, 60)
    """The maturities of the bonds whose returns define the factor."""

    def factors(self, x: Array, curves: Curves, first: int) -> Iterator[tuple[Array, Array]]:
        """On each row from `first`, yield the constant and slopes that predict the mean excess return."""
        year, maturities = curves.per_year, np.array(self.months) / 12
        enough = max(first, year + RETURNS_A_COEFFICIENT * (x.shape[1] + 1) - 1)
        for _ in range(first, min(enough, len(x))):
            yield np.zeros(()), np.zeros(x.shape[1])
        if enough < len(x):
            left = np.maximum(maturities - 1, 0)
            bought, sold = maturities * curves.at(maturities), left * curves.at(left)
            excess = bought[:-year] - sold[year:] - curves.at(np.ones(1))[:-year]
            yield from regressions(x[:-year], excess.mean(axis=1), enough + 1 - year)

    def estimates(self, history: History, first: int) -> Iterator[State]:
        (x, changes), tenors = history.pairs(), history.series.shape[1]
        table = np.column_stack([np.ones(len(x)), x[:, tenors:], changes - x[:, :tenors]])
        factors = self.factors(history.x[:, tenors:], history.curves, first)
        known = triangles(table, first + 1 - history.horizon)
        for (constant, slopes), pairs in zip(factors, known, strict=True):
            factor = constant * pairs[:, 0] + pairs[:, 1:-tenors] @ slopes
            loadings = factor @ pairs[:, -tenors:] / (factor @ factor or 1)
            yield {
                "constant": constant * loadings,
                "slopes": np.vstack([np.eye(tenors), np.outer(slopes, loadings)]),
            }

    def predict(self, state: State, x: Array) -> Array:
        return state["constant"] + x @ state["slopes"]
