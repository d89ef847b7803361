"""Everything between a task's matrix and an estimator, fitted on training rows only."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from centrolab.data.encoding import FrameEncoder, MatrixEncoder
from centrolab.data.schema import Column


@dataclass
class Steps:
    """The unfitted steps, in the order in which they run."""

    extract: Any = None
    select: Any = None
    resample: Any = None
    native: bool = False
    impute: bool = True
    max_categories: int = 32
    scaler: Any = None


@dataclass
class Prepared:
    """Training rows as the estimator gets them."""

    X: Any
    y: np.ndarray | None
    groups: np.ndarray | None
    origins: np.ndarray  # each row's position in the input; -1 for a synthetic row
    selector: Any  # for its diagnostics; the model keeps only the columns that it chose


def fit_with_groups(estimator: Any, X: Any, y: Any, groups: np.ndarray | None) -> Any:
    if groups is not None and has_fit_parameter(estimator, "groups"):
        return estimator.fit(X, y, groups=groups)
    return estimator.fit(X, y)


class Preprocessor:
    """`Steps` fitted to some rows. Resampling acts on those rows only, never in `transform`."""

    def fit_prepare(
        self,
        steps: Steps,
        columns: list[Column],
        X: np.ndarray,
        y: np.ndarray | None = None,
        groups: np.ndarray | None = None,
    ) -> Prepared:
        self.extractor = None if steps.extract is None else clone(steps.extract).fit(X, y)
        if self.extractor is not None:
            names = map(str, self.extractor.get_feature_names_out())
            columns = [Column(name, name, "number") for name in names]
        X = self.extract(X)
        self.extracted_names = [column.name for column in columns]

        self.selected, selector = None, None
        if steps.select is not None:
            frame = FrameEncoder(columns).fit_transform(X)
            selector = fit_with_groups(clone(steps.select), frame, y, groups)
            self.selected = np.flatnonzero(selector.get_support())
            X, columns = X[:, self.selected], [columns[position] for position in self.selected]

        origins = np.arange(len(X))
        if steps.resample is not None:
            framer, sampler = FrameEncoder(columns), clone(steps.resample)
            frame, y = sampler.fit_resample(framer.fit_transform(X), y)
            X, y = framer.to_matrix(frame), np.asarray(y)
            origins = np.asarray(getattr(sampler, "sample_indices_", np.full(len(X), -1)))
            # A copy shares its original's group, so that no inner split parts the two.
            groups = origins if groups is None else groups[origins]
            groups = None if (origins < 0).any() else groups

        self.encoder: FrameEncoder | MatrixEncoder = (
            FrameEncoder(columns)
            if steps.native
            else MatrixEncoder(columns, steps.scaler, steps.impute, steps.max_categories)
        )
        return Prepared(self.encoder.fit_transform(X, y, groups), y, groups, origins, selector)

    @property
    def names(self) -> list[str]:
        """The names of the estimator's features."""
        return self.encoder.names

    def extract(self, X: np.ndarray) -> np.ndarray:
        return X if self.extractor is None else np.asarray(self.extractor.transform(X), dtype=float)

    def encode(self, extracted: np.ndarray) -> Any:
        selected = extracted if self.selected is None else extracted[:, self.selected]
        return self.encoder.transform(selected)

    def transform(self, X: np.ndarray) -> Any:
        return self.encode(self.extract(X))

    def usable(self, X: np.ndarray) -> np.ndarray:
        """False for rows that the extractor can make nothing of, such as a flat signal."""
        if hasattr(self.extractor, "usable"):
            return np.asarray(self.extractor.usable(X))  # type: ignore[union-attr]
        return np.ones(len(X), dtype=bool)
