"""Hashes of everything that a fit depends on."""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import msgspec
import numpy as np

from curvezoo import compiler, zoo
from curvezoo.compiler.panel import Panel
from curvezoo.zoo.contract import Part

LIBRARIES = ("numpy", "scipy", "statsmodels", "numba")


def digest(*values: object) -> str:
    """Of JSON values."""
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:32]


def of_panel(panel: Panel) -> str:
    """Of the numbers and names. Dates enter a fit through its seed alone."""
    found = hashlib.sha256(
        repr([panel.curves.per_year, len(panel), *map(list, panel.macro.values())]).encode()
    )
    columns = [values for series in panel.macro.values() for values in series.values()]
    for array in (panel.curves.years, panel.curves.rates, *columns):
        found.update(np.ascontiguousarray(array, float).data)
    return found.hexdigest()[:32]


def of_code(parts: Iterable[Part]) -> str:
    """Of the zoo, the compiler, the numerical libraries, and any package that one of `parts` comes from."""
    return digest(_core(), [_of_packages(type(part)) for part in parts])


def of_definitions(parts: Iterable[Part]) -> list[str]:
    """Of the parts that a script or notebook defines, with every global that they reach."""
    loose = [type(part) for part in parts if "__main__" in _packages(type(part))]
    return [hashlib.sha256(import_module("cloudpickle").dumps(part)).hexdigest() for part in loose]


@cache
def installed(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


@cache
def _core() -> str:
    return digest(of_files([*zoo.__path__, *compiler.__path__]), [installed(name) for name in LIBRARIES])


def _packages(part: type) -> set[str]:
    return (
        {base.__module__.partition(".")[0] for base in part.__mro__} - sys.stdlib_module_names - {"curvezoo"}
    )


@cache
def _of_packages(part: type) -> str:
    modules = [sys.modules[name] for name in sorted(_packages(part) - {"__main__"})]
    return digest(part.__qualname__, [of_files(getattr(m, "__path__", [m.__file__])) for m in modules])


def of_files(roots: Iterable[str]) -> str:
    found = hashlib.sha256()
    for root in map(Path, roots):
        for path in sorted(root.rglob("*.py")) if root.is_dir() else [root]:
            found.update(path.read_bytes())
    return found.hexdigest()
