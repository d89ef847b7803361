"""Numbers and names as a reader sees them."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import pandas as pd

MISSING = "–"


def label(name: Any) -> str:
    """One printable line; the levels of a MultiIndex are joined."""
    text = " / ".join(map(str, name)) if isinstance(name, tuple) else str(name)
    return "".join(letter if letter.isprintable() else " " for letter in text)


def shorten(name: Any, limit: int = 30) -> str:
    """Cut out the middle, since similar names tend to differ at either end."""
    text = label(name)
    tail = limit // 3
    return text if len(text) <= limit else f"{text[: limit - tail - 1]}…{text[-tail:]}"


def cell_text(value: Any, decimals: int = 3) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return MISSING
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if not isinstance(value, Real):
        return str(value)
    size = abs(float(value))
    if size >= 1e12 or 1e-12 < size < 0.5 * 10**-decimals <= 0.0005:
        return f"{value:.1e}"
    return f"{value:z,.{0 if size >= 1000 else decimals}f}"


def p_text(p_value: float | None) -> str:
    if p_value is None or math.isnan(p_value):
        return MISSING
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def setting_text(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def settings_text(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={setting_text(value)}" for name, value in params.items())
