from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from curvezoo.compiler.fused import cpu, formulas, loop
from curvezoo.compiler.fused.layout import lay_out
from curvezoo.compiler.fused.target import Target
from curvezoo.zoo.network import Dense, Network, Training
from tests.compiler.jobs import JOBS, assert_close, assert_same, folds, make_job, reference

Z = np.concatenate([np.linspace(-30, 30, 4001), np.geomspace(1e-20, 1e15, 300), -np.geomspace(1, 1e15, 100)])
EXACT = {"tanh": np.tanh, "sigmoid": expit}


def first_steps(activation, z, solo):
    """Each member has a hidden unit at one z. The gradient of the next weight is minus its output."""
    weights = np.column_stack([0 * z, z, 0 * z, 0 * z]).astype(np.float32)
    x, y, order = np.zeros((1, 1)), np.full((1, 1), 0.5), np.zeros((1, 1), int)
    job = Training(Network.dense((1, 1, 1), activation), weights, x, y, order, 1, learning_rate=1)
    return cpu.run(job, Target.host(), solo)


@pytest.mark.parametrize("name", EXACT)
def test_activations_are_accurate_to_float32(name):
    z = Z.astype(np.float32)
    exact = EXACT[name](z.astype(float))
    in_python = [formulas.activate(getattr(formulas, name.upper()), value) for value in z[np.abs(z) < 1e6]]
    np.testing.assert_allclose(in_python, exact[np.abs(z) < 1e6], rtol=0, atol=5e-7)
    for solo in (False, True):
        trained = first_steps(name, z, solo)
        compiled = np.sign(trained.weights[:, 2]) * np.sqrt(10 * trained.squares[:, 2].astype(float))
        np.testing.assert_allclose(compiled, exact, rtol=0, atol=5e-7)
        assert np.isnan(first_steps(name, np.array([np.nan]), solo).weights[0, 2])


def test_a_step_is_accurate_to_float32_at_any_size_of_gradient():
    h = np.geomspace(1e-12, 1e18, 5000).astype(np.float32).astype(float)
    steps = first_steps("relu", h, solo=False).weights[:, 2]
    np.testing.assert_allclose(steps, h / np.sqrt(0.1 * h**2 + 1e-7), rtol=1e-6)


def test_a_last_layer_may_have_an_activation():
    job = make_job((5, 6, 3), network=Network((Dense(5, 6, "relu"), Dense(6, 3, "tanh"))), members=16)
    assert_close(cpu.train(job), reference(job))


def test_the_loop_in_plain_python_stays_within_its_arrays():
    job = make_job((2, 3, 2), members=1, rows=11, batch_size=7, holdout=folds(11, 1), trace=True)
    layout = lay_out(job, 3)
    archives, shared = layout.archives(1), (layout.layers, layout.numbers, layout.order, layout.scored)
    memory = np.full(layout.room, np.nan, np.float32)
    loop.train(memory, archives[0, :, 0], layout.header[0], *shared, 0, layout.steps)
    assert_close(layout.result(archives), reference(job))


def random_job(seed):
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, rng.choice([8, 90]), size=rng.integers(2, 6)).tolist()
    members, rows, batch_size = rng.integers(1, [20, 300, 200]).tolist()
    activation = ("tanh", "sigmoid", "relu", "linear")[seed % 4]
    held = {"holdout": folds(rows, members), "row_weights": 1 - folds(rows, members)} if seed % 3 else {}
    return make_job(
        widths, activation, members, rows, 2, batch_size, seed, weight_decay=0.1, trace=True, **held
    )


@pytest.mark.parametrize("seed", range(40))
def test_the_solo_kernel_gives_the_same_bits(seed):
    job = random_job(seed)
    assert_same(cpu.run(job, Target.host(), solo=True), cpu.run(job, Target.host(), solo=False))


def test_only_long_jobs_that_waste_lanes_or_cache_go_solo():
    def solo(widths, members, epochs=200, batch_size=50):
        return cpu.suits_solo(make_job(widths, "tanh", members, 1400, epochs, batch_size), lanes=16)

    assert solo((5, 128, 128, 7), 16) and solo((5, 10, 10, 7), 1)
    assert not (
        solo((5, 10, 10, 7), 16) or solo((5, 10, 10, 7), 1, epochs=1) or solo((5, 80, 1), 1, batch_size=1)
    )


@pytest.mark.parametrize("member", [0, 5, 17])
def test_a_member_alone_gives_the_bits_that_it_gives_among_others(member):
    job, one = JOBS["folds"], slice(member, member + 1)
    among = cpu.train(job)
    alone = cpu.train(
        replace(
            job, weights=job.weights[one], holdout=job.holdout[:, one], row_weights=job.row_weights[:, one]
        )
    )
    assert_same(
        alone, type(among)(among.weights[one], among.squares[one], among.epochs[one], among.trace[:, one])
    )


def test_cutting_the_work_into_calls_and_chunks_changes_nothing(monkeypatch):
    whole = cpu.run(JOBS["folds"], Target.host(), solo=False)
    monkeypatch.setattr(cpu, "WORK_PER_CALL", 1)
    monkeypatch.setattr(cpu, "CHUNK", 3)
    assert_same(cpu.run(JOBS["folds"], Target.host(), solo=False), whole)


@pytest.mark.skipif(not Target.host().x86, reason="only x86 is slow on denormals")
def test_denormals_are_flushed_in_the_kernel_and_nowhere_else():
    job = make_job(epochs=200, row_weights=np.zeros((47, 1)), squares=np.ones((3, 57)))
    assert not cpu.train(job).squares.any()
    assert np.float32(1e-38) / np.float32(100) > 0
