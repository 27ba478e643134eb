"""The YAML files that ship with curvezoo and a user's own. Only a user's own need Hydra."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from curvezoo.compiler.schema import ConfigError, choose_from
from curvezoo.runtime.config.advice import setting
from curvezoo.runtime.config.packaged import PACKAGED, compose_packaged, read_packaged
from curvezoo.runtime.config.trees import Tree
from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.registry import ROLES, is_packaged, parts

if TYPE_CHECKING:
    from curvezoo.runtime.config.hydra_internals import Composer

MAX_BYTES, MAX_VALUES, MAX_DEPTH = 500_000, 20_000, 20

GROUPS = ("model", "market", "schedule", "strategy", "search", "coupon")


class Library:
    """The packaged folder of YAML files, and the user's folders from `--config-dir`."""

    def __init__(self, folders: Sequence[str | Path] = ()) -> None:
        self.folders = [PACKAGED, *(Path(folder).expanduser().resolve() for folder in folders)]
        self._files: dict[str, dict[str, Path]] = {}
        self.used: dict[Path, None] = {}
        """The user's files that have been read, in order."""
        for folder in self.folders:
            if not folder.is_dir():
                raise CurvezooError(f"--config-dir {folder}: no such folder")
        for folder, group in product(self.folders[1:], (*GROUPS, "tuned", "paper")):
            for path in folder.glob(f"{group}/**/*.yaml"):
                _check_size(path)
            for path in folder.glob(f"{group}/**/*.yml"):
                raise CurvezooError(f"{path}: Hydra reads only names that end in .yaml; rename it")

    def files(self, group: str) -> dict[str, Path]:
        """Return the files of a group, such as `model`, by name."""
        if group in self._files:
            return self._files[group]
        found: dict[str, Path] = {}
        for path in (path for folder in self.folders for path in sorted((folder / group).glob("*.yaml"))):
            # Hydra would silently take the first.
            if found.setdefault(path.stem, path) != path:
                raise CurvezooError(f"{path}: the name {path.stem} is taken by {found[path.stem]}; rename it")
        return self._files.setdefault(group, found)

    def root(self, choices: Mapping[str, str]) -> Tree:
        """Return the root config, with the files in `choices` chosen for its groups."""
        paths = [self._find(group, name) for group, name in choices.items()]
        if all(path.is_relative_to(PACKAGED) for path in paths):
            return compose_packaged(PACKAGED / "config.yaml", choices)
        return self._compose("config", choices, ", ".join(map("=".join, choices.items())))

    def load(self, group: str, name: str) -> Tree:
        """Return the values of one file, composed with those that its defaults list names."""
        if (path := self._find(group, name)).is_relative_to(PACKAGED):
            return compose_packaged(path, {})
        tree = self._compose(f"{group}/{name}.yaml", {}, str(path))
        for level in group.split("/"):
            tree = tree.get(level, {})
        return tree

    def tuned(self, market: str, name: str) -> Any:
        """Return a model's tuned values, or None. A user's own take the place of those that ship."""
        paths = [folder / "tuned" / market / f"{name}.yaml" for folder in reversed(self.folders)]
        if not (path := next(filter(Path.is_file, paths), None)):
            return None
        if path.is_relative_to(PACKAGED):
            return read_packaged(path)
        from omegaconf import OmegaConf

        self.note(path)
        with _reading(str(path)):
            return OmegaConf.to_container(OmegaConf.merge({}, OmegaConf.load(path)))

    def note(self, path: Path) -> None:
        """Record that `path` was read, if it is one of the user's files."""
        if not path.is_relative_to(PACKAGED) and path.is_file():
            self.used[path] = None

    def _find(self, group: str, name: str) -> Path:
        files = self.files(group)
        if name not in files:
            if group == "market" and Path(name).is_file():
                raise ConfigError(
                    [f"market={name}: for a file of curves, give market=file {setting('market.curve', name)}"]
                )
            raise ConfigError(
                [f"{group}={name}: there is no {group}/{name}.yaml; {choose_from(name, files)}"]
            )
        return files[name]

    @cached_property
    def _composer(self) -> "Composer":
        from hydra.core.config_store import ConfigStore

        from curvezoo.runtime.config.hydra_internals import Composer

        for role in ROLES:
            for kind in (kind for kind, part in parts(role).items() if not is_packaged(part)):
                # Another package's part needs no file to be named in a defaults list.
                ConfigStore.instance().store(kind, {"kind": kind}, f"model/{role}", provider="curvezoo")
        return Composer(self.folders)

    def _compose(self, name: str, choices: Mapping[str, str], place: str) -> Any:
        from omegaconf import OmegaConf

        with _reading(place):
            config, included = self._composer.compose(name, choices)
            for folder, each in product(self.folders[1:], included):
                self.note(folder / f"{each.removesuffix('.yaml')}.yaml")
            return OmegaConf.to_container(config)


@contextmanager
def _reading(place: str) -> Iterator[None]:
    from hydra.errors import HydraException
    from omegaconf.errors import OmegaConfBaseException

    try:
        yield
    except RecursionError as error:
        raise CurvezooError(f"{place}: nests too deeply, or includes itself") from error
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError, TypeError, OSError) as error:
        reason = str(error).partition("\nConfig search path")[0].strip()
        raise CurvezooError(f"{place}: {reason}") from error


def _check_size(path: Path) -> None:
    """Refuse a file that is too large once its aliases are expanded, as Hydra would never finish with it."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CurvezooError(f"{path}: a config file may hold {MAX_BYTES:,} bytes at most")
        level, count = [yaml.safe_load(path.read_bytes())], 0
    except (yaml.YAMLError, OSError, ValueError, RecursionError):
        return  # Hydra says what is wrong, if the file is used.
    for _ in range(MAX_DEPTH):
        sections = [
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        ]
        count += sum(map(len, sections))
        if count > MAX_VALUES:
            raise CurvezooError(f"{path}: a config file may hold {MAX_VALUES:,} values at most")
        level = [item for section in sections for item in section]
    if level:
        raise CurvezooError(f"{path}: nests too deeply; {MAX_DEPTH} levels are allowed")
