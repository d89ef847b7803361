"""From a table to a tuned, compared and deployed classifier."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that an estimator loads without Hydra, Optuna or MLflow.
_HOMES = {
    "compare": "workflows.experiments",
    "train": "workflows.experiments",
    "tune": "workflows.experiments",
    "load_model": "workflows.stored",
    "read_table": "data.readers",
    "UserError": "errors",
    "AdaptiveKMeans": "methods.kmeans",
    "AdaptiveKMeansClassifier": "methods.kmeans",
    "FuzzyCMeans": "methods.fuzzy",
    "FuzzyNetwork": "methods.fuzzy",
    "SwarmSampler": "search.swarm_sampler",
    "HARClassifier": "methods.imbalance",
    "MBPGGEClassifier": "methods.imbalance",
    "MOSSSelector": "methods.imbalance",
    "augmented_r_value": "methods.imbalance",
    "ECGFeatures": "methods.ecg",
    "RiskLevelClassifier": "methods.ecg",
    "SubtypeClusterer": "methods.ecg",
    "CreditRiskClassifier": "methods.credit",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'centrolab' has no attribute {name!r}")
    return getattr(import_module(f"centrolab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
