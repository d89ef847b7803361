"""From a task's matrix to what an estimator takes: gaps filled, categories encoded, scales set."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, KFold
from sklearn.preprocessing import TargetEncoder

from centrolab.data.schema import Column

# Target encoding adds a feature per class, which stops paying when classes are many.
_MAX_CLASSES_TO_TARGET_ENCODE = 10
_ROWS_FOR_A_MEDIAN = 20_000
_GAP, _OTHER = "(missing)", "(other)"


def _medians(numbers: np.ndarray) -> np.ndarray:
    """As `nanmedian`, which loops over columns in Python; 0 for an empty column."""
    ordered = np.sort(numbers[:: max(1, len(numbers) // _ROWS_FOR_A_MEDIAN)], axis=0)  # NaN last
    filled, columns = (~np.isnan(ordered)).sum(axis=0), np.arange(numbers.shape[1])
    return np.nan_to_num(ordered[(filled - 1) // 2, columns] + ordered[filled // 2, columns]) / 2


def _slots(codes: np.ndarray) -> np.ndarray:
    """Category codes as indices: 0 for a gap, 1 for an unseen category, then the categories."""
    return np.where(np.isnan(codes), 0, codes + 2).astype(np.intp)


def _slot_names(column: Column) -> list[str]:
    return [_GAP, _OTHER, *column.categories]


class FrameEncoder:
    """A DataFrame of floats with no gaps and `category` columns, under the user's names."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.names = [column.name for column in columns]

    def fit_transform(self, X: np.ndarray, y: Any = None, groups: Any = None) -> pd.DataFrame:
        self.medians = _medians(X)
        return self.transform(X)

    def transform(self, X: np.ndarray) -> pd.DataFrame:
        filled = np.where(np.isnan(X), self.medians, X)
        frame = pd.DataFrame(filled, columns=self.names, copy=False)
        for position, column in enumerate(self.columns):
            if column.kind == "category":
                slots = _slots(X[:, position])
                frame.isetitem(position, pd.Categorical.from_codes(slots, _slot_names(column)))
        return frame

    def to_matrix(self, frame: pd.DataFrame) -> np.ndarray:
        matrix = np.empty(frame.shape)
        for position, column in enumerate(self.columns):
            cells = frame.iloc[:, position]
            if column.kind == "category":
                slots = pd.Index(_slot_names(column)).get_indexer(cells.astype(str))
                cells = np.where(slots == 0, np.nan, slots - 2)
            matrix[:, position] = cells
        return matrix


class MatrixEncoder:
    """Numbers first, then flags for gaps, then one flag per frequent category.

    A column with more than `max_categories` categories also gives its target encoding, which is
    cross-fitted so that no training row sees its own label.
    """

    def __init__(
        self, columns: list[Column], scaler: Any, impute: bool, max_categories: int
    ) -> None:
        self.columns = columns
        self.scaler = None if scaler is None else clone(scaler)
        self.impute = impute
        self.max_categories = max_categories

    def fit_transform(
        self, X: np.ndarray, y: np.ndarray | None = None, groups: np.ndarray | None = None
    ) -> np.ndarray:
        is_category = np.array([column.kind == "category" for column in self.columns])
        self.numeric = np.flatnonzero(~is_category)
        self.categorical = np.flatnonzero(is_category)
        numbers = np.ascontiguousarray(X.take(self.numeric, axis=1))
        self.medians = _medians(numbers) if self.impute else None
        self.gappy = self.numeric[np.isnan(numbers).any(axis=0) & self.impute]
        flag_names = self._choose_flags(X)

        self.names = [self.columns[position].name for position in self.numeric]
        self.target_encoder = None
        numbers = self._filled(numbers)
        if self.crowded and y is not None and y.max() < _MAX_CLASSES_TO_TARGET_ENCODE:
            numbers = np.hstack([numbers, self._fit_target_encoder(X, y, groups)])
        self.names += [f"{self.columns[position].name} {_GAP}" for position in self.gappy]
        self.names += flag_names
        if not numbers.shape[1]:
            self.scaler = None
        if self.scaler is not None:
            numbers = self.scaler.fit_transform(numbers)
        return self._with_flags(numbers, X)

    def transform(self, X: np.ndarray) -> np.ndarray:
        numbers = self._filled(np.ascontiguousarray(X.take(self.numeric, axis=1)))
        if self.target_encoder is not None:
            numbers = np.hstack(
                [numbers, self.target_encoder.transform(_slots(X[:, self.crowded]))]
            )
        if self.scaler is not None:
            numbers = self.scaler.transform(numbers)
        return self._with_flags(numbers, X)

    def _choose_flags(self, X: np.ndarray) -> list[str]:
        """Give each frequent category of the training rows a flag; the others get none."""
        self.flag_of_slot, self.crowded, names = [], [], list[str]()
        for position in self.categorical:
            column = self.columns[position]
            slot_names = _slot_names(column)
            counts = np.bincount(_slots(X[:, position]), minlength=len(slot_names))
            frequent = np.sort(np.argsort(-counts, kind="stable")[: self.max_categories])
            frequent = frequent[counts[frequent] > 0]
            flags = np.full(len(counts), -1)
            flags[frequent] = len(names) + np.arange(len(frequent))
            self.flag_of_slot.append(flags)
            names += [f"{column.name} = {slot_names[slot]}" for slot in frequent]
            if np.count_nonzero(counts) > self.max_categories:
                self.crowded.append(int(position))
        self.flag_count = len(names)
        return names

    def _fit_target_encoder(
        self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None
    ) -> np.ndarray:
        if groups is None or len(np.unique(groups)) < 2:
            splits = KFold(min(5, len(X)), shuffle=True, random_state=0).split(X)
        else:
            splits = GroupKFold(min(5, len(np.unique(groups)))).split(X, y, groups)
        encoder = TargetEncoder(cv=list(splits))
        encoded = encoder.fit_transform(_slots(X[:, self.crowded]), y)
        self.target_encoder = encoder.set_params(cv=5)  # row indices need not be stored
        names = [f"{self.columns[position].name} (class rate)" for position in self.crowded]
        self.names += list(encoder.get_feature_names_out(names))
        return encoded

    def _filled(self, numbers: np.ndarray) -> np.ndarray:
        if self.medians is not None:
            np.copyto(numbers, self.medians, where=np.isnan(numbers))
        return numbers

    def _with_flags(self, numbers: np.ndarray, X: np.ndarray) -> np.ndarray:
        if not len(self.gappy) + self.flag_count:
            return numbers
        first_flag = numbers.shape[1] + len(self.gappy)
        encoded = np.zeros((len(X), first_flag + self.flag_count))
        encoded[:, : numbers.shape[1]] = numbers
        encoded[:, numbers.shape[1] : first_flag] = np.isnan(X[:, self.gappy])
        for position, flag_of_slot in zip(self.categorical, self.flag_of_slot, strict=True):
            flags = flag_of_slot[_slots(X[:, position])]
            rows = np.flatnonzero(flags >= 0)
            encoded[rows, first_flag + flags[rows]] = 1
        return encoded
