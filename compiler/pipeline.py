"""How data flows through one spec: panel, to inputs, to the forecaster's output, to a curve."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from curvezoo.compiler.audit import refuse_look_ahead
from curvezoo.compiler.expected import Expected
from curvezoo.compiler.panel import Panel
from curvezoo.compiler.spec import Spec
from curvezoo.zoo.contract import Columns, Context, Feature, Forecaster, History
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.types import Array, State

MIN_PAIRS = 12
WILD = 5
"""A forecast has diverged if it moves by this many times the sum of past rates' range and one point."""

States = dict[str, State]
"""Fitted states by slot. The slots are `reducer`, `forecaster` and `macro <category>`."""


def visible(spec: Spec, panel: Panel) -> Panel:
    """Return the panel without its macro series, unless `spec` takes them."""
    return panel if spec.compressor else panel.with_macro()


def compressed(spec: Spec, panel: Panel) -> dict[str, str]:
    """Return the slot of each macro category that the compressor is fitted to."""
    if not spec.compressor:
        return {}
    least = 2 if spec.compressor.compresses else 1
    return {category: f"macro {category}" for category, series in panel.macro.items() if len(series) >= least}


@dataclass(frozen=True)
class Pipeline:
    """A single model, not a combination, with its fitted reducer and compressors, applied to a panel."""

    spec: Spec
    states: States
    panel: Panel
    horizon: int

    @property
    def forecaster(self) -> Forecaster:
        assert self.spec.forecaster
        return self.spec.forecaster

    @cached_property
    def factors(self) -> Columns:
        if not self.spec.reducer:
            return {}
        values = self.spec.reducer.encode(self.states["reducer"], self.panel.curves)
        return dict(zip(self.spec.reducer.names(values.shape[1]), values.T, strict=True))

    @cached_property
    def inputs(self) -> Columns:
        def computed(features: Iterable[Feature]) -> Iterator[tuple[str, Array]]:
            for feature in features:
                yield from feature.compute(self.panel.curves, self.factors, self.horizon).items()

        own, extras = computed(self.forecaster.own_features), computed(self.spec.features.values())
        columns: Columns = {}
        for name, values in [*own, *self.factors.items(), *self._macro(), *extras]:
            while name in columns:
                name += "'"
            columns[name] = values
        return self.forecaster.inputs(columns, self.panel.curves)

    @cached_property
    def history(self) -> History:
        """What the forecaster sees, from the first row of the panel that has every input."""
        x = self.panel.complete(self.inputs)
        curves = self.panel.curves
        series = np.column_stack(list(self.factors.values())) if self.spec.mode == "factor" else curves.rates
        changes = self.spec.anchor or self.forecaster.changes
        rows = slice(-len(x), None)
        reducer, dates = self.states.get("reducer", {}), self.panel.dates[rows]
        return History(
            x, series[rows], curves[rows], self.horizon, changes, reducer, dates, tuple(self.inputs)
        )

    def fit(self, context: Context) -> State:
        pairs = len(self.history) - self.horizon
        if pairs < MIN_PAIRS:
            raise CurvezooError(
                f"too short a history: the inputs leave {max(pairs, 0)} training pairs on "
                f"{self.panel.dates[-1]}, and {MIN_PAIRS} are needed"
            )
        return self.forecaster.fit(self.history, context)

    def walk(self, origins: int, context: Context) -> Expected:
        """Forecast from each of the last `origins` rows. The forecaster was fitted on the first of them."""
        first, kind = len(self.history) - origins, self.forecaster.kind
        today = self.history[first:]
        with np.errstate(all="ignore"):
            output = self.forecaster.walk(self.states["forecaster"], self.history, first, context)
            if output.shape != today.series.shape:
                raise CurvezooError(
                    f"the {kind} forecaster gave the shape {output.shape} for {today.series.shape}"
                )
            result = self.curves(output, today)
        rates, before = today.curves.rates, self.panel.curves.rates[: len(self.panel) + 1 - origins]
        highest = np.maximum.accumulate(rates.max(axis=1, initial=before.max()))
        lowest = np.minimum.accumulate(rates.min(axis=1, initial=before.min()))
        moves = np.abs(result.forecast - rates).max(axis=1)
        if (wild := ~(moves < WILD * (highest - lowest + 1))).any():
            raise CurvezooError(
                f"the {kind} forecaster diverged: on {self.panel.dates[-origins:][wild][0]} "
                f"it forecast a move of {moves[wild][0]:.4g} points"
            )
        return result

    def audit(self, forecast: Array, context: Context) -> None:
        """Raise if the forecasts of a walk change when the rows after them are taken away."""

        def first(origins: int) -> Array:
            return replace(self, panel=self.panel[: origins - len(forecast)]).walk(origins, context).forecast

        refuse_look_ahead(forecast, first)

    def curves(self, output: Array, today: History) -> Expected:
        """Turn the forecaster's output into curves. `today` has as many rows as it, or one for all."""
        series = output + today.series if today.changes else output
        if self.spec.mode == "direct":
            return Expected(series)
        assert self.spec.reducer
        forecast, fitted = (self.spec.reducer.decode(today.reducer, f) for f in (series, today.series))
        if self.spec.anchor:
            return Expected(today.curves.rates + (forecast - fitted), today.curves.rates)
        return Expected(forecast, fitted)

    def _macro(self) -> Iterator[tuple[str, Array]]:
        compressor, slots = self.spec.compressor, compressed(self.spec, self.panel)
        for category, series in self.panel.macro.items():
            if not compressor or category not in slots:
                yield from series.items()
                continue
            values = compressor.encode(self.states[slots[category]], self.panel.complete(series))
            values = np.vstack([np.full((len(self.panel) - len(values), values.shape[1]), np.nan), values])
            numbered = [f"{category} {number + 1}" for number in range(values.shape[1])]
            names = (
                list(series) if not compressor.compresses else [category] if len(numbered) == 1 else numbered
            )
            yield from zip(names, values.T, strict=True)
