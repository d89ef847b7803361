"""One command line into one resolved config per data set and model."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import yaml
from hydra.core.override_parser.types import Override

from centrolab.config.estimators import RESERVED, parameter_names
from centrolab.config.folder import ConfigFolder, open_folder, to_schema
from centrolab.config.overrides import Change, literal, parse, parse_dimension, sweep_values
from centrolab.config.schema import Config
from centrolab.errors import UserError, nearest

T = TypeVar("T")

_DEFAULT_TRIALS = {"train": 0, "tune": 50, "compare": 12}
# Groups that a model file chooses for itself unless the command does.
_FOLLOWERS = {"preprocess": "standard", "select": None, "resample": None}


@dataclass
class Request:
    """What the user asked for, in any interface."""

    command: str
    overrides: Sequence[str] = ()
    # Values by dotted key that never pass through Hydra's grammar: paths, column names.
    given: dict[str, Any] = field(default_factory=dict)
    own_table: bool = False
    multirun: bool = False
    config_dir: str | Path | None = None
    config_file: str | Path | None = None


@dataclass
class Run:
    config: Config
    variant: dict[str, Any]  # the multirun's values that set this run apart


def compose_runs(request: Request) -> list[Run]:
    overrides = [parse(text) for text in request.overrides]
    searching = request.command != "train" and not request.multirun
    ranges = [o for o in overrides if searching and o.is_sweep_override() and _is_parameter(o)]
    plain = [override for override in overrides if override not in ranges]
    swept = [override.key_or_group for override in plain if override.is_sweep_override()]
    if unasked := [key for key in swept if key not in ("data", "model") and not request.multirun]:
        raise UserError(f"{unasked[0]} has several values; add -m to run each of them.")

    runs: list[Run] = []
    accepted: set[str] = set()
    trees: list[dict[str, Any]] = []
    with open_folder(request.config_dir) as folder:
        composer = _Composer(folder, request)
        for values in product(*map(sweep_values, plain)):
            choices, changes = _sort_overrides(folder, plain, values, request)
            picked = dict(zip((override.key_or_group for override in plain), values, strict=True))
            variant = {key: picked[key] for key in swept if key not in ("data", "model")}
            for tree in composer.trees(choices, changes):
                accepted |= _apply(tree, changes, ranges)
                trees.append(tree)
                run = Run(_finish(to_schema(tree, Config), request, changes), variant)
                runs += [run] * (run not in runs)
    for override in overrides:
        if _is_parameter(override) and _parameter(override.key_or_group) not in accepted:
            key = override.key_or_group
            valid = {f"model.{name}" for tree in trees for name in _model_keys(tree["model"]) or []}
            raise UserError(f"There is no key {key!r}. Nearest: {nearest(key, valid)}.")
    return runs


def compose_one(primary: str, schema: type[T], request: Request) -> T:
    """A single config from another primary file, for a command with no lineup and no search."""
    overrides = [parse(text) for text in request.overrides]
    if swept := [override for override in overrides if override.is_sweep_override()]:
        raise UserError(f"{request.command} takes one value for {swept[0].key_or_group}.")
    with open_folder(request.config_dir) as folder:
        values = [override.value() for override in overrides]
        choices, changes = _sort_overrides(folder, overrides, values, request)
        tree = folder.compose(primary, choices)
    _name_sections(tree, ("data", "preprocess"))
    for change in changes:
        change.apply(tree)
    return to_schema(tree, schema)


def _is_parameter(override: Override) -> bool:
    return override.key_or_group.startswith("model.")


def _parameter(key: str) -> str:
    return key.split(".")[1].split("__")[0]


def _sort_overrides(
    folder: ConfigFolder, overrides: list[Override], values: Sequence[Any], request: Request
) -> tuple[dict[str, str | None], list[Change]]:
    """Tell choices of a group's option from changes of a value."""
    choices: dict[str, str | None] = {}
    changes = []
    for override, value in zip(overrides, values, strict=True):
        key = override.key_or_group
        if "." not in key and folder.options(key) and not isinstance(value, dict):
            choices[key] = None if value in (None, "none") else str(value)
        else:
            add = override.is_add() or override.is_force_add()
            changes.append(Change(key, value, add, override.is_delete()))
    given = {key: value for key, value in request.given.items() if value not in (None, [])}
    if request.own_table:
        given |= {"data.builtin": None, "data.path": request.given.get("data.path")}
    return choices, changes + [Change(key, literal(value)) for key, value in given.items()]


def _name_sections(tree: dict[str, Any], groups: Sequence[str]) -> None:
    chosen = tree.pop("choices")
    for group in groups:
        if chosen.get(group):
            tree[group] = (tree.get(group) or {}) | {"name": chosen[group]}


@dataclass
class _Composer:
    folder: ConfigFolder
    request: Request
    _composed: dict[Any, dict[str, Any]] = field(default_factory=dict)

    def compose(self, choices: dict[str, str | None]) -> dict[str, Any]:
        key = frozenset(choices.items())
        if key not in self._composed:
            self._composed[key] = self.folder.compose("config", choices)
        return deepcopy(self._composed[key])

    def trees(self, choices: dict[str, str | None], changes: list[Change]) -> list[dict[str, Any]]:
        if self.request.config_file is not None:
            if choices:
                raise UserError(
                    f"--config fixes the choice of {next(iter(choices))}; change keys only."
                )
            return [_stored_tree(Path(self.request.config_file))]
        shared = {group: name for group, name in choices.items() if group not in ("data", "model")}
        base = self.compose(shared)
        for change in changes:
            if change.key.startswith("lineup."):
                change.apply(base)
        whole = self.request.command == "compare" or "experiment" in choices

        def options(group: str, lineup: list[str]) -> list[Any]:
            named = choices.get(group) or base["choices"].get(group)
            return [named] if named else lineup if whole else lineup[:1]

        own_table = self.request.own_table or any(each.key == "data.path" for each in changes)
        data_sets = options("data", [] if own_table else base["lineup"]["data"])
        trees = []
        for data, model in product(data_sets or [None], options("model", base["lineup"]["models"])):
            alone = self.compose(shared | {"model": model})
            for change in changes:
                if change.key in (f"model.{group}" for group in _FOLLOWERS):
                    change.apply(alone)
            followers = {
                group: alone["choices"].get(group) or (alone["model"] or {}).get(group, default)
                for group, default in _FOLLOWERS.items()
            }
            chosen = followers | shared | {"data": data, "model": model}
            tree = self.compose({group: name for group, name in chosen.items() if name})
            _name_sections(tree, ("data", "model", "preprocess"))
            trees.append(tree)
        return trees


def _stored_tree(path: Path) -> dict[str, Any]:
    try:
        tree = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"Cannot read --config {path}: {' '.join(str(error).split())}") from error
    if not isinstance(tree, dict) or "name" not in (tree.get("model") or {}):
        raise UserError(f"{path} is not a run's config.yaml, or the output of --cfg job.")
    # The stored addresses have lost their credentials, and may be another machine's.
    tree.get("tracking", {})["uri"] = tree.get("tune", {})["storage"] = None
    return literal(tree)


def _model_keys(model: dict[str, Any]) -> list[str] | None:
    names = parameter_names(model)
    return None if names is None else [*names, *model, *RESERVED]


def _apply(tree: dict[str, Any], changes: list[Change], ranges: list[Override]) -> set[str]:
    """Set values and search ranges, and return the model parameters that this model has."""
    model = tree["model"]
    space = model["search_space"] = model.get("search_space") or {}
    accepted = set()

    def applies(key: str, add: bool) -> bool:
        valid = _model_keys(model)
        if add or valid is None or _parameter(key) in valid:
            accepted.add(_parameter(key))
        return _parameter(key) in accepted

    def searched_name(key: str) -> str:
        return key.removeprefix("model.").replace(".", "__")

    for change in changes:
        if not change.key.startswith("model."):
            change.apply(tree)
        elif applies(change.key, change.add):
            Change(change.key.replace("__", "."), change.value, delete=change.delete).apply(tree)
            space.pop(searched_name(change.key), None)  # a plain value pins the parameter
    for override in ranges:
        key = override.key_or_group
        if applies(key, override.is_add() or override.is_force_add()):
            name, spec = searched_name(key), str(override.input_line).split("=", 1)[1]
            conditional = isinstance(space.get(name), dict)
            space[name] = space[name] | {"range": spec} if conditional else spec
            # The first trial takes the model's own value, which must lie in the user's range.
            start = parse_dimension(name, spec).nearest(model.get(name))
            Change(key.replace("__", "."), start).apply(tree)
    return accepted


def _finish(config: Config, request: Request, changes: list[Change]) -> Config:
    if config.tune.trials is None or request.command == "train":
        config.tune.trials = _DEFAULT_TRIALS[request.command]
    asks_for_folds = any(change.key in ("cv.folds", "cv.repeats") for change in changes)
    if asks_for_folds and request.command != "tune" and config.cv.scheme == "auto":
        config.cv.scheme = "folds"
    if config.executor.address is not None:
        config.executor.kind = "dask"
    if config.data.path is not None:
        config.data.builtin = None
    return config
