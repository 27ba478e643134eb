"""Settings of a search."""

from dataclasses import dataclass

from curvezoo.zoo.types import Count


@dataclass(frozen=True)
class SearchConfig:
    trials: Count = 60
