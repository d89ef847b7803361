"""Decide from all of a column's cells whether it holds numbers, dates or text, and convert it."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from centrolab.data.readers.dates import possible_formats, to_dates
from centrolab.data.readers.names import excerpt
from centrolab.data.readers.numbers import (
    PROBE_ROWS,
    plain_numbers,
    symbols_in,
    to_numbers,
    without_gaps,
)
from centrolab.data.readers.source import Cells
from centrolab.data.readers.text import any_true, first_where, to_text
from centrolab.errors import UserError

_EXACT_BELOW = 2**53
_MAYBE_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_WITH_UNIT = re.compile(r"-?\d[\d.,]*\s+([^\d\s]{1,8})")


@dataclass
class Column:
    """Starts with every reading open; `see` rules out those that a cell contradicts."""

    name: str
    marks: list[str]  # the decimal marks that fit so far; none if the cells are not numbers
    forced: bool = False  # the caller has set the type: numbers if there are marks, else text
    date_formats: list[str] | None = None  # None until the first value is seen
    marked_cell: str | None = None  # a cell whose value depends on the decimal mark
    symbols: set[str] = field(default_factory=set)
    why_text: str | None = None
    _whole: bool = True
    _has_numbers: bool = False
    _is_empty: bool = True
    _doubtful_date: str | None = None
    _rows_seen: int = 0

    def see(self, cells: Cells) -> dict[str, Cells]:
        """Take the next cells into account, and return their numbers for each mark that fits."""
        numbers: dict[str, Cells] = {}
        if pa.types.is_timestamp(cells.type) and not self.forced:
            self.marks, self.date_formats = [], ["stored"]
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

    def convert(self, cells: Cells, numbers: dict[str, Cells]) -> np.ndarray | pd.Series:
        """Convert cells that were seen; `numbers` may hold what `see` returned for them."""
        if self.marks:
            mark = self.marks[0]
            values = numbers[mark] if mark in numbers else _numbers(cells, mark)
            array = np.asarray(values)
            return array.astype(np.int64) if self._whole else array
        if self.date_formats:
            cells = without_gaps(cells) if pa.types.is_string(cells.type) else cells
            return np.asarray(to_dates(cells, self.date_formats[0]))
        return pd.Series(to_text(cells), dtype="str")

    def _see_values(self, cells: Cells) -> dict[str, Cells]:
        if pa.types.is_timestamp(cells.type):
            cells = to_text(cells)
        if not pa.types.is_string(cells.type):
            return self._accept(cells, dict.fromkeys(self.marks, _numbers(cells, ".")))
        if self.marks and not self._has_numbers and self._is_empty:
            self._is_empty = all(
                to_text(part).null_count == len(part) for part in (cells[:PROBE_ROWS], cells)
            )
        plain = plain_numbers(cells) if self.marks else None
        if plain is None:
            cells = without_gaps(cells)
            plain = plain_numbers(cells) if self.marks else None
        if plain is not None and (numbers := self._plain_readings(cells, plain)):
            self.symbols |= {""} if plain.null_count < len(plain) else set()
            return self._accept(cells, numbers)
        cells = cells if plain is None else without_gaps(cells)
        if self.marks and (numbers := self._see_written_numbers(cells)):
            return self._accept(cells, numbers)
        if not self._has_numbers:
            self._see_dates(cells)
        return {}

    def _plain_readings(self, cells: Cells, plain: Cells) -> dict[str, Cells]:
        """The quick case: nothing but a point could be read in another way."""
        if self.marks == ["."]:
            return {".": plain}
        for part in (cells[:PROBE_ROWS], cells):
            if dotted := first_where(part, pc.match_substring(part, ".")):
                if "." not in self.marks or _MAYBE_GROUPED.fullmatch(dotted[1]):
                    return {}
                return {".": plain}
        return dict.fromkeys(self.marks, plain)

    def _see_written_numbers(self, cells: Cells) -> dict[str, Cells]:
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

    def _accept(self, cells: Cells, numbers: dict[str, Cells]) -> dict[str, Cells]:
        self.marks = list(numbers)
        values = np.asarray(numbers[self.marks[0]])
        sizes = np.abs(values)
        largest = np.fmax.reduce(sizes, initial=-1)
        self._has_numbers |= bool(largest >= 0)
        if not self.forced and (code := _first_code(cells, sizes, largest)):
            self.marks = []
            self.why_text = f"{excerpt(code[1])} in row {self._rows_seen + code[0] + 1:,} is a code"
            return {}
        self._whole = self._whole and largest < _EXACT_BELOW and (values == values.round()).all()
        return numbers

    def _see_dates(self, cells: Cells) -> None:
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


def _numbers(cells: Cells, mark: str) -> Cells:
    if not pa.types.is_string(cells.type):
        return cells.cast(pa.float64(), safe=False)
    plain = plain_numbers(cells) if mark == "." else None
    return to_numbers(without_gaps(cells), mark) if plain is None else plain


def _first_code(cells: Cells, sizes: np.ndarray, largest: float) -> tuple[int, str] | None:
    """The first cell that would lose digits as a number: 007, or a very long identifier."""
    if pa.types.is_floating(cells.type):
        return None
    suspect = largest >= _EXACT_BELOW
    if not suspect and pa.types.is_string(cells.type):
        suspect = any_true(pc.and_(pc.starts_with(cells, "0"), pa.array(sizes >= 1)))
    if not suspect:
        return None
    text = cells.cast(pa.string())
    digits_only = pc.match_substring_regex(text, r"^-?\d+$")
    padded = pc.match_substring_regex(text, r"^0\d")
    return first_where(text, pc.and_(digits_only, pc.or_(padded, pa.array(sizes >= _EXACT_BELOW))))


def _share_a_unit(cells: list[str]) -> bool:
    units = {found and found[1] for found in map(_WITH_UNIT.fullmatch, cells)}
    return len(units) == 1 and None not in units
