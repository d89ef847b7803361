"""What a format's reader is asked for, and what it hands back."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa

_CELLS_PER_BATCH = 500_000


@dataclass(frozen=True)
class Request:
    """The caller's options; see `read_table`."""

    target: str | int | None
    text: tuple[str, ...]
    numeric: tuple[str, ...]
    sheet: str | int | None
    header: bool | None
    decimal: str | None
    in_memory: bool

    @property
    def expected_names(self) -> list[str]:
        """Names that help to recognise the header row and the right sheet."""
        return [*self.text, *self.numeric, *([] if self.target is None else [str(self.target)])]


@dataclass
class Source:
    """A table before typing. Its cells are text, unless the format itself stores types."""

    names: list[str]
    batches: Callable[[], Iterator[pa.RecordBatch]]  # each call starts again at the first row
    notes: list[str] = field(default_factory=list)
    separator: str | None = None  # of a delimited file, as a hint at its decimal mark
    declared_numeric: frozenset[int] = frozenset()
    declared_nominal: frozenset[int] = frozenset()

    @property
    def points_expected(self) -> bool:
        return self.separator in (",", None)


def batches_of(rows: Iterable[list[str]]) -> Iterator[pa.RecordBatch]:
    """Turn equally long rows of text into batches of bounded size."""
    cells: list[str] = []
    for row in rows:
        cells += row
        if len(cells) >= _CELLS_PER_BATCH:
            yield _as_batch(cells, len(row))
            cells = []
    if cells:
        yield _as_batch(cells, len(row))


def _as_batch(cells: list[str], width: int) -> pa.RecordBatch:
    columns = [pa.array(cells[at::width], pa.string()) for at in range(width)]
    return pa.record_batch(columns, names=[str(at) for at in range(width)])
