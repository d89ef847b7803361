"""An exhibit made ready for the page's template: a picture, or a table of text cells."""

import re
from base64 import b64encode
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.canvas import WIDTH, Chart
from centrolab.reports.figures import chart_of, clipped
from centrolab.reports.formatting import cell_text, label
from centrolab.reports.shading import DARK, holds_counts, shades, strengths

_MAX_ROWS, _MAX_COLUMNS = 300, 60
_MAX_SHADED_CELLS = 2_500  # a larger heat map is a picture
_HALF_PAGE = 72  # characters
_LONGEST_UNWRAPPED = 30
_NUMBER = re.compile(r"[-<]?\d")
_PIXELS_PER_INCH = 96


class Cell(NamedTuple):
    text: str
    style: str = ""


@dataclass
class Picture:
    title: str
    note: str
    wide: bool
    source: str
    width: int  # pixels


@dataclass
class Table:
    title: str
    note: str
    wide: bool
    corner: str
    header: list[str]
    rows: list[tuple[str | None, list[Cell]]]  # no label where the index only counts the rows
    classes: list[str]  # of each column, for the style sheet
    shaded: bool
    turned: bool  # the header is written upwards


def block_of(exhibit: Exhibit | Chart) -> Picture | Table:
    if isinstance(exhibit, Chart):
        return _picture(exhibit)
    rows, columns = exhibit.data.shape
    small = rows <= _MAX_ROWS and columns <= _MAX_COLUMNS and rows * columns <= _MAX_SHADED_CELLS
    if exhibit.kind == "table" or (exhibit.kind == "heatmap" and small):
        return _table(clipped(exhibit, _MAX_ROWS, _MAX_COLUMNS))
    return _picture(chart_of(exhibit))


def _picture(chart: Chart) -> Picture:
    source = f"data:image/svg+xml;base64,{b64encode(chart.svg()).decode()}"
    width = round(chart.width * _PIXELS_PER_INCH)
    return Picture(chart.title, chart.note, chart.width > 1.2 * WIDTH, source, width)


def _table(exhibit: Exhibit) -> Table:
    data, shaded = exhibit.data, exhibit.kind == "heatmap"
    if shaded:
        cells = _shaded_cells(data)
    else:
        cells = [
            [Cell(cell_text(value)) for value in row] for row in data.astype(object).to_numpy()
        ]
    header, names = list(map(label, data.columns)), list(map(label, data.index))
    counts_rows = isinstance(data.index, pd.RangeIndex) and data.index.name is None and not shaded
    lengths = [max((len(row[at].text) for row in cells), default=0) for at in range(len(header))]

    def characters(headings: list[int]) -> float:
        columns = sum(
            max(*pair, 2) + 3 - 2 * shaded for pair in zip(lengths, headings, strict=True)
        )
        return max(map(len, names), default=0) + columns

    longest_words = [max(map(len, name.split()), default=0) for name in header]
    turned = shaded and characters(longest_words) > _HALF_PAGE and max(longest_words, default=0) > 3
    corner = " / ".join(str(name) for name in data.index.names if name is not None)
    if exhibit.x_label and exhibit.y_label:
        corner = f"{exhibit.y_label} ↓ {exhibit.x_label} →"
    return Table(
        title=exhibit.title,
        note=exhibit.note,
        wide=characters([0] * len(header) if turned else longest_words) > _HALF_PAGE,
        corner=corner,
        header=header,
        rows=[(None if counts_rows else n, row) for n, row in zip(names, cells, strict=True)],
        classes=[_column_class([row[at].text for row in cells]) for at in range(len(header))],
        shaded=shaded,
        turned=turned,
    )


def _column_class(texts: list[str]) -> str:
    if any(len(text) > _LONGEST_UNWRAPPED for text in texts):
        return "prose"
    return "" if any(_NUMBER.match(text) for text in texts) else "words"


def _shaded_cells(data: pd.DataFrame) -> list[list[Cell]]:
    strength, counts = strengths(data), holds_counts(data)

    def cell(value: object, shade: bytes, size: float) -> Cell:
        ink = ";color:#fff" if size > DARK else ";color:#b6c0cf" if counts and not size else ""
        return Cell(cell_text(value, 2), f"background:#{shade.hex()}{ink}")

    return [
        list(map(cell, values, map(bytes, colours), sizes))
        for values, colours, sizes in zip(
            data.to_numpy().tolist(), shades(strength), abs(strength).tolist(), strict=True
        )
    ]
