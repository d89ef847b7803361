"""The columns that a model reads, and the one way from a table to its float matrix.

Numbers stay numbers, a category is its position in `Column.categories`, and a gap is NaN.
"""

import re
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
    codes, distinct = pd.factorize(cells)
    return codes, [as_text(value) for value in distinct.tolist()]


@dataclass
class Column:
    """One feature, read from the table's column `source`.

    A derived feature first takes the first group of the regular expression `pattern`, or looks the
    cell up in `lookup`.
    """

    name: str
    source: str
    kind: Kind
    categories: list[str] = field(default_factory=list)
    pattern: str | None = None
    lookup: dict[str, Any] | None = None

    @property
    def reads_text(self) -> bool:
        return self.kind == "category" or self.pattern is not None or self.lookup is not None

    def cells(self, frame: pd.DataFrame) -> pd.Series:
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
        return list(dict.fromkeys(column.source for column in self.columns))

    @property
    def text_inputs(self) -> list[str]:
        return list(dict.fromkeys(column.source for column in self.columns if column.reads_text))

    def matrix(self, frame: pd.DataFrame) -> tuple[np.ndarray, dict[str, list[str]]]:
        """The table's features, and per column the categories that this schema has not seen."""
        present = set(frame.columns)
        if absent := [name for name in self.inputs if name not in present]:
            listed = ", ".join(map(repr, absent[:10])) + (" and more" if len(absent) > 10 else "")
            raise UserError(f"The model needs the column {listed}, which the input lacks.")
        matrix = np.empty((len(frame), len(self.columns)), order="F")
        unseen: dict[str, list[str]] = {}
        for position, column in enumerate(self.columns):
            cells = column.cells(frame)
            if column.kind == "number":
                matrix[:, position] = _numbers(cells, column.source)
            elif column.kind == "category":
                matrix[:, position], strangers = self._codes(cells, column.categories)
                if strangers:
                    unseen[column.name] = strangers
            else:
                matrix[:, position] = _date_part(cells, column)
        # Trees work in float32, where anything larger is infinite too.
        matrix[np.abs(matrix) > _LARGEST_FLOAT32] = np.nan
        return matrix, unseen

    def _codes(self, cells: pd.Series, categories: list[str]) -> tuple[np.ndarray, list[str]]:
        fold = str.casefold if self.fold_case else str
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
    numbers = pd.to_numeric(cells.astype(object), errors="coerce")
    _refuse_unread(cells, numbers, name, "numbers")
    return numbers.to_numpy(dtype=float, na_value=np.nan)


def _date_part(cells: pd.Series, column: Column) -> np.ndarray:
    dates = pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)
    _refuse_unread(cells, dates, column.source, "dates such as 2024-12-31")
    if column.kind == "day":
        part = (dates - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)
    else:
        part = getattr(dates.dt, column.kind)
    return part.to_numpy(dtype=float, na_value=np.nan)
