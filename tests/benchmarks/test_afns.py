import numpy as np
import pytest

from curvezoo.zoo.contract import Context
from curvezoo.zoo.curves import Curves
from curvezoo.zoo.reducers.afns import AFNS
from tests.zoo.afns_helpers import YEARS, PlainAFNS, simulated, weekly

CONTEXT = Context(seed=0, backend=None)


@pytest.fixture(params=["simulated", "us"])
def curves(request):
    if request.param == "simulated":
        return simulated(1444)
    return Curves(weekly(request.getfixturevalue("data_dir"), "us")[:"2014-12-01"].to_numpy(), YEARS)


@pytest.mark.benchmark(group="afns estimate")
def test_estimate(benchmark, curves):
    benchmark.extra_info["log_likelihood"] = float(benchmark(AFNS().fit, curves, CONTEXT)["log_likelihood"])


@pytest.mark.benchmark(group="afns estimate")
def test_plain_statsmodels(benchmark, curves):
    plain = benchmark.pedantic(lambda: PlainAFNS(curves).fit(maxiter=500, disp=False, cov_type="none"))
    benchmark.extra_info["log_likelihood"] = plain.llf
    assert AFNS().fit(curves, CONTEXT)["log_likelihood"] >= plain.llf - 1e-4


@pytest.mark.benchmark(group="afns size")
@pytest.mark.parametrize(("rows", "tenors"), [(1900, 7), (19000, 7), (1900, 70), (1900, 120)])
def test_estimate_by_size(benchmark, rows, tenors):
    benchmark.pedantic(AFNS().fit, (simulated(rows, np.linspace(0.25, 30, tenors)), CONTEXT), rounds=2)


def test_encode(benchmark):
    curves = simulated(1900)
    benchmark(AFNS().encode, AFNS().fit(curves, CONTEXT), curves)
