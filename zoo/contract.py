"""What each kind of part must do.

A part is a frozen dataclass: its fields are its settings and its schema, and its methods are pure.
What it learns is a `State`, which it hands back and is handed again. Rows are in time order, and
whatever a part computes for a row may depend on that row and earlier ones alone.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum
from typing import ClassVar, Literal

import numpy as np

from curvezoo.zoo.curves import Curves
from curvezoo.zoo.network import Backend
from curvezoo.zoo.observations import Observations
from curvezoo.zoo.series import centred_quantiles
from curvezoo.zoo.types import Array, State

IMPORTED_AT = time.time()
"""When this module was imported. Every part imports it, so no part's code was loaded earlier."""

Mode = Literal["factor", "direct"]
Update = Literal["step", "epoch", "none"]
Direction = Literal["gain", "lose", "either"]
"""What bonds are expected to do when a signal fires. With `either`, the market's record decides."""
Columns = dict[str, Array]
"""Time series by name. Each is an array of shape (rows,)."""


@dataclass(frozen=True)
class Context:
    """What a fit is given beside its data: a seed, and the means to train networks."""

    seed: int
    backend: Backend
    members: int = 16
    """How many copies of a network a forecaster trains and averages."""
    update: Update = "step"
    """How a network learns between refits. With `none`, no forecaster's `update` is called."""
    checkpoint: State | None = None
    """The state of the same fit after fewer epochs. A part may resume from it, if the result is the same."""

    def rng(self, *stream: int) -> np.random.Generator:
        """Return a generator that depends only on the seed and on the numbers in `stream`."""
        return np.random.default_rng([self.seed, *stream])


class Engine(Enum):
    """What computes a part's fits. Fits on any engine but NumPy are slow enough to get worker processes."""

    NUMPY = "NumPy"
    STATSMODELS = "statsmodels"
    NUMBA = "Numba"
    SCIKIT_LEARN = "scikit-learn"
    PRETRAINED = "pretrained network"
    DENSE_NETWORK = "dense network"
    """A dense network trains through `Context.backend`, on the fused kernel or, if asked, on Lightning."""
    RECURRENT_NETWORK = "recurrent network"
    """A recurrent network trains through `Context.backend`, always on Lightning."""


class Part(ABC):
    """The base of every part. Its class variables state its capabilities, and a subclass may change them."""

    kind: ClassVar[str]
    """The name by which a spec chooses the part."""
    title: ClassVar[str]
    """The part's name in reports."""
    engine: ClassVar[Engine] = Engine.NUMPY
    """The library or the kind of network that computes the part's fits."""
    seeded: ClassVar[bool] = True
    """Whether the part may draw random numbers. If not, runs with different seeds share its fits."""

    @property
    def trains(self) -> bool:
        """Whether the part trains a network, so that its fits depend on the back end and the device."""
        return self.engine in (Engine.DENSE_NETWORK, Engine.RECURRENT_NETWORK)

    def problems(self) -> Iterator[str]:
        """Yield a message for each conflict between settings that are each valid alone."""
        return iter(())

    def provenance(self) -> list[str]:
        """Return whatever the part's results depend on beside its settings and code. It keys the cache."""
        return []


class Reducer(Part):
    """A part that turns each curve into a few factors and, if it can, factors back into a curve."""

    decodes: ClassVar[bool] = True
    """Whether the reducer has `decode`, which a model in factor mode needs."""

    @abstractmethod
    def fit(self, curves: Curves, context: Context) -> State:
        """Learn from the curves up to a refit date, and return the state."""

    @abstractmethod
    def encode(self, state: State, curves: Curves) -> Array:
        """Return the (rows, factors) factors of the curves."""

    def decode(self, state: State, factors: Array) -> Array:
        """Return the (rows, tenors) curves, in percent, that the (rows, factors) factors stand for."""
        raise NotImplementedError

    def names(self, factors: int) -> list[str]:
        """Return a different name for each factor. `factors` is their number."""
        return [f"factor {number + 1}" for number in range(factors)]


class TermStructure(Reducer):
    """A reducer whose model also says what the short rate is expected to do."""

    @abstractmethod
    def expected_rates(self, state: State, curves: Curves) -> Array:
        """Return the (rows, tenors) mean short rate that is expected over each tenor, in percent.

        The rest of each rate is its term premium.
        """


class Compressor(Part):
    """A part that turns macro series into inputs. It is fitted to one category of series at a time."""

    compresses: ClassVar[bool] = True
    """Whether the part merges series. If so, a category with a single series is used as it is."""

    @abstractmethod
    def fit(self, series: Array, context: Context) -> State:
        """Learn from a category's (rows, series) values, which have no gaps, and return the state."""

    @abstractmethod
    def encode(self, state: State, series: Array) -> Array:
        """Return the (rows, outputs) inputs that stand for a category's (rows, series) values."""


class Feature(Part):
    """A part that computes further inputs from the curve's own past. It learns nothing."""

    needs_factors: ClassVar[bool] = False
    """Whether the feature reads the factors, so that the model must have a reducer."""

    @abstractmethod
    def compute(self, curves: Curves, factors: Columns, horizon: int) -> Columns:
        """Return the new inputs by name. They may be NaN in the first rows, where the past is too short.

        `factors` holds the reducer's factors, if the model has a reducer, and `horizon` counts rows.
        """


@dataclass(frozen=True)
class History:
    """All that a forecaster knows, oldest row first. The last row is today, and slicing takes rows."""

    x: Array
    """(rows, inputs): the forecaster's inputs."""
    series: Array
    """(rows, outputs): what is forecast, which is the factors in factor mode and the curve in direct mode."""
    curves: Curves
    horizon: int
    """How many rows ahead to forecast."""
    changes: bool
    """Whether to forecast the change in `series` rather than its level."""
    reducer: State
    """What the reducer has learned. It is empty in a model without one."""
    dates: Array = field(default_factory=lambda: np.array([], "datetime64[D]"))
    """(rows,): the date of each row."""
    names: tuple[str, ...] = ()
    """The name of each column of `x`."""

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: slice) -> "History":
        return replace(
            self, x=self.x[rows], series=self.series[rows], curves=self.curves[rows], dates=self.dates[rows]
        )

    def pairs(self) -> tuple[Array, Array]:
        """Return the training inputs and targets, for the rows whose outcome is already known.

        A row's target is `series` one horizon later or, with `changes`, its change over that horizon.
        """
        past, future = slice(None, -self.horizon), slice(self.horizon, None)
        return self.x[past], self.series[future] - (self.series[past] if self.changes else 0)


class Forecaster(Part):
    """A part that forecasts the factors or the rates, one horizon ahead, from today's inputs."""

    modes: ClassVar[tuple[Mode, ...]] = ("factor", "direct")
    """The values of a spec's `mode` that the forecaster allows."""
    needs_reducer: ClassVar[str | None] = None
    """The kind of reducer that the forecaster needs, if it works with only one."""
    takes_factors: ClassVar[bool] = True
    """Whether the forecaster uses a reducer's factors."""
    takes_extras: ClassVar[bool] = True
    """Whether the forecaster uses macro inputs and features."""
    needs_inputs: ClassVar[bool] = True
    """Whether a spec must give the forecaster some factors, macro inputs or features, if it takes them."""
    own_features: ClassVar[tuple[Feature, ...]] = ()
    """Features that the forecaster always gets, ahead of its other inputs."""
    changes: ClassVar[bool] = False
    """Whether the forecaster always forecasts changes, whatever the spec's `anchor` says."""

    def inputs(self, columns: Columns, curves: Curves) -> Columns:
        """Return the columns of `History.x`. `columns` holds the factors, macro inputs and features."""
        return columns

    @abstractmethod
    def fit(self, history: History, context: Context) -> State:
        """Learn from scratch, on a refit date, and return the state."""

    def update(self, state: State, history: History, context: Context) -> State:
        """Return the state after `history` has grown by one row between refits. By default it is
        unchanged."""
        return state

    @abstractmethod
    def predict(self, state: State, x: Array) -> Array:
        """Return the (rows, outputs) forecasts for (rows, inputs) inputs, each row from its own alone."""

    def states(self, state: State, history: History, first: int, context: Context) -> Iterator[State]:
        """Yield the state on each row from `first` on. `state` was fitted on the rows up to `first`."""
        yield state
        for row in range(first + 1, len(history)):
            if context.update != "none":
                state = self.update(state, history[: row + 1], context)
            yield state

    def walk(self, state: State, history: History, first: int, context: Context) -> Array:
        """Return the (rows - first, outputs) forecasts from row `first` on, each from that row's state."""
        states = self.states(state, history, first, context)
        return np.vstack([self.predict(s, history.x[row : row + 1]) for row, s in enumerate(states, first)])


class Combiner(Part):
    """A part that makes one forecast from those of several models."""

    @abstractmethod
    def combine(self, forecasts: Array, errors: Array, per_year: int) -> Array:
        """Return one (rows, tenors) forecast from the models' (rows, models, tenors) forecasts.

        `errors` has the shape of `forecasts`. Each of its rows holds the errors that became known on that
        row, or NaN. `per_year` is the number of rows in a year.
        """


@dataclass(frozen=True)
class Evidence:
    """What a signal may read. Slicing it takes rows, and keeps the whole calendar."""

    dates: Array
    """(rows,): the date of each row, as datetime64[D]."""
    curves: Curves
    series: Columns
    """The series that the signals need, as they were known on each row, and NaN where they were not."""
    calendar: np.busdaycalendar
    """The market's business days, which are known in advance."""

    def __getitem__(self, rows: slice) -> "Evidence":
        series = {name: values[rows] for name, values in self.series.items()}
        return replace(self, dates=self.dates[rows], curves=self.curves[rows], series=series)


class Signal(Part):
    """A reason to expect bonds to gain on a day. It learns nothing itself: its weight is learned for it."""

    published: ClassVar[date | None] = None
    """When the signal's idea became public. Reports show what it earned before and after."""
    dated: ClassVar[bool] = False
    """Whether the signal tells one day from the next, which makes monthly curves useless to it."""

    @property
    def needs(self) -> tuple[str, ...]:
        """The names of the market's series that the signal reads. If one is missing, it is left out."""
        return ()

    @property
    def reversible(self) -> bool:
        """Whether the signal's weight may be negative. If not, a record against it switches it off."""
        return False

    @abstractmethod
    def compute(self, evidence: Evidence, origins: Array, days: Array) -> Array:
        """Return the signal's value for each business day in `days`, as known on the matching origin.

        `origins` are row numbers. A value is of about size 1, and positive where bonds should gain
        between the close before that day and its own. It is NaN where the signal has nothing to say.
        """


class Sampler(Part):
    """A part that says how far outcomes may lie from a forecast. It sees the market, and never the model."""

    paths_an_origin: ClassVar[int] = 4000
    """How many paths the quantiles at one origin are read from, unless `quantiles` has a closed form."""

    @abstractmethod
    def fit(self, past: Observations) -> State:
        """Return all that is needed to draw paths from the last observation."""

    @abstractmethod
    def draw(self, state: State, steps: int, paths: int, rng: np.random.Generator) -> Array:
        """Return (paths, steps, tenors) departures from the forecast, in percent, whose expectation is zero.

        The first step is one row after the origin. Each holds the whole departure, not that step's change.
        """

    def quantiles(
        self, past: Observations, origins: Array, step: int, weights: Array, levels: Array
    ) -> Array:
        """Return the (origins, levels, series) quantiles of the departures `step` rows after each origin.

        A series is a column of the (tenors, series) `weights`. This fits and draws at every origin. A sampler
        with a closed form is much faster if it overrides this, and must then use each origin's past alone.
        """
        found = []
        for origin in origins:
            state, rng = self.fit(past.until(origin)), np.random.default_rng(origin)
            ends = self.draw(state, step, self.paths_an_origin, rng)[:, -1]
            found.append(centred_quantiles(weights.T @ ends.T, levels))
        return np.array(found)
