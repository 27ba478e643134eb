"""Groups tasks into the batches that are sent to workers. Sending one costs as much as a quick fit."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from curvezoo.compiler.backends import BackendName, on_lightning
from curvezoo.compiler.plan import Task
from curvezoo.zoo.contract import Engine
from curvezoo.zoo.registry import is_packaged

MOST_FITS = 12
BATCHES_PER_WORKER = 4
"""With fewer batches than this for each worker, some workers would stand idle while the others finish."""
BUSY_FITS = 100
"""With this many fits for each worker, the others stay busy while one does all that need statsmodels."""

Batch = list[Task]
"""Tasks that one worker runs in order. Each needs only earlier ones, and tasks of other batches."""


def batches(tasks: Sequence[Task], workers: int, backend: BackendName) -> list[Batch]:
    """Put each fit with its walks, and where there are enough for all `workers`, quick fits together.

    Quick fits that go together have one date, so that the rows which they share are sent once. In a large
    plan the fits on statsmodels go together too, because loading it takes a worker as long as six of them.
    """
    with_walks: dict[str, Batch] = defaultdict(list)
    for task in tasks:
        with_walks[task.needs.get("forecaster", task.key)].append(task)
    counts = Counter(_sort_of(each[0]) for each in with_walks.values())
    busy, on_statsmodels = len(with_walks) >= BUSY_FITS * workers, Batch()
    alike: dict[tuple[object, ...], list[Batch]] = defaultdict(list)
    for each in with_walks.values():
        first = each[0]
        if busy and _sort_of(first) == ("reducer", Engine.STATSMODELS) and _is_ours(first):
            on_statsmodels += each
        else:
            alike[_sort_of(first), first.date if _is_quick(first, backend) else first.key].append(each)
    found = [on_statsmodels] if on_statsmodels else []
    for group in alike.values():
        size = max(1, min(MOST_FITS, counts[_sort_of(group[0][0])] // (BATCHES_PER_WORKER * workers)))
        for start in range(0, len(group), size):
            found.append([task for each in group[start : start + size] for task in each])
    return found


def _sort_of(task: Task) -> tuple[str, Engine]:
    """Return what the fits of a batch share. No task needs one of its own sort."""
    return task.role, task.parts[-1].engine


def _is_quick(task: Task, backend: BackendName) -> bool:
    """Say whether a fit takes milliseconds."""
    part = task.parts[-1]
    fused = part.engine is Engine.DENSE_NETWORK and not on_lightning(backend, part)
    return (fused or part.engine is Engine.NUMPY) and _is_ours(task)


def _is_ours(task: Task) -> bool:
    """Say whether all of its parts ship with curvezoo. A user's may take any time, or fail to be sent."""
    return all(is_packaged(type(part)) for part in task.parts)
