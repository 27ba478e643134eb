"""The one error that users are meant to see."""

from importlib import import_module
from types import ModuleType


class CurvezooError(Exception):
    """A problem with the settings, data or installation. Its message names the cause."""


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import `module`, which needs an optional dependency, or name the extra that brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise CurvezooError(
            f"{purpose} needs {error.name}, which is not installed. "
            f'Install the "{extra}" extra: in a clone of curvezoo, pip install ".[{extra}]"'
        ) from error
