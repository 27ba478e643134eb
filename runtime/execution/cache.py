"""Results of tasks on disk, by key. An entry is a line of JSON with a checksum, then the result."""

import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import numpy as np
from safetensors.numpy import load, save

from curvezoo.zoo.errors import CurvezooError
from curvezoo.zoo.types import State


@dataclass(frozen=True)
class Result:
    """A result as it is stored and sent: a task's safetensors or a search's JSON, and never a pickle."""

    data: bytes
    seconds: float

    @classmethod
    def of(cls, state: State, seconds: float) -> "Result":
        return cls(pack(state), seconds)

    @property
    def state(self) -> State:
        return load(self.data)


def pack(state: State, metadata: dict[str, str] | None = None) -> bytes:
    """Return a state as safetensors. They would silently misread an array that is not in C order."""
    return save({name: np.asarray(array, order="C") for name, array in state.items()}, metadata)


class Cache:
    def __init__(self, folder: str, gigabytes: float) -> None:
        self.folder, self.limit = Path(folder).expanduser() / "fits", gigabytes * 1e9

    def get(self, key: str) -> Result | None:
        """Return an entry, or None if it is missing or damaged."""
        path = self.folder / f"{key}.fit"
        try:
            with path.open("rb") as file:
                facts, data = json.loads(file.readline()), file.read()
            result = Result(data, facts["seconds"]) if facts["check"] == _check(key, data) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None
        with suppress(OSError):  # A read-only cache still serves.
            os.utime(path)
        return result

    def put(self, key: str, result: Result) -> None:
        header = json.dumps({"seconds": result.seconds, "check": _check(key, result.data)})
        draft = self.folder / f"{uuid4().hex}.draft"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(header.encode() + b"\n" + result.data)
            draft.replace(self.folder / f"{key}.fit")
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise CurvezooError(
                f"cannot write to cache_dir={self.folder.parent}: {error.strerror}"
            ) from error

    def trim(self) -> None:
        """Delete the entries that have gone unused for longest, until the cache is within its limit."""
        entries = []
        with suppress(OSError), os.scandir(self.folder) as files:
            for file in (file for file in files if file.name.endswith((".fit", ".draft"))):
                with suppress(OSError):  # Another run may be trimming too.
                    entries.append(((facts := file.stat()).st_mtime, facts.st_size, file.path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += size
            if total > self.limit:
                with suppress(OSError):  # Also a read-only cache, which still serves.
                    Path(path).unlink()


def _check(key: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(key.encode()))
