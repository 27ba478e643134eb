"""The files that a command reads, which its outputs must neither move nor replace.

Any text in the settings that names a file counts, so that a new setting is protected without being listed.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path

_INPUTS: ContextVar[Callable[[], list[tuple[str, str]]]] = ContextVar("inputs", default=list)
"""Gives the key and text of each setting that names a file. They are gathered once, and only if needed."""


@contextmanager
def protecting(settings: object) -> Iterator[None]:
    """Within the block, `input_at` knows the files that `settings` (one job's, or a list) name."""
    token = _INPUTS.set(cache(lambda: [found for found in _texts(settings, "") if _is_file(found[1])]))
    try:
        yield
    finally:
        _INPUTS.reset(token)


def input_at(path: Path) -> str | None:
    """If `path` is one of the command's inputs, or a folder above one, return that setting as `key=value`."""
    for key, text in _INPUTS.get()() if path.exists() else ():
        file = Path(os.path.expanduser(text))  # noqa: PTH111
        # A link is as much the input as the file that it points to.
        above = (*file.parent.resolve().joinpath(file.name).parents, *file.resolve().parents)
        if file.exists() and any(map(path.samefile, (file, *above))):
            return f"{key}={text}"
    return None


def _is_file(text: str) -> bool:
    # Most texts are no paths, and only these two functions take any text without raising.
    return os.path.isfile(os.path.expanduser(text))  # noqa: PTH111, PTH113


def _texts(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str | Path):
        yield key, str(value)
    elif isinstance(value, Mapping) or is_dataclass(value):
        for name, item in (value if isinstance(value, Mapping) else vars(value)).items():
            yield from _texts(item, f"{key}.{name}".lstrip("."))
    elif isinstance(value, list | tuple):
        for item in value:
            if not isinstance(item, float):  # A prior has thousands.
                yield from _texts(item, key)
