"""CSV and its relatives. Arrow splits regular blocks of lines; the csv module takes the others."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, dropwhile, groupby, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from centrolab.data.readers import limits
from centrolab.data.readers.layout import SAMPLE_ROWS, find_layout, without_empty_rows
from centrolab.data.readers.names import excerpt
from centrolab.data.readers.source import Request, Source, batches_of
from centrolab.data.readers.textfile import TextFile, cleaned, lines_of, raw_lines_of
from centrolab.errors import UserError

BLOCK_LENGTH = 2**23
_SEPARATORS = ",;\t|"
_DIALECT_SAMPLE_LENGTH = 2**13
_LAYOUT_SAMPLE_CELLS = 200_000


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    def records(self, lines: Iterable[str], before: int) -> Iterator[tuple[int, list[str]]]:
        """Each record with the number of its last line, when `before` lines came earlier."""
        line = ""

        def remembered() -> Iterator[str]:
            nonlocal line
            for line in lines:
                yield line.strip() + "\n" if self.separator == " " else line

        reader = self._reader(remembered(), strict=True)
        while True:
            first_line = reader.line_num + 1
            try:
                row = next(reader)
            except StopIteration:
                return
            except csv.Error:
                # Text after a closing quote is harmless, unless the quote has swallowed lines.
                if reader.line_num > first_line or line.count(self.quote) < 2:
                    raise UserError(
                        f"Line {before + first_line:,} opens a quote ({self.quote}) that is not "
                        "closed at the end of a cell. Close it, or remove it."
                    ) from None
                row = next(self._reader([line], strict=False))
            yield before + reader.line_num, row

    def _reader(self, lines: Iterable[str], strict: bool) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )


def open_delimited(file: TextFile, request: Request) -> Source:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_LENGTH))
    suffixes = {suffix.lower() for suffix in file.path.suffixes}
    dialect = _find_dialect(file, spaces_may_separate=not suffixes & {".csv", ".tsv"})
    line_ends, grid, cells = [0], [], 0
    with file.open() as stream:
        for line, row in dialect.records(lines_of(stream), 0):
            line_ends.append(line)
            grid.append(row)
            cells += len(row)
            enough = line > SAMPLE_ROWS or (line > 5 and cells > _LAYOUT_SAMPLE_CELLS)
            if enough and any(row):
                break
    layout = find_layout(grid, request, header_is_usual=".data" not in suffixes)
    # A trailing separator may be on the data rows only, or on the header only.
    length = max(len(grid[-1]), layout.columns.stop)
    body = _Body(file, dialect, line_ends[layout.first_data_row], layout.columns, length)
    notes = file.notes + layout.notes
    return Source(
        layout.names, lambda: without_empty_rows(body.batches(), notes), notes, dialect.separator
    )


def _find_dialect(file: TextFile, spaces_may_separate: bool) -> Dialect:
    lines = _sample_lines(file)
    sample = "".join(lines)
    lower = lines[len(lines) // 2 :]
    separators = [
        each
        for each in _SEPARATORS
        if each in "".join(lines[:1]) or sum(each in line for line in lower) * 2 >= len(lower) > 0
    ]
    if not separators:
        return Dialect(" " if spaces_may_separate and " " in sample else ",")
    if len(separators) == 1 and separators[0] in lines[0] and not re.search(r"'|\\\"", sample):
        return Dialect(separators[0])  # nothing to choose, so spare the import

    import clevercsv

    found = clevercsv.Detector().detect(sample, delimiters=separators)
    if found is None or not found.delimiter:
        return Dialect(next((each for each in separators if each in lines[0]), ","))
    quote = "'" if found.quotechar == "'" and '"' not in sample else '"'
    escapes_quotes = found.escapechar == "\\" and f"\\{quote}" in sample
    return Dialect(found.delimiter, quote, "\\" if escapes_quotes else None)


def _sample_lines(file: TextFile) -> list[str]:
    """The first lines, without a title that an empty line sets apart: its commas would mislead."""
    lines, length = [], 0
    with file.open() as stream:
        for line in islice(dropwhile(str.isspace, lines_of(stream)), SAMPLE_ROWS):
            lines.append(line)
            length += len(line)
            if length > _DIALECT_SAMPLE_LENGTH and len(lines) > 4:
                break
    blocks = [list(block) for empty, block in groupby(lines, str.isspace) if not empty]
    if len(blocks) == 2 and len(blocks[1]) > 1 and '"' not in "".join(blocks[0]):
        return blocks[1]
    return list(chain.from_iterable(blocks))


@dataclass(frozen=True)
class _Body:
    """The lines below the header."""

    file: TextFile
    dialect: Dialect
    lines_above: int
    columns: range
    row_length: int

    def batches(self) -> Iterator[pa.RecordBatch]:
        with self.file.open() as stream:
            lines = lines_of(stream)
            done = sum(1 for _ in islice(lines, self.lines_above))
            # Each block has a fixed cost per column, so a wide table needs longer ones.
            length = BLOCK_LENGTH * min(1 + self.row_length // 200, 32)
            for block, quotes in _blocks(stream, length, self.dialect.quote):
                line_count = _count(block, "\n") + (not block.endswith(b"\n"))
                if (table := self._split_regular(block, line_count, quotes)) is not None:
                    yield from filter(len, table.combine_chunks().to_batches())
                    done += line_count
                    continue
                rows, line = [], done
                for line, row in self.dialect.records(
                    chain(lines_of(io.BytesIO(block)), lines), done
                ):
                    if len(row) > 1 or "".join(row).strip():
                        rows.append(self._fitted(row, line))
                    if line >= done + line_count:
                        break
                yield from batches_of(rows)
                done = line

    def _split_regular(self, block: bytes, lines: int, quotes: int) -> pa.Table | None:
        """Split a block whose rows are equally long and plainly quoted; otherwise return None."""
        separator, quote = self.dialect.separator, self.dialect.quote
        if separator == " " or self.dialect.escape:
            return None
        names = [str(at) for at in range(self.row_length)]
        step = max(2**18, 32 * len(block) // lines)  # small enough to stay in the cache
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(block),
                pyarrow.csv.ReadOptions(column_names=names, block_size=step),
                pyarrow.csv.ParseOptions(
                    delimiter=separator, quote_char=quote, newlines_in_values=quotes > 0
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=not block.isascii(),
                ),
            )
        except pa.ArrowInvalid:
            return None
        # Arrow lets a stray quote swallow the rows after it, and misses a quote after a space.
        if quotes and (quotes % 2 or table.num_rows != lines or _has_spaced_quote(block, quote)):
            ends = f"{separator}\n"
            cell = f"(?:(?:{quote}[^{quote}]*{quote})+| *(?:[^ {quote}{ends}][^{ends}]*)?)"
            if not pc.match_substring_regex(block, f"^{cell}(?:[{ends}]{cell})*$").as_py():
                return None
        if any(
            table[at].null_count < len(table) for at in range(len(names)) if at not in self.columns
        ):
            return None
        return table.select(self.columns).rename_columns(names[: len(self.columns)])

    def _fitted(self, row: list[str], line: int) -> list[str]:
        start, stop = self.columns.start, self.columns.stop
        if len(row) == stop and not start:
            return row
        if not "".join(row).strip():
            return [""] * len(self.columns)
        if len(row) >= stop and not "".join(row[:start] + row[stop:]).strip():
            return row[start:stop]
        shown = excerpt(self.dialect.separator.join(row))
        fix = (
            "Complete the line or remove it."
            if len(row) < stop
            else f"Name every column, and quote cells that hold {self.dialect.separator!r}."
        )
        raise UserError(
            f"Line {line:,} has {len(row)} cell(s) where the table has {len(self.columns)} "
            f"column(s): {shown}. {fix}"
        )


def _blocks(stream: io.BufferedIOBase, length: int, quote: str) -> Iterator[tuple[bytes, int]]:
    """Blocks of whole lines with their number of quotes, ending outside quotes if possible."""
    while block := stream.read(length):
        parts, quotes = [block], _count(block, quote)
        for line in islice(raw_lines_of(stream), 1000):
            parts.append(line)
            quotes += line.count(quote.encode())
            if quotes % 2 == 0:
                break
        yield cleaned(b"".join(parts)), quotes


def _count(block: bytes, character: str) -> int:
    if character.encode() not in block:
        return 0
    # Several times faster than bytes.count, in parts that stay in the cache.
    codes, step = np.frombuffer(block, np.uint8), 2**18
    parts = (codes[start : start + step] for start in range(0, len(codes), step))
    return sum(int(np.count_nonzero(part == ord(character))) for part in parts)


def _has_spaced_quote(block: bytes, quote: str) -> bool:
    pair = int.from_bytes(f" {quote}".encode(), "little")
    pairs = (np.frombuffer(block, "<u2", (len(block) - start) // 2, start) for start in (0, 1))
    return any((each == pair).any() for each in pairs)
