"""Progress bars on standard error, drawn only for a terminal and only for work that takes time."""

from typing import Any

from tqdm import tqdm


def progress_bar(label: str, total: float | None, unit: str, **options: Any) -> tqdm:
    return tqdm(desc=label, total=total, unit=unit, disable=None, leave=False, delay=0.5, **options)
