"""References such as `${market.name}` in the settings."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from curvezoo.compiler.schema import ConfigError

MAX_LOOKUPS = 5_000
MAX_COMPUTED = 4
"""The limit on references such as `${a.${b}}`, whose target is known only once they are resolved."""
_COMPUTED = r"\$\{(?:oc\.select:)?[^:$}]*(?=\$\{)"

Key = tuple[str, ...]


def resolved(tree: dict[str, Any]) -> Any:
    """Return `tree` with each reference replaced by its value."""
    if "${" not in str(tree):
        return tree
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    from curvezoo.runtime.config.hydra_internals import register_resolvers

    register_resolvers()
    try:
        _check_growth(tree)
        return OmegaConf.to_container(OmegaConf.create(tree), resolve=True)
    except OmegaConfBaseException as error:
        raise ConfigError([f"{error.full_key}: {str(error).splitlines()[0]}"]) from error
    except RecursionError as error:
        raise ConfigError(["references with ${...} nest too deeply, or go in a circle"]) from error


def _check_growth(tree: dict[str, Any]) -> None:
    """Refuse references that multiply. OmegaConf resolves each anew, so a few lines can take it hours."""
    texts = dict(_texts_with_references(tree, ()))
    inside: dict[Key, list[Key]] = {}
    for key in texts:
        for length in range(1, len(key) + 1):
            inside.setdefault(key[:length], []).append(key)
    pending: set[Key] = set()

    @cache
    def lookups(key: Key) -> int:
        if key in pending:  # OmegaConf names the circle.
            return 0
        pending.add(key)
        further = (each for target in _targets(texts[key], key) for each in inside.get(target, ()))
        return texts[key].count("${") + sum(map(lookups, further))

    if sum(map(lookups, texts)) > MAX_LOOKUPS:
        worst = ".".join(max(texts, key=lambda key: lookups(key)))
        raise ConfigError([f"{worst}: the references expand to more than the limit of {MAX_LOOKUPS:,}"])
    # A study repeats one text in each of its models.
    if sum(len(re.findall(_COMPUTED, text)) for text in set(texts.values())) > MAX_COMPUTED:
        raise ConfigError([f"at most {MAX_COMPUTED} references may have another reference in their key"])


def _texts_with_references(value: Any, key: Key) -> Iterator[tuple[Key, str]]:
    if isinstance(value, str) and "${" in value:
        yield key, value
    elif isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts_with_references(item, (*key, str(name)))


def _targets(text: str, key: Key) -> Iterator[Key]:
    """Yield the keys to which the `text` at `key` refers. Leading dots make a reference relative."""
    for dots, path in re.findall(r"\$\{\s*(?:oc\.\w+:\s*)?(\.*)([\w.\[\]-]+)", text):
        yield (*(key[: -len(dots)] if dots else ()), *re.findall(r"[\w-]+", path))
