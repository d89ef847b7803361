"""Column names: made unique, and found from what the user typed."""

import re
import unicodedata
from collections.abc import Iterable

from centrolab.errors import UserError, nearest


def find_column(name: str | int, columns: Iterable[str]) -> str:
    """Find a column by exact name, by name in any case, or by position (1 is first, -1 last)."""
    names, wanted = list(columns), str(name)
    if matches := matching_names(wanted, names):
        if len(matches) > 1:
            listed = " or ".join(map(repr, matches))
            raise UserError(f"{wanted!r} could be the column {listed}. Give the exact name.")
        return matches[0]
    if re.fullmatch(r"\s*[+-]?[0-9]{1,9}\s*", wanted):
        position = int(wanted)
        if 1 <= abs(position) <= len(names):
            return names[position - 1 if position > 0 else position]
        raise UserError(
            f"There is no column {position}. Positions run from 1 to {len(names)}; -1 is the last."
        )
    raise UserError(f"There is no column {wanted!r}. The nearest are {nearest(wanted, names)}.")


def matching_names(name: str, names: list[str]) -> list[str]:
    if name in names:
        return [name]
    wanted = folded(name)
    return [each for each in names if folded(str(each)) == wanted]


def present_columns(wanted: Iterable[str], columns: list[str]) -> set[str]:
    """The columns that these names clearly mean; names that the table lacks are passed over."""
    exact = set(columns)
    found = ([name] if name in exact else matching_names(name, columns) for name in wanted)
    return {matches[0] for matches in found if len(matches) == 1}


def folded(name: str) -> str:
    return _tidy(name).casefold()


def unique_names(written: Iterable[str], notes: list[str]) -> list[str]:
    """Strip the names, call a nameless column by its position and number the repeats."""
    names = [_tidy(name) or f"column_{at}" for at, name in enumerate(written, 1)]
    taken, copies, renamed = set(names), dict.fromkeys(names, 0), []
    for at, name in enumerate(names):
        copies[name] += 1
        if copies[name] > 1:
            while f"{name}_{copies[name]}" in taken:
                copies[name] += 1
            names[at] = f"{name}_{copies[name]}"
            taken.add(names[at])
            renamed.append(names[at])
    if renamed:
        notes.append(f"Columns that repeat an earlier name were renamed: {quoted(renamed)}.")
    return names


def quoted(names: list[str], most: int = 5) -> str:
    shown = ", ".join(map(excerpt, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()
