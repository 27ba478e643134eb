import numpy as np
import statsmodels.api as sm

from curvezoo.zoo.regression import regress, regressions

RNG = np.random.default_rng(0)
X, Y = 100 + RNG.normal(size=(40, 3)).cumsum(axis=0), RNG.normal(size=(40, 2))


def test_each_rows_regression_is_statsmodels():
    found = list(regressions(X, Y, 10))
    assert len(found) == 31
    for rows, (constant, slopes) in enumerate(found, 10):
        theirs = sm.OLS(Y[:rows], sm.add_constant(X[:rows])).fit().params
        np.testing.assert_allclose(np.vstack([constant, slopes]), theirs, rtol=1e-8)


def test_a_repeated_input_shares_its_slope_and_a_constant_one_has_none():
    constant, slopes = regress(np.column_stack([X, X[:, 0], np.full(40, 0.1)]), Y[:, 0])
    alone, (first, *others) = regress(X, Y[:, 0])
    np.testing.assert_allclose([constant, *slopes], [alone, first / 2, *others, first / 2, 0], atol=1e-10)
    np.testing.assert_allclose(np.append(*regress(np.full((40, 1), 0.1), Y[:, 0])), [Y[:, 0].mean(), 0])


def test_hundreds_of_monthly_series_on_weekly_rows_give_the_pseudo_inverse():
    x, y = RNG.normal(size=(60, 150)).cumsum(axis=0).repeat(4, axis=0), RNG.normal(size=240)
    *_, (_, slopes) = regressions(x, y, 200)
    np.testing.assert_allclose(slopes, np.linalg.pinv(x - x.mean(axis=0), 1e-8) @ (y - y.mean()), atol=1e-10)


def test_with_more_inputs_than_rows_it_takes_the_smallest_slopes():
    x, y = RNG.normal(size=(5, 9)), RNG.normal(size=5)
    np.testing.assert_allclose(regress(x, y)[1], np.linalg.pinv(x - x.mean(axis=0), 1e-8) @ (y - y.mean()))
