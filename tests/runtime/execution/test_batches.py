from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest

from curvezoo.compiler.panel import Panel
from curvezoo.compiler.plan import Block, Options, Plan
from curvezoo.compiler.spec import Spec
from curvezoo.runtime.config.resources import Resources
from curvezoo.runtime.execution.batches import batches
from curvezoo.runtime.execution.execute import execute
from curvezoo.runtime.execution.worker import perform
from curvezoo.zoo.curves import Curves
from curvezoo.zoo.forecasters.autoregression import AR
from curvezoo.zoo.forecasters.mlp import MLP
from curvezoo.zoo.forecasters.ridge import Ridge
from curvezoo.zoo.forecasters.rnn import RNN
from curvezoo.zoo.reducers.afns import AFNS
from curvezoo.zoo.reducers.pca import PCA

RATES = 3 + np.random.default_rng(0).normal(0, 0.05, (90, 4)).cumsum(axis=0)
PANEL = Panel(np.arange(0, 630, 7).astype("datetime64[D]"), Curves(RATES, np.array([1.0, 2, 5, 10]), 52))
RIDGES = [Ridge(penalty=0.1 * number) for number in range(1, 21)]


@dataclass(frozen=True)
class Own(Ridge):
    kind: ClassVar[str] = "own"


def planned(forecasters, reducer=None):
    plan = Plan(Options())
    for forecaster in forecasters:
        for block in (Block(0, 60, 75), Block(0, 75, 90)):
            plan.walk(Spec(reducer=reducer or PCA(), forecaster=forecaster, mode="factor"), PANEL, block)
    return plan.tasks


@pytest.mark.parametrize(("workers", "sizes"), [(1, {1, 20}), (5, {1, 4}), (100, {1, 2})])
def test_batches_shrink_so_that_every_worker_has_some(workers, sizes):
    tasks = list(planned(RIDGES).values())
    found = batches(tasks, workers, "auto")
    assert sorted(task.key for batch in found for task in batch) == sorted(task.key for task in tasks)
    assert set(map(len, found)) == sizes


@pytest.mark.parametrize(("kind", "backend"), [(RNN, "auto"), (MLP, "lightning"), (Own, "auto")])
def test_a_fit_that_may_be_slow_goes_alone_with_its_walk(kind, backend):
    tasks = planned([kind(half_life=number) for number in range(1, 21)])
    assert max(map(len, batches(list(tasks.values()), 1, backend))) == 2


@pytest.mark.parametrize(("workers", "batches_of_afns"), [(1, 1), (2, 2)])
def test_statsmodels_is_loaded_by_one_worker_if_the_others_have_enough_to_do(workers, batches_of_afns):
    tasks = list(planned([Ridge(penalty=number) for number in range(1, 61)], AFNS()).values())
    found = batches(tasks, workers, "auto")
    assert sum(batch[0].role == "reducer" for batch in found) == batches_of_afns
    assert sum(map(len, found)) == len(tasks)


def test_a_batch_gives_what_single_tasks_do_and_a_failure_spares_the_rest(tmp_path):
    tasks = planned([*RIDGES[:5], AR(differences="log"), *RIDGES[5:]])
    outcome, alone = execute(tasks, Resources("auto", "cpu", 1, None, str(tmp_path), 1)), {}
    for task in tasks.values():
        alone |= perform([task], alone)
    assert len(outcome.failures) == 4 and all("needs positive" in each for each in outcome.failures.values())
    assert outcome.failures == {key: each for key, each in alone.items() if isinstance(each, str)}
    assert all(result.data == alone[key].data for key, result in outcome.results.items())
    assert len(outcome.results) == len(tasks) - 4
