from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from curvezoo.zoo.contract import Context, Forecaster, History
from curvezoo.zoo.types import State


class Reestimated(Forecaster):
    """The base of the forecasters that are estimated anew on every row, and share work between the rows."""

    seeded: ClassVar[bool] = False

    @abstractmethod
    def estimates(self, history: History, first: int) -> Iterator[State]:
        """Yield the state on each row from `first`. Each may use the rows up to its own alone."""

    def fit(self, history: History, context: Context) -> State:
        return next(self.estimates(history, len(history) - 1))

    def update(self, state: State, history: History, context: Context) -> State:
        return self.fit(history, context)

    def states(self, state: State, history: History, first: int, context: Context) -> Iterator[State]:
        if context.update == "none":
            return super().states(state, history, first, context)
        return self.estimates(history, first)
