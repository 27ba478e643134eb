"""The YAML files that ship with curvezoo.

They use only the plainest part of Hydra's defaults lists, so they are composed here: loading Hydra and
having it compose the models would take a sixth of a warm study. A test holds each file to Hydra's result.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from curvezoo import conf
from curvezoo.runtime.config.trees import Tree, merge

PACKAGED = Path(conf.__file__).parent


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """A parser in C. It is not for users' files, because one that nests deeply could crash it."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_yaml_str)  # As in OmegaConf.


def read_packaged(path: Path) -> Any:
    return yaml.load(path.read_bytes(), _Loader) or {}


def compose_packaged(path: Path, choices: Mapping[str, str]) -> Tree:
    """Return a file's values on top of those of its defaults list, with `choices` made for its groups."""
    own, tree = read_packaged(path), Tree()
    for entry in own.pop("defaults", []):
        if isinstance(entry, dict):
            ((group, name),) = entry.items()
            tree[group] = compose_packaged(path.parent / group / f"{choices.get(group, name)}.yaml", {})
        elif entry != "_self_":
            tree = merge(tree, compose_packaged(path.with_stem(entry), {}))
    return merge(tree, own)
