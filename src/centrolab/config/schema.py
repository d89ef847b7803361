"""The typed config. Its defaults stand here; the files in `conf/` hold only what differs."""

from dataclasses import asdict, dataclass, field
from typing import Any

import yaml

from centrolab.credentials import redact
from centrolab.data.options import DataOptions
from centrolab.errors import UserError, nearest
from centrolab.evaluation.fitting import DecisionOptions
from centrolab.evaluation.space import is_number
from centrolab.evaluation.splits import CVOptions


@dataclass
class PreprocessOptions:
    name: str = "standard"
    extract: Any = None
    native: bool = False
    impute: bool = True
    max_categories: int = 32
    scaler: Any = None


@dataclass
class TuneOptions:
    trials: int | None = None  # by command
    metric: str | None = None  # by data
    second_metric: str | None = None
    sampler: str = "tpe"
    sampler_options: dict[str, Any] = field(default_factory=dict)
    grid_points: int = 5
    prune: bool = False
    window: int = 4
    timeout: float | None = None
    trial_timeout: float | None = None
    storage: str | None = None


@dataclass
class ExecutorOptions:
    kind: str = "local"
    jobs: int | None = None
    address: str | None = None


@dataclass
class TrackingOptions:
    uri: str | None = None
    experiment: str = "centrolab"
    log_models: str = "best"


@dataclass
class Lineup:
    """What runs when the command names no data or no model."""

    data: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)


@dataclass
class Paper:
    """What an experiment adds to the report."""

    source: str = ""
    published: dict[str, Any] = field(default_factory=dict)  # model, then data, then metric
    exhibits: list[Any] = field(default_factory=list)


@dataclass
class Config:
    seed: int = 0
    data: DataOptions = field(default_factory=DataOptions)
    model: dict[str, Any] = field(default_factory=dict)
    preprocess: PreprocessOptions = field(default_factory=PreprocessOptions)
    select: dict[str, Any] = field(default_factory=dict)
    resample: dict[str, Any] = field(default_factory=dict)
    decision: DecisionOptions = field(default_factory=DecisionOptions)
    cv: CVOptions = field(default_factory=CVOptions)
    tune: TuneOptions = field(default_factory=TuneOptions)
    executor: ExecutorOptions = field(default_factory=ExecutorOptions)
    tracking: TrackingOptions = field(default_factory=TrackingOptions)
    lineup: Lineup = field(default_factory=Lineup)
    paper: Paper = field(default_factory=Paper)


def to_yaml(config: Any) -> str:
    """The resolved config as it is shown and stored, without credentials."""
    tree = asdict(config)
    for section, key in (("tracking", "uri"), ("tune", "storage"), ("executor", "address")):
        if tree.get(section, {}).get(key):
            tree[section][key] = redact(tree[section][key])
    return yaml.safe_dump(tree, sort_keys=False, allow_unicode=True)


_CHOICES = {
    "cv.scheme": ["auto", "folds", "holdout"],
    "decision.calibration": ["auto", "none", "sigmoid", "isotonic", "temperature"],
    "tune.sampler": ["tpe", "random", "grid", "cmaes", "nsga2", "pso"],
    "executor.kind": ["local", "dask"],
    "tracking.log_models": ["best", "all"],
}
_RANGES = {
    "seed": (0, 2**31 - 1_000),
    "cv.folds": (2, 1_000),
    "cv.inner_folds": (2, 1_000),
    "cv.repeats": (1, 1_000),
    "cv.test_fraction": (0.05, 0.9),
    "cv.search_rows": (100, 10**9),
    "preprocess.max_categories": (1, 10_000),
    "tune.trials": (0, 1_000_000),
    "tune.grid_points": (2, 1_000),
    "tune.window": (1, 10_000),
    "tune.timeout": (0.001, 10**9),
    "tune.trial_timeout": (0.001, 10**9),
    "executor.jobs": (1, 1_024),
}


def validate(config: Any) -> None:
    """Refuse the values that have the right type and still make no sense."""

    def value_of(key: str) -> Any:
        value = config
        for part in key.split("."):
            value = getattr(value, part, None)
        return value

    for key, choices in _CHOICES.items():
        if (value := value_of(key)) is not None and value not in choices:
            raise UserError(f"{key} cannot be {value!r}. Nearest: {nearest(value, choices)}.")
    for key, (low, high) in _RANGES.items():
        if (value := value_of(key)) is not None and not low <= value <= high:
            raise UserError(f"{key} must be between {low:,} and {high:,}, not {value}.")
    threshold = value_of("decision.threshold")
    if threshold not in (None, "tuned") and not (is_number(threshold) and 0 <= threshold <= 1):
        raise UserError(f"decision.threshold must be 'tuned' or from 0 to 1, not {threshold!r}.")
