"""A fitted model with all that travels with it: columns, preprocessing and the decision rule."""

import logging
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from centrolab.data.preprocessing import Preprocessor
from centrolab.data.schema import Schema, with_text_names
from centrolab.data.target import Target
from centrolab.errors import UserError
from centrolab.evaluation.decision import Decision
from centrolab.evaluation.metrics import Predictions

if TYPE_CHECKING:  # a deployed model has no file readers
    from centrolab.data.task import Features

log = logging.getLogger(__name__)

UNUSABLE = "unusable"
_BACKGROUND_VALUES = 16


@dataclass
class Predictor:
    """From a task's matrix to class codes and probabilities."""

    preprocessor: Preprocessor
    estimator: Any
    learned: np.ndarray  # the task's code for each class that the estimator knows
    class_count: int
    most_probable: bool = False  # the estimator's `predict` is the argmax of its probabilities
    decision: Decision | None = None

    def predict(self, X: np.ndarray) -> Predictions:
        return self.predict_encoded(self.preprocessor.transform(X))

    def predict_encoded(self, encoded: Any) -> Predictions:
        if hasattr(self.estimator, "predict_proba"):
            known = self.estimator.predict_proba(encoded)
        elif hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(encoded)
            known = softmax(margins if margins.ndim > 1 else np.c_[0 * margins, margins], axis=1)
        else:
            known = np.eye(len(self.learned))[self.estimator.predict(encoded)]
        if not np.isfinite(known).all():
            raise ValueError(f"{type(self.estimator).__name__} predicted NaN probabilities")
        chosen = known.argmax(axis=1) if self.most_probable else self.estimator.predict(encoded)
        probabilities = np.zeros((len(known), self.class_count))
        probabilities[:, self.learned] = known
        predictions = Predictions(self.learned[np.ravel(chosen).astype(int)], probabilities)
        return predictions if self.decision is None else self.decision.apply(predictions)


@dataclass
class TableModel:
    """From a user's table to labels as they were written."""

    schema: Schema
    predictor: Predictor
    classes: list[str]
    background: np.ndarray  # evenly spaced quantiles of each feature, to explain rows against
    sampling_rate: float | None = None
    target: Target | None = None  # a cluster model has none
    _warned: set[str] = field(default_factory=set, init=False, repr=False)

    @classmethod
    def of(cls, features: "Features", predictor: Predictor, classes: list[str]) -> "TableModel":
        X = features.X[:: max(1, len(features.X) // 10_000)]
        ranks = ((np.arange(_BACKGROUND_VALUES) + 0.5) * len(X) / _BACKGROUND_VALUES).astype(int)
        background = np.sort(X, axis=0)[ranks]
        target = getattr(features, "target", None)
        return cls(features.schema, predictor, classes, background, features.sampling_rate, target)

    @property
    def probability_columns(self) -> list[str]:
        return [f"probability_{label}" for label in self.classes]

    def matrix(self, frame: pd.DataFrame) -> np.ndarray:
        X, unseen = self.schema.matrix(with_text_names(frame))
        for name in [name for name in unseen if name not in self._warned]:
            self._warned.add(name)
            shown = ", ".join(map(repr, unseen[name][:5]))
            log.warning("Column %r has categories that the model has not seen: %s.", name, shown)
        return X

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A `prediction` column and one `probability_<class>` column per class."""
        return self.predict_matrix(self.matrix(frame)).set_axis(frame.index)

    def predict_matrix(self, X: np.ndarray) -> pd.DataFrame:
        codes, probabilities = np.zeros(0, int), np.zeros((0, len(self.classes)))
        if len(X):
            try:
                codes, probabilities = self.predictor.predict(X)
            except Exception as error:  # an estimator may refuse rows in any way
                cause = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
                raise UserError(f"The model cannot predict these rows ({cause}).") from error
            unusable = ~self.predictor.preprocessor.usable(X)
            codes[unusable], probabilities[unusable] = len(self.classes), np.nan
        table = pd.DataFrame(probabilities, columns=self.probability_columns, copy=False)
        table.insert(0, "prediction", pd.array([*self.classes, UNUSABLE], dtype="str").take(codes))
        return table
