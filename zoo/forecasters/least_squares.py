"""Ordinary least squares over the horizon, as Diebold and Li (2006) use it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from curvezoo.zoo.contract import History, Mode
from curvezoo.zoo.forecasters.reestimated import Reestimated
from curvezoo.zoo.regression import centred_triangles, regressions
from curvezoo.zoo.types import Array, State


@dataclass(frozen=True)
class LeastSquares(Reestimated):
    """Each output is regressed on a constant and all the inputs, one horizon earlier."""

    kind: ClassVar[str] = "ols"
    title: ClassVar[str] = "least squares"

    def estimates(self, history: History, first: int) -> Iterator[State]:
        for constant, slopes in regressions(*history.pairs(), first + 1 - history.horizon):
            yield {"constant": constant, "slopes": slopes}

    def predict(self, state: State, x: Array) -> Array:
        return state["constant"] + x @ state["slopes"]


@dataclass(frozen=True)
class OwnLevel(LeastSquares):
    """Each factor is regressed on a constant and its own level, one horizon earlier."""

    kind: ClassVar[str] = "own_level"
    title: ClassVar[str] = "each factor on its own level"
    modes: ClassVar[tuple[Mode, ...]] = ("factor",)
    takes_extras: ClassVar[bool] = False

    def estimates(self, history: History, first: int) -> Iterator[State]:
        count = history.x.shape[1]
        for means, centred in centred_triangles(np.hstack(history.pairs()), first + 1 - history.horizon):
            x, y = centred[:, :count], centred[:, count:]
            squares = np.vecdot(x.T, x.T)
            slopes = np.divide(np.vecdot(x.T, y.T), squares, out=np.zeros(count), where=squares > 0)
            yield {"constant": means[count:] - means[:count] * slopes, "slopes": np.diag(slopes)}
