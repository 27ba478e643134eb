"""Lowers any network to a LightningModule with its members stacked, and trains it with a `Trainer`."""

import logging
import signal
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import lightning
import numpy as np
import torch
from lightning.pytorch.plugins.environments import LightningEnvironment

from curvezoo.zoo.network import RMSPROP_DECAY, RMSPROP_EPSILON, Functions, Network, Trained, Training
from curvezoo.zoo.types import Array

FUNCTIONS: Functions = {
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "relu": torch.relu,
    "linear": lambda z: z,
}

_fitting = Lock()


def _tensor(array: Array | None) -> torch.Tensor | None:
    return None if array is None else torch.from_numpy(np.array(array, np.float32, order="C"))


class RMSprop(torch.optim.Optimizer):
    """Keras's RMSprop, whose epsilon is inside the root; torch's has it outside. `squares` is updated."""

    def __init__(
        self, weights: torch.Tensor, squares: torch.Tensor, shrink: torch.Tensor, rate: float
    ) -> None:
        super().__init__([weights], {"lr": rate})
        self.state[weights] = {"squares": squares, "shrink": shrink}

    def step(self, closure: Any) -> torch.Tensor:
        loss = closure()
        (group,) = self.param_groups
        (weights,) = group["params"]
        state, gradient = self.state[weights], weights.grad
        with torch.no_grad():
            squares = (
                state["squares"].mul_(RMSPROP_DECAY).addcmul_(gradient, gradient, value=1 - RMSPROP_DECAY)
            )
            root = (squares + RMSPROP_EPSILON).sqrt_()
            weights.mul_(state["shrink"]).addcdiv_(gradient, root, value=-group["lr"])
        return loss


class Ensemble(lightning.LightningModule):
    """Maps (rows, inputs) to (members, rows, outputs)."""

    def __init__(self, network: Network, weights: Array) -> None:
        super().__init__()
        self.network = network
        self.weights = torch.nn.Parameter(_tensor(weights))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for layer, matrix in zip(self.network.layers, self.network.matrices(self.weights), strict=True):
            x = layer.forward(matrix, x, FUNCTIONS)
        return x


class Learner(Ensemble):
    """An ensemble with its training job. A batch is a tensor of row numbers."""

    def __init__(self, job: Training) -> None:
        super().__init__(job.network, job.weights)
        self.job = job
        self.history: list[Array] = []
        shrink = np.ones(job.network.size)
        for matrix in job.network.matrices(shrink):
            matrix[:-1] -= job.learning_rate * job.weight_decay
        squares = np.zeros_like(job.weights) if job.squares is None else job.squares
        buffers = {
            "x": job.x,
            "y": job.y,
            "row_weights": job.row_weights,
            "holdout": job.holdout,
            "shrink": shrink,
            "squares": squares,
            "best": np.stack([job.weights, squares]),
            "lowest": np.full(len(squares), np.inf),
            "epochs": np.zeros(len(squares)),
        }
        for name, array in buffers.items():
            self.register_buffer(name, _tensor(array))

    def configure_optimizers(self) -> RMSprop:
        return RMSprop(self.weights, self.squares, self.shrink, self.job.learning_rate)

    def train_dataloader(self) -> Iterable[torch.Tensor]:
        return _Batches(self)

    def errors(self, rows: torch.Tensor) -> torch.Tensor:
        """(members, rows): the mean squared error of each row."""
        return (self(self.x[rows]) - self.y[rows]).square().mean(dim=-1)

    def training_step(self, rows: torch.Tensor) -> torch.Tensor:
        errors = self.errors(rows)
        if self.row_weights is not None:
            errors = errors * self.row_weights[rows].T
        return errors.mean(dim=-1).sum()  # the sum leaves each member its own gradient

    @torch.no_grad()
    def on_train_epoch_end(self) -> None:
        if self.job.trace:
            self.history.append(self.weights.numpy(force=True).copy())
        better = torch.ones_like(self.lowest, dtype=torch.bool)
        if self.holdout is not None:
            rows = self.holdout.any(dim=1).nonzero()[:, 0]
            factors = self.holdout[rows].T
            score = torch.where(factors > 0, factors * self.errors(rows), 0).sum(dim=-1)
            better = (score < self.lowest) | ~self.lowest.isfinite()
            self.lowest[better] = score[better]
        self.best[:, better] = torch.stack([self.weights, self.squares])[:, better]
        self.epochs[better] = self.current_epoch + 1

    def trained(self) -> Trained:
        weights, squares = self.best.numpy(force=True)
        trace = np.array(self.history, np.float32).reshape(-1, *weights.shape) if self.job.trace else None
        return Trained(weights, squares, self.epochs.numpy(force=True).astype(int), trace)


class _Batches:
    """The current epoch's batches. A DataLoader would cost as much as the step, and draw on torch's seed."""

    def __init__(self, learner: Learner) -> None:
        self.learner, self.job = learner, learner.job

    def __len__(self) -> int:
        return -(-self.job.order.shape[1] // self.job.batch_size)

    def __iter__(self) -> Iterator[torch.Tensor]:
        rows = self.job.order[self.learner.current_epoch].astype(np.int64)
        yield from torch.from_numpy(rows).to(self.learner.device).split(self.job.batch_size)


@contextmanager
def _silence() -> Iterator[None]:
    """Lightning greets every fit with tips and warnings. What this changes is global, hence the lock."""
    with _fitting, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        level = logging.root.manager.disable
        logging.disable(logging.WARNING)
        try:
            yield
        finally:
            logging.disable(level)


def train(job: Training, device: str) -> Trained:
    learner, on_interrupt = Learner(job), signal.getsignal(signal.SIGINT)
    with _silence():
        # A named environment keeps Lightning from taking a SLURM or MPI job's processes for its own.
        trainer = lightning.Trainer(
            accelerator=device,
            devices=1,
            max_epochs=len(job.order),
            barebones=True,
            plugins=LightningEnvironment(),
        )
        try:
            trainer.fit(learner)
        except SystemExit:
            if not trainer.interrupted or trainer.received_sigterm:
                raise
            # Lightning answers Ctrl-C by ignoring further ones and exiting. The caller should decide that.
            signal.signal(signal.SIGINT, on_interrupt)
            raise KeyboardInterrupt from None
    return learner.trained()
