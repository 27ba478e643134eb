"""A run's folder.

No earlier result is overwritten, no input is moved, and the manifest, written last, marks a finished run.
"""

import json
import platform
import shutil
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any

from curvezoo.compiler import fingerprint
from curvezoo.compiler.schema import plain
from curvezoo.runtime.config.advice import setting
from curvezoo.runtime.config.settings import Settings
from curvezoo.runtime.runs.inputs import input_at
from curvezoo.zoo.errors import CurvezooError

if TYPE_CHECKING:
    from curvezoo.runtime.markets.market import Market

FORMAT = 1
MANIFEST = "manifest.json"
PACKAGES = ("curvezoo", *fingerprint.LIBRARIES, "pandas", "hydra-core", "torch", "lightning", "ray")


def manifest(
    command: str, settings: Settings, market: "Market | None" = None, **facts: Any
) -> dict[str, Any]:
    """Return the record of how a result was made: its settings, inputs, versions, and any further `facts`."""
    config = plain(settings)
    files = {"config_files": config.pop("config_files")}
    versions = {name: version for name in PACKAGES if (version := fingerprint.installed(name))}
    if market is not None:
        facts = {
            "simulated": market.simulated,
            "data_until": str(market.curve.index[-1].date()),
            "notes": list(market.notes),
            "inputs": market.inputs,
        } | facts
    return {
        "format": FORMAT,
        "command": command,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"python": platform.python_version(), **versions},
        "seed": settings.seed,
        "config": config,
        **files,
        **facts,
    }


def reserve(out: str | None, names: Iterable[str] = ()) -> None:
    """Check that files of these `names` can be written, so that a command fails before its work."""
    if out is not None:
        _refuse_to_replace_inputs(Path(out).expanduser(), names)
        with _draft(Path(out).expanduser()):
            pass


def save(out: str, files: Mapping[str, Any], manifest: dict[str, Any]) -> Path:
    """Write DataFrames (.csv, .parquet), JSON values (.json) and text or bytes, by file name.

    In place of bytes, a function may be given, which makes it while the Parquet files are being written.
    A run that was in the folder moves to `earlier/<time>/`, as does any other file in the way.
    An input of the command stays where it is, and if it is in the way, nothing is written.
    """
    from filelock import FileLock

    folder = Path(out).expanduser()
    files = {**files, MANIFEST: manifest | {"files": list(files)}}
    _refuse_to_replace_inputs(folder, files)
    with _draft(folder) as draft:
        _write_all(draft, files)
        with FileLock(folder / ".lock"):
            if earlier := _in_the_way(folder, files):
                _shelve(earlier, folder, _shelf(folder))
            for name in files:
                _move(draft / name, folder / name)
    return folder


def earlier_jobs(out: str) -> list[Path]:
    """Return the folders of the finished jobs that a sweep has left in `out`."""
    manifests = Path(out).expanduser().glob(f"*/{MANIFEST}")
    return [path.parent for path in manifests if path.parent.name.isdigit()]


def shelve_jobs(out: str) -> None:
    """Move an earlier sweep's jobs to `earlier/<time>/`, so that none passes for one of the next."""
    folder = Path(out).expanduser()
    if jobs := earlier_jobs(out):
        if given := next(filter(None, map(input_at, jobs)), None):
            raise CurvezooError(
                f"the input {given} lies in a job of the earlier sweep, which would be moved. "
                f"Choose another folder, such as {setting('out', _unused_folder(folder))}"
            )
        with _draft(folder):
            shelf = _shelf(folder)
            _shelve(_in_the_way(folder, ()), folder, shelf)  # The sweep's overview links to its jobs.
            for job in jobs:
                job.rename(shelf / job.name)


def read_manifest(folder: str | Path) -> dict[str, Any]:
    """Return the manifest of the finished run in `folder`."""
    path = Path(folder).expanduser() / MANIFEST
    try:
        found = json.loads(path.read_text("utf-8"))
        newer = found["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CurvezooError(f"{folder} holds no finished run: {path.name} is missing or damaged") from error
    if newer:
        raise CurvezooError(
            f"{folder} has format {found['format']}, from a later curvezoo; this one reads {FORMAT}"
        )
    return found


def _refuse_to_replace_inputs(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        if given := input_at(folder / name):
            raise CurvezooError(
                f"this command's {name} would take the place of its input {given}. "
                f"Choose another folder, such as {setting('out', _unused_folder(folder))}"
            )


def _in_the_way(folder: Path, names: Iterable[str]) -> list[Path]:
    """Return the files of the run in `folder`, and any others there that have one of these `names`."""
    paths = (folder / name for name in dict.fromkeys([MANIFEST, *_listed(folder), *names]))
    return [path for path in paths if path.exists()]


def _shelve(paths: list[Path], folder: Path, shelf: Path) -> None:
    """Move files from `folder` to `shelf`. One that the command reads is copied, and so stays too."""
    # The manifest leaves first and arrives last, so no folder looks whole after a crash.
    moves = {path: shelf / path.relative_to(folder) for path in paths}
    if (manifest := folder / MANIFEST) in moves:
        target = moves.pop(manifest)
        moves[manifest.rename(shelf / f".{MANIFEST}")] = target
    for path, target in moves.items():
        _move(path, target, keep=input_at(path) is not None)


def _shelf(folder: Path) -> Path:
    """Make a new folder for the files that are in the way."""
    return _new_folder(folder / "earlier", f"{datetime.now():%Y-%m-%d_%H-%M-%S}_")


def _new_folder(parent: Path, prefix: str) -> Path:
    """Make a folder with ordinary permissions. Those of `mkdtemp` shut others out, even after a move."""
    folder = parent / f"{prefix}{token_hex(4)}"
    folder.mkdir(parents=True)
    return folder


def _unused_folder(parent: Path) -> Path:
    return next(path for number in count(1) if not (path := parent / f"results_{number}").exists())


def _listed(folder: Path) -> list[str]:
    """Return the names of the files of the run that is in `folder`, if there is one."""
    try:
        names = read_manifest(folder).get("files", [])
    except CurvezooError:
        return []
    return [name for name in names if not Path(name).anchor and ".." not in Path(name).parts]


def _move(path: Path, target: Path, *, keep: bool = False) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if keep:
        shutil.copy2(path, target)
    else:
        path.rename(target)


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    """Yield a temporary folder inside `folder`, and turn the system's errors into a message."""
    draft = None
    try:
        draft = _new_folder(folder, ".draft-")
        yield draft
    except OSError as error:
        raise CurvezooError(f"cannot write to out={folder}: {error.strerror or error}") from error
    finally:
        if draft:
            shutil.rmtree(draft, ignore_errors=True)


def _write_all(folder: Path, files: Mapping[str, Any]) -> None:
    """Write Parquet files, which are large and leave Python free, on a second core beside the others."""
    large = [name for name in files if name.endswith(".parquet")]
    with ThreadPoolExecutor(1) as pool:
        writing = [pool.submit(_write, folder / name, files[name]) for name in large]
        for name, content in files.items():
            if name not in large:
                _write(folder / name, content() if callable(content) else content)
        for each in writing:
            each.result()


def _write(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str | bytes):
        path.write_bytes(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
    elif path.suffix == ".json":
        path.write_text(json.dumps(content, indent=1, allow_nan=False) + "\n", "utf-8")
    elif path.suffix == ".parquet":
        # Most columns of numbers never repeat, so a dictionary of their values is given up early.
        content.to_parquet(path, index=False, dictionary_pagesize_limit=2**17, write_statistics=False)
    else:
        from curvezoo.runtime.tables.spreadsheet import write_csv

        write_csv(content, path)
