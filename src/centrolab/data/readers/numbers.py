"""Numbers as people write them: either decimal mark, grouped digits, signs and symbols."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from centrolab.data.readers.text import NO_TEXT, Spelling, any_match, normalised, stripped

_GAP_WORDS = ("na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "nil", "missing", "<na>")
GAPS = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "NaN", "NaT", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
    | {spell(word) for word in _GAP_WORDS for spell in (str.lower, str.upper, str.title)}
)
_GAP_SET = pa.array(sorted(GAPS))
_SYMBOLS = "%$€£¥₹₽₩"
PROBE_ROWS = 64


def _grammar(mark: str) -> str:
    other = "," if mark == "." else "."
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:[{each}]\d{{3}})+" for each in (other, " ", "'’"))
    digits = rf"(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)"
    currency = f"[{_SYMBOLS[1:]}]"
    amount = rf"(?:{digits}(?:[eE][-+]?\d+)?|{currency} ?{digits}|{digits} ?[{_SYMBOLS}])"
    signed = rf"[-+]?{amount}|\({amount}\)|{amount}-|{currency} ?(?:-{digits}|\({digits}\))"
    return rf"^(?:{signed}|[-+]?(?i:inf|infinity))$"


_GRAMMARS = {mark: _grammar(mark) for mark in ".,"}


def without_gaps(cells: pa.Array) -> pa.Array:
    """Stripped cells, with the usual words for a missing value made null."""
    cells = stripped(cells)
    spelling = Spelling(cells)
    last = spelling.last_bytes()
    (suspects,) = np.nonzero(
        (last < ord("0")) | (last > ord("9")) | (np.diff(spelling.offsets) == 0)
    )
    if not len(suspects):
        return cells
    gaps = suspects[np.asarray(pc.is_in(cells.take(suspects), _GAP_SET))]
    if not len(gaps):
        return cells
    present = np.ones(cells.offset + len(cells), bool)
    present[cells.offset :] = cells.is_valid() if cells.null_count else True
    present[cells.offset + gaps] = False
    return _rebuilt(cells, 0, np.packbits(present, bitorder="little"))


def plain_numbers(cells: pa.Array, mark: str) -> pa.Array | None:
    """The numbers, if every cell is written as a program would write it."""
    if mark == ",":
        if Spelling(cells).has("."):
            return None
        data = np.frombuffer(cells.buffers()[2], np.uint8)
        cells = _rebuilt(cells, 2, data + (data == ord(",")).view(np.uint8) * (ord(".") - ord(",")))
    try:
        cells[:PROBE_ROWS].cast(pa.float64())  # a cast that fails is slow to give up
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def to_numbers(cells: pa.Array, mark: str) -> pa.Array:
    """Read cells that are `without_gaps`; one that is no number with this mark becomes null."""
    if (plain := plain_numbers(cells, mark)) is not None:
        return plain
    cells = pc.replace_substring(normalised(cells, "NFKC"), "−", "-")
    cells = pc.if_else(pc.match_substring_regex(cells, _GRAMMARS[mark]), cells, NO_TEXT)
    digits = pc.utf8_trim(cells, f"()+- {_SYMBOLS}")
    for grouping in " '’" + ("," if mark == "." else "."):
        digits = pc.replace_substring(digits, grouping, "")
    # 12.3% is the 0.123 that a spreadsheet stores; dividing by 100 would miss its last digit.
    exponent = pc.if_else(pc.match_substring(cells, "%"), "e-2", "")
    digits = pc.binary_join_element_wise(pc.replace_substring(digits, mark, "."), exponent, "")
    sizes = digits.cast(pa.float64())
    return pc.if_else(pc.match_substring_regex(cells, r"^\D*[-(]|-$"), pc.negate(sizes), sizes)


def symbols_in(cells: pa.Array) -> set[str]:
    """The percent and currency signs that occur, with "" if some cell has none."""
    if not any_match(cells, f"[{_SYMBOLS}]"):
        return {""}
    symbols = pc.replace_substring_regex(cells, f"[^{_SYMBOLS}]+", "")
    return set(pc.unique(symbols).drop_null().to_pylist())


def _rebuilt(cells: pa.Array, position: int, contents: np.ndarray) -> pa.Array:
    """The array with one buffer replaced: 0 is the validity bitmap and 2 the characters."""
    buffers = cells.buffers()
    buffers[position] = pa.py_buffer(contents)
    return pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)
