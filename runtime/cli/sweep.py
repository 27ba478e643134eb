"""`-m`: Hydra's sweeper and launcher make and place the jobs, and each job is an ordinary command."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from omegaconf import DictConfig

from curvezoo.runtime.cli.main import job
from curvezoo.runtime.library import GROUPS, Library
from curvezoo.runtime.output import shelve_jobs
from curvezoo.runtime.overrides import is_text, parse
from curvezoo.zoo.errors import CurvezooError

QUIET = [
    "hydra/job_logging=none",
    "hydra/hydra_logging=none",
    "hydra.output_subdir=null",
    "hydra.job.chdir=false",
]


def sweep(command: str, arguments: Sequence[str], config_dirs: Sequence[str]) -> int:
    """One job's failure fails the exit code and stops no other."""
    own = [argument for argument in arguments if argument.lstrip("+").startswith(("hydra.", "hydra/"))]
    swept = [argument for argument in arguments if argument not in own and _sweeps(argument)]
    fixed = [argument for argument in arguments if argument not in own + swept]
    library = Library(config_dirs)
    search_path = create_config_search_path(None)
    for folder in library.folders:
        search_path.prepend("curvezoo", f"file://{folder}", SearchPathQuery(provider="schema"))
    # Hydra expands values without knowing the keys, bar the groups, where glob() needs them.
    keys, overrides = {}, []
    for number, argument in enumerate(swept):
        key, _, text = argument.lstrip("+").partition("=")
        alias = key if key in GROUPS and text.startswith("glob(") else f"key{number}"
        keys[alias] = key
        overrides.append(f"+{alias}={text}")
    task = partial(_job, command, fixed, keys, [str(folder) for folder in library.folders[1:]])
    if out := parse(fixed)["out"]:
        shelve_jobs(out)
    version.setbase("1.3")
    with TemporaryDirectory() as scratch:
        try:
            hydra = Hydra(command, ConfigLoaderImpl(search_path))
            batches = hydra.multirun(
                None, task, [*QUIET, f"hydra.sweep.dir='{scratch}'", *own, *overrides], False
            )
        except HydraException as error:
            raise CurvezooError(str(error).partition("\nConfig search path")[0]) from error
    outcomes = [returned.return_value for batch in batches for returned in batch]
    folders = [folder for _, folder in outcomes if folder]
    if folders and command in ("run", "study"):
        from curvezoo.runtime.cli.views.run import show_comparison
        from curvezoo.runtime.compare import compare

        show_comparison(compare(folders))
    return int(not all(fine for fine, _ in outcomes))


def _sweeps(argument: str) -> bool:
    key, _, text = argument.lstrip("+").partition("=")
    if is_text(key):
        return "," in text and key != "out" and not text.startswith(("'", '"'))
    try:
        parse([argument])
    except CurvezooError:
        return True
    return False


def _job(
    command: str, fixed: list[str], keys: dict[str, str], config_dirs: list[str], _: DictConfig
) -> tuple[bool, Path | None]:
    hydra = HydraConfig.get()
    pairs = [override.lstrip("+").partition("=") for override in hydra.overrides.task]
    own = [f"{keys.get(alias, alias)}={text}" for alias, _equals, text in pairs]
    print(f"Job {hydra.job.num}: {' '.join(own)}", flush=True)
    try:
        values = parse([*fixed, *own])
        values["out"] = values["out"] and f"{values['out']}/{hydra.job.num}"
        result = job(command, values, config_dirs)
    except CurvezooError as error:
        print(f"curvezoo: job {hydra.job.num} ({' '.join(own)}): {error}", file=sys.stderr)
        return False, None
    return not getattr(result, "failures", None), getattr(result, "out", None)
