"""Numbers as people write them: either decimal mark, grouped digits, signs and symbols."""

import pyarrow as pa
import pyarrow.compute as pc

from centrolab.data.readers.source import Cells
from centrolab.data.readers.text import NO_TEXT, any_match, any_true, normalised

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


def without_gaps(cells: Cells) -> Cells:
    """Stripped cells, with the usual words for a missing value made null."""
    cells = pc.utf8_trim_whitespace(cells)
    gaps = pc.is_in(cells, _GAP_SET)
    return pc.if_else(gaps, NO_TEXT, cells) if any_true(gaps) else cells


def plain_numbers(cells: Cells) -> Cells | None:
    """The numbers, if every cell is written as a program would write it."""
    try:
        if len(cells) > PROBE_ROWS:
            cells[:PROBE_ROWS].cast(pa.float64())  # a cast that fails is slow to give up
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def to_numbers(cells: Cells, mark: str) -> Cells:
    """Read cells that are `without_gaps`; one that is no number with this mark becomes null."""
    if mark == ".":
        plain = plain_numbers(cells)
    elif not any_true(pc.match_substring(cells, ".")):
        plain = plain_numbers(pc.replace_substring(cells, ",", "."))
    else:
        plain = None
    if plain is not None:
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


def symbols_in(cells: Cells) -> set[str]:
    """The percent and currency signs that occur, with "" if some cell has none."""
    if not any_match(cells, f"[{_SYMBOLS}]"):
        return {""}
    symbols = pc.replace_substring_regex(cells, f"[^{_SYMBOLS}]+", "")
    return set(pc.unique(symbols).drop_null().to_pylist())
