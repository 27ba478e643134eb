"""Turns calls that arrive together from many threads into a few calls on lists."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Condition, Event
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

stopping = Event()
"""While set, batches should end at their next chance. Ctrl-C itself reaches only the main thread."""


class Gatherer(Generic[Job, Result]):
    """One caller at a time runs `many` on the jobs of all who wait. Later callers form the next batch."""

    def __init__(self, many: Callable[[list[Job]], list[Result]], lull: float = 0.02) -> None:
        """A batch leaves once no job has arrived for `lull` seconds."""
        self._many, self._lull = many, lull
        self._changed = Condition()
        self._waiting: list[tuple[Job, Future[Result]]] = []
        self._busy = False

    def __call__(self, job: Job) -> Result:
        future: Future[Result] = Future()
        with self._changed:
            self._waiting.append((job, future))
            self._changed.wait_for(lambda: future.done() or not self._busy)
            if future.done():
                return future.result()
            self._busy = True
        try:
            self._run(self._collect())
        finally:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
        return future.result()

    def _collect(self) -> list[tuple[Job, Future[Result]]]:
        seen = 0
        while seen < len(self._waiting):  # ends, because each thread waits with one job at most
            seen = len(self._waiting)
            time.sleep(self._lull)
        with self._changed:
            batch, self._waiting = self._waiting, []
        return batch

    def _run(self, batch: list[tuple[Job, Future[Result]]]) -> None:
        try:
            results = self._many([job for job, _ in batch])
        except BaseException as error:  # Ctrl-C too: no caller may be left waiting
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), result in zip(batch, results, strict=True):
                future.set_result(result)
