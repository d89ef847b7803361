"""Hydra's override grammar, and how an override changes a composed tree."""

import re
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override, RangeSweep
from hydra.errors import HydraException

from centrolab.credentials import redact
from centrolab.errors import UserError, nearest
from centrolab.evaluation.space import Dimension


def parse(text: str) -> Override:
    # Hydra takes null in `a,b` but not in `choice(a,b)`, which means the same.
    plain = re.sub(r"=\s*choice\((?=.*,)(.*\bnull\b.*)\)$", r"=\1", text)
    try:
        return OverridesParser.create().parse_override(plain)
    except HydraException as error:
        # Hydra refuses bare text such as `größe`, `,` or a URL with a query; it can only be text.
        if bare := re.fullmatch(r"(?!\+*model\.)([+\w.]+)=([^'\"\[{(][^'\"(\\]*)", text):
            return parse(f"{bare[1]}='{bare[2]}'")
        raise UserError(
            f"Cannot read the override {redact(text)!r}. Write key=value, and quote a value with "
            "special characters, as in key=\"'a, b'\"."
        ) from error


def sweep_values(override: Override) -> list[Any]:
    """The values that a multirun goes through."""
    if not override.is_sweep_override():
        return [override.value()]
    if not override.is_discrete_sweep():
        raise UserError(f"{override.input_line} has no list of values; `tune` can search it.")
    return [getattr(value, "text", value) for value in override.sweep_iterator()]


def parse_dimension(name: str, spec: Any) -> Dimension:
    """A search range as hydra-optuna-sweeper reads it; a mapping adds the condition `when`."""
    when = {}
    if isinstance(spec, dict):
        if set(spec) != {"range", "when"}:
            raise UserError(f"search_space.{name} takes a range, or the keys 'range' and 'when'.")
        when = {key: v if isinstance(v, list) else [v] for key, v in spec["when"].items()}
        spec = spec["range"]
    if isinstance(spec, list):
        return Dimension(choices=spec, when=when)
    override = parse(f"{name}={spec}")
    sweep = override.value()
    if not isinstance(sweep, IntervalSweep | RangeSweep):
        return Dimension(choices=sweep_values(override), when=when)
    low: Any = sweep.start
    high: Any = sweep.end if isinstance(sweep, IntervalSweep) else sweep.stop
    step = sweep.step if isinstance(sweep, RangeSweep) else None
    integer = all(isinstance(bound, int) for bound in (low, high, step or 1))
    log = "log" in sweep.tags
    if integer and step == 1:
        step = None
    if low > high or (log and (low <= 0 or step)) or (step is not None and step <= 0):
        raise UserError(
            f"The range of {name!r}, {spec}, must rise; a log range is positive, with no step."
        )
    return Dimension(None, low, high, step, log, integer, when)


@dataclass
class Change:
    """One value to set. `add` allows a key that the estimator does not list."""

    key: str
    value: Any
    add: bool = False
    delete: bool = False

    def apply(self, tree: dict[str, Any]) -> None:
        *parents, last = self.key.split(".")
        for parent in parents:
            if tree.get(parent) is None:
                tree[parent] = {}
            tree = tree[parent]
            if not isinstance(tree, dict):
                raise UserError(f"Cannot set {self.key}: {parent!r} is a value, not a section.")
        if self.delete:
            tree.pop(last, None)
        else:
            tree[last] = self.value


def literal(value: Any) -> Any:
    """Escape text so that OmegaConf hands it back as it is, `${x}` included."""
    if isinstance(value, dict):
        return {key: literal(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [literal(each) for each in value]
    if not isinstance(value, str):
        return value
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value)


def check_keys(tree: dict[str, Any], schema: Any, prefix: str = "") -> None:
    """Name the nearest valid key for a mistyped one."""
    kinds = {each.name: each.type for each in fields(schema)}
    for key, value in tree.items():
        if key not in kinds:
            typed = prefix + str(key)
            while isinstance(value, dict) and len(value) == 1:
                ((child, value),) = value.items()
                typed += f".{child}"
            valid = _keys(schema, prefix)
            # A key typed without its section, as in `trials=5`.
            moved = [each for each in valid if each.endswith(f".{key}")]
            raise UserError(
                f"There is no key {typed!r}. Nearest: {nearest(typed, moved or valid)}."
            )
        if is_dataclass(kinds[key]) and isinstance(value, dict):
            check_keys(value, kinds[key], f"{prefix}{key}.")


def _keys(schema: Any, prefix: str) -> list[str]:
    keys = []
    for each in fields(schema):
        keys.append(prefix + each.name)
        if is_dataclass(each.type):
            keys += _keys(each.type, f"{prefix}{each.name}.")
    return keys
