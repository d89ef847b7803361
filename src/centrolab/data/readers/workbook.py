"""Excel and OpenDocument workbooks."""

import datetime
import re
import zipfile
from pathlib import Path
from typing import IO, Any

import python_calamine as calamine

from centrolab.data.readers import limits
from centrolab.data.readers.layout import SAMPLE_ROWS, Layout, find_layout, without_empty_rows
from centrolab.data.readers.names import matching_names, present_columns, quoted
from centrolab.data.readers.source import Request, Source, batches_of
from centrolab.errors import UserError

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)([0-9]+)"[^>/]*>')


def open_workbook(path: Path, request: Request) -> Source:
    if zipfile.is_zipfile(path):
        _check_size(path)
    try:
        with path.open("rb") as stream, calamine.CalamineWorkbook.from_filelike(stream) as book:
            sheet, notes = _choose_sheet(book, request)
    except calamine.PasswordError:
        raise UserError("The workbook has a password. Save a copy without it.") from None
    except calamine.CalamineError as error:
        raise UserError(
            f"This is not a readable workbook ({error}). If it is an archive, unpack it."
        ) from None
    layout = _layout(sheet, request)
    notes += layout.notes
    grid = _grid(sheet, request)
    # A column without a name may have its first value far down.
    body = grid[layout.first_data_row :]
    start, stop = layout.columns.start, layout.columns.stop
    used = [at for at in range(len(grid[0])) if any(row[at].strip() for row in body)]
    left, right = min([start, *used]), max([stop - 1, *used]) + 1
    names = [""] * (start - left) + layout.names + [""] * (right - stop)
    return Source(
        names, lambda: without_empty_rows(batches_of(row[left:right] for row in body), notes), notes
    )


def _choose_sheet(
    book: calamine.CalamineWorkbook, request: Request
) -> tuple[calamine.CalamineSheet, list[str]]:
    def load(name: str) -> calamine.CalamineSheet:
        return book.get_sheet_by_name(name, load_merged_cells=False)

    listed = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
    if request.sheet is not None:
        names, wanted = [each.name for each in listed], str(request.sheet)
        by_position = [name for at, name in enumerate(names, 1) if str(at) == wanted]
        if matches := matching_names(wanted, names) or by_position:
            return load(matches[0]), []
        raise UserError(f"There is no sheet {wanted!r}. The sheets are {quoted(names, 20)}.")

    def rank(sheet: calamine.CalamineSheet) -> tuple[int, int]:
        """The first sheet with the columns that were asked for; failing that, the largest."""
        hits = len(present_columns(request.expected_names, _layout(sheet, request).names))
        return hits, 0 if hits else sheet.height * sheet.width

    visible = (each.name for each in listed if each.visible == calamine.SheetVisibleEnum.Visible)
    sheets = [sheet for sheet in map(load, visible) if _has_content(sheet, request)]
    if not sheets:
        raise UserError("The workbook is empty.")
    if len(sheets) == 1:
        return sheets[0], []
    chosen = max(sheets, key=rank)
    others = quoted([sheet.name for sheet in sheets if sheet is not chosen])
    return chosen, [f"Read the sheet {chosen.name!r}, not {others}. data.sheet=NAME picks another."]


def _has_content(sheet: calamine.CalamineSheet, request: Request) -> bool:
    return any(cell.strip() for row in _grid(sheet, request, SAMPLE_ROWS) for cell in row)


def _layout(sheet: calamine.CalamineSheet, request: Request) -> Layout:
    if not _has_content(sheet, request):
        raise UserError(f"The sheet {sheet.name!r} is empty. data.sheet=NAME picks another.")
    return find_layout(_grid(sheet, request, SAMPLE_ROWS), request)


def _grid(
    sheet: calamine.CalamineSheet, request: Request, rows: int | None = None
) -> list[list[str]]:
    mark = request.decimal or "."
    values = sheet.to_python(nrows=rows, preserve_errors=True)
    return [[_spelled(value, mark) for value in row] for row in values]


def _spelled(value: Any, decimal_mark: str) -> str:
    """A cell as the spreadsheet would write it to a CSV file, with all its digits."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal_mark)
    if isinstance(value, calamine.CellError):
        return value.value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_workbook(unpacked)
        limits.check_packing(unpacked, path.stat().st_size)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as stream:
                    _check_span(stream)


def _check_span(sheet_xml: IO[bytes]) -> None:
    """calamine allocates the whole rectangle, so one far-off cell could take all memory."""
    rows = columns = 0
    tail = b""
    while block := sheet_xml.read(2**22):
        if cells := _FILLED_CELL.findall(tail + block):
            rows = max(rows, *map(int, {row for _, row in cells}))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            limits.check_sheet(rows, columns)
        tail = block[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(reversed(letters)))
