from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from curvezoo.zoo.contract import Sampler
from curvezoo.zoo.frequency import counted_in
from curvezoo.zoo.observations import Observations
from curvezoo.zoo.series import centred_quantiles
from curvezoo.zoo.types import Array, State


@dataclass(frozen=True)
class Historical(Sampler):
    """Each step repeats a recent week's change of the whole curve, picked at random."""

    kind: ClassVar[str] = "historical"
    title: ClassVar[str] = "historical simulation"

    window: Annotated[int, Meta(ge=26, le=2600), counted_in("weeks")] = 104
    """How far back the changes are taken from. Their mean is removed."""

    def fit(self, past: Observations) -> State:
        changes = np.diff(past.curves.rates[-past.curves.rows_in(self.window) - 1 :], axis=0)
        return {"changes": changes - changes.mean(axis=0)}

    def draw(self, state: State, steps: int, paths: int, rng: np.random.Generator) -> Array:
        picked = state["changes"][rng.integers(len(state["changes"]), size=(paths, steps))]
        return np.cumsum(picked, axis=1, out=picked)

    def quantiles(
        self, past: Observations, origins: Array, step: int, weights: Array, levels: Array
    ) -> Array:
        """Do as any sampler does, but combine the tenors before drawing, and keep only each path's end."""
        found = []
        for origin in origins:
            changes = weights.T @ self.fit(past.until(origin))["changes"].T
            picks = np.random.default_rng(origin).integers(
                changes.shape[1], size=(self.paths_an_origin, step)
            )
            ends = changes.take(picks[:, 0], axis=1)
            for later in picks.T[1:]:
                ends += changes.take(later, axis=1)
            found.append(centred_quantiles(ends, levels))
        return np.array(found)
