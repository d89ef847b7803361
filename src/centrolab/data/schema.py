"""The columns that a model reads, and the one way from a table to its float matrix.

Numbers stay numbers, a category is its position in `Column.categories`, and a gap is NaN.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from centrolab.errors import UserError

UNSEEN = -1.0
Kind = Literal["number", "category", "day", "month", "weekday"]
_GAP_MARKS = ["", "?", "na", "n/a", "nan", "null", "none"]
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


def as_text(value: Any) -> str:
    """A cell as its owner would write it: 3.0, as integer columns with gaps hold it, is `3`."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()


def distinct_texts(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the distinct texts; -1 for a gap."""
    try:
        codes, distinct = pd.factorize(cells.array)
    except TypeError:
        raise UserError(f"Column {cells.name!r} must hold single values, not lists.") from None
    return codes, [as_text(value) for value in distinct.tolist()]


def categorise(
    cells: pd.Series, name: str, fold_case: bool, notes: list[str]
) -> tuple[np.ndarray, list[str]]:
    """Each cell's category code (-1 for a gap), and the categories in their natural order."""
    positions, texts = distinct_texts(cells)
    fold = str.casefold if fold_case else str
    spellings: dict[str, Counter[str]] = {}
    for text, count in zip(texts, np.bincount(positions[positions >= 0]), strict=True):
        if text:
            spellings.setdefault(fold(text), Counter())[text] += count
    if merged := [list(each) for each in spellings.values() if len(each) > 1]:
        notes.append(
            f"In {name!r}, spellings such as {', '.join(map(repr, merged[0]))} count as one "
            "category; data.fold_case=false keeps them apart."
        )
    categories = sorted(each.most_common(1)[0][0] for each in spellings.values())
    values = pd.to_numeric(pd.Series(categories, dtype=object), errors="coerce")
    if values.notna().all():
        categories = [categories[at] for at in np.argsort(values.to_numpy(), kind="stable")]
    code_of = {fold(category): code for code, category in enumerate(categories)}
    return np.array([*(code_of.get(fold(text), -1) for text in texts), -1])[positions], categories


def with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    """A caller's DataFrame under the column names that a model knows it by."""
    given = frame.columns.tolist()
    names = [str(name).strip() for name in given]
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise UserError(f"Two columns are called {repeated!r}; rename one.")
    return frame if names == given else frame.set_axis(names, axis=1)


def require_columns(frame: pd.DataFrame, names: list[str]) -> None:
    present = set(frame.columns.tolist())
    if absent := [name for name in names if name not in present]:
        listed = ", ".join(map(repr, absent[:10])) + (" and more" if len(absent) > 10 else "")
        raise UserError(f"The model needs the column {listed}, which the input lacks.")


@dataclass
class Column:
    """One feature, read from the table's column `source`.

    A derived feature first takes the first group of the regular expression `pattern`, looks the
    cell up in `lookup`, or divides it by the column `per`.
    """

    name: str
    source: str
    kind: Kind
    categories: list[str] = field(default_factory=list)
    pattern: str | None = None
    lookup: dict[str, Any] | None = None
    per: str | None = None
    gap_code: int | None = None  # the category that a gap stands for

    @property
    def sources(self) -> list[str]:
        return [self.source] if self.per is None else [self.source, self.per]

    @property
    def reads_text(self) -> bool:
        return self.kind == "category" or self.pattern is not None or self.lookup is not None

    def cells(self, frame: pd.DataFrame) -> pd.Series:
        if self.per is not None:
            amount, base = (_numbers(frame[name], name).astype(float) for name in self.sources)
            with np.errstate(all="ignore"):
                return pd.Series(np.where(base == 0, np.nan, amount / base), name=self.name)
        source = frame[self.source]
        if self.pattern is None and self.lookup is None:
            return source
        codes, texts = distinct_texts(source)
        derived = np.array([*map(self._derive, texts), None], dtype=object)
        return pd.Series(derived[codes], name=self.name)

    def _derive(self, text: str) -> Any:
        if self.lookup is not None:
            return {key.casefold(): value for key, value in self.lookup.items()}.get(
                text.casefold()
            )
        match = re.search(self.pattern or "", text, re.IGNORECASE)
        return match and match.group(min(1, match.re.groups))


@dataclass
class Schema:
    columns: list[Column]
    fold_case: bool = True

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def inputs(self) -> list[str]:
        """The columns that a table must have."""
        return list(dict.fromkeys(name for column in self.columns for name in column.sources))

    @property
    def text_inputs(self) -> list[str]:
        return list(dict.fromkeys(column.source for column in self.columns if column.reads_text))

    @property
    def numeric_inputs(self) -> list[str]:
        numeric = [each for each in self.columns if each.kind == "number" and not each.reads_text]
        return [name for column in numeric for name in column.sources]

    def width(self, max_categories: int = 32) -> int:
        """About how many features an estimator gets, once categories are flags."""
        return sum(min(len(column.categories), max_categories) or 1 for column in self.columns)

    def matrix(self, frame: pd.DataFrame) -> tuple[np.ndarray, dict[str, list[str]]]:
        """The table's features, and per column the categories that this schema has not seen."""
        require_columns(frame, self.inputs)
        matrix = np.empty((len(frame), len(self.columns)), order="F")
        unseen: dict[str, list[str]] = {}
        for position, column in enumerate(self.columns):
            cells = column.cells(frame)
            if column.kind == "number":
                matrix[:, position] = _numbers(cells, column.source)
            elif column.kind == "category":
                matrix[:, position], strangers = category_codes(
                    cells, column.categories, self.fold_case
                )
                if column.gap_code is not None:
                    np.nan_to_num(matrix[:, position], copy=False, nan=column.gap_code)
                if strangers:
                    unseen[column.name] = strangers
            else:
                matrix[:, position] = _date_part(cells, column)
        # Trees work in float32, where anything larger is infinite too.
        matrix[np.abs(matrix) > _LARGEST_FLOAT32] = np.nan
        return matrix, unseen


def category_codes(
    cells: pd.Series, categories: list[str], fold_case: bool
) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the categories, NaN or `UNSEEN`; and the texts that are unseen."""
    fold = str.casefold if fold_case else str
    known = {fold(category): float(code) for code, category in enumerate(categories)}
    known[""] = np.nan
    positions, texts = distinct_texts(cells)
    codes = np.array([*(known.get(fold(text), UNSEEN) for text in texts), np.nan])
    if (strange := np.flatnonzero(codes == UNSEEN)).size:
        # JSON and CSV parsers hand over the code 007 as the number 7.
        by_value = {_number_or_none(text): code for text, code in known.items()}
        by_value[None] = UNSEEN
        codes[strange] = [by_value.get(_number_or_none(texts[at]), UNSEEN) for at in strange]
    return codes[positions], [texts[at] for at in np.flatnonzero(codes == UNSEEN)]


def _number_or_none(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _refuse_unread(cells: pd.Series, read: pd.Series, name: str, expected: str) -> None:
    unread = cells[read.isna().to_numpy() & cells.notna().to_numpy()].astype(str)
    unread = unread[~unread.str.strip().str.casefold().isin(_GAP_MARKS)]
    if len(unread):
        raise UserError(f"Column {name!r} must hold {expected}, but has {unread.iloc[0]!r}.")


def _numbers(cells: pd.Series, name: str) -> np.ndarray:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fiub":
        return cells.to_numpy()
    if cells.dtype.kind not in "Mm":  # NumPy would turn dates into numbers
        with suppress(TypeError, ValueError, OverflowError):
            return cells.to_numpy(dtype=float, na_value=np.nan)
    numbers = pd.to_numeric(cells.astype(object), errors="coerce")
    _refuse_unread(cells, numbers, name, "numbers")
    return numbers.to_numpy(dtype=float, na_value=np.nan)


def _date_part(cells: pd.Series, column: Column) -> np.ndarray:
    dates = pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)
    _refuse_unread(cells, dates, column.source, "dates such as 2024-12-31")
    if column.kind == "day":
        part = (dates - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)
    else:
        part = dates.dt.month if column.kind == "month" else dates.dt.day_of_week
    return part.to_numpy(dtype=float, na_value=np.nan)
