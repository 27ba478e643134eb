"""Autoregressions of the factors, estimated anew on every row and iterated to the horizon."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from msgspec import Meta

from curvezoo.zoo.contract import Columns, History, Mode
from curvezoo.zoo.curves import Curves
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.forecasters.reestimated import Reestimated
from curvezoo.zoo.regression import triangles
from curvezoo.zoo.series import lag
from curvezoo.zoo.types import Array, Positive, State

LagCount = Annotated[int, Meta(ge=1, le=26)]


def iterate(coefficients: Array, steps: int) -> Array:
    """Return the (steps, terms, series) matrices that forecast each later y from (1, y[t], y[t-1], ...)."""
    terms, series = coefficients.shape
    # This turns one row's terms into the next row's: the constant stays, and each lag moves back a place.
    onward = np.eye(terms, k=series)
    onward[0], onward[0, 0], onward[:, 1 : 1 + series] = 0, 1, coefficients
    path = np.empty((steps, terms, series))
    path[0] = coefficients
    for step in range(1, steps):
        np.matmul(onward, path[step - 1], out=path[step])
    return path


class Autoregression(Reestimated):
    modes: ClassVar[tuple[Mode, ...]] = ("factor",)
    takes_extras: ClassVar[bool] = False
    changes: ClassVar[bool] = True


@dataclass(frozen=True)
class OnDifferences(Autoregression):
    """The base of the autoregressions that are fitted to the factors' changes."""

    lags: LagCount = 1
    """How many earlier changes enter the regression."""
    differences: Literal["plain", "log"] = "plain"
    """How changes are measured. `log` is for positive factors only."""

    @abstractmethod
    def groups(self, count: int) -> list[list[int]]:
        """Split `count` series, by number, into equal groups. Each is regressed on its own group's lags."""

    def inputs(self, columns: Columns, curves: Curves) -> Columns:
        steps = {}
        for name, values in columns.items():
            if self.differences == "log":
                if values.min() <= 0:
                    raise CurvezooError(
                        f"forecaster.differences=log needs positive series, but {name} falls to "
                        f"{values.min():.3g}; use differences=plain"
                    )
                values = np.log(values)
            steps[name] = values - lag(values, 1)
        return columns | {
            f"{name} change, lag {rows}": lag(values, rows)
            for rows in range(self.lags)
            for name, values in steps.items()
        }

    def predict(self, state: State, x: Array) -> Array:
        count = state["total"].shape[1]
        total = state["total"][0] + x[:, count:] @ state["total"][1:]
        return x[:, :count] * np.expm1(total) if self.differences == "log" else total

    def estimates(self, history: History, first: int) -> Iterator[State]:
        count = history.series.shape[1]
        steps = history.x[:, count:]
        # Each row has the constant and the lagged changes, and then the changes that they explain.
        table = np.column_stack([np.ones(len(steps) - 1), steps[:-1], steps[1:, :count]])
        groups = np.array(self.groups(count))
        lagged = [1 + count * back + groups for back in range(self.lags)]
        terms = np.hstack([np.zeros((len(groups), 1), int), *lagged])
        for triangle in triangles(table, first):
            coefficients = np.zeros((table.shape[1] - count, count))
            for group, own in zip(groups, terms, strict=True):
                found = np.linalg.lstsq(triangle[:, own], triangle[:, group - count], 1e-12)[0]
                coefficients[own[:, None], group] = found
            yield {"total": iterate(coefficients, history.horizon).sum(axis=0)}


@dataclass(frozen=True)
class AR(OnDifferences):
    """Each factor's change is regressed on its own earlier changes."""

    kind: ClassVar[str] = "ar"
    title: ClassVar[str] = "AR"

    def groups(self, count: int) -> list[list[int]]:
        return [[number] for number in range(count)]


@dataclass(frozen=True)
class VAR(OnDifferences):
    """Each factor's change is regressed on the earlier changes of all the factors."""

    kind: ClassVar[str] = "var"
    title: ClassVar[str] = "VAR"

    def groups(self, count: int) -> list[list[int]]:
        return [list(range(count))]


@dataclass(frozen=True)
class BVAR(Autoregression):
    """A VAR in levels, drawn towards a random walk by a Minnesota prior."""

    kind: ClassVar[str] = "bvar"
    title: ClassVar[str] = "Bayesian VAR"

    lags: LagCount = 4
    """How many earlier levels enter the regression."""
    tightness: Positive = 0.02
    """The prior standard deviation of a factor's own first lag. That of lag l is this over l."""
    cross: Positive = 0.5
    """A further factor on the prior standard deviation of other factors' lags."""

    def inputs(self, columns: Columns, curves: Curves) -> Columns:
        return columns | {
            f"{name}, lag {rows}": lag(values, rows)
            for rows in range(1, self.lags)
            for name, values in columns.items()
        }

    def estimates(self, history: History, first: int) -> Iterator[State]:
        count, terms = history.series.shape[1], 1 + history.x.shape[1]
        table = np.column_stack([np.ones(len(history) - 1), history.x[:-1], np.diff(history.series, axis=0)])
        decay = np.repeat(np.arange(1, self.lags + 1), count)
        own = np.tile(np.eye(count, dtype=bool), self.lags)
        prior = self.tightness * np.where(own, 1, self.cross) / decay
        no_change, slopes = np.eye(terms, count, k=-1), np.arange(1, terms)
        for rows, triangle in enumerate(triangles(table, first), first):
            x, steps = triangle[:, :terms], triangle[:, terms:]
            # The triangle's first row holds the means, so the others hold the variances.
            noise = np.maximum(np.sum(steps[1:] ** 2, axis=0) / rows, 1e-12)
            # Each equation's penalty is the noise variance over the prior's. The constant is free.
            normal = np.tile(x.T @ x, (count, 1, 1))
            normal[:, slopes, slopes] += np.tile(noise, self.lags) / prior**2
            departure = np.linalg.solve(normal, (steps.T @ x)[:, :, None])[:, :, 0].T
            yield {"change": iterate(no_change + departure, history.horizon)[-1] - no_change}

    def predict(self, state: State, x: Array) -> Array:
        return state["change"][0] + x @ state["change"][1:]
