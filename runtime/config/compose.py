"""From overrides to checked settings.

Values win in this order: the overrides, the model's file, the market's tuned values, the paper's
values for the market, the part's defaults.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curvezoo.compiler.schema import ConfigError, checked, hints
from curvezoo.compiler.spec import Spec
from curvezoo.runtime.config.library import GROUPS, Library
from curvezoo.runtime.config.priors import FOLDER as PRIORS
from curvezoo.runtime.config.priors import read_prior
from curvezoo.runtime.config.references import resolved
from curvezoo.runtime.config.settings import Settings, TuneSettings
from curvezoo.runtime.config.trees import DELETE, Tree, assign, merge
from curvezoo.zoo.registry import ROLES, find

MAX_NESTING = 3


def compose(values: Tree, config_dirs: Sequence[str | Path] = (), command: str = "run") -> Settings:
    """Return the checked settings of `command`, from the YAML files and `values`, overrides by dotted key.

    For a study, and for `tune` with `models`, each of those models is loaded too.
    """
    library = Library(config_dirs)
    if removed := [key for key in GROUPS if values.get(key) is DELETE]:
        raise ConfigError(f"~{key}: cannot be removed; choose another with {key}=NAME" for key in removed)
    choices = {
        key: str(value) for key, value in values.items() if key in GROUPS and not isinstance(value, dict)
    }
    of_model = {key: value for key, value in values.items() if key.startswith(("model.", "model/"))}
    file_name = choices.get("model", "default")
    tree: Tree = library.root(choices) | {"name": _readable(file_name)}
    if isinstance(values.get("model"), dict):
        tree["model"], tree["name"], file_name = {}, "custom", ""
    for key, value in values.items():
        if key not in choices and key not in of_model:
            assign(tree, key, value)
    if isinstance(tree.get("market"), dict):
        tree["periods"] = merge(tree["market"].get("periods"), tree.get("periods", {}))

    if (pooled := tree.get("markets")) is not None:
        if command != "priors" or not isinstance(pooled, list):
            raise ConfigError(["markets: is a list of names for `priors`; name one market with market=NAME"])
        # The one that `market` names keeps its overrides, which is how a file of curves joins them.
        chosen = {choices.get("market", "demo"): tree.get("market")}
        tree["markets"] = {
            name: chosen.get(name) or library.load("market", name) for name in map(str, pooled)
        }
    models = _ModelLoader(library, tree)
    study = command == "study" or (command == "tune" and "models" in tree)
    if study:
        names = [*library.files("model")] if tree.get("models", "all") == "all" else tree["models"]
        if not isinstance(names, list):
            raise ConfigError([f"models={names}: must be all, or a list of names, such as [m16,m31]"])
        names = [*map(str, names), *([file_name] if "model" in choices else [])]
        tree["models"] = models.study(names, of_model)
    elif "models" in tree:
        raise ConfigError(["models: is for `study` and `tune`; name one model with model=NAME"])
    tree["model"] = models.complete(file_name, tree.get("model", {}), {} if study else of_model)
    tree["config_files"] = [str(path).replace("${", r"\${") for path in library.used]
    settings = checked(Settings, resolved(tree))
    if command != "tune":
        return settings
    bare = settings if settings.tuned == "none" else compose(values | {"tuned": "none"}, config_dirs, command)
    return TuneSettings(**vars(settings), untuned=bare.models or {bare.name: bare.model})


@dataclass
class _ModelLoader:
    """Builds models' specs as plain trees, for the market and periods in `root`."""

    library: Library
    root: Tree

    def study(self, names: list[str], overrides: Tree) -> Tree:
        """Return the specs of several models by name. Each override goes to the models that have its key."""
        specs, unused = {}, set(overrides)
        for name in names:
            spec = self.library.load("model", name)
            own = {key: value for key, value in overrides.items() if _has(spec, key)}
            unused -= set(own)
            specs[_readable(name)] = self.complete(name, spec, own)
        if unused:
            raise ConfigError(f"{key}: no model in the study has this key" for key in sorted(unused))
        return specs

    def complete(self, name: str, spec: Any, overrides: Tree, depth: int = 0) -> Any:
        """Return `spec` with the overrides on top, the market's values beneath, and its members loaded."""
        if not isinstance(spec, dict):
            return spec
        if depth > MAX_NESTING:
            raise ConfigError(
                [f"model {name}: combinations nest {MAX_NESTING} deep at most, and not in a circle"]
            )
        for key, value in overrides.items():
            if spec.get("combiner") and key.split(".")[1:2] in (["forecaster"], ["reducer"], ["compressor"]):
                raise ConfigError([f"{key}: {name} is a combination; set model.models.NAME.{key[6:]}"])
            if key.startswith("model/"):
                self._swap(spec, key, value)
        if isinstance(members := overrides.get("model.models", spec.get("models")), list):
            spec["models"] = {str(member): self.library.load("model", str(member)) for member in members}
        for key, value in overrides.items():
            if key.startswith("model.") and not (key == "model.models" and isinstance(value, list)):
                # In a file, a feature or signal with no value has its defaults. Here null takes it away.
                dropped = value is None and re.fullmatch(r"model\.(features\.[^.]+|signals(\.[^.]+)?)", key)
                assign(spec, key.removeprefix("model."), DELETE if dropped else value)
        if isinstance(spec.get("models"), dict):
            spec["models"] = {
                n: self.complete(n, member, {}, depth + 1) for n, member in spec["models"].items()
            }
        if isinstance(spec.get("sampler"), dict):  # Every model has one, so its settings need no kind.
            spec["sampler"] = {"kind": Spec().sampler.kind} | spec["sampler"]
        for values in self._market_values(name):
            for role in ROLES:
                if isinstance(part := spec.get(role), dict) and str(part.get("kind")) in values.get(role, {}):
                    spec[role] = merge(values[role][part["kind"]], part)
                    spec["tuning"] = merge(values.get("tuning"), spec.get("tuning", {}))
        if spec.get("signals"):
            spec.setdefault("signal_prior", "signals")
        self._read_priors(spec)
        return spec

    def _read_priors(self, section: Tree) -> None:
        """Replace each `prior` that names a file in `priors/` with that file's values."""
        for key, value in section.items():
            if isinstance(value, dict):
                self._read_priors(value)
            elif key in ("prior", "signal_prior") and isinstance(value, str):
                section[key] = read_prior(self.library.folders, value)
                for folder in self.library.folders:
                    self.library.note(folder / PRIORS / f"{value}.csv")
                if section[key] is None:
                    raise ConfigError([f"{key}={value}: there is no priors/{value}.csv; null sets none"])

    def _swap(self, spec: Tree, group: str, choice: Any) -> None:
        """Put the part that an override such as `model/reducer=pca` chooses into `spec`."""
        role = group.removeprefix("model/")
        if choice is None or choice is DELETE:
            spec.pop(role, None)
            return
        registered = role in ROLES and find(role, choice) and choice not in self.library.files(group)
        part = {"kind": choice} if registered else self.library.load(group, str(choice))
        same = isinstance(spec.get(role), dict) and spec[role].get("kind") == part.get("kind")
        spec[role] = merge(spec[role], part) if same else part

    def _market_values(self, name: str) -> list[Tree]:
        """Return the market's tuned values and then the paper's, each by role and kind of part."""
        market, periods = self.root.get("market"), self.root.get("periods")
        if not (isinstance(market, dict) and isinstance(periods, dict)):
            return []
        found = []
        tuned = self.root.get("tuned") != "none" and self.library.tuned(str(market.get("name")), name)
        # Values that have seen the test period would flatter it. ISO dates sort as text.
        if tuned and str(tuned.get("tuning", {}).get("until")) < str(periods.get("test") or ""):
            found.append(tuned)
        if str(market.get("name")) in self.library.files("paper"):
            found.append(self.library.load("paper", market["name"]))
        return found


def _has(spec: Tree, key: str) -> bool:
    """Say whether the override `key` names a part or a setting that this model has."""
    if key.startswith(("model/sampler", "model.sampler")):
        return True
    if key.startswith("model/"):
        return key.removeprefix("model/") in spec
    role, _, setting = key.removeprefix("model.").partition(".")
    if role in ("signals", "signal_prior", "curve_weight"):  # No model is lent another's signals.
        return bool(spec.get("signals"))
    if role not in ROLES:
        return role in hints(Spec)
    part = find(role, spec[role].get("kind")) if isinstance(spec.get(role), dict) else None
    return part is not None and setting in hints(part)


def _readable(name: str) -> str:
    """Return a file's name as text. In an ASCII locale, its accents arrive as undecoded bytes."""
    return name.encode(errors="surrogateescape").decode(errors="replace")
