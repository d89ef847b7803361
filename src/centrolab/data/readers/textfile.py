"""A plain or gzipped file in any usual encoding, as a stream of UTF-8."""

import gzip
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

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
        with self._open_bytes() as stream:
            first = block = stream.read(_BLOCK)
            while block and block.isascii():  # the only accent may be a million rows down
                block = stream.read(_BLOCK)
            sample = block + stream.read(_BLOCK) or first
        encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
        if encoding is None:
            raise UserError("This is not a table. Give a CSV, Excel, Parquet, ARFF or KEEL file.")
        self._encoding = encoding if block or b"\0" in first else "utf-8"
        self._needs_recoding = self._encoding != "utf-8" or re.search(rb"\r[^\n]", first)
        self.notes = []
        if not self._encoding.lower().startswith("utf"):
            self.notes.append(f"Read as {encoding}. If letters look wrong, save the file as UTF-8.")

    def open(self) -> io.BufferedIOBase:
        """UTF-8 without a byte-order mark, whose lines end in LF or CRLF."""
        stream = self._open_bytes()
        if self._needs_recoding:
            return io.BufferedReader(_Recoded(io.TextIOWrapper(stream, self._encoding)))
        return stream

    def _open_bytes(self) -> io.BufferedReader | gzip.GzipFile:
        return gzip.GzipFile(self.path) if self._gzipped else self.path.open("rb")

    def _check_size(self) -> None:
        size = self.path.stat().st_size
        limits.check_bytes(size)
        # gzip packs about 1,000 to 1 at best, so a small file cannot break a limit.
        if self._gzipped and size * 1000 > limits.PACKING_RATIO_APPLIES_FROM:
            with self.path.open("rb") as packed, gzip.GzipFile(fileobj=packed) as stream:
                while stream.read(2**20):
                    limits.check_packing(stream.tell(), packed.tell())
                    limits.check_bytes(stream.tell())


class _Recoded(io.RawIOBase):
    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text = text
        self._waiting = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._waiting.readinto(buffer):
            return size
        self._waiting = io.BytesIO(self._text.read(_BLOCK).encode())
        return self._waiting.readinto(buffer)

    def close(self) -> None:
        self._text.close()
        super().close()


def lines_of(stream: io.BufferedIOBase) -> Iterator[str]:
    return (cleaned(line).decode() for line in raw_lines_of(stream))


def raw_lines_of(stream: io.BufferedIOBase) -> Iterator[bytes]:
    while line := stream.readline(limits.MAX_LINE_LENGTH):
        if len(line) == limits.MAX_LINE_LENGTH:
            raise UserError(
                f"A line is over the limit of {limits.MAX_LINE_LENGTH >> 20} MiB. "
                "Check that the file is a table with one row per line."
            )
        yield line


def cleaned(text: bytes) -> bytes:
    """Without the NULs that fixed-width exports pad with, and with LF alone ending each line."""
    text = text.replace(b"\0", b"")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
