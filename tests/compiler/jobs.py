"""Training jobs, and an answer to them in float64 that shares no code with a back end."""

import numpy as np

from curvezoo.zoo.network import Network, Trained, Training, shuffled


def make_job(
    widths=(5, 6, 3),
    activation="tanh",
    members=3,
    rows=47,
    epochs=3,
    batch_size=10,
    seed=0,
    network=None,
    **rest,
):
    rng = np.random.default_rng(seed)
    network = network or Network.dense(widths, activation)
    x = rng.normal(size=(rows, widths[0]))
    y = np.tanh(x @ rng.normal(size=(widths[0], widths[-1]))) + 0.3 * rng.normal(size=(rows, widths[-1]))
    weights = network.initial(members, rng)
    weights += rng.normal(0, 0.05, weights.shape).astype(np.float32)  # no bias sits on a ReLU's kink
    settings = {"learning_rate": 0.01, "order": shuffled(rows, epochs, rng)} | rest
    return Training(network, weights, x, y, batch_size=batch_size, **settings)


def gradient(job, weights, rows):
    """(members, size), by central differences of the NumPy forward pass."""
    size = weights.shape[1]
    factors = np.ones((len(job.x), 1)) if job.row_weights is None else job.row_weights
    nudges = 1e-7 * np.stack([np.eye(size), -np.eye(size)])[:, :, None]
    errors = job.network.forward(weights + nudges, job.x[rows]) - job.y[rows]
    up, down = (factors[rows].T * (errors**2).mean(axis=-1)).mean(axis=-1)
    return (up - down).T / 2e-7


def reference(job):
    weights = job.weights.astype(float)
    squares = np.zeros_like(weights) if job.squares is None else job.squares.astype(float)
    history = []
    for epoch in job.order:
        for at in range(0, len(epoch), job.batch_size):
            slope = gradient(job, weights, epoch[at : at + job.batch_size])
            for matrix in job.network.matrices(weights):
                matrix[:, :-1] *= 1 - job.learning_rate * job.weight_decay
            squares = 0.9 * squares + 0.1 * slope**2
            weights -= job.learning_rate * slope / np.sqrt(squares + 1e-7)
        history.append((weights.copy(), squares))
    trace, all_squares = map(np.array, zip(*history, strict=True))
    best, members = np.full(len(weights), len(trace) - 1), np.arange(len(weights))
    if job.holdout is not None:
        errors = ((job.network.forward(trace, job.x) - job.y) ** 2).sum(axis=-1)
        best = (errors * job.holdout.T).sum(axis=-1).argmin(axis=0)
    return Trained(trace[best, members], all_squares[best, members], best + 1, trace if job.trace else None)


def folds(rows, members):
    """(rows, members): each member holds out a third of the rows."""
    return (np.arange(rows)[:, None] % 3 == np.arange(members) % 3).astype(float)


def assert_close(got, expected):
    np.testing.assert_array_equal(got.epochs, expected.epochs)
    np.testing.assert_allclose(got.weights, expected.weights, atol=2e-5)
    np.testing.assert_allclose(got.squares, expected.squares, rtol=2e-3, atol=1e-8)
    assert (got.trace is None) == (expected.trace is None)
    if got.trace is not None:
        np.testing.assert_allclose(got.trace, expected.trace, atol=2e-5)


def assert_same(got, expected):
    for name in ("weights", "squares", "epochs", "trace"):
        np.testing.assert_array_equal(getattr(got, name), getattr(expected, name))


JOBS = {
    "tanh": make_job(trace=True),
    "sigmoid autoencoder": make_job((7, 5, 3, 5, 7), "sigmoid"),
    "relu bottleneck": make_job((3, 1, 3), "relu"),
    "linear": make_job((4, 2, 2), "linear"),
    "no hidden layer": make_job((1, 1), members=1),
    "wide": make_job((2, 23, 1), batch_size=41),
    "many members": make_job((2, 3, 2), members=37),
    "one batch": make_job(rows=150, batch_size=1000),
    "weight decay": make_job(weight_decay=2.0),
    "shared row weights": make_job(row_weights=np.linspace(0, 2, 47)[:, None]),
    "folds": make_job(
        (5, 4, 1),
        members=18,
        epochs=8,
        learning_rate=0.1,
        row_weights=1 - folds(47, 18),
        holdout=folds(47, 18),
        trace=True,
    ),
    "shared holdout": make_job(epochs=6, learning_rate=0.1, holdout=folds(47, 1)),
    "weekly": make_job(
        order=np.arange(30, 47)[:, None], batch_size=1, trace=True, squares=np.full((3, 57), 0.01)
    ),
}
