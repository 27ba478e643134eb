"""Chooses what carries out a training job. Numba and torch load only when one is trained."""

from dataclasses import dataclass
from typing import Literal

from curvezoo.zoo.errors import CurvezooError, require
from curvezoo.zoo.network import Backend, Dense, Network, Trained, Training

BackendName = Literal["auto", "fused", "lightning"]
Device = Literal["cpu", "cuda"]


def resolve(name: BackendName, network: Network) -> Literal["fused", "lightning"]:
    """The back end that trains `network` under `backend=name`."""
    dense = all(isinstance(layer, Dense) for layer in network.layers)
    if name == "fused" and not dense:
        raise CurvezooError(
            "backend=fused trains dense networks only, and this one has a recurrent layer. "
            "Set backend=auto or backend=lightning"
        )
    return "fused" if dense and name != "lightning" else "lightning"


@dataclass(frozen=True)
class _Chosen:
    name: BackendName
    device: Device

    def train(self, job: Training) -> Trained:
        job.check()
        if resolve(self.name, job.network) == "lightning":
            lightning = require("curvezoo.compiler.lightning", "lightning", "Training with Lightning")
            return lightning.train(job, self.device)
        from curvezoo.compiler.fused import cpu

        return cpu.train(job)


def backend(name: BackendName = "auto", device: Device = "cpu") -> Backend:
    """A picklable back end. `auto` takes the fused kernel for dense networks and Lightning for others."""
    return _Chosen(name, device)
