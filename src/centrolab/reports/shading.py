"""The colours of a heat map, the same in a page's table and in a picture."""

import numpy as np
import pandas as pd

POSITIVE, NEGATIVE = (37, 99, 235), (234, 88, 12)
DARK = 0.65  # past this strength, text on the cell is white


def as_floats(data: pd.DataFrame) -> np.ndarray:
    """The cells as floats, with NaN for gaps and infinities."""
    values = data.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def holds_counts(data: pd.DataFrame) -> bool:
    return all(map(pd.api.types.is_integer_dtype, data.dtypes))


def strengths(data: pd.DataFrame) -> np.ndarray:
    """From -1 to 1. Counts go by their share of the row, so that a small class stays visible."""
    values = np.nan_to_num(as_floats(data))
    size = np.abs(values)
    scale = size.sum(axis=1, keepdims=True) if holds_counts(data) else size.max(initial=0)
    return values / np.where(scale > 0, scale, 1)


def shades(strength: np.ndarray) -> np.ndarray:
    """Red, green and blue bytes for each cell."""
    full = np.where(strength[..., None] < 0, NEGATIVE, POSITIVE)
    return (255 + np.abs(strength)[..., None] * (full - 255)).round().astype(np.uint8)
