"""Cells as text."""

import unicodedata
from collections.abc import Callable
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from centrolab.data.readers.source import Cells

NO_TEXT = pa.scalar(None, pa.string())


def to_text(cells: Cells) -> Cells:
    """Cells as written, stripped, with accents composed; only empty ones are missing."""
    if pa.types.is_floating(cells.type) or pa.types.is_timestamp(cells.type):
        return pa.array(cells.to_pandas().astype("str"), pa.string(), from_pandas=True)
    cells = normalised(pc.utf8_trim_whitespace(cells.cast(pa.string())), "NFC")
    empty = pc.equal(cells, "")
    return pc.if_else(empty, NO_TEXT, cells) if any_true(empty) else cells


def normalised(cells: Cells, form: Literal["NFC", "NFKC"]) -> Cells:
    # The scan is for speed: in most text there is nothing that either form would change.
    changing = r"[\pM\x{1100}-\x{11FF}]" if form == "NFC" else r"[^\x00-\x7F]"
    if not any_true(pc.invert(pc.string_is_ascii(cells))) or not any_match(cells, changing):
        return cells
    return map_distinct(
        cells, lambda texts: pa.array(unicodedata.normalize(form, t) for t in texts.to_pylist())
    )


def map_distinct(cells: Cells, convert: Callable[[pa.Array], pa.Array]) -> Cells:
    """Apply a slow conversion once per distinct value."""
    distinct = pc.unique(cells).drop_null()
    return convert(distinct).take(pc.index_in(cells, distinct))


def any_true(mask: Cells) -> bool:
    return bool(pc.any(mask).as_py())


def any_match(cells: Cells, pattern: str) -> bool:
    return any_true(pc.match_substring_regex(cells, pattern))


def first_where(cells: Cells, mask: Cells) -> tuple[int, str] | None:
    """The position and text of the first cell that the mask selects."""
    at = pc.index(mask, pa.scalar(True)).as_py()
    return None if at < 0 else (at, str(cells[at].as_py()))
