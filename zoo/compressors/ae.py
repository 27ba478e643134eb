from dataclasses import dataclass
from typing import ClassVar

from curvezoo.zoo.autoencoder import Autoencoder
from curvezoo.zoo.contract import Compressor, Context
from curvezoo.zoo.network import Activation
from curvezoo.zoo.types import Array, Count, Epochs, Positive, State


@dataclass(frozen=True)
class MacroAutoencoder(Autoencoder, Compressor):
    """The bottleneck of a network that reproduces a category's series."""

    title: ClassVar[str] = "macro autoencoder"

    factors: Count = 1
    activation: Activation = "relu"
    learning_rate: Positive = 0.035207
    epochs: Epochs = 1000

    def fit(self, series: Array, context: Context) -> State:
        return self.learn(series, context)

    def encode(self, state: State, series: Array) -> Array:
        return self.narrow(state, series)
