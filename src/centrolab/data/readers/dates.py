"""Dates and times in the common spellings. Those with a time zone are converted to UTC."""

import re

import pandas as pd
import pyarrow as pa

from centrolab.data.readers.text import map_distinct

TIMESTAMP = pa.timestamp("us")
ISO = "ISO8601"
_DAYS = {
    r"\d{4}/\d\d?/\d\d?": ("%Y/%m/%d",),
    r"\d{4}\.\d\d\.\d\d": ("%Y.%m.%d",),
    r"\d\d?/\d\d?/\d{4}": ("%d/%m/%Y", "%m/%d/%Y"),
    r"\d\d?/\d\d?/\d\d": ("%d/%m/%y", "%m/%d/%y", "%y/%m/%d"),
    r"\d\d?-\d\d?-\d{4}": ("%d-%m-%Y", "%m-%d-%Y"),
    r"\d\d?\.\d\d?\.\d{4}": ("%d.%m.%Y",),
    r"\d\d? [A-Za-z]{3,9} \d{4}": ("%d %b %Y", "%d %B %Y"),
    r"\d\d?-[A-Za-z]{3}-\d{4}": ("%d-%b-%Y",),
    r"\d\d?-[A-Za-z]{3}-\d\d": ("%d-%b-%y",),
    r"[A-Za-z]{3,9} \d\d?, \d{4}": ("%b %d, %Y", "%B %d, %Y"),
}
_TIMES = {
    "": "",
    r" \d\d?:\d\d": " %H:%M",
    r" \d\d?:\d\d:\d\d": " %H:%M:%S",
    r" \d\d?:\d\d [AaPp][Mm]": " %I:%M %p",
    r" \d\d?:\d\d:\d\d [AaPp][Mm]": " %I:%M:%S %p",
}


def possible_formats(cell: str) -> list[str]:
    if re.match(r"\d{4}-\d\d?-\d\d?($|[T ]\d)", cell):
        return [ISO]
    return [
        day + time
        for day_pattern, days in _DAYS.items()
        if re.match(day_pattern, cell)
        for time_pattern, time in _TIMES.items()
        if re.fullmatch(day_pattern + time_pattern, cell)
        for day in days
    ]


def to_dates(cells: pa.Array, date_format: str = ISO) -> pa.Array:
    """Read cells that are `without_gaps`; one that does not fit the format becomes null."""
    if pa.types.is_timestamp(cells.type):
        return cells.cast(TIMESTAMP, safe=False)
    if date_format == ISO:
        for kind in (TIMESTAMP, pa.timestamp("us", "UTC")):
            try:
                cells[:1].cast(kind)  # a cast that fails is slow to give up
                return cells.cast(kind).cast(TIMESTAMP)
            except pa.ArrowInvalid:
                continue

    def parse(texts: pa.Array) -> pa.Array:
        dates = pd.to_datetime(texts.to_pandas(), format=date_format, errors="coerce", utc=True)
        return pa.array(dates).cast(TIMESTAMP, safe=False)

    return map_distinct(cells, parse)
