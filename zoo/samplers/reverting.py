"""The default sampler. tests/benchmarks/choose_sampler.py fits its weights, on data up to 2014-11."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from curvezoo.zoo import student
from curvezoo.zoo.curves import interpolation
from curvezoo.zoo.observations import Observations
from curvezoo.zoo.samplers.elliptical import Elliptical, RiskSource
from curvezoo.zoo.types import Array, Weeks

WEIGHTS = {
    "recent": (1.05, 0.35),
    "long run": (0.0, 0.3),
    "policy": (0.0, 6.5),
    "least policy": (0.0, 1.0),
    "least level": (1.0, 1.0),
}
"""The weight of each source of risk in the coming week, and in a week far ahead."""

LONG_RUN = 260
"""The half-life of the long-run covariance, in weeks."""
FEWEST = 8
"""A half-life spans at least this many observations, to steady the estimate from weekly or monthly curves."""
POLICY_TENOR, POLICY_REACH = 1.0, 5.0
"""In years: the rate whose volatility sizes a change of policy, and the maturity that feels 37% of it."""
LEAST_POLICY, LEAST_LEVEL = 0.022, 0.0025
"""In percent over a week: the moves that even a curve that has never moved is allowed."""


@dataclass(frozen=True)
class Reverting(Elliptical):
    """Fat-tailed paths whose volatility starts at today's and reverts to the long run.

    The coming week's covariance is that of recent changes. Later weeks take more from the long run, and from
    a change of policy, which moves the short end most and can end a peg.
    """

    kind: ClassVar[str] = "reverting"
    title: ClassVar[str] = "Student t with reverting volatility"

    half_life: Weeks = 4
    """The age at which a change counts half in the recent covariance."""
    reversion: Weeks = 18
    """The time in which the weights move half-way from the coming week's to those far ahead."""
    degrees: Annotated[float, Meta(ge=3, le=1000)] = 5.0
    """The Student t's degrees of freedom. Fewer give fatter tails."""

    def sources(self, past: Observations) -> Sequence[RiskSource]:
        moves, weeks, years = np.diff(past.rates, axis=0), np.diff(past.weeks), past.curves.years
        recent, long_run = (
            np.cumsum(np.minimum(weeks / each, 1 / FEWEST)) for each in (self.half_life, LONG_RUN)
        )
        policy, each = np.exp(-years / POLICY_REACH), np.ones(len(moves))
        return [
            RiskSource(moves, weeks, recent),
            RiskSource(moves, weeks, long_run),
            RiskSource(moves @ interpolation(years, np.array([POLICY_TENOR])) * policy, weeks, recent),
            RiskSource(np.broadcast_to(LEAST_POLICY * policy, moves.shape), each, recent),
            RiskSource(np.broadcast_to(LEAST_LEVEL, moves.shape), each, recent),
        ]

    def exposures(self, weeks: Array) -> Array:
        soon = self.reversion / np.log(2) * (1 - 0.5 ** (weeks / self.reversion))
        return np.column_stack([soon, weeks - soon]) @ np.array(list(WEIGHTS.values())).T

    def standard_quantiles(self, levels: Array) -> Array:
        return student.quantiles(self.degrees, levels) * np.sqrt(1 - 2 / self.degrees)

    def sizes(self, paths: int, rng: np.random.Generator) -> Array:
        return np.sqrt((self.degrees - 2) / rng.chisquare(self.degrees, paths))
