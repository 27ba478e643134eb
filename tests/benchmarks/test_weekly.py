import subprocess
import sys
from datetime import date, timedelta

import pytest

import curvezoo

MAIN = "from curvezoo.runtime.cli.main import main; raise SystemExit(main())"


@pytest.mark.benchmark(group="weekly rerun, whole process")
@pytest.mark.parametrize("model", ["default", "m01", "m16", "m31"])
def test_a_new_week(benchmark, model, tmp_path):
    """Each round has one more week of data than the last, and no refit."""
    weeks = (date(2025, 1, 3) + timedelta(weeks=number) for number in range(9))
    places = [f"{key}={tmp_path / key}" for key in ("cache_dir", "out", "forecast.journal")]

    def forecast():
        command = [sys.executable, "-c", MAIN, "forecast", f"model={model}", f"end={next(weeks)}", *places]
        subprocess.run(command, check=True, capture_output=True)

    benchmark.pedantic(forecast, rounds=5, warmup_rounds=1)


@pytest.mark.benchmark(group="explain the test period")
@pytest.mark.parametrize("model", ["default", "m31"])
def test_explain(benchmark, model, tmp_path):
    benchmark.pedantic(
        curvezoo.explain, kwargs={"model": model, "cache_dir": tmp_path}, rounds=2, warmup_rounds=1
    )


@pytest.mark.benchmark(group="scenario")
def test_a_shocked_curve(benchmark, tmp_path):
    curvezoo.forecast(cache_dir=tmp_path / "cache", forecast={"export": tmp_path})
    benchmark(curvezoo.load_model(tmp_path).forecast, curvezoo.data().curve, shock=50)
