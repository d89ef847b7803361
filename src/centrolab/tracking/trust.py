"""The types that a stored model may hold. The list stands here, never in the file being opened."""

import os
from importlib import import_module
from typing import Any

from sklearn.base import BaseEstimator

TRUST_VARIABLE = "CENTROLAB_TRUST"

# On top of what skops trusts by itself: the estimators that these packages define,
_ESTIMATOR_PACKAGES = ("sklearn", "imblearn", "lightgbm", "xgboost")
# every class that these define, none of which reads, writes or runs anything,
_CLASS_MODULES = (
    "centrolab.methods",
    "sklearn._loss",
    "sklearn.gaussian_process.kernels",
    "sklearn.metrics._dist_metrics",
    "sklearn.model_selection._split",
    "sklearn.neural_network._stochastic_optimizers",
)
# and these.
_NAMES = {
    "builtins.object",
    "centrolab.data.encoding.FrameEncoder",
    "centrolab.data.encoding.MatrixEncoder",
    "centrolab.data.preprocessing.Preprocessor",
    "centrolab.data.schema.Column",
    "centrolab.evaluation.decision.Decision",
    "centrolab.evaluation.decision.LogOdds",
    "centrolab.evaluation.model.Predictor",
    "collections.OrderedDict",
    "collections.defaultdict",
    "lightgbm.basic.Booster",
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.feature_selection._mutual_info.mutual_info_classif",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    "xgboost.core.Booster",
}


def _within(name: str, prefixes: tuple[str, ...]) -> bool:
    return any(f"{name}.".startswith(f"{prefix}.") for prefix in prefixes)


def find_type(name: str) -> Any:
    """What the module defines under this name; None if it only imports it, or has no such thing."""
    module, _, member = name.rpartition(".")
    found = getattr(import_module(module), member, None)
    return found if getattr(found, "__module__", None) == module else None


def is_trusted(name: str) -> bool:
    """Imports nothing from outside the listed packages."""
    if name in _NAMES or name in os.environ.get(TRUST_VARIABLE, "").replace(",", " ").split():
        return True
    if not _within(name, _ESTIMATOR_PACKAGES + _CLASS_MODULES):
        return False
    found = find_type(name)
    return isinstance(found, type) and (
        _within(name, _CLASS_MODULES) or issubclass(found, BaseEstimator)
    )


def how_to_trust(names: list[str]) -> str:
    return f"If you trust that code, set {TRUST_VARIABLE}={','.join(names)}"
