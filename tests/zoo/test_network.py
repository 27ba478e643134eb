from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from curvezoo.zoo.network import Dense, Network, Recurrent, shuffled
from tests.compiler.jobs import make_job


def test_a_dense_network_by_hand():
    weights = np.array([1, -1, 0.5, 0, 2, 3, 10])
    got = Network.dense([1, 2, 1], "relu").forward(weights, np.array([[1.0], [-2.0]]))
    assert got.tolist() == [[2 * 1.5 + 10], [3 * 2 + 10]]


def test_the_recurrent_layer_is_torchs_gru():
    import torch

    rng = np.random.default_rng(0)
    layer = Recurrent(inputs=3, units=4, steps=5)
    matrix, x = rng.normal(size=layer.shape), rng.normal(size=(6, 15))
    gru = torch.nn.GRU(3, 4, batch_first=True).double()
    parts = {
        "weight_ih": matrix[:3].T,
        "weight_hh": matrix[3:-1].T,
        "bias_ih": matrix[-1],
        "bias_hh": np.zeros(12),
    }
    gru.load_state_dict({f"{name}_l0": torch.tensor(part) for name, part in parts.items()})
    _, last = gru(torch.tensor(x.reshape(6, 5, 3)))
    np.testing.assert_allclose(layer.forward(matrix, x), last[0].detach(), atol=1e-12)


@pytest.mark.parametrize("network", [Network.dense([6, 4, 2], "tanh"), Network.recurrent(2, 3, 4, 2)])
def test_stacked_members_match_each_alone(network):
    rng = np.random.default_rng(0)
    weights, x = network.initial(3, rng), rng.normal(size=(5, 6))
    assert weights.shape == (3, network.size)
    np.testing.assert_allclose(network.forward(weights, x), [network.forward(w, x) for w in weights])


@pytest.mark.parametrize("rows", [1, 2, 7, 1024, 1025, 4096, 4097])
def test_each_epoch_is_a_permutation_and_a_longer_order_extends_a_shorter(rows):
    short, long = (shuffled(rows, epochs, np.random.default_rng(0)) for epochs in (3, 8))
    assert long.dtype == np.int32
    assert (np.sort(long) == np.arange(rows)).all()
    np.testing.assert_array_equal(long[:3], short)


def test_every_order_is_equally_likely():
    _, counts = np.unique(shuffled(5, 24_000, np.random.default_rng(0)), axis=0, return_counts=True)
    assert len(counts) == 120
    assert stats.chisquare(counts).pvalue > 0.01


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("network", Network.dense([5, 0, 3], "tanh")),
        ("network", Network((Dense(5, 6, "tanh"), Dense(7, 3, "linear")))),
        ("weights", np.zeros((3, 56))),
        ("squares", np.zeros((2, 57))),
        ("x", np.zeros((47, 4))),
        ("y", np.zeros((46, 3))),
        ("row_weights", np.ones(47)),
        ("holdout", np.ones((47, 2))),
        ("order", np.array([[-1]])),
        ("order", np.array([[0.0]])),
        ("order", np.arange(4)),
        ("batch_size", 0),
    ],
)
def test_check_names_the_field_that_does_not_fit(field, value):
    with pytest.raises(ValueError, match=f"^{field} "):
        replace(make_job(), **{field: value}).check()
