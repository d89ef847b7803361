"""Column names: made unique, and found from what the user typed."""

import re
from collections.abc import Iterable

from centrolab.errors import UserError, nearest


def find_column(name: str | int, columns: Iterable[str]) -> str:
    """Find a column by exact name, by name in any case, or by position (1 is first, -1 last)."""
    names, wanted = list(columns), str(name)
    if matches := matching_columns(wanted, names):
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


def matching_columns(name: str, columns: list[str]) -> list[str]:
    if name in columns:
        return [name]
    folded = name.strip().casefold()
    return [each for each in columns if str(each).strip().casefold() == folded]
