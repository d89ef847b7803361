"""The values that a search may give one parameter."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Dimension:
    """`choices`, or else numbers from `low` to `high` inclusive.

    It is searched only while each parameter named in `when` has one of the values listed there.
    """

    choices: list[Any] | None = None
    low: float = 0
    high: float = 0
    step: float | None = None
    log: bool = False
    integer: bool = False
    when: dict[str, list[Any]] = field(default_factory=dict)

    def is_active(self, settings: dict[str, Any]) -> bool:
        return all(settings.get(name) in values for name, values in self.when.items())

    def nearest(self, value: Any) -> Any:
        """The value of this dimension that stands in for `value`."""
        if self.choices is not None:
            return self.choices[self.choices.index(value) if value in self.choices else 0]
        inside = min(max(value, self.low), self.high) if is_number(value) else self.low
        if self.step is not None:
            steps = min(round((inside - self.low) / self.step), (self.high - self.low) / self.step)
            inside = round(self.low + int(steps + 1e-9) * self.step, 12)
        return round(inside) if self.integer else float(inside)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


Space = dict[str, Dimension]
