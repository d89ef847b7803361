"""From `_target_` sections to scikit-learn objects."""

import inspect
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate

from centrolab.config.overrides import literal, parse_dimension
from centrolab.config.schema import Config
from centrolab.data.preprocessing import Steps
from centrolab.errors import UserError, missing_extra, nearest
from centrolab.evaluation.fitting import Recipe
from centrolab.evaluation.space import Space

# Keys of a model file that are for centrolab; all others go to the estimator.
RESERVED = frozenset(
    {
        "name",
        "preprocess",
        "select",
        "resample",
        "search_space",
        "max_rows",
        "extra",
        "most_probable",
    }
)


def build(section: dict[str, Any] | None, seed: int) -> Any:
    """The object that a section describes, with every unset `random_state` in it seeded."""
    if not section:
        return None
    try:
        built = instantiate(literal(section), _convert_="all")
    except InstantiationException as error:
        if isinstance(error.__cause__, TypeError):
            check_parameters(section, list(section))
        cause = " ".join(str(error.__cause__ or error).splitlines()[:2])
        raise UserError(f"Cannot build {section.get('_target_')}: {cause}") from error
    if hasattr(built, "get_params"):
        unset = [name for name, value in built.get_params().items() if value is None]
        built.set_params(**{name: seed for name in unset if name.split("__")[-1] == "random_state"})
    return built


def parameter_names(section: dict[str, Any]) -> list[str] | None:
    """The parameters of a section's estimator; None if its package is not installed."""
    target = str(section.get("_target_", ""))
    if not target or find_spec(target.split(".")[0]) is None:
        return None
    try:
        kind = get_object(target)
    except ImportError as error:
        raise UserError(f"Cannot import the _target_ {target!r}; check its spelling.") from error
    # LightGBM and XGBoost take most parameters through their base classes.
    signatures = [inspect.signature(base.__init__) for base in getattr(kind, "__mro__", [])]
    names: list[str] = []
    for signature in signatures or [inspect.signature(kind)]:
        names += [p.name for p in signature.parameters.values() if "*" not in str(p).split(":")[0]]
        if all(p.kind is not p.VAR_KEYWORD for p in signature.parameters.values()):
            break
    return [name for name in names if name != "self"]


def check_parameters(section: dict[str, Any], names: list[str]) -> None:
    valid = parameter_names(section)
    for name in names:
        if valid is not None and not name.startswith("_") and name not in valid:
            raise UserError(
                f"{section['_target_']} has no parameter {name!r}. Nearest: {nearest(name, valid)}."
            )


def estimator_section(model: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in model.items() if key not in RESERVED}


def build_steps(config: Any) -> Steps:
    options, seed = config.preprocess, config.seed
    return Steps(
        extract=build(options.extract, seed),
        select=build(getattr(config, "select", None), seed),
        resample=build(getattr(config, "resample", None), seed),
        native=options.native,
        impute=options.impute,
        max_categories=options.max_categories,
        scaler=build(options.scaler, seed),
    )


def build_recipe(config: Config, metric: str) -> Recipe:
    model = config.model
    if "_target_" not in model:
        raise UserError(
            f"The model {model['name']!r} needs a _target_: the class of its estimator."
        )
    if model.get("extra") and parameter_names(model) is None:
        raise missing_extra(model["extra"], f"model={model['name']}")
    return Recipe(
        estimator=build(estimator_section(model), config.seed),
        steps=build_steps(config),
        decision=replace(config.decision),
        metric=metric,
        most_probable=bool(model.get("most_probable")),
        seed=config.seed,
    )


def build_space(config: Config, estimator: Any) -> Space:
    """The searched parameters, those with a condition last."""
    specs = config.model.get("search_space") or {}
    space = {name: parse_dimension(name, spec) for name, spec in specs.items()}
    valid = estimator.get_params()
    for name in space:
        if name not in valid:
            raise UserError(
                f"search_space names no parameter: {name!r}. Nearest: {nearest(name, valid)}."
            )
    return dict(sorted(space.items(), key=lambda item: bool(item[1].when)))
