"""The grade of each window of a recording, over time."""

import numpy as np
import pandas as pd

from centrolab.data.target import Target
from centrolab.evaluation.model import UNUSABLE
from centrolab.reports.canvas import BLUE, GREY, LINE, ORANGE, WIDTH, Chart, Sheet, text_width
from centrolab.reports.formatting import shorten

_MAX_RECORDS = 12


def timeline_png(
    windows: pd.DataFrame, classes: list[str], target: Target | None, seconds: float
) -> bytes:
    """A lane per class and a panel per record, from `record`, `start_s` and `prediction`."""
    records = list(windows.groupby("record", sort=False))
    alarm = target.alarm if target else []
    shades = [ORANGE if code in alarm else BLUE for code in range(len(classes))] + [GREY]
    lanes = [*classes, UNUSABLE]
    labels = [shorten(lane) for lane in lanes]
    shown, panel = records[:_MAX_RECORDS], 0.8 + LINE * min(len(lanes), 30)

    def draw(sheet: Sheet) -> None:
        for position, (name, rows) in enumerate(shown):
            below = (len(shown) - 1 - position) * panel
            axes = sheet.axes(text_width(labels) + 0.3, 0.2, below + 0.5, position * panel + 0.3)
            length = rows["start_s"].max() + seconds
            unit, per = ("minutes", 60) if length > 180 else ("seconds", 1)
            for lane, (label, shade) in enumerate(zip(lanes, shades, strict=True)):
                starts = rows.loc[rows["prediction"] == label, "start_s"].to_numpy()
                spans = np.c_[starts, np.full(len(starts), seconds)] / per
                axes.broken_barh(spans, (lane - 0.4, 0.8), color=shade, linewidth=0.4)
            axes.set_yticks(range(len(lanes)), labels)
            axes.set(xlim=(0, length / per), ylim=(len(lanes) - 0.5, -0.5), xlabel=unit)
            axes.set_title(shorten(name, 80), loc="left")
            axes.grid(axis="y")

    title = f"{target.name if target else 'cluster'} in windows of {seconds:.3g} s"
    title += ", alarms in orange" if alarm else ""
    title += (
        f" (the first {len(shown)} of {len(records)} records)" if len(shown) < len(records) else ""
    )
    return Chart(title, draw, width=2 * WIDTH, height=panel * len(shown)).png()
