import numpy as np
import pytest
from scipy import stats

from curvezoo.zoo import student


@pytest.mark.parametrize("degrees", [3, 3.3, 5, 26.3, 150, 1000])
def test_it_is_scipys(degrees):
    t = np.append(np.linspace(-12, 12, 241), [np.nan, np.inf, -np.inf])
    np.testing.assert_allclose(student.tail(degrees, t), stats.t.sf(t, degrees), rtol=1e-8)
    levels = np.array([1e-9, 1e-4, 0.01, 0.05, 0.3, 0.5, 0.7, 0.95, 0.9999])
    np.testing.assert_allclose(student.quantiles(degrees, levels), stats.t.ppf(levels, degrees), 1e-9, 1e-12)
