"""A plain or gzipped file as lines of text."""

import gzip
import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import chardet

from centrolab.data.readers import limits
from centrolab.errors import UserError

# Left to choose among all code pages, a detector mistakes a few Western accents for another script.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_BLOCK = 2**16


class TextFile:
    def __init__(self, path: Path, in_memory: bool) -> None:
        self.path = path
        with path.open("rb") as stream:
            self._gzipped = stream.read(2) == b"\x1f\x8b"
        if in_memory:
            self._check_size()
        encoding = chardet.detect(self._telling_bytes(), include_encodings=_ENCODINGS)["encoding"]
        if encoding is None:
            raise UserError("This is not a table. Give a CSV, Excel, Parquet, ARFF or KEEL file.")
        self.encoding = encoding
        self.notes = []
        if not encoding.lower().startswith("utf") and not self._is_ascii:
            self.notes.append(f"Read as {encoding}. If letters look wrong, save the file as UTF-8.")

    def open(self) -> IO[str]:
        return io.TextIOWrapper(self._open_bytes(), self.encoding)

    def _open_bytes(self) -> io.BufferedReader | gzip.GzipFile:
        return gzip.GzipFile(self.path) if self._gzipped else self.path.open("rb")

    def _check_size(self) -> None:
        size = self.path.stat().st_size
        limits.check_bytes(size)
        # gzip packs about 1,000 to 1 at best, so a small file cannot break a limit.
        if self._gzipped and size * 1000 > limits.PACKING_RATIO_APPLIES_FROM:
            with self.path.open("rb") as packed, gzip.GzipFile(fileobj=packed) as stream:
                while stream.read(2**22):
                    limits.check_packing(stream.tell(), packed.tell())
                    limits.check_bytes(stream.tell())

    def _telling_bytes(self) -> bytes:
        """The first stretch that is not ASCII: the only accent may be a million rows down."""
        with self._open_bytes() as stream:
            first = block = stream.read(_BLOCK)
            while block and block.isascii():
                block = stream.read(_BLOCK)
            self._is_ascii = not block
            return block + stream.read(_BLOCK) or first


def lines_of(stream: IO[str]) -> Iterator[str]:
    while line := stream.readline(limits.MAX_LINE_LENGTH):
        if len(line) == limits.MAX_LINE_LENGTH:
            raise UserError(
                f"A line is over the limit of {limits.MAX_LINE_LENGTH:,} characters. "
                "Check that the file is a table with one row per line."
            )
        yield line.replace("\0", "")  # the padding of fixed-width exports
