"""Decide, without looking at the target, what each column of a table is good for."""

import re
from typing import Any

import numpy as np
import pandas as pd

from centrolab.data.readers import find_column
from centrolab.data.schema import Column, as_text, categorise
from centrolab.errors import UserError

_IDENTIFIER_NAME = re.compile(r"(^|[\W_])(?i:id|uuid|guid)$|[a-z](Id|ID)$|^Unnamed: \d+$")
# Fewer distinct values than this are never taken for identifiers or free text.
_FEW = 20
_GAPS_TO_PANDAS = {"NA", "N/A", "n/a", "#N/A", "<NA>", "None", "null", "NULL", "nan", "NaN"}


def feature_columns(
    cells: pd.Series, name: str, forced: str | None, fold_case: bool, notes: list[str]
) -> list[Column]:
    """The features that one column gives: usually one, three for a date, none if it is useless."""
    is_number = pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)
    if reason := _why_useless(cells, name, is_number, forced is not None):
        notes.append(f"{name!r} is left out: {reason}.")
        return []
    if forced == "number" or (is_number and forced is None):
        if is_number and (infinite := np.isinf(cells.to_numpy(float, na_value=np.nan)).sum()):
            notes.append(f"{name!r} has {infinite} infinite values, which count as missing.")
        return [Column(name, name, "number")]
    if pd.api.types.is_datetime64_any_dtype(cells) and forced is None:
        notes.append(f"{name!r} is a date: its day, month and weekday are the features.")
        return [
            Column(name, name, "day"),
            Column(f"{name} (month)", name, "month"),
            Column(f"{name} (weekday)", name, "weekday"),
        ]
    codes, categories = categorise(cells, name, fold_case, notes)
    # Such a category arrives as a gap from any client that parses CSV with pandas, as MLflow does.
    lost = [code for code, category in enumerate(categories) if category in _GAPS_TO_PANDAS]
    gap_code = lost[0] if len(lost) == 1 and codes.min() >= 0 else None
    return [Column(name, name, "category", categories, gap_code=gap_code)]


def _why_useless(cells: pd.Series, name: str, is_number: bool, wanted: bool) -> str | None:
    filled = cells.dropna()
    if filled.empty:
        return "it is empty"
    if len(filled) == len(cells) and (filled == filled.iloc[0]).all():
        return "it is constant"
    if wanted or pd.api.types.is_datetime64_any_dtype(cells):
        return None
    keep = f"--{'numeric' if is_number else 'categorical'} keeps it"
    if _IDENTIFIER_NAME.search(name):
        distinct = filled.nunique()
        if distinct == len(cells):
            return f"it is an identifier ({keep})"
        if distinct > max(_FEW, len(cells) / 20):
            return f"it is an identifier with repeats (--group splits by it, {keep})"
    if is_number:
        dense = len(cells) > _FEW and len(cells) - 1 <= filled.max() - filled.min() < 1.2 * len(
            cells
        )
        if dense and (filled % 1 == 0).all() and filled.nunique() == len(cells):
            return f"it numbers the rows ({keep})"
    elif filled.nunique() > max(_FEW, len(filled) / 2):
        words = filled.head(200).astype(str).str.split().str.len().mean()
        return f"it is {'free text' if words > 3 else 'an identifier'} ({keep})"
    return None


def derived_column(
    frame: pd.DataFrame, name: str, rule: dict[str, Any], fold_case: bool, notes: list[str]
) -> Column:
    """A feature declared under `data.derive`."""
    if set(rule) not in ({"column", "pattern"}, {"column", "lookup"}, {"column", "per"}):
        raise UserError(f"data.derive.{name} needs 'column' and one of 'pattern', 'lookup', 'per'.")
    column = Column(
        name, find_column(rule["column"], frame.columns), "number", [], rule.get("pattern")
    )
    if "per" in rule:
        column.per = find_column(rule["per"], frame.columns)
    if "lookup" in rule:
        column.lookup = {as_text(key): value for key, value in rule["lookup"].items()}
    try:
        cells = column.cells(frame)
    except re.error as error:
        raise UserError(f"data.derive.{name}.pattern is no regular expression: {error}.") from error
    if cells.isna().all():
        raise UserError(f"data.derive.{name} matches no value of {column.source!r}.")
    if pd.to_numeric(cells.dropna(), errors="coerce").isna().any():
        column.kind = "category"
        column.categories = categorise(cells, name, fold_case, notes)[1]
    return column
