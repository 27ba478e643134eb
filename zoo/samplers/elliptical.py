"""What the samplers with a closed form share: fading covariances, and paths that follow from them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curvezoo.zoo.contract import Sampler
from curvezoo.zoo.observations import Observations
from curvezoo.zoo.types import Array, State


@dataclass(frozen=True)
class RiskSource:
    """A source of risk. Its weekly covariance is the fading mean of the outer products of `moves`."""

    moves: Array
    """(changes, tenors): a row for each observation but the first."""
    weeks: Array
    """(changes,): the time that each row's square counts for."""
    age: Array
    """(changes,): a clock that counts half-lives."""

    def covariance(self) -> Array:
        """Return the (tenors, tenors) covariance of one week's moves, as estimated on the last row."""
        weights = 0.5 ** (self.age[-1] - self.age)
        return (self.moves.T * weights) @ self.moves / (weights @ self.weeks)

    def variances(self, weights: Array, rows: Array) -> Array:
        """Return the (rows, series) weekly variances of (tenors, series) combinations, as known on `rows`."""
        sums = fading_sum(np.vstack([(weights.T @ self.moves.T) ** 2, self.weeks]), self.age)[:, rows]
        return (sums[:-1] / sums[-1]).T


def fading_sum(values: Array, age: Array) -> Array:
    """Sum the (series, times) values up to each time, halving each whenever the clock `age` gains one."""
    sums, carried = np.empty(values.shape), np.zeros((len(values), 1))
    # A running sum of values that grow with the clock does it, restarted before they could overflow.
    starts = np.flatnonzero(np.diff(age // 256, prepend=-1)).tolist()
    for start, stop in zip(starts, [*starts[1:], len(age)], strict=True):
        growth, span = np.exp2(age[start:stop] - age[start]), sums[:, start:stop]
        np.cumsum(values[:, start:stop] * growth, axis=1, out=span)
        span += carried * 0.5 ** (age[start] - age[max(start - 1, 0)])
        span /= growth
        carried = span[:, -1:]
    return sums


class Elliptical(Sampler):
    """Each step is normal, with a covariance that is a weighted sum of some sources'.

    One random size a path may fatten the tails. Every combination of tenors then has the same shape at every
    step, so its quantiles need its variance alone, and agree exactly with the paths.
    """

    @abstractmethod
    def sources(self, past: Observations) -> Sequence[RiskSource]:
        """Return the sources of risk. A row of each may use the observations up to it alone."""

    @abstractmethod
    def exposures(self, weeks: Array) -> Array:
        """Return the (len(weeks), sources) weeks' worth of each source's risk that builds up in `weeks`."""

    @abstractmethod
    def standard_quantiles(self, levels: Array) -> Array:
        """Return the quantiles of its shape, at a variance of one."""

    @abstractmethod
    def sizes(self, paths: int, rng: np.random.Generator) -> Array:
        """Return a factor for each path, with a mean square of one, that gives normal paths its shape."""

    def fit(self, past: Observations) -> State:
        covariances = np.array([source.covariance() for source in self.sources(past)])
        return {"covariances": covariances, "weeks_a_step": np.array([past.weeks_a_step])}

    def draw(self, state: State, steps: int, paths: int, rng: np.random.Generator) -> Array:
        added = np.diff(self.exposures(state["weeks_a_step"] * np.arange(steps + 1)), axis=0)
        sizes, tenors = self.sizes(paths, rng), state["covariances"].shape[-1]
        drawn, position = np.empty((paths, steps, tenors)), np.zeros((paths, tenors))
        for step, exposure in enumerate(added):
            variances, axes = np.linalg.eigh(np.tensordot(exposure, state["covariances"], 1))
            # The symmetric root does not depend on the signs that a library gives the axes.
            root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
            position += rng.standard_normal((paths, tenors)) @ root
            drawn[:, step] = position * sizes[:, None]
        return drawn

    def quantiles(
        self, past: Observations, origins: Array, step: int, weights: Array, levels: Array
    ) -> Array:
        rows, (exposure,) = past.known[origins] - 2, self.exposures(np.array([step * past.weeks_a_step]))
        variances = [source.variances(weights, rows) for source in self.sources(past)]
        return (
            np.sqrt(np.tensordot(exposure, variances, 1))[:, None] * self.standard_quantiles(levels)[:, None]
        )
