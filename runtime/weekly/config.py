"""Settings of `forecast` and `explain`."""

from dataclasses import dataclass

from curvezoo.zoo.types import Count


@dataclass(frozen=True)
class ForecastConfig:
    horizons: tuple[Count, ...] = ()


@dataclass(frozen=True)
class ExplainConfig:
    background: Count = 100
