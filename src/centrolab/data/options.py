"""Where a table is and what its columns mean: the `data` section of the config."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class DataOptions:
    name: str | None = None
    builtin: str | None = None
    path: str | None = None
    test: str | None = None
    sheet: str | None = None
    header: bool | None = None
    decimal: str | None = None

    target: str | None = None
    group: str | None = None
    time: str | None = None
    audit: str | None = None
    features: list[str] = field(default_factory=list)
    drop: list[str] = field(default_factory=list)
    numeric: list[str] = field(default_factory=list)
    categorical: list[str] = field(default_factory=list)
    derive: dict[str, Any] = field(default_factory=dict)
    fold_case: bool = True

    positive: str | None = None
    costs: dict[Any, Any] = field(default_factory=dict)
    ordered: bool = False
    alarm: list[str] = field(default_factory=list)

    sampling_rate: float | None = None
    window: int | None = None
    lead: str | None = None
