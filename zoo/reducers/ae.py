from dataclasses import dataclass
from typing import ClassVar

from curvezoo.zoo.autoencoder import Autoencoder
from curvezoo.zoo.contract import Context, Reducer
from curvezoo.zoo.curves import Curves
from curvezoo.zoo.types import Array, State


@dataclass(frozen=True)
class CurveAutoencoder(Autoencoder, Reducer):
    """The bottleneck of a network that reproduces the curve."""

    title: ClassVar[str] = "autoencoder"

    def fit(self, curves: Curves, context: Context) -> State:
        return self.learn(curves.rates, context)

    def encode(self, state: State, curves: Curves) -> Array:
        return self.narrow(state, curves.rates)

    def decode(self, state: State, factors: Array) -> Array:
        return self.widen(state, factors)
