"""A chart for each kind of exhibit."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.canvas import (
    BLUE,
    INK,
    LINE,
    WIDTH,
    Chart,
    Sheet,
    colour,
    text_width,
)
from centrolab.reports.formatting import cell_text, shorten
from centrolab.reports.shading import DARK, as_floats, holds_counts, shades, strengths

_MAX_GROUPS, _MAX_SERIES, _MAX_LINES, _MAX_PANELS = 60, 30, 60, 24
_MAX_POINTS = 4_000
_MAX_LABELS, _MAX_WRITTEN_CELLS = 40, 200


def figure_png(exhibit: Exhibit) -> bytes:
    """The exhibit as a picture under its title. Any kind but `table` can be drawn."""
    return chart_of(exhibit).png()


def chart_of(exhibit: Exhibit) -> Chart:
    if exhibit.kind not in _CHARTS:
        raise ValueError(f"An exhibit of kind {exhibit.kind!r} is not a chart.")
    if exhibit.data.empty:
        return _chart(exhibit, lambda sheet: sheet.text(0.12, 0.2, "Nothing to show."), height=0.5)
    return _CHARTS[exhibit.kind](exhibit)


def clipped(exhibit: Exhibit, rows: int | None, columns: int) -> Exhibit:
    """The first rows and columns, with a note of what is left out."""
    data = exhibit.data.iloc[:rows, :columns]
    notes = [
        f"The first {shown:,} of {total:,} {what} are shown."
        for what, shown, total in zip(
            ("rows", "columns"), data.shape, exhibit.data.shape, strict=True
        )
        if shown < total
    ]
    return replace(exhibit, data=data, note=" ".join([exhibit.note, *notes]).strip())


def label_axes(axes: Any, x_label: str, y_label: str) -> None:
    axes.set_xlabel(shorten(x_label, 60))
    axes.set_ylabel(shorten(y_label, 40))


def _chart(exhibit: Exhibit, draw: Callable[[Sheet], None], **size: float) -> Chart:
    return Chart(exhibit.title, draw, exhibit.note, **size)


def _series_margin(sheet: Sheet, names: Collection[Any]) -> float:
    return sheet.legend(list(names)) if len(names) > 1 else 0.2


def _bars(exhibit: Exhibit) -> Chart:
    """Upright where the labels fit under their bars, and on their side otherwise."""
    exhibit = clipped(exhibit, _MAX_GROUPS, _MAX_SERIES)
    data, values = exhibit.data, as_floats(exhibit.data)
    groups, series = values.shape
    names = [shorten(name) for name in data.index]
    legend = text_width(shorten(name, 26) for name in data.columns) + 0.4 if series > 1 else 0.2
    needed = groups * max(text_width(names) + 0.06, 0.06 * series) + legend + 0.75
    crowded = values.size > 60
    width = 2 * WIDTH if crowded and needed > WIDTH else WIDTH
    upright = needed <= width
    height = max(
        0.7 + groups * min(max(LINE + 0.02, 0.08 * series + 0.08), 0.6), 0.3 + series * LINE
    )

    def draw(sheet: Sheet) -> None:
        from matplotlib.collections import PolyCollection

        right = _series_margin(sheet, data.columns)
        axes = sheet.axes(0.72 if upright else text_width(names) + 0.2, right)
        thickness = 0.76 / series
        starts = (np.arange(groups)[:, None] - 0.38 + np.arange(series) * thickness).ravel()
        across = starts[:, None] + np.array([0, 0, 1, 1]) * thickness
        along = np.nan_to_num(values).reshape(-1, 1) * np.array([0, 1, 1, 0])
        corners = np.stack([across, along] if upright else [along, across], axis=-1)
        bars = PolyCollection(list(corners), facecolors=list(map(colour, range(series))), lw=0)
        (bars.sticky_edges.y if upright else bars.sticky_edges.x).append(0)
        axes.add_collection(bars)
        axes.autoscale_view()
        if upright:
            axes.set_xticks(range(groups), names)
            axes.set_xlim(-0.6, groups - 0.4)
            label_axes(axes, exhibit.x_label, exhibit.y_label)
        else:
            axes.set_yticks(range(groups), names)
            axes.set_ylim(groups - 0.4, -0.6)
            label_axes(axes, exhibit.y_label or exhibit.x_label, "")
        axes.grid(axis="y" if upright else "x")

    if upright:
        return _chart(exhibit, draw, width=width)
    return _chart(exhibit, draw, width=max(WIDTH, text_width(names) + legend + 2.6), height=height)


def _x_values(axes: Any, index: pd.Index) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(index) or isinstance(index, pd.DatetimeIndex):
        axes.locator_params(axis="x", integer=pd.api.types.is_integer_dtype(index))
        return index.to_numpy()
    positions = np.arange(len(index))
    shown = positions[:: math.ceil(len(index) / 6)]
    axes.set_xticks(shown, [shorten(index[at], 12) for at in shown])
    return positions


def _plot(axes: Any, x: np.ndarray, y: np.ndarray, shade: str) -> None:
    known = ~np.isnan(y)
    lonely = known & ~np.r_[False, known[:-1]] & ~np.r_[known[1:], False]  # a line would skip them
    marked = known if known.sum() <= 30 else lonely
    axes.plot(x, y, color=shade, marker="o", ms=3, markevery=marked, lw=1.7 if len(x) < 300 else 1)


def _lines(exhibit: Exhibit) -> Chart:
    exhibit = clipped(exhibit, None, _MAX_LINES)
    data = exhibit.data
    marks = pd.DataFrame() if exhibit.marks is None else exhibit.marks
    groups, group_names = pd.factorize(marks.index)

    def draw(sheet: Sheet) -> None:
        axes = sheet.axes(right=_series_margin(sheet, [*data.columns, *group_names]))
        if len(marks):
            shade = [colour(data.shape[1] + group) for group in groups]
            axes.scatter(*as_floats(marks).T, c=shade, s=22, zorder=3)
        x = _x_values(axes, data.index)
        for position, y in enumerate(as_floats(data).T):
            _plot(axes, x, y, colour(position))
        only = data.columns[0] if data.shape[1] == 1 else ""
        label_axes(axes, exhibit.x_label or data.index.name or "", exhibit.y_label or only)
        axes.grid()

    return _chart(exhibit, draw)


def _panels(exhibit: Exhibit) -> Chart:
    exhibit = clipped(exhibit, None, _MAX_PANELS)
    data = exhibit.data
    across = 1 if data.shape[1] < 4 else 2 if data.shape[1] == 4 else 3
    down = math.ceil(data.shape[1] / across)
    width, cell_height = WIDTH * min(across, 2), 1.5

    def draw(sheet: Sheet) -> None:
        cell_width = width / across
        for position, y in enumerate(as_floats(data).T):
            row, column = divmod(position, across)
            axes = sheet.axes(
                left=column * cell_width + 0.72,
                right=(across - column - 1) * cell_width + 0.12,
                bottom=(down - row - 1) * cell_height + 0.48,
                top=row * cell_height + 0.27,
            )
            axes.yaxis.set_label_coords(-0.52 / (cell_width - 0.84), 0.5)
            axes.locator_params(axis="y", nbins=3)
            _plot(axes, _x_values(axes, data.index), y, BLUE)
            axes.set_title(shorten(data.columns[position], 40), loc="left", pad=4)
            is_lowest = position + across >= data.shape[1]
            label_axes(axes, exhibit.x_label * is_lowest, exhibit.y_label * (column == 0))
            axes.grid()

    return _chart(exhibit, draw, width=width, height=down * cell_height + 0.25)


def _scatter(exhibit: Exhibit) -> Chart:
    data, marks = exhibit.data, exhibit.marks
    if data.shape[1] not in (2, 3):
        raise ValueError(f"A scatter needs two or three columns, not {data.shape[1]}.")
    groups, names = pd.factorize(data.index, sort=True, use_na_sentinel=False)
    rows = np.random.default_rng(0).permutation(len(data))
    # Each group gets an equal quota, so that a small one is not sampled away.
    place_in_group = pd.Series(groups[rows]).groupby(groups[rows]).cumcount().to_numpy()
    rows = rows[np.sort(np.argsort(place_in_group, kind="stable")[:_MAX_POINTS])]
    if len(rows) < len(data):
        sampled = f"{len(rows):,} of {len(data):,} points are shown, in like numbers per group."
        exhibit = replace(exhibit, note=f"{exhibit.note} {sampled}".strip())

    def draw(sheet: Sheet) -> None:
        right = _series_margin(sheet, names)
        flat: dict[str, Any] = {}
        if data.shape[1] == 3:
            axes = sheet.axes(0, right + 0.2, 0.2, 0, projection="3d", computed_zorder=False)
            axes.set_zlabel(shorten(data.columns[2]))
            flat = {"depthshade": False}
        else:
            axes = sheet.axes(right=right)
            axes.grid()
        axes.scatter(
            *as_floats(data.iloc[rows]).T,
            c=list(map(colour, groups[rows])),
            s=16 if len(rows) < 1000 else 6,
            alpha=0.75,
            linewidths=0,
            rasterized=len(rows) > 300,
            **flat,
        )
        if marks is not None:
            style = {"marker": "X", "s": 90, "c": INK, "edgecolors": "white", "zorder": 3}
            axes.scatter(*as_floats(marks).T, **style, **flat)
        label_axes(axes, exhibit.x_label or data.columns[0], exhibit.y_label or data.columns[1])

    return _chart(exhibit, draw, height=3.9)


def _heatmap(exhibit: Exhibit) -> Chart:
    data = exhibit.data
    rows, columns = data.shape
    row_step, column_step = (math.ceil(size / _MAX_LABELS) for size in data.shape)
    row_names = [shorten(name, 24) for name in data.index[::row_step]]
    column_names = [shorten(name, 24) for name in data.columns[::column_step]]
    written = data.size <= _MAX_WRITTEN_CELLS and columns <= 16
    cell_width, cell_height = (0.62, 0.42) if written else (0.22, 0.22)
    grid_width = max(len(column_names) * cell_width, 2.6)
    grid_height = max(len(row_names) * cell_height, 1.4)
    turned = text_width(column_names) + 0.05 > grid_width / len(column_names)
    left = text_width(row_names) + 0.45
    bottom = (text_width(column_names) if turned else LINE) + 0.4

    def draw(sheet: Sheet) -> None:
        from matplotlib.image import BboxImage
        from matplotlib.transforms import Bbox, TransformedBbox

        strength = strengths(data)
        box = Bbox.from_bounds(left, bottom, grid_width, grid_height)
        image = BboxImage(TransformedBbox(box, sheet.figure.dpi_scale_trans), interpolation="none")
        image.set_data(shades(strength))
        sheet.figure.add_artist(image)
        x = left + (np.arange(columns) + 0.5) * grid_width / columns
        y = bottom + (rows - np.arange(rows) - 0.5) * grid_height / rows
        for at, name in zip(y[::row_step], row_names, strict=True):
            sheet.text(left - 0.06, at, name, ha="right", va="center")
        for at, name in zip(x[::column_step], column_names, strict=True):
            sheet.text(at, bottom - 0.06, name, ha="center", va="top", rotation=90 * turned)
        sheet.text(left + grid_width / 2, 0.12, shorten(exhibit.x_label, 40), ha="center")
        middle = bottom + grid_height / 2
        sheet.text(0.1, middle, shorten(exhibit.y_label), rotation=90, va="center")
        values = data.to_numpy() if holds_counts(data) else as_floats(data)
        for (row, column), value in np.ndenumerate(values if written else []):
            ink = "white" if abs(strength[row, column]) > DARK else INK
            sheet.text(x[column], y[row], cell_text(value, 2), ha="center", va="center", color=ink)

    width = max(left + grid_width + 0.2, 4.4)
    return _chart(exhibit, draw, width=width, height=bottom + grid_height + 0.05)


_CHARTS = {
    "bars": _bars,
    "lines": _lines,
    "panels": _panels,
    "scatter": _scatter,
    "heatmap": _heatmap,
}
