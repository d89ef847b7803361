"""The types of all of a table's columns, and the choices that they make together."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd
import pyarrow as pa

from centrolab.data.readers import limits
from centrolab.data.readers.columns import Column
from centrolab.data.readers.names import (
    excerpt,
    find_column,
    present_columns,
    quoted,
    unique_names,
)
from centrolab.data.readers.source import Request, Source
from centrolab.errors import UserError

_MOST_COLUMN_NOTES = 10
_TOTAL_WORDS = {"total", "totals", "grand total", "sum"}
_SET_THE_MARK = "data.decimal=, or data.decimal=."

_CELLS_WORTH_MERGING = 2_000_000
_ROWS_WORTH_THREADS = 20_000


def _side_by_side(rows: int, work: Callable[..., Any], *per_column: list[Any]) -> list[Any]:
    """Columns are independent, and Arrow and NumPy work on long ones without the GIL."""
    if rows < _ROWS_WORTH_THREADS:
        return list(map(work, *per_column))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, *per_column))


class TableTypes:
    """Call `see` on every batch, then `finish`; after that, cells can be converted."""

    def __init__(self, source: Source, request: Request) -> None:
        self.source = source
        limits.check_columns(len(self.source.names))
        self.rows = 0
        self.notes: list[str] = []
        self._last_row: list[object] = []
        names = unique_names(self.source.names, self.notes)
        self.target = None if request.target is None else find_column(request.target, names)
        text = present_columns(request.text, names) | {self.target}
        numeric = present_columns(request.numeric, names)
        self.columns = []
        for at, name in enumerate(names):
            if name in text:
                self.columns.append(Column(name, [], forced=True))
            elif at in self.source.declared_numeric:
                self.columns.append(Column(name, ["."], forced=True))
            else:
                marks = list(request.decimal or ".,")
                self.columns.append(Column(name, marks, name in numeric, source.points_expected))

    def see(self, batch: pa.RecordBatch) -> list[dict[str, pa.Array]]:
        self._last_row = [cells[-1].as_py() for cells in batch.columns[:2]]
        self.rows += batch.num_rows
        return _side_by_side(len(batch), Column.see, self.columns, batch.columns)

    def finish(self) -> None:
        if not self.rows:
            raise UserError("The table has column names but no rows.")
        for column in self.columns:
            column.finish()
        self._settle_decimal_mark()
        self.notes = self.source.notes + self.notes + self._notes_on_columns()

    def convert(self, batch: pa.RecordBatch) -> pd.DataFrame:
        return self.frame(lambda column, cells: [column.convert(cells)], batch.columns, len(batch))

    def frame(
        self, convert: Callable[[Column, Any], list[pa.Array]], held: list[Any], rows: int
    ) -> pd.DataFrame:
        """Assemble a table from the parts that `convert` makes of what is held for each column."""

        def named_cells(column: Column, cells: Any) -> tuple[str, Any]:
            return column.name, column.join(convert(column, cells))

        named = dict(_side_by_side(rows, named_cells, self.columns, held))
        # A copy merges the columns into blocks, which pandas prefers; a large table is spared it.
        frame = pd.DataFrame(named, copy=rows * len(named) < _CELLS_WORTH_MERGING)
        frame.attrs = {"target": self.target, "notes": list(self.notes)}
        return frame

    def _settle_decimal_mark(self) -> None:
        """A column that holds only numbers like 1.234 or 1,234 follows the rest of the file."""
        separator, points_expected = self.source.separator, self.source.points_expected
        shown = {column.marks[0] for column in self.columns if len(column.marks) == 1}
        guessed: dict[str, list[Column]] = {}
        for column in self.columns:
            if len(column.marks) < 2 or column.marked_cell is None:
                continue
            written = "." if "." in column.marked_cell else ","
            if len(shown) == 1 and not (points_expected and written == "."):
                (mark,) = shown
            elif points_expected or (written == "." and separator != ";"):
                mark = "."
            elif written == "," and separator == ";":
                mark = ","
            else:
                raise UserError(
                    f"In column {column.name!r}, the {written!r} in {excerpt(column.marked_cell)} "
                    f"may mark decimals or thousands. Name the decimal mark: {_SET_THE_MARK}"
                )
            column.marks = [mark]
            if mark != written or shown - {mark} or (mark == "," and not shown):
                guessed.setdefault(mark, []).append(column)
        for mark, columns in guessed.items():
            self.notes.append(
                f"Took {mark!r} as the decimal mark in {quoted([each.name for each in columns])}, "
                f"where {columns[0].marked_cell!r} could be read in two ways. "
                f"If that is wrong, pass data.decimal={'.' if mark == ',' else ','}"
            )

    def _notes_on_columns(self) -> list[str]:
        doubtful = [column for column in self.columns if column.why_text]
        notes = [
            f"Column {column.name!r} is kept as text: {column.why_text}."
            for column in doubtful[:_MOST_COLUMN_NOTES]
        ]
        if more := [column.name for column in doubtful[_MOST_COLUMN_NOTES:]]:
            notes.append(f"Also kept as text: {quoted(more)}.")
        numeric = {at: column for at, column in enumerate(self.columns) if column.marks}
        if percent := [column.name for column in numeric.values() if "%" in column.symbols]:
            notes.append(f"Percentages were read as fractions (50% is 0.5) in {quoted(percent)}.")
        if coded := [numeric[at].name for at in numeric if at in self.source.declared_nominal]:
            notes.append(
                f"The file declares {quoted(coded)} as nominal, but the values are numbers and "
                "were read as such. List them in data.categorical to treat them as categories."
            )
        words = [str(cell).strip(" :") for cell in self._last_row]
        if numeric and (totals := [word for word in words if word.lower() in _TOTAL_WORDS]):
            notes.append(
                f"The last row says {totals[0]!r} and was read as data. "
                "If it adds up the other rows, remove it from the file."
            )
        return notes
