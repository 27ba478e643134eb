from itertools import count

import numpy as np
import pytest

import curvezoo
from curvezoo.runtime.evaluation.shapley import shapley


@pytest.mark.benchmark(group="coupon study")
@pytest.mark.parametrize("cache", ["empty", "full"])
@pytest.mark.parametrize("days", [2060, 3750])
def test_default_study(benchmark, tmp_path, cache, days):
    runs = count()

    def study():
        folder = tmp_path / str(next(runs) if cache == "empty" else 0)
        return curvezoo.coupon(f"coupon.simulation.days={days}", cache_dir=folder, out=folder / "out")

    benchmark.pedantic(study, warmup_rounds=int(cache == "full"))


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    return curvezoo.coupon(
        "coupon=paper", "coupon.simulation.days=500", cache_dir=tmp_path_factory.mktemp("fits")
    )


@pytest.mark.benchmark(group="coupon projection, 10 paths of 120 steps")
@pytest.mark.parametrize("model", ["network", "option_adjusted"])
def test_projection(benchmark, fitted, model):
    today = fitted.market.levels[fitted.market.features].iloc[-1].to_numpy()
    paths = today + np.random.default_rng(0).normal(0, 0.03, (10, 120, 1)).cumsum(axis=1)
    benchmark(fitted.project, paths, model)


@pytest.mark.benchmark(group="Shapley values, 100 rows against 50")
@pytest.mark.parametrize("inputs", [3, 8, 30, 130])
def test_shapley(benchmark, inputs):
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(size=(150, inputs)), rng.normal(size=(inputs, 8))
    benchmark(shapley, lambda x: np.tanh(x @ weights), rows[:100], rows[100:])
