"""Cells as text."""

import unicodedata
from collections.abc import Callable
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NO_TEXT = pa.scalar(None, pa.string())


class Spelling:
    """A string array's bytes. Looking at them rules out most slow string operations."""

    def __init__(self, cells: pa.Array) -> None:
        _, offsets, data = cells.buffers()
        self.offsets = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
        self._data = np.frombuffer(data or b" ", np.uint8)

    @property
    def bytes(self) -> np.ndarray:
        return self._data[self.offsets[0] : self.offsets[-1]]

    def first_bytes(self) -> np.ndarray:
        """Each cell's first byte; an empty cell gives a neighbour's."""
        return self._data.take(self.offsets[:-1], mode="clip")

    def last_bytes(self) -> np.ndarray:
        return self._data.take(self.offsets[1:] - 1, mode="clip")

    def has(self, character: str) -> bool:
        return bool((self.bytes == ord(character)).any())

    def is_ascii(self) -> bool:
        return bool(self.bytes.max(initial=0) < 128)


def to_text(cells: pa.Array) -> pa.Array:
    """Cells as written, stripped, with accents composed; only empty ones are missing."""
    if pa.types.is_floating(cells.type) or pa.types.is_timestamp(cells.type):
        return map_distinct(
            cells, lambda values: pa.array(values.to_pandas().astype("str")).cast(pa.string())
        )
    cells = normalised(stripped(cells.cast(pa.string())), "NFC")
    if np.count_nonzero(np.diff(Spelling(cells).offsets)) == len(cells) - cells.null_count:
        return cells
    return pc.if_else(pc.equal(cells, ""), NO_TEXT, cells)


def stripped(cells: pa.Array) -> pa.Array:
    spelling = Spelling(cells)
    if spelling.is_ascii() and (
        spelling.bytes.min(initial=255) > 32
        or min(spelling.first_bytes().min(), spelling.last_bytes().min()) > 32
    ):
        return cells
    return pc.utf8_trim_whitespace(cells)


def normalised(cells: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    if Spelling(cells).is_ascii():
        return cells
    if form == "NFC" and not any_match(cells, r"[\pM\x{1100}-\x{11FF}]"):
        return cells
    return map_distinct(
        cells, lambda texts: pa.array(unicodedata.normalize(form, t) for t in texts.to_pylist())
    )


def map_distinct(cells: pa.Array, convert: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply a slow conversion once per distinct value."""
    encoded = cells.dictionary_encode()
    return convert(encoded.dictionary).take(encoded.indices)


def any_match(cells: pa.Array, pattern: str) -> bool:
    return pc.match_substring_regex(cells, pattern).true_count > 0


def first_where(cells: pa.Array, mask: pa.Array) -> tuple[int, str] | None:
    """The position and text of the first cell that the mask selects."""
    at = pc.index(mask, pa.scalar(True)).as_py()
    return None if at < 0 else (at, str(cells[at].as_py()))
