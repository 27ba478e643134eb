import numpy as np
import pytest

from curvezoo.runtime.evaluation.shapley import linear_form, linear_shapley, shapley


def problem(inputs, outputs=()):
    rng = np.random.default_rng(inputs)
    first, second = rng.normal(size=(inputs, 8)) / np.sqrt(inputs), rng.normal(size=(8, *outputs))
    return lambda x: np.tanh(x @ first) @ second, rng.normal(size=(7, inputs)), rng.normal(size=(20, inputs))


@pytest.mark.parametrize("inputs", [1, 2, 8, 9, 30])
@pytest.mark.parametrize("outputs", [(), (1,), (3,)])
def test_values_add_up_to_the_prediction(inputs, outputs):
    function, rows, background = problem(inputs, outputs)
    found = shapley(function, rows, background)
    assert found.values.shape == (7, inputs, *outputs)
    assert found.exact == (inputs <= 8)
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), function(rows), atol=1e-12)


@pytest.mark.parametrize("inputs", [4, 8, 30])
def test_the_linear_closed_form(inputs):
    _, rows, background = problem(inputs)
    slopes = np.linspace(-1, 2, inputs)
    found = shapley(lambda x: x @ slopes + 5, rows, background)
    np.testing.assert_allclose(found.values, slopes * (rows - background.mean(axis=0)), atol=1e-12)


def test_exact_values_match_the_shap_library():
    shap = pytest.importorskip("shap")
    function, rows, background = problem(5)
    expected = shap.KernelExplainer(function, background).shap_values(rows, l1_reg=False, silent=True)
    np.testing.assert_allclose(shapley(function, rows, background).values, expected, atol=1e-9)


def test_sampled_values_are_near_the_exact_ones():
    function, rows, background = problem(11)
    exact = shapley(function, rows, background, exact_up_to=11).values
    assert np.std(shapley(function, rows, background).values - exact) < 0.05 * np.std(exact)


@pytest.mark.parametrize("inputs", [5, 12])
def test_the_values_do_not_depend_on_how_the_work_is_cut_up(inputs, monkeypatch):
    function, rows, background = problem(inputs, (3,))
    found = []
    for points in (1, 100, 10**9):
        monkeypatch.setattr("curvezoo.runtime.evaluation.shapley.POINTS", points)
        found.append(shapley(function, rows, background).values)
    np.testing.assert_allclose(found[:2], found[1:], atol=1e-12)


def test_a_row_does_not_depend_on_the_others():
    function, rows, background = problem(12)
    alone = shapley(function, rows[3:4], background).values
    np.testing.assert_allclose(alone, shapley(function, rows, background).values[3:4], atol=1e-12)


@pytest.mark.parametrize("outputs", [(), (3,), (2, 3)])
def test_only_a_linear_function_has_the_short_cut_and_it_equals_every_coalition(outputs):
    curved, rows, background = problem(6, outputs[:1])
    slopes = np.random.default_rng(0).normal(size=(6, *outputs))

    def straight(x):
        return 2 + np.tensordot(x, slopes, 1)

    short = linear_shapley(*linear_form(straight, background), rows, background)
    long = shapley(straight, rows, background)
    np.testing.assert_allclose(short.values, long.values, atol=1e-12)
    np.testing.assert_allclose(short.base, long.base, atol=1e-12)
    for other in (curved, lambda x: x[:, 0] * x[:, 1] + x[:, 2], lambda x: np.maximum(x[:, 0], -1)):
        assert linear_form(other, background) is None
