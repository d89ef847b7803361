"""ARFF, dense or sparse, and KEEL's .dat, which adds ranges and @inputs/@outputs lines to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from centrolab.data.readers.names import excerpt
from centrolab.data.readers.source import Source, batches_of
from centrolab.data.readers.textfile import TextFile, lines_of
from centrolab.errors import UserError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)\s*")
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|\s)%.*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_GAPS = ("?", "<null>")


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str

    @property
    def is_numeric(self) -> bool:
        return self.kind.lower().startswith(("numeric", "real", "integer"))

    @property
    def is_nominal(self) -> bool:
        return self.kind.startswith("{")

    @property
    def sparse_default(self) -> str:
        if self.is_nominal:
            return _unquoted(_VALUE.findall(self.kind.strip("{} "))[0])
        return "0" if self.is_numeric else ""


def is_arff(file: TextFile) -> bool:
    with file.open() as stream:
        lines = (line.strip() for line in lines_of(stream))
        first = next((line for line in lines if line and not line.startswith("%")), "")
    return bool(re.match(r"@(relation|attribute)(\s|$)", first, re.IGNORECASE))


def open_arff(file: TextFile) -> Source:
    attributes, lines_above = _read_header(file)
    return Source(
        [attribute.name for attribute in attributes],
        lambda: batches_of(_rows(file, attributes, lines_above)),
        file.notes,
        declared_numeric=frozenset(at for at, each in enumerate(attributes) if each.is_numeric),
        declared_nominal=frozenset(at for at, each in enumerate(attributes) if each.is_nominal),
    )


def _read_header(file: TextFile) -> tuple[list[_Attribute], int]:
    attributes = []
    with file.open() as stream:
        for number, line in enumerate(lines_of(stream), 1):
            if declared := _ATTRIBUTE.match(line.strip()):
                if declared[2].lower().startswith("relational"):
                    raise UserError(
                        f"Line {number} declares a relational attribute. Flatten it into columns."
                    )
                attributes.append(_Attribute(_unquoted(declared[1]), declared[2]))
            elif attributes and line.strip().lower().startswith("@data"):
                return attributes, number
    raise UserError("An ARFF or KEEL file needs @attribute lines and then a @data line.")


def _rows(file: TextFile, attributes: list[_Attribute], lines_above: int) -> Iterator[list[str]]:
    defaults = [attribute.sparse_default for attribute in attributes]
    with file.open() as stream:
        for number, line in islice(enumerate(lines_of(stream), 1), lines_above, None):
            if "%" in line:
                line = _COMMENT.sub(lambda found: found[1] or "", line)
            if not (line := line.strip()):
                continue
            row = _sparse_row(line, defaults) if line.startswith("{") else _dense_row(line)
            if len(row) != len(attributes):
                raise UserError(
                    f"Line {number:,} does not match the {len(attributes)} attributes that the "
                    f"header declares: {excerpt(line)}. Correct the line or remove it."
                )
            yield row


def _dense_row(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return [_unquoted(value) for value in _VALUE.findall(line)]
    row = line.split(",") if "," in line else line.split()
    return [_unquoted(value) for value in row] if any(gap in line for gap in _GAPS) else row


def _sparse_row(line: str, defaults: list[str]) -> list[str]:
    """The full row, or an empty one if the line is malformed."""
    row = defaults.copy()
    for entry in filter(None, _VALUE.findall(line[1:-1])):
        parts = re.fullmatch(r"(\d+)\s+(.+)", entry)
        if not parts or int(parts[1]) >= len(row):
            return []
        row[int(parts[1])] = _unquoted(parts[2])
    return row if line.endswith("}") else []


def _unquoted(value: str) -> str:
    value = value.strip()
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value[1:-1])
    return "" if value in _GAPS else value
