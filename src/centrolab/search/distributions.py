"""A search space in Optuna's terms."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from centrolab.evaluation.space import Dimension, Space, is_number


def encode(value: Any) -> Any:
    """Optuna stores only scalars, so a list or mapping among the choices goes as JSON."""
    return json.dumps(value) if isinstance(value, list | tuple | dict) else value


def decode(dimension: Dimension, stored: Any) -> Any:
    if dimension.choices is None:
        return stored if dimension.step is None else dimension.nearest(stored)
    return next(choice for choice in dimension.choices if encode(choice) == stored)


def distribution(dimension: Dimension) -> BaseDistribution:
    if dimension.choices is not None:
        return CategoricalDistribution([encode(choice) for choice in dimension.choices])
    low, high, step = dimension.low, dimension.nearest(dimension.high), dimension.step
    if dimension.integer:
        return IntDistribution(int(low), high, dimension.log, int(step or 1))
    return FloatDistribution(low, high, dimension.log, step)


def is_inside(dimension: Dimension, value: Any) -> bool:
    """False for a default such as `gamma="scale"`, which no numeric range holds."""
    return dimension.choices is not None or is_number(value)


def _values(dimension: Dimension) -> list[Any] | None:
    if dimension.choices is not None:
        return dimension.choices
    step = dimension.step or (1 if dimension.integer or dimension.low == dimension.high else None)
    if step is None or (dimension.high - dimension.low) / step > 10_000:
        return None
    count = int((dimension.high - dimension.low) / step + 1e-9) + 1
    return [dimension.nearest(dimension.low + at * step) for at in range(count)]


def as_grid(space: Space, points: int) -> Space:
    """Give each interval evenly spaced points; choices and linear `range`s keep all of theirs."""
    grid = dict(space)
    for name, dimension in space.items():
        if _values(dimension) is None or dimension.log:
            spread = np.geomspace if dimension.log else np.linspace
            values = map(dimension.nearest, spread(dimension.low, dimension.high, points).tolist())
            grid[name] = replace(dimension, choices=list(dict.fromkeys(values)))
    return grid


def active_only(space: Space, point: dict[str, Any], fixed: dict[str, Any]) -> dict[str, Any]:
    active: dict[str, Any] = {}
    for name, dimension in space.items():
        if dimension.is_active(fixed | active):
            active[name] = point[name]
    return active


def every_point(space: Space, fixed: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """All points of a finite space; an interval that is in the way counts as its two ends."""
    axes = [
        _values(each) or [each.nearest(each.low), each.nearest(each.high)]
        for each in space.values()
    ]
    for values in product(*axes):
        yield active_only(space, dict(zip(space, values, strict=True)), fixed)
