"""Every use of Hydra beyond its documented interface. Its tests fail when Hydra changes what is used here.

Hydra's public `initialize` and `compose` share one global instance, so they raise inside a user's own Hydra
app, and they compose Hydra's own settings on every call, which makes a model about ten times as slow to
load. The only public way into a sweep is `@hydra.main`, which parses `sys.argv` and exits on an error. Hydra
has no public parser for one override, nor a public way to register resolvers such as `${now:%Y}`.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.core_plugins.structured_config_source import StructuredConfigSource
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.sources_registry import SourcesRegistry
from hydra.core.override_parser.types import Override, OverrideType
from hydra.core.utils import setup_globals
from hydra.plugins.config_source import ConfigResult
from omegaconf import DictConfig, OmegaConf

from curvezoo.runtime.config.packaged import read_packaged

T = TypeVar("T")


class _PackagedSource(FileConfigSource):
    @staticmethod
    def scheme() -> str:
        return "packaged"

    def load_config(self, config_path: str) -> ConfigResult:
        path = Path(self.path, self._normalize_file_name(config_path))
        header = self._get_header_dict(path.read_text("utf-8"))
        return ConfigResult(self.provider, self.full_path(), OmegaConf.create(read_packaged(path)), header)


class Composer:
    """Composes the files in some folders, and the entries of Hydra's ConfigStore, by their defaults lists.

    The first folder is the one that ships with curvezoo.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        search_path = ConfigSearchPathImpl()
        search_path.append("curvezoo", f"packaged://{folders[0]}")
        for folder in folders[1:]:
            search_path.append("curvezoo", f"file://{folder}")
        search_path.append("schema", "structured://")
        # Hydra's own way to register them imports every plugin that is installed.
        for source in (_PackagedSource, FileConfigSource, StructuredConfigSource):
            SourcesRegistry.instance().register(source)
        self._loader = ConfigLoaderImpl(search_path)
        self._repository = CachingConfigRepository(self._loader.repository)

    def compose(self, name: str, choices: Mapping[str, str]) -> tuple[DictConfig, list[str]]:
        """Return the config `name` with `choices` made for its groups, and the names that it includes."""
        overrides = [Override(OverrideType.CHANGE, group, None, choice) for group, choice in choices.items()]
        defaults = create_defaults_list(self._repository, name, overrides, False, False).defaults
        config = self._loader._compose_config_from_defaults_list(defaults, self._repository)
        return config, [str(default.config_path) for default in defaults]


def parse_value(text: str) -> tuple[Any, bool]:
    """Return what Hydra's grammar makes of an override's value, and whether that is a sweep."""
    from hydra.core.override_parser.overrides_parser import OverridesParser

    override = OverridesParser.create().parse_override(f"key={text}")
    return override.value(), override.is_sweep_override()


def register_resolvers() -> None:
    """Make `${now:...}`, `${hydra:...}` and `${python_version:...}` available."""
    setup_globals()


def multirun(
    name: str, folders: Sequence[Path], overrides: list[str], task: Callable[[DictConfig], T]
) -> list[T]:
    """Have Hydra's sweeper and launcher call `task` for each job of `overrides`, and return the results."""
    from hydra import version
    from hydra._internal.hydra import Hydra
    from hydra._internal.utils import create_config_search_path
    from hydra.core.config_search_path import SearchPathQuery

    search_path = create_config_search_path(None)
    for folder in folders:
        search_path.prepend("curvezoo", f"file://{folder}", SearchPathQuery(provider="schema"))
    version.setbase("1.3")
    batches = Hydra(name, ConfigLoaderImpl(search_path)).multirun(None, task, overrides, False)
    return [job.return_value for batch in batches for job in batch]
