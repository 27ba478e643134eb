"""The cost of training, beside JAX on equal work. CPU figures are CPU time on one core.

CURVEZOO_PEER_PYTHON names a Python with jax and optax; without it, nothing is compared.
CURVEZOO_PEERS may name another script to compare with: `script jax MEMBERS` must train the HEADLINE
network and print microseconds per member and step.
With NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=+avx,+avx2,+fma, both sides are held to AVX2. On a processor
with AVX-512, that needs Linux and a C compiler.
"""

import json
import os
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from llvmlite import binding as llvm

from curvezoo.compiler.backends import backend, check_device
from curvezoo.compiler.fused.target import Target
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.network import Network, shuffled
from tests.compiler.jobs import make_job

PEER_PYTHON = os.environ.get("CURVEZOO_PEER_PYTHON")
PEER = Path(__file__).parent / "peers" / "jax_training.py"
HELD_TO_AVX2 = Target.host().lanes == 8 and llvm.get_host_cpu_features().get("avx512f")
AIM = 14 if Target.host().lanes == 16 else 8
HEADLINE = {"widths": (5, 10, 10, 7), "activation": "tanh", "rows": 1600, "batch_size": 32, "epochs": 40}
STUDY = {
    "5-9-7": ((5, 9, 7), "relu", 69, 200),
    "5-6-3-7": ((5, 6, 3, 7), "relu", 56, 200),
    "9-8-9-3": ((9, 8, 9, 3), "sigmoid", 84, 200),
    "7-3-7": ((7, 3, 7), "relu", 31, 2000),
    "2-1-2": ((2, 1, 2), "relu", 37, 1000),
    "5-80-1": ((5, 80, 1), "tanh", 50, 200),
}
# Every pair of activation, depth and units, with batches and members spread over them.
SHAPES = [
    (
        ("tanh", "sigmoid", "relu")[a],
        d + 1,
        (3, 32, 128)[u],
        (25, 50, 100)[(a + d + u) % 3],
        (16, 20, 64)[(a + 2 * d + u) % 3],
    )
    for a, d, u in product(range(3), repeat=3)
]

cpu_time = pytest.mark.benchmark(timer=time.process_time)


@pytest.fixture(scope="module", autouse=True)
def _peers_held_to_avx2(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if HELD_TO_AVX2 and PEER_PYTHON:
            library = tmp_path_factory.mktemp("peers") / "hide_avx512.so"
            subprocess.check_call(["cc", "-shared", "-fPIC", PEER.with_name("hide_avx512.c"), "-o", library])
            patch.setenv("LD_PRELOAD", str(library))
            patch.setenv("XLA_FLAGS", "--xla_cpu_max_isa=AVX2")
        yield


def peer(*arguments, pinned=True):
    """What a peer script prints last."""
    pin = (
        (lambda: os.sched_setaffinity(0, [max(os.sched_getaffinity(0))]))
        if pinned and sys.platform == "linux"
        else None
    )
    return float(subprocess.check_output([PEER_PYTHON, *map(str, arguments)], preexec_fn=pin).split()[-1])


def member_step(benchmark, work, device="cpu"):
    """Microseconds per member and step."""
    job = make_job(**work, learning_rate=1e-3)
    benchmark.pedantic(backend("fused", device).train, (job,), rounds=5, warmup_rounds=1)
    cost = benchmark.stats["min"] * 1e6 / (job.order.size / job.batch_size) / len(job.weights)
    benchmark.extra_info["us_per_member_step"] = cost
    return cost


def report(benchmark, ours, theirs, at_least):
    benchmark.extra_info |= {"jax_us_per_member_step": theirs, "times_jax": theirs / ours}
    print(f"\n{benchmark.name}: {ours:.3g} µs, JAX {theirs:.3g} µs, {theirs / ours:.2f} times")
    assert theirs / ours >= at_least


def compare(benchmark, work, at_least, device="cpu"):
    ours = member_step(benchmark, work, device)
    if PEER_PYTHON:
        report(
            benchmark,
            ours,
            peer(PEER, json.dumps(work | {"device": device}), pinned=device == "cpu"),
            at_least,
        )


@cpu_time
@pytest.mark.parametrize(("members", "at_least"), [(1, 1), (5, 1), (16, AIM), (96, AIM)])
def test_member_step(benchmark, members, at_least):
    compare(benchmark, HEADLINE | {"members": members}, at_least)


@cpu_time
@pytest.mark.skipif(not (PEER_PYTHON and os.environ.get("CURVEZOO_PEERS")), reason="no outside peer is named")
@pytest.mark.parametrize("members", [16, 96])
def test_member_step_beside_an_outside_peer(benchmark, members):
    ours = member_step(benchmark, HEADLINE | {"members": members})
    report(benchmark, ours, peer(os.environ["CURVEZOO_PEERS"], "jax", members), at_least=AIM)


@cpu_time
@pytest.mark.skipif(not HELD_TO_AVX2, reason="needs AVX-512, and the kernel held to AVX2")
@pytest.mark.parametrize("members", [16, 96])
def test_member_step_with_jax_held_by_its_flag_alone(benchmark, members, monkeypatch):
    monkeypatch.delenv("LD_PRELOAD", raising=False)
    compare(benchmark, HEADLINE | {"members": members}, AIM)


@cpu_time
@pytest.mark.parametrize("name", STUDY)
def test_a_fit_of_the_study(benchmark, name):
    widths, activation, batch_size, epochs = STUDY[name]
    work = {"widths": widths, "activation": activation, "batch_size": batch_size, "epochs": epochs}
    compare(benchmark, work | {"members": 16, "rows": 1400 // batch_size * batch_size}, at_least=1)


@cpu_time
@pytest.mark.parametrize(("activation", "depth", "units", "batch_size", "members"), SHAPES)
def test_other_shapes(benchmark, activation, depth, units, batch_size, members):
    widths = (5, *[units] * depth, 7)
    epochs = max(1, 100_000 // Network.dense(widths, activation).size // members * 4)
    work = {"widths": widths, "activation": activation, "batch_size": batch_size, "members": members}
    compare(benchmark, work | {"rows": 1400, "epochs": epochs}, at_least=1)


@pytest.mark.parametrize("members", [1_000, 50_000])
def test_member_step_on_a_gpu(benchmark, members):
    try:
        check_device("fused", "cuda")
    except CurvezooError as error:
        pytest.skip(str(error))
    compare(benchmark, HEADLINE | {"members": members}, at_least=2, device="cuda")


@cpu_time
def test_a_year_of_weekly_updates(benchmark):
    job = make_job((9, 8, 7), members=16, rows=52, order=np.arange(52)[:, None], batch_size=1, trace=True)
    backend().train(job)
    benchmark(backend().train, job)


@cpu_time
def test_shuffling_2000_epochs(benchmark):
    benchmark(shuffled, 1400, 2000, np.random.default_rng(0))


@pytest.mark.parametrize("cached", [True, False])
def test_a_fresh_process_gets_its_kernel(benchmark, tmp_path, cached):
    script = "from curvezoo.compiler.fused.cpu import Target, kernel; kernel(Target.host(), False)"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    benchmark.pedantic(
        subprocess.check_call,
        ([sys.executable, "-c", script],),
        {"env": environment},
        rounds=5 if cached else 1,
        warmup_rounds=int(cached),
    )
