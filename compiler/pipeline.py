"""How data flows through one spec: panel, to inputs, to the forecaster's output, to a curve."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from curvezoo.compiler.panel import Panel
from curvezoo.compiler.spec import Spec
from curvezoo.zoo.contract import Columns, Context, Forecaster, History
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.types import Array, State

MIN_PAIRS = 12
WILD = 5
"""A forecast has diverged if it moves by so many times (the range of all past rates + one point)."""

States = dict[str, State]
"""By slot: `reducer`, `forecaster`, and `macro <category>` for each compressed category."""


def visible(spec: Spec, panel: Panel) -> Panel:
    """Without macro series, unless `spec` takes them. Its fellows in a combination may."""
    return panel if spec.compressor else panel.with_macro()


def compressed(spec: Spec, panel: Panel) -> dict[str, str]:
    """The slot of each category that the compressor is fitted to."""
    if not spec.compressor:
        return {}
    least = 2 if spec.compressor.compresses else 1
    return {category: f"macro {category}" for category, series in panel.macro.items() if len(series) >= least}


@dataclass(frozen=True)
class Pipeline:
    """A spec that is no combination, with its fitted reducer and compressors, on a panel."""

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
        columns = dict(self.factors)
        extras = [*self._macro()]
        for feature in self.spec.features.values():
            extras += feature.compute(self.panel.curves, self.factors, self.horizon).items()
        for name, values in extras:
            while name in columns:
                name += "'"
            columns[name] = values
        return self.forecaster.inputs(columns, self.panel.curves)

    @cached_property
    def history(self) -> History:
        """The panel's last rows: those that have every input."""
        x = self.panel.complete(self.inputs)
        curves = self.panel.curves
        series = np.column_stack(list(self.factors.values())) if self.spec.mode == "factor" else curves.rates
        changes = self.spec.anchor or self.forecaster.changes
        rows = slice(-len(x), None)
        return History(x, series[rows], curves[rows], self.horizon, changes, self.states.get("reducer", {}))

    def fit(self, context: Context) -> State:
        pairs = len(self.history) - self.horizon
        if pairs < MIN_PAIRS:
            raise CurvezooError(
                f"too short a history: the inputs leave {max(pairs, 0)} training pairs on "
                f"{self.panel.dates[-1]}, and {MIN_PAIRS} are needed"
            )
        return self.forecaster.fit(self.history, context)

    def walk(self, origins: int, context: Context) -> State:
        """`forecast`, and in factor mode `fitted`, for the last `origins` rows, from a fit on the first."""
        first, kind = len(self.history) - origins, self.forecaster.kind
        today = self.history[first:]
        with np.errstate(all="ignore"):
            output = self.forecaster.walk(self.states["forecaster"], self.history, first, context)
            if output.shape != today.series.shape:
                raise CurvezooError(
                    f"the {kind} forecaster gave the shape {output.shape} for {today.series.shape}"
                )
            result = self.curves(output, today)
        rates = self.panel.curves.rates
        extent = np.maximum.accumulate(rates.max(axis=1)) - np.minimum.accumulate(rates.min(axis=1))
        moves = np.abs(result["forecast"] - today.curves.rates).max(axis=1)
        if (wild := ~(moves < WILD * (extent[-origins:] + 1))).any():
            raise CurvezooError(
                f"the {kind} forecaster diverged: on {self.panel.dates[-origins:][wild][0]} "
                f"it forecast a move of {moves[wild][0]:.4g} points"
            )
        return result

    def audit(self, forecast: Array, context: Context) -> None:
        """Raise if the forecasts of a walk change when the rows after them are taken away."""
        for kept in {1, len(forecast) // 2} - {0, len(forecast)}:
            early = replace(self, panel=self.panel[: kept - len(forecast)])
            if not np.allclose(early.walk(kept, context)["forecast"], forecast[:kept], rtol=0, atol=1e-5):
                raise CurvezooError(
                    f"it looks ahead: without the data after {early.panel.dates[-1]}, its forecasts up to "
                    "then change. A part may use each row's past alone, and draw only from context.rng()"
                )

    def curves(self, output: Array, today: History) -> State:
        """The forecaster's output as curves. `today` has a row for each of its rows, or one for all."""
        series = output + today.series if today.changes else output
        if self.spec.mode == "direct":
            return {"forecast": series}
        assert self.spec.reducer
        forecast, fitted = (self.spec.reducer.decode(today.reducer, f) for f in (series, today.series))
        if self.spec.anchor:
            return {"forecast": today.curves.rates + (forecast - fitted), "fitted": today.curves.rates}
        return {"forecast": forecast, "fitted": fitted}

    def _macro(self) -> Iterator[tuple[str, Array]]:
        compressor, slots = self.spec.compressor, compressed(self.spec, self.panel)
        for category, series in self.panel.macro.items():
            if not compressor or category not in slots:
                yield from series.items()
                continue
            values = compressor.encode(self.states[slots[category]], self.panel.complete(series))
            values = np.pad(values, [(len(self.panel) - len(values), 0), (0, 0)], constant_values=np.nan)
            numbered = [f"{category} {number + 1}" for number in range(values.shape[1])]
            names = (
                list(series) if not compressor.compresses else [category] if len(numbered) == 1 else numbered
            )
            yield from zip(names, values.T, strict=True)
