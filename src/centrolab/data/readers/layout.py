"""Where the table sits in a grid that a person laid out: titles, header, margins and empty rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from centrolab.data.readers import limits
from centrolab.data.readers.names import excerpt, folded
from centrolab.data.readers.numbers import GAPS
from centrolab.data.readers.source import Request
from centrolab.data.readers.text import to_text
from centrolab.errors import UserError

SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 50
_MOST_WIDE_TITLES = 3
# A number, date or time in any notation, as opposed to a word.
_FIGURE = re.compile(r"[-−+(.,$€£¥ ]*\d(?:[-+\d.,:/'\s%)$€£¥]|[eET][-+]?\d)*Z?")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    first_data_row: int
    columns: range  # the grid's columns without empty margins
    notes: list[str]


def find_layout(grid: list[Row], request: Request, *, header_is_usual: bool = True) -> Layout:
    """Locate the header and the data, given the first rows of a grid."""
    limits.check_columns(max(map(len, grid), default=0))
    stripped = ([cell.strip() for cell in row] for row in grid)
    filled = {at: row for at, row in enumerate(stripped) if any(row)}
    if not filled:
        raise UserError("The file is empty.")
    positions, rows = list(filled), list(filled.values())
    start = _count_titles(rows, positions, request)
    first, body = rows[start], rows[start + 1 :]
    notes = []
    if start:
        title = excerpt(next(cell for cell in rows[0] if cell))
        notes.append(f"Skipped {start} row(s) above the table, starting with {title}.")

    has_header = request.header
    if has_header is None:
        has_header = _names_a_column(first, request) or _is_header(first, body, header_is_usual)
        if not has_header:
            notes.append(
                "The first row looks like data, so the columns are named column_1, column_2 and "
                "so on. If it holds the names, pass data.header=true."
            )
        elif any(map(_FIGURE.fullmatch, first)) and not _labels_figures(first, body):
            notes.append(
                "The first row was taken as column names, though it holds numbers. "
                "If it is data, pass data.header=false."
            )

    used = [at for at in _used_columns(rows[start:]) if at < len(first)]
    columns = range(used[0] if has_header else 0, used[-1] + 1)
    names = [first[at] if has_header else "" for at in columns]
    return Layout(names, positions[start] + has_header, columns, notes)


def without_empty_rows(
    batches: Iterable[pa.RecordBatch], notes: list[str]
) -> Iterator[pa.RecordBatch]:
    """Leave out rows of bare separators, which are spacing and not records, and say how many."""
    skipped = 0
    for batch in batches:
        empty = pa.scalar(batch.num_columns > 1)
        for cells in batch.columns:
            empty = pc.and_(empty, to_text(cells).is_null())
            if not empty.true_count:
                yield batch
                break
        else:
            skipped += empty.true_count
            if empty.false_count:
                yield batch.filter(pc.invert(empty))
    note = f"Skipped {skipped:,} row(s) in which every cell is empty."
    if skipped and note not in notes:
        notes.append(note)


def _count_titles(rows: list[Row], positions: list[int], request: Request) -> int:
    """Count the rows above the table. They are narrower than it, or otherwise do not fit it."""
    lower_half = rows[min(len(rows) // 2, _MOST_TITLE_ROWS) :]
    width = len(_used_columns(lower_half))
    length = Counter(map(len, reversed(lower_half))).most_common(1)[0][0]
    top = rows[: _MOST_TITLE_ROWS + 1]
    counts = [sum(map(bool, row)) for row in top]

    # The first column may be an index without a name.
    fitting = [
        at
        for at, row in enumerate(top)
        if counts[at] >= max(2, width - (not row[0])) and not any(row[length:])
    ]
    worded = [at for at in fitting if not any(map(_FIGURE.fullmatch, rows[at]))]
    for at in worded:
        if _names_a_column(rows[at], request):
            return at
    for at in reversed(worded):
        if 0 < at < len(rows) - 1 and at in fitting[:_MOST_WIDE_TITLES]:
            opens_block = positions[at - 1] + 1 < positions[at] == positions[at + 1] - 1
            clues = opens_block + (at == fitting[0])
            if clues and _is_header(rows[at], rows[at + 1 :], usual=clues == 2):
                return at

    start = next((at for at, count in enumerate(counts) if count > width / 2), 0)
    if start and not _is_header(rows[start], rows[start + 1 :], True):
        # These are data, so a sparse row just above them is a record or a header with gaps.
        while start and len(rows[start - 1]) == len(rows[start]):
            if positions[start - 1] + 1 < positions[start]:
                break
            start -= 1
    return start


def _is_header(first: Row, body: list[Row], usual: bool) -> bool:
    if _labels_figures(first, body):
        return True
    if len(first) > 2 and first[:-1] == [str(at) for at in range(len(first) - 1)]:
        return usual  # as pandas names the columns of an array
    words = [(cell, below) for cell, below in _columns(first, body) if not _FIGURE.fullmatch(cell)]
    recurring = sum(cell in below for cell, below in words)
    if not any(map(_FIGURE.fullmatch, first)):
        return usual and recurring <= len(words) / 2
    # Names such as years or wavelengths: only a new word above a column of categories tells.
    above_categories = any(len(set(below)) < len(below) for _, below in words)
    return usual and above_categories and not recurring


def _labels_figures(first: Row, body: list[Row]) -> bool:
    """Whether a word stands above a column of numbers."""
    return any(
        not _FIGURE.fullmatch(cell)
        and cell not in below
        and sum(bool(_FIGURE.fullmatch(each)) for each in below) > 0.8 * len(below)
        for cell, below in _columns(first, body)
    )


def _names_a_column(first: Row, request: Request) -> bool:
    expected = {folded(name) for name in request.expected_names if not _FIGURE.fullmatch(name)}
    return bool(expected) and not expected.isdisjoint(map(folded, first))


def _columns(first: Row, body: list[Row]) -> Iterator[tuple[str, list[str]]]:
    """Each value of the first row with the values below it, all without gaps."""
    others = [row for row in body[:SAMPLE_ROWS] if row != first] or body[:1]
    for at, cell in enumerate(first):
        if cell not in GAPS:
            yield cell, [row[at] for row in others if at < len(row) and row[at] not in GAPS]


def _used_columns(rows: list[Row]) -> list[int]:
    return [
        at for at in range(max(map(len, rows))) if any(at < len(row) and row[at] for row in rows)
    ]
