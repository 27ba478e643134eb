from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from curvezoo.runtime.evaluation import overfitting


@pytest.mark.parametrize("tried", [10, 100, 1000])
def test_the_expected_best_is_the_mean_of_a_maximum(tried):
    draws = np.random.default_rng(0).normal(size=(2000, tried))
    assert overfitting.expected_best(tried) == pytest.approx(draws.max(1).mean(), abs=0.06)


def test_one_try_is_not_deflated():
    active = np.random.default_rng(1).normal(0.07, 1, (1, 500))
    result = overfitting.deflate(active, 0, 1, 52)
    assert result["deflated_ir"] == result["ir"]
    assert result["p"] == pytest.approx(
        stats.ttest_1samp(active[0], 0, alternative="greater").pvalue, abs=0.005
    )


@pytest.mark.parametrize(("edge", "least", "most"), [(0, 0, 0.05), (0.3, 0.9, 1)])
def test_the_best_of_many_survives_deflation_only_with_an_edge(edge, least, most):
    found = []
    for active in np.random.default_rng(2).normal(size=(100, 40, 500)):
        active[0] += edge
        found.append(overfitting.deflate(active, active.mean(1).argmax(), 40, 52)["p"] < 0.05)
    assert least <= np.mean(found) <= most


def test_the_probability_of_overfitting_equals_a_plain_count(monkeypatch):
    monkeypatch.setattr(overfitting, "SLICES", 8)
    active = np.random.default_rng(3).normal(size=(6, 8, 20))
    worse = []
    for half in combinations(range(8), 4):
        parts = active[:, half].reshape(6, -1), np.delete(active, half, 1).reshape(6, -1)
        inside, outside = (part.mean(1) / part.std(1) for part in parts)
        worse.append(outside[inside.argmax()] < np.median(outside))
    assert overfitting.overfitting_probability(active.reshape(6, -1)) == pytest.approx(np.mean(worse))


def test_a_real_edge_is_not_overfitting():
    active = np.random.default_rng(4).normal(size=(20, 500))
    active[3] += 0.4
    assert overfitting.overfitting_probability(active) < 0.02
