"""The classes of a task, and what it costs to confuse them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from centrolab.data.options import DataOptions
from centrolab.data.schema import categorise
from centrolab.errors import UserError, nearest

MAX_CLASSES = 1000
_RARE = 5


@dataclass
class Target:
    name: str
    classes: list[str]
    positive: int | None = None  # for two classes only
    costs: np.ndarray | None = None  # true class by predicted class
    ordered: bool = False
    alarm: list[int] = field(default_factory=list)


def read_target(
    cells: pd.Series, name: str, options: DataOptions, notes: list[str]
) -> tuple[Target, np.ndarray]:
    """The target and each row's class code, -1 where the label is missing."""
    # `astype(str)` keeps a label such as 0.0 as it is written.
    codes, classes = categorise(cells.astype(str).replace("?", ""), name, options.fold_case, notes)
    counts = np.bincount(codes[codes >= 0])
    _refuse_unlearnable(name, classes, counts)
    if missing := int((codes < 0).sum()):
        notes.append(f"{missing} rows have no {name!r} and are left out.")
    if rare := [f"{classes[code]!r} ({counts[code]})" for code in np.flatnonzero(counts <= _RARE)]:
        notes.append(f"Classes with too few rows for a reliable score: {', '.join(rare)}.")

    target = Target(name, classes, ordered=options.ordered)
    target.alarm = [_class_code(label, classes, "data.alarm") for label in options.alarm]
    target.costs = _cost_matrix(options.costs, classes) if options.costs else None
    if len(classes) == 2:
        target.positive = 0 if counts[0] < counts[1] else 1
        if options.positive is not None:
            target.positive = _class_code(options.positive, classes, "data.positive")
        notes.append(f"The positive class is {classes[target.positive]!r} (--positive names it).")
    elif options.positive is not None:
        raise UserError(f"A positive class needs two classes, but {name!r} has {len(classes)}.")
    return target, codes


def _refuse_unlearnable(name: str, classes: list[str], counts: np.ndarray) -> None:
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no values"
        raise UserError(
            f"The target {name!r} has {found}; a classifier needs at least two classes."
        )
    values = pd.to_numeric(pd.Series(classes), errors="coerce")
    sparse = len(classes) > counts.sum() / 2
    if values.notna().all():
        fractional = (values % 1 != 0).any()
        if (fractional and (len(classes) > 20 or sparse)) or (
            len(classes) > 20 and np.median(counts) < _RARE
        ):
            raise UserError(
                f"The target {name!r} is continuous ({len(classes)} distinct numbers). "
                "Bin it into classes, or name another column with --target."
            )
    if len(classes) > MAX_CLASSES or counts.max() < 2 or (sparse and len(classes) > 20):
        raise UserError(
            f"The target {name!r} has {len(classes)} classes in {counts.sum()} rows. It needs "
            f"repeated labels, and at most {MAX_CLASSES}; name another column with --target."
        )


def _class_code(label: Any, classes: list[str], key: str) -> int:
    text = str(label)
    if text in classes:
        return classes.index(text)
    # YAML turns yes and no into booleans, and 1.0 into a number.
    spellings = {"true": ["true", "yes"], "false": ["false", "no"]}.get(text.casefold(), [])
    for code, name in enumerate(classes):
        if name.casefold() in (text.casefold(), f"{text}.0", *spellings):
            return code
    raise UserError(f"{key} names no class: {text!r}. Nearest: {nearest(text, classes)}.")


def _cost_matrix(costs: dict[Any, Any], classes: list[str]) -> np.ndarray:
    matrix = 1 - np.eye(len(classes))
    for true, row in costs.items():
        if not isinstance(row, dict) or not all(isinstance(c, int | float) for c in row.values()):
            raise UserError("Write data.costs as {true class: {predicted class: number}}.")
        for predicted, cost in row.items():
            cell = [_class_code(label, classes, "data.costs") for label in (true, predicted)]
            matrix[cell[0], cell[1]] = cost
    return matrix
