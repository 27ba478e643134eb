from dataclasses import dataclass
from typing import ClassVar

from curvezoo.zoo.contract import Compressor, Context
from curvezoo.zoo.series import principal_axes, scale, scaler
from curvezoo.zoo.types import Array, State


@dataclass(frozen=True)
class MacroPCA(Compressor):
    """The first principal component of each category's standardised series."""

    kind: ClassVar[str] = "pca"
    title: ClassVar[str] = "macro PCA"
    seeded: ClassVar[bool] = False

    def fit(self, series: Array, context: Context) -> State:
        moments = scaler(series)
        return {"scaler": moments, "axes": principal_axes(scale(series, moments), 1)}

    def encode(self, state: State, series: Array) -> Array:
        return scale(series, state["scaler"]) @ state["axes"]
