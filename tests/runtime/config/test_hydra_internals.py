"""Hydra's internals do what its public interface does. A failure here means that Hydra has changed them."""

import re
from datetime import datetime
from pathlib import Path

import hydra
import pytest
from omegaconf import OmegaConf

from curvezoo.runtime.config import hydra_internals
from curvezoo.runtime.config.packaged import PACKAGED


@pytest.mark.parametrize(
    ("name", "choices"), [("config", {"model": "m31", "market": "us"}), ("model/m20", {})]
)
def test_composing_agrees_with_hydras_public_compose(name, choices):
    ours, included = hydra_internals.Composer([PACKAGED]).compose(name, choices)
    with hydra.initialize_config_dir(str(PACKAGED), version_base="1.3"):
        theirs = hydra.compose(name, [f"{group}={choice}" for group, choice in choices.items()])
    assert OmegaConf.to_container(ours) == OmegaConf.to_container(theirs)
    assert {name, *(f"{group}/{choice}" for group, choice in choices.items())} <= set(included)


def test_values_resolvers_and_sweeps(tmp_path):
    assert hydra_internals.parse_value("{a: [1, 2.5, null, x]}") == ({"a": [1, 2.5, None, "x"]}, False)
    assert hydra_internals.parse_value("range(3)")[1]
    hydra_internals.register_resolvers()
    assert OmegaConf.create({"year": "${now:%Y}"}).year == str(datetime.now().year)
    overrides = [
        f"hydra.sweep.dir='{tmp_path}'",
        "hydra/job_logging=none",
        "hydra/hydra_logging=none",
        "+a=1,2",
    ]
    assert hydra_internals.multirun("test", [PACKAGED], overrides, lambda config: 10 * config.a) == [10, 20]


def test_no_other_file_uses_them():
    private = re.compile(r"hydra\._|hydra\.core\.(?!config_store|hydra_config)")
    sources = Path(hydra_internals.__file__).parents[1].rglob("*.py")
    assert [path.name for path in sources if private.search(path.read_text("utf-8"))] == [
        "hydra_internals.py"
    ]
