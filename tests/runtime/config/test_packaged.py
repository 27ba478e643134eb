"""What is read without Hydra is what Hydra would have read."""

import subprocess
import sys
from functools import reduce

import numpy as np
from omegaconf import OmegaConf

from curvezoo.runtime.config import hydra_internals, overrides
from curvezoo.runtime.config.library import GROUPS, Library
from curvezoo.runtime.config.packaged import PACKAGED, compose_packaged, read_packaged


def test_each_file_is_read_as_omegaconf_reads_it():
    for path in PACKAGED.rglob("*.yaml"):
        assert repr(read_packaged(path)) == repr(OmegaConf.to_container(OmegaConf.load(path)))


def test_each_file_is_composed_as_hydra_composes_it():
    composer = hydra_internals.Composer([PACKAGED])
    for path in PACKAGED.rglob("*.yaml"):
        name = path.relative_to(PACKAGED)
        theirs = OmegaConf.to_container(composer.compose(name.as_posix(), {})[0])
        assert repr(compose_packaged(path, {})) == repr(reduce(dict.get, name.parts[:-1], theirs))


def test_the_root_is_composed_as_hydra_composes_it():
    library, rng = Library(), np.random.default_rng(0)
    for _ in range(10):
        choices = {group: str(rng.choice(list(library.files(group)))) for group in GROUPS}
        theirs = hydra_internals.Composer([PACKAGED]).compose("config", choices)[0]
        assert repr(library.root(choices)) == repr(OmegaConf.to_container(theirs))


def test_plain_values_are_read_as_hydras_grammar_reads_them():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("aeEn_019-"), rng.integers(1, 6))) for _ in range(400)]
    texts += ["true", "False", "NULL", "Inf", "nan", "infinity", "nullable", "2025-02-28", "007", "0", "m31"]
    for text in texts:
        assert repr(overrides.parse([f"key={text}"])["key"]) == repr(hydra_internals.parse_value(text)[0])


def test_packaged_files_and_plain_values_load_no_hydra():
    script = "import sys, curvezoo; curvezoo.check('model=m31', 'market=us', 'seed=3'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "yaml" in loaded and not {"hydra", "omegaconf"} & set(loaded)
