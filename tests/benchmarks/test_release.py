"""This code beside an earlier release, on the same machine, in alternating runs.

    CURVEZOO_RELEASE=605de9d pytest tests/benchmarks/test_release.py -s

CURVEZOO_RELEASE is a git revision, or a folder that holds a checkout. Real markets need CURVEZOO_DATA.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import pytest

from tests.benchmarks.curves import three_factor_curves
from tests.runtime.execution.local_cluster import local_cluster

ROOT = Path(__file__).parents[2]
PACKAGES = ("conf", "zoo", "compiler", "runtime")
COMMAND = "import sys; from curvezoo.runtime.cli.main import main; sys.exit(main())"
DRIVER = """
import sys, time, pandas, ray, curvezoo.runtime.api as api
started = time.process_time()
getattr(api, sys.argv[1])(*sys.argv[2:])
print(time.process_time() - started)
"""
US = "market=us end=2025-02-28"


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    """The environment of each version. Both are copies with their bytecode and the kernel compiled."""
    if not (release := os.environ.get("CURVEZOO_RELEASE")):
        pytest.skip("set CURVEZOO_RELEASE")
    if not Path(release).is_dir():
        archive = subprocess.run(["git", "archive", release], cwd=ROOT, capture_output=True, check=True)
        release = tmp_path_factory.mktemp("checkout")
        subprocess.run(["tar", "x"], input=archive.stdout, cwd=release, check=True)
    found = {}
    for name, source in (("release", Path(release)), ("now", ROOT)):
        folder = tmp_path_factory.mktemp(name)
        for package in PACKAGES:
            shutil.copytree(source / package, folder / "curvezoo" / package)
        shutil.copy(source / "curvezoo/__init__.py", folder / "curvezoo")
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
        found[name] = os.environ | {"PYTHONPATH": str(folder), "XDG_DATA_HOME": str(folder / "data")}
        timed(found[name], folder, "run model=m16 start=2024-06-01 cache_dir=cache out=out")
    return found


def timed(environment, folder, arguments):
    """The seconds of a whole command on the clock, and of CPU in all of its processes."""
    started = time.perf_counter()
    line = [sys.executable, "-P", "-c", COMMAND, *arguments.split()]
    child = subprocess.Popen(line, env=environment, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime


def tell(label, release, now):
    print(f"\n{label}: {release:.2f} s, now {now:.2f} s, ratio {now / release:.2f}", end="")


@pytest.fixture
def beside(versions, data_dir, tmp_path):
    """Times a command `colds` times with no cached fit, then `rounds` times. `each` gives a setting."""

    def compare(arguments, rounds=5, colds=1, each=lambda number: ""):
        def both(more, cache=0):
            line = f"{arguments} {more} data_dir={data_dir}"
            return [
                timed(env, tmp_path, f"{line} cache_dir={name}{cache} out={name}-out")
                for name, env in versions.items()
            ]

        print(f"\n{arguments}, at a load of {os.getloadavg()[0]:.1f}", end="")
        cold = np.array([both(each(0), cache) for cache in range(colds)])
        warm = np.array([both(each(1 + number)) for number in range(rounds)])
        for kind, clock in enumerate(("on the clock", "of CPU")):
            tell(f"  cold, {clock}", *map(median, cold[:, :, kind].T))
            if rounds:
                tell(f"  warm, {clock}", *map(median, warm[:, :, kind].T))

    return compare


@pytest.mark.parametrize("market", ["market=demo", US])
def test_forecast(beside, market):
    """The demo's forecast now has a fund, with its risk and orders."""
    beside(f"forecast {market}", rounds=15)


@pytest.mark.parametrize("model", ["model=m31", "model=m01", "model=m16 model/forecaster=rnn members=4"])
def test_forecast_after_a_new_week(beside, model):
    weeks = pd.date_range(end="2025-02-28", periods=4, freq="W-FRI")
    beside(f"forecast start=2024-06-01 {model}", rounds=3, each=lambda n: f"end={weeks[n]:%Y-%m-%d}")


def test_study(beside):
    beside(f"study {US}", rounds=15, colds=10)


@pytest.fixture
def large_files(tmp_path):
    """60 years of daily curves at 120 tenors, the last 38 of them at 7, and 500 monthly series."""
    rng = np.random.default_rng(0)
    wide = three_factor_curves(15_600, 3 * np.arange(1, 121), rng)
    wide.to_csv(tmp_path / "wide.csv")
    wide.iloc[-9900:, [0, 1, 3, 7, 11, 19, 39]].to_csv(tmp_path / "narrow.csv")
    months = pd.date_range("1980-01-01", "2025-01-01", freq="MS", name="date")
    macro = pd.DataFrame(rng.normal(size=(len(months), 500)).cumsum(axis=0), months).add_prefix("series")
    macro.round(3).to_csv(tmp_path / "macro.csv")


MANY_SERIES = "market.curve=narrow.csv market.macro=macro.csv model=m17"
LARGE = {
    "120_tenors": "study market.curve=wide.csv models=[m01,m05,m07,m08,m16]",
    "120_tenors_explained": "explain market.curve=wide.csv",
    "500_series": f"run {MANY_SERIES} model/forecaster=ridge",
    "500_series_explained": f"explain {MANY_SERIES} explain.every=100",
}


@pytest.mark.parametrize("name", LARGE)
def test_large_inputs(beside, large_files, name):
    beside(f"{LARGE[name]} market=file", rounds=0)


@pytest.mark.parametrize("command", ["study", "tune models=all"])
def test_the_process_that_drives_a_cluster(versions, data_dir, tmp_path, command):
    """Its CPU time after the imports. That hardly depends on the epochs, so few are trained."""
    seconds = []
    for name, environment in versions.items():
        with local_cluster(environment) as cluster:
            line = f"{command} {US} model.forecaster.epochs=27 data_dir={data_dir}"
            line += f" cache_dir={name} out={name}-out"
            done = subprocess.run(
                [sys.executable, "-P", "-c", DRIVER, *line.split(), cluster.at],
                env=cluster.env,
                cwd=tmp_path,
                stdout=subprocess.PIPE,
                check=True,
            )
        seconds.append(float(done.stdout.split()[-1]))
    tell(f"{command}, the driving process", *seconds)
