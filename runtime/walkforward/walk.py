"""One spec's walk through its refit blocks, at one horizon."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from curvezoo.compiler.blend import Blend, Leaves
from curvezoo.compiler.expected import Expected
from curvezoo.compiler.panel import Panel
from curvezoo.compiler.pipeline import Pipeline, visible
from curvezoo.compiler.plan import Block, Plan, Task
from curvezoo.compiler.spec import ModelPlace, Spec
from curvezoo.runtime.walkforward.snapshot import LearnedState
from curvezoo.zoo.types import Array, State


@dataclass(frozen=True)
class Walk:
    """A spec's fits in each refit block. A method that takes `blocks` needs consecutive ones."""

    spec: Spec
    panel: Panel
    horizon: int
    tasks: dict[Block, dict[ModelPlace, Task]]
    """The task that gives each pipeline's forecasts in each block."""
    result: Callable[[str], State]
    """Gives a task's result by its key, or raises CurvezooError with the cause of its failure."""

    @classmethod
    def add_to(
        cls, plan: Plan, spec: Spec, panel: Panel, blocks: Iterable[Block], result: Callable[[str], State]
    ) -> "Walk":
        """Add the walk's tasks to `plan`. Nothing runs, and `result` is not called until it is needed."""
        tasks = {
            block: {place: plan.walk(leaf, panel, block) for place, leaf in spec.pipelines.items()}
            for block in blocks
        }
        return cls(spec, panel, plan.options.horizon, tasks, result)

    def today(self, blocks: Sequence[Block]) -> Array:
        return self.panel.curves.rates[blocks[0].refit : blocks[-1].stop]

    def leaves(self, blocks: Sequence[Block]) -> Leaves:
        return {
            place: Expected.joined([Expected(**self.result(self.tasks[b][place].key)) for b in blocks])
            for place in self.spec.pipelines
        }

    def blend(self, blocks: Sequence[Block]) -> tuple[Blend, Expected]:
        """Return the spec's combiners as they stood after `blocks`, and its forecasts in them."""
        per_year = self.panel.curves.per_year
        return Blend.learn(self.spec, self.leaves(blocks), self.today(blocks), self.horizon, per_year)

    def pipeline(self, place: ModelPlace, block: Block) -> Pipeline:
        """Return a pipeline over `block`, as its refit left it."""
        leaf, task = self.spec.pipelines[place], self.tasks[block][place]
        states = {slot: self.result(key) for slot, key in task.needs.items()}
        return Pipeline(leaf, states, visible(leaf, self.panel)[block.start : block.stop], self.horizon)

    def replay(self, place: ModelPlace, block: Block, origins: Sequence[int]) -> tuple[Pipeline, list[State]]:
        """Return a pipeline over `block`, and its forecaster's state on each of some ascending origins."""
        pipeline, context = self.pipeline(place, block), self.tasks[block][place].context
        first = len(pipeline.history) - (block.stop - block.refit)
        each = pipeline.forecaster.states(pipeline.states["forecaster"], pipeline.history, first, context)
        until_last = enumerate(islice(each, origins[-1] + 1 - block.refit), block.refit)
        return pipeline, [state for row, state in until_last if row in origins]

    def learned(self, blocks: Sequence[Block], origin: int) -> LearnedState:
        """Return what the spec had learned by an origin in the last of `blocks`."""
        states = self.blend(blocks)[0].until(origin + 1 - blocks[0].refit).memory
        for place in self.spec.pipelines:
            pipeline, (state,) = self.replay(place, blocks[-1], [origin])
            states[place] = pipeline.states | {"forecaster": state}
        return LearnedState(str(self.panel.dates[blocks[-1].start]), states)
