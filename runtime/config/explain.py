"""The settings of `explain`."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from curvezoo.zoo.types import Count


@dataclass(frozen=True)
class ExplainConfig:
    background: Annotated[int, Meta(ge=1, le=5000)] = 100
    """How many evenly spaced rows of each refit's data stand in for an input that is left out."""
    every: Count = 1
    """One in so many of the period's origins is explained. Raise it for a network that is recurrent or
    has hundreds of inputs, as those are slow."""
    tenor: str | None = None
    """The tenor to show and plot. Unset, it is the nearest to `strategy.maturity`. The files hold them
    all."""
