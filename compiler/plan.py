"""Turns specs, a panel and refit blocks into a graph of tasks, in which equal tasks appear once."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from curvezoo.compiler import fingerprint
from curvezoo.compiler.audit import storable
from curvezoo.compiler.backends import BackendName, Device, backend
from curvezoo.compiler.panel import Panel
from curvezoo.compiler.pipeline import Pipeline, States, compressed, visible
from curvezoo.compiler.schema import plain
from curvezoo.compiler.spec import Spec
from curvezoo.zoo.contract import Compressor, Context, Engine, Part, Reducer, Update
from curvezoo.zoo.registry import is_packaged
from curvezoo.zoo.types import State


@dataclass(frozen=True)
class Block:
    """A fit on rows `start` to `refit`, which serves the origins from `refit` to before `stop`."""

    start: int
    refit: int
    stop: int


@dataclass(frozen=True)
class Options:
    """The settings of a run that its fits depend on. The horizon counts rows."""

    horizon: int = 4
    seed: int = 0
    members: int = 16
    update: Update = "step"
    backend: BackendName = "auto"
    device: Device = "cpu"


@dataclass(frozen=True)
class FitData:
    """What a task's key and record need to know about the data that it is fitted to."""

    date: str
    """The date of the last row."""
    rows: int
    digest: str

    @classmethod
    def of(cls, panel: Panel) -> "FitData":
        return cls(str(panel.dates[-1]), len(panel), fingerprint.of_panel(panel))


@dataclass(frozen=True)
class Task:
    """A pure function of its own arguments and the results of the tasks that it needs."""

    key: str
    """The hash of all that the result depends on."""
    role: str
    """`reducer`, `compressor`, `forecaster` or `coupon` for a fit, and `walk` for a block's forecasts."""
    parts: list[Part]
    """The parts that the result depends on. The one that is fitted comes last."""
    code: str
    """The hash of the installed code, which a worker must share."""
    date: str
    rows: int
    function: Callable[[Context, States], State]
    context: Context
    needs: dict[str, str]
    """The keys of the tasks whose results this one needs, by slot."""

    def run(self, states: States) -> State:
        return storable(self.function(self.context, states))


@dataclass
class Plan:
    """The tasks of all the forecasts that have been asked for. Each comes after the tasks that it needs."""

    options: Options
    tasks: dict[str, Task] = field(default_factory=dict)
    _views: dict[tuple, tuple[Panel, Panel, FitData]] = field(default_factory=dict, repr=False)
    _hashes: dict[tuple[int, ...], tuple[list[Part], str, str]] = field(default_factory=dict, repr=False)
    """Both memos are keyed by `id`. They hold on to the panel or the parts, so that no id is reused."""

    def walk(self, spec: Spec, panel: Panel, block: Block) -> Task:
        """Add the task that gives `spec`'s forecasts over `block`, before shrinkage, and return it."""
        fit = self.forecaster(spec, panel, block)
        seen, data = self._view(panel, block.start, block.stop, *visible(spec, panel).macro)
        key = fingerprint.digest(fit.key, data.digest, self.options.update)
        function = partial(_walk, spec, seen, self.options.horizon, block.stop - block.refit)
        needs = fit.needs | {"forecaster": fit.key}
        return self.tasks.setdefault(key, replace(fit, key=key, role="walk", function=function, needs=needs))

    def forecaster(self, spec: Spec, panel: Panel, block: Block) -> Task:
        seen, data = self._view(panel, block.start, block.refit + 1, *visible(spec, panel).macro)
        needs = {slot: task.key for slot, task in self.encoders(spec, panel, block).items()}
        function = partial(_fit_forecaster, spec, seen, self.options.horizon)
        extra = [spec.mode, spec.anchor, self.options.horizon, needs]
        return self.fit("forecaster", spec.parts, data, function, needs=needs, extra=extra)

    def encoders(self, spec: Spec, panel: Panel, block: Block) -> dict[str, Task]:
        """Add the fits of the reducer and the compressor, and return their tasks by slot."""
        view, tasks = partial(self._view, panel, block.start, block.refit + 1), {}
        if spec.reducer:
            curves, data = view()
            function = partial(_fit_reducer, spec.reducer, curves)
            tasks["reducer"] = self.fit("reducer", [spec.reducer], data, function)
        for category, slot in compressed(spec, panel).items():
            assert spec.compressor
            series, data = view(category)
            function = partial(_fit_compressor, spec.compressor, series)
            tasks[slot] = self.fit("compressor", [spec.compressor], data, function, slot=slot)
        return tasks

    def fit(
        self,
        role: str,
        parts: list[Part],
        data: FitData,
        function: Callable[[Context, States], State],
        *,
        slot: str | None = None,
        needs: dict[str, str] | None = None,
        extra: object = None,
    ) -> Task:
        """Add the task in which `function` fits the last of `parts` to `data`, and return it.

        Every fit gets its key and its seed here. `slot` tells apart the seeds of fits in one role, and
        `extra` holds whatever else the result depends on.
        """
        options, part, date = self.options, parts[-1], data.date
        seed = int(fingerprint.digest(options.seed, slot or role, part.kind, date), 16) if part.seeded else 0
        members = options.members if role == "forecaster" else None
        trained_by: object = None
        if not is_packaged(type(part)):  # A user's part may read any of its context, whatever its engine.
            trained_by = [options.members, options.update, options.backend, options.device]
        elif part.trains:
            trained_by = [fingerprint.of_trainer(part, options.backend, options.device), members]
        code, made_of = self._hashes_of(parts)
        key = fingerprint.digest(role, made_of, data.digest, str(seed), trained_by, extra)
        if key not in self.tasks:
            context = Context(seed, backend(options.backend, options.device), options.members, options.update)
            self.tasks[key] = Task(key, role, parts, code, date, data.rows, function, context, needs or {})
        return self.tasks[key]

    def _view(self, panel: Panel, start: int, stop: int, *categories: str) -> tuple[Panel, FitData]:
        """Return some rows and macro categories of a panel, hashed once for all the tasks that see them."""
        if (key := (id(panel), start, stop, categories)) not in self._views:
            seen = panel.with_macro(*categories)[start:stop]
            self._views[key] = panel, seen, FitData.of(seen)
        return self._views[key][1:]

    def _hashes_of(self, parts: list[Part]) -> tuple[str, str]:
        """Return the hash of the parts' code, and a hash that also covers their settings and dependencies."""
        if (key := tuple(map(id, parts))) not in self._hashes:
            code = fingerprint.of_code(parts)
            whole = fingerprint.digest(plain(parts), code, fingerprint.of_process(parts))
            self._hashes[key] = parts, code, whole
        return self._hashes[key][1:]


def _fit_reducer(reducer: Reducer, panel: Panel, context: Context, _: States) -> State:
    return reducer.fit(panel.curves, context)


def _fit_compressor(compressor: Compressor, panel: Panel, context: Context, _: States) -> State:
    (series,) = panel.macro.values()
    return compressor.fit(panel.complete(series), context)


def _fit_forecaster(spec: Spec, panel: Panel, horizon: int, context: Context, states: States) -> State:
    return Pipeline(spec, states, panel, horizon).fit(context)


def _walk(spec: Spec, panel: Panel, horizon: int, origins: int, context: Context, states: States) -> State:
    pipeline = Pipeline(spec, states, panel, horizon)
    result = pipeline.walk(origins, context)
    # A user's part is checked for look-ahead in every run, as the tests check ours. So is an estimator, which
    # may hold the user's code and sees a whole block at once.
    if any(not is_packaged(type(part)) or part.engine is Engine.SCIKIT_LEARN for part in spec.parts):
        pipeline.audit(result.forecast, context)
    return result.arrays
