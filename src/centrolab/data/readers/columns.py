"""Decide from all of a column's cells whether it holds numbers, dates or text, and convert it."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from centrolab.data.readers.dates import ISO, possible_formats, to_dates
from centrolab.data.readers.names import excerpt
from centrolab.data.readers.numbers import (
    PROBE_ROWS,
    plain_numbers,
    symbols_in,
    to_numbers,
    without_gaps,
)
from centrolab.data.readers.text import Spelling, first_where, to_text
from centrolab.errors import UserError

_EXACT_BELOW = 2**53
_ROWS_THAT_SETTLE_A_POINT = 1_000
_MAYBE_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_WITH_UNIT = re.compile(r"-?\d[\d.,]*\s+([^\d\s]{1,8})")


@dataclass
class Column:
    """Starts with every reading open; `see` rules out those that a cell contradicts."""

    name: str
    marks: list[str]  # the decimal marks that fit so far; none if the cells are not numbers
    forced: bool = False  # the caller has set the type: numbers if there are marks, else text
    points_expected: bool = False  # the format suggests that 1.234 has a decimal point
    date_formats: list[str] | None = None  # None until the first value is seen
    marked_cell: str | None = None  # a cell whose value depends on the decimal mark
    symbols: set[str] = field(default_factory=set)
    why_text: str | None = None
    _needs_float: set[str] = field(default_factory=set)  # with these marks
    _has_numbers: bool = False
    _is_empty: bool = True
    _needs_tidying: bool = False
    _doubtful_date: str | None = None
    _rows_seen: int = 0

    def see(self, cells: pa.Array) -> dict[str, pa.Array]:
        """Take the next cells into account, and return their numbers for each mark that fits."""
        numbers: dict[str, pa.Array] = {}
        if pa.types.is_timestamp(cells.type) and not self.forced:
            self.marks, self.date_formats = [], [ISO]
        elif self.marks or (self.date_formats and not self.forced):
            numbers = self._see_values(cells)
        self._rows_seen += len(cells)
        return numbers

    def finish(self) -> None:
        """Rule out what only the whole column can contradict."""
        if self.forced:
            return
        signs = self.symbols - {""}
        if self.marks and (len(signs) > 1 or self.symbols >= {"%", ""}):
            self.marks = []
            self.why_text = f"only some of its numbers have the sign {min(signs)}"
        if not self._has_numbers and not self._is_empty:
            self.marks = []  # NA alone may as well be North America
        if self.date_formats and len(self.date_formats) > 1 and self._doubtful_date:
            self.date_formats = []
            self.why_text = (
                f"dates such as {excerpt(self._doubtful_date)} do not show which part is the day; "
                "write them as 2024-01-31"
            )

    def convert(self, cells: pa.Array) -> pa.Array:
        if self.marks:
            return _numbers(cells, self.marks[0])
        if self.date_formats:
            cells = without_gaps(cells) if pa.types.is_string(cells.type) else cells
            return to_dates(cells, self.date_formats[0])
        return to_text(cells)

    def join(self, parts: list[pa.Array]) -> np.ndarray | pd.Series:
        """Make one pandas column of converted parts."""
        if not self.marks and not self.date_formats:
            return pd.Series(pa.chunked_array(parts, pa.string()), dtype="str")
        if not self.marks:
            kind = "datetime64[us]"
        else:
            kind = "float64" if self.marks[0] in self._needs_float else "int64"
        # Arrow's pool hands out the memory of the parts that the previous column let go.
        joined = np.frombuffer(pa.allocate_buffer(8 * sum(map(len, parts))), kind)
        return np.concatenate([np.asarray(part) for part in parts], out=joined, casting="unsafe")

    def _see_values(self, cells: pa.Array) -> dict[str, pa.Array]:
        if pa.types.is_timestamp(cells.type):
            cells = to_text(cells)
        if not pa.types.is_string(cells.type):
            return self._accept(cells, dict.fromkeys(self.marks, _numbers(cells, ".")))
        if self._is_empty:
            self._is_empty = to_text(cells).null_count == len(cells)
        numbers = {} if self._needs_tidying else self._plain_readings(cells)
        if not numbers:
            self._needs_tidying = True
            cells = without_gaps(cells)
            numbers = self._plain_readings(cells) or self._written_readings(cells)
        if numbers:
            return self._accept(cells, numbers)
        if not self._has_numbers:
            self._see_dates(cells)
        return {}

    def _plain_readings(self, cells: pa.Array) -> dict[str, pa.Array]:
        """The quick case: bare numbers, in which at most one mark makes sense."""
        for mark in self.marks:
            if (plain := plain_numbers(cells, mark)) is None:
                continue
            fitting = self.marks
            if len(fitting) > 1 and Spelling(cells).has(mark):
                if not self._is_surely_decimal(cells, mark):
                    return {}
                fitting = [mark]
            if plain.null_count < len(plain):
                self.symbols.add("")
            return dict.fromkeys(fitting, plain)
        return {}

    def _is_surely_decimal(self, cells: pa.Array, mark: str) -> bool:
        if mark == "." and self.points_expected and len(cells) > _ROWS_THAT_SETTLE_A_POINT:
            return True
        first = filter(None, cells[:PROBE_ROWS].to_pylist())
        return any(mark in cell and not _MAYBE_GROUPED.fullmatch(cell) for cell in first)

    def _written_readings(self, cells: pa.Array) -> dict[str, pa.Array]:
        if not self.marks:
            return {}
        numbers, misfits = {}, []
        for mark in self.marks:
            for part in [cells[:PROBE_ROWS], cells][len(cells) <= PROBE_ROWS :]:
                values = to_numbers(part, mark)
                if values.null_count > part.null_count:
                    misfit = first_where(part, pc.and_(part.is_valid(), values.is_null()))
                    misfits.append((len(values) - values.null_count, misfit or (0, ""), part))
                    break
            else:
                numbers[mark] = values
        if numbers:
            marked = first_where(cells, pc.match_substring_regex(cells, "[.,]"))
            self.marked_cell = self.marked_cell or (marked and marked[1]) or None
            self.symbols |= symbols_in(cells)
            return numbers

        fitting, (at, cell), part = max(misfits, key=lambda misfit: misfit[:2])
        problem = f"{excerpt(cell)} in row {self._rows_seen + at + 1:,} is not a number"
        if self.forced:
            raise UserError(
                f"Column {self.name!r} must hold numbers, but {problem}. Correct or empty the cell."
            )
        if self._has_numbers or fitting > (len(part) - part.null_count) / 2:
            self.why_text = problem
        elif _share_a_unit(part[:PROBE_ROWS].drop_null().to_pylist()):
            self.why_text = f"values such as {excerpt(cell)} have a unit; move it to the header"
        self.marks = []
        return {}

    def _accept(self, cells: pa.Array, numbers: dict[str, pa.Array]) -> dict[str, pa.Array]:
        self.marks = list(numbers)
        sizes = np.abs(np.asarray(numbers[self.marks[0]]))
        largest = np.fmax.reduce(sizes, initial=-1)
        self._has_numbers |= bool(largest >= 0)
        if not self.forced and (code := _first_code(cells, sizes, largest)):
            self.marks = []
            self.why_text = f"{excerpt(code[1])} in row {self._rows_seen + code[0] + 1:,} is a code"
            return {}
        for mark in numbers.keys() - self._needs_float:
            values = np.asarray(numbers[mark])
            if largest >= _EXACT_BELOW or (values != values.round()).any():
                self._needs_float.add(mark)
        return numbers

    def _see_dates(self, cells: pa.Array) -> None:
        first = first_where(cells, cells.is_valid())
        if first is None:
            return
        formats = possible_formats(first[1]) if self.date_formats is None else self.date_formats
        readings = {each: to_dates(cells, each) for each in formats}
        fitting = {
            each: dates for each, dates in readings.items() if dates.null_count == cells.null_count
        }
        self.date_formats = list(fitting)
        if formats and not fitting:
            best = min(readings.values(), key=lambda dates: dates.null_count)
            at, cell = first_where(cells, pc.and_(cells.is_valid(), best.is_null())) or first
            self.why_text = (
                f"{excerpt(cell)} in row {self._rows_seen + at + 1:,} is not a date like the others"
            )
        for other in list(fitting.values())[1:]:
            differing = first_where(cells, pc.not_equal(fitting[self.date_formats[0]], other))
            self._doubtful_date = self._doubtful_date or (differing and differing[1]) or None


def _numbers(cells: pa.Array, mark: str) -> pa.Array:
    if not pa.types.is_string(cells.type):
        return cells.cast(pa.float64(), safe=False)
    return to_numbers(without_gaps(cells), mark)


def _first_code(cells: pa.Array, sizes: np.ndarray, largest: float) -> tuple[int, str] | None:
    """The first cell that would lose digits as a number: 007, or a very long identifier."""
    if pa.types.is_floating(cells.type):
        return None
    suspect = largest >= _EXACT_BELOW
    if not suspect and pa.types.is_string(cells.type):
        suspect = ((Spelling(cells).first_bytes() == ord("0")) & (sizes >= 1)).any()
    if not suspect:
        return None
    text = cells.cast(pa.string())
    digits_only = pc.match_substring_regex(text, r"^-?\d+$")
    padded = pc.match_substring_regex(text, r"^0\d")
    return first_where(text, pc.and_(digits_only, pc.or_(padded, pa.array(sizes >= _EXACT_BELOW))))


def _share_a_unit(cells: list[str]) -> bool:
    units = {found and found[1] for found in map(_WITH_UNIT.fullmatch, cells)}
    return len(units) == 1 and None not in units
