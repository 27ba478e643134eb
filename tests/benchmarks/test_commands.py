"""Whole commands, as users wait for them. The compiled kernel is on disk; `cold` means no cached fit."""

import os
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import curvezoo
from tests.benchmarks.curves import three_factor_curves
from tests.helpers import CURVEZOO, curve_frame

BARE_HYDRA = "import hydra\nhydra.main(version_base=None)(lambda config: None)()"
PEAK = """
import resource, subprocess, sys
subprocess.check_call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*arguments):
    return subprocess.check_output(list(map(str, arguments)), text=True)


def peak(*arguments):
    """The most MB that a command or any one process of it held.

    A small process starts it, because on Linux a child's peak is at least its parent's size.
    """
    return int(process(sys.executable, "-S", "-c", PEAK, *arguments).split()[-1]) / 1024


@pytest.fixture
def timed(benchmark, tmp_path):
    curvezoo.run("model.forecaster.epochs=1", model="m16", start="2025-01-01")
    numbers = count()

    def run(*arguments, cold=True, rounds=3):
        def line():
            cache = tmp_path / f"cache{next(numbers) if cold else ''}"
            return CURVEZOO, *arguments, f"cache_dir={cache}", f"out={tmp_path}/out"

        memory = peak(*line())
        benchmark.pedantic(lambda: process(*line()), rounds=rounds)
        print(f"\n{' '.join(map(str, arguments))}: {benchmark.stats['median']:.2f} s, {memory:.0f} MB")
        return benchmark.stats["median"]

    return run


@pytest.mark.parametrize("arguments", ["bare hydra", "--help", "list", "check model=m31"])
def test_start_up(benchmark, arguments, tmp_path):
    (tmp_path / "app.py").write_text(BARE_HYDRA)
    line = (
        [sys.executable, tmp_path / "app.py", "--help"]
        if arguments == "bare hydra"
        else [CURVEZOO, *arguments.split()]
    )
    benchmark.pedantic(process, line, rounds=9)


@pytest.mark.parametrize("cache", ["cold", "warm"])
@pytest.mark.parametrize("market", ["demo", "us", "eu"])
def test_study(timed, data_dir, market, cache):
    timed("study", f"market={market}", f"data_dir={data_dir}", cold=cache == "cold", rounds=1)


@pytest.mark.parametrize("model", ["default", "m01", "m07", "m32", "m31", "m39"])
def test_run(timed, data_dir, model):
    timed("run", f"model={model}", "market=us", f"data_dir={data_dir}")


@pytest.mark.parametrize("model", ["default", "m32"])
def test_run_from_python(benchmark, data_dir, tmp_path, model):
    numbers = count()
    benchmark.pedantic(
        lambda: curvezoo.run(
            model=model, market="us", data_dir=data_dir, cache_dir=tmp_path / str(next(numbers))
        ),
        rounds=3,
        warmup_rounds=1,
    )


@pytest.mark.parametrize("peer", ["MLP", "NHITS"])
def test_run_beside_neuralforecast(timed, data_dir, tmp_path, peer):
    if not (python := os.environ.get("CURVEZOO_PEER_PYTHON")):
        pytest.skip("set CURVEZOO_PEER_PYTHON")
    curvezoo.data(market="us", data_dir=data_dir, end="2025-02-28", out=tmp_path / "data")
    started = time.perf_counter()
    rmse = process(
        python, Path(__file__).parent / "peers/neuralforecast_walk.py", tmp_path / "data/curve.csv", peer
    )
    theirs = time.perf_counter() - started
    # Anchored, because the paper's network of levels is far less accurate than the peer.
    ours = timed("run", "model=m32", "model.anchor=true", "tuned=none", "market=us", f"data_dir={data_dir}")
    own = curvezoo.load_run(tmp_path / "out").leaderboard.rmse[0]
    print(f"{peer}: {theirs:.1f} s, {theirs / ours:.1f} times ours")
    print(f"RMSE {float(rmse.split()[-1]):.3f}, and ours {own:.3f}")


@pytest.mark.parametrize("command", ["run", "forecast end=2025-02-28", "study"])
def test_the_most_tenors(timed, tmp_path, command):
    three_factor_curves(days=10_000, months=np.arange(1, 601)).to_csv(tmp_path / "curve.csv")
    timed(*command.split(), "market=file", f"market.curve={tmp_path}/curve.csv", rounds=1)


@pytest.mark.parametrize("model", ["default", "m05", "m32"])
@pytest.mark.parametrize("more", ["nothing", "history", "tenors", "members"])
def test_ten_times(timed, tmp_path, more, model):
    """Against 10 years of 5 tenors, with the same last 2.5 years as the test period."""
    curve = curve_frame(days=26_000)[-26_000 if more == "history" else -2600 :]
    if more == "tenors":
        months = np.unique(np.linspace(3, 120, 50).round())
        rates = [np.interp(months, [3, 12, 24, 60, 120], row) for row in curve.to_numpy()]
        curve = pd.DataFrame(rates, curve.index, [f"{month:g}M" for month in months])
    curve.index = pd.bdate_range(end="2025-02-28", periods=len(curve), name="date")
    curve.to_csv(tmp_path / "curve.csv")
    periods = ["periods.validation=2020-03-01", "periods.test=2022-09-01"]
    members = f"members={160 if more == 'members' else 16}"
    timed("run", f"model={model}", "market=file", f"market.curve={tmp_path}/curve.csv", *periods, members)
