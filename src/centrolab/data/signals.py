"""WFDB recordings as tables with one window of samples in each row."""

import logging
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from centrolab.errors import UserError, missing_extra, nearest

logger = logging.getLogger(__name__)

# Tables hold 200 units per mV, as PhysioNet's ECG fragment database does.
TABLE_UNITS_PER = {"v": 200_000.0, "mv": 200.0, "uv": 0.2, "μv": 0.2}


def is_record(path: str | Path) -> bool:
    """Whether `path` is a WFDB header or a folder with one at any depth."""
    path = Path(path)
    return any(path.rglob("*.hea")) if path.is_dir() else path.suffix == ".hea"


def read_records(
    path: str | Path, *, sampling_rate: float, window: int, lead: str | int | None = None
) -> pd.DataFrame:
    """Cut one lead of a record, or of each record in a folder, into rows of `window` samples.

    The columns are `record`, `start_s`, for a folder `folder` (the top-level subfolder that holds
    the record), then `s0`, `s1`, ... at `sampling_rate`, with 200 units per mV and NaN in gaps.
    The last window ends with the recording, so it may overlap the one before; a record shorter
    than a window is padded with NaN. `lead` is a name or a position from 0, by default the first
    signal that is measured in volts.
    """
    path = Path(path)
    if window < 1:
        raise UserError(f"The window must be at least 1 sample long; got {window!r}.")
    headers = sorted(path.rglob("*.hea")) if path.is_dir() else [path]
    if not headers or not headers[0].is_file():
        raise UserError(f"No WFDB record at {path}. Give a .hea file or a folder that holds some.")

    blocks, origins = [], []
    for header in _without_segments(headers):
        signal = _resample(*_read_lead(header, lead), sampling_rate, source=str(header))
        starts, windows = _cut(signal, window)
        name = (header.relative_to(path) if path.is_dir() else Path(header.name)).with_suffix("")
        folder = name.parts[0] if len(name.parts) > 1 else None
        origins += [(name.as_posix(), start / sampling_rate, folder) for start in starts]
        blocks.append(windows)
    table = pd.DataFrame(origins, columns=["record", "start_s", "folder"])
    logger.info(
        "Cut %d record(s) into %d windows of %.3g s at %g Hz.",
        *(len(blocks), len(table), window / sampling_rate, sampling_rate),
    )
    if not path.is_dir():
        table = table.drop(columns="folder")
    return pd.concat([table, _sample_table(np.vstack(blocks))], axis=1)


def sample_columns(columns: Any) -> list[str]:
    """The names `s0`, `s1`, ... among `columns`, in time order."""
    names = [name for name in columns if re.fullmatch(r"s\d+", str(name))]
    return sorted(names, key=lambda name: int(name[1:]))


def resample_fragments(table: pd.DataFrame, *, rate: float, new_rate: float) -> pd.DataFrame:
    """Resample the columns `s0`, `s1`, ... of each row, and keep the others in front of them."""
    columns = sample_columns(table.columns)
    if not columns:
        raise UserError("The table has no sample columns. Name them s0, s1, ... in time order.")
    samples = table[columns].to_numpy(dtype=np.float64, na_value=np.nan)
    resampled = _sample_table(_resample(samples, rate, new_rate, source="the table"))
    return pd.concat([table.drop(columns=columns), resampled.set_axis(table.index)], axis=1)


def _sample_table(samples: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(samples).add_prefix("s")


def _resample(signals: np.ndarray, rate: float, new_rate: float, *, source: str) -> np.ndarray:
    # Imported here so that asking `is_record` of a plain table does not load numba and LightGBM.
    from centrolab.methods.ecg.filtering import resample

    try:
        return resample(signals, rate, new_rate)
    except ValueError as error:
        raise UserError(f"Cannot resample {source}: {error}") from error


def _cut(signal: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    signal = np.pad(signal, (0, max(window - len(signal), 0)), constant_values=np.nan)
    starts = np.minimum(np.arange(0, len(signal), window), len(signal) - window)
    return starts, np.lib.stride_tricks.sliding_window_view(signal, window)[starts]


def _wfdb() -> Any:
    try:
        import wfdb
    except ImportError:
        raise missing_extra("ecg", "Reading WFDB records") from None
    return wfdb


def _without_segments(headers: list[Path]) -> list[Path]:
    """Leave out the parts of multi-segment records, which would otherwise be read twice."""
    segments = {
        header.with_name(f"{segment.name}.hea")
        for header in headers
        for segment in getattr(_read_header(header), "segments", ())
    }
    return [header for header in headers if header not in segments]


def _read_header(header: Path) -> Any:
    wfdb = _wfdb()
    try:
        parsed = wfdb.read_header(header.absolute())
    except (OSError, ValueError, IndexError) as error:
        raise UserError(f"{header} is not a WFDB header: {error}") from error
    # wfdb fills in 250 Hz without a word, so only the text tells whether the rate was stated.
    text = header.read_text(encoding="utf-8-sig", errors="replace")
    first_line = wfdb.io.header.parse_header_content(text)[0][0]
    is_json = first_line.startswith("{")
    if not ('"sampling_frequency"' in text if is_json else len(first_line.split()) > 2):
        raise UserError(
            f"{header} states no sampling rate. Add it in Hz as the third field of the first line."
        )
    return parsed


def _read_lead(header: Path, lead: str | int | None) -> tuple[np.ndarray, float]:
    wfdb = _wfdb()
    try:
        record = wfdb.read_record(header.absolute(), layout="uniform")
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot read the samples of {header}: {error}\n"
            "Check that its signal file is beside it and complete."
        ) from error
    channels = record.metadata.signals
    names = [str(channel.name) for channel in channels]
    scales = [TABLE_UNITS_PER.get(str(channel.units).casefold()) for channel in channels]
    position = _find_lead(header, names, lead) if lead is not None else None
    for candidate, scale in enumerate(scales):
        if scale and position in (None, candidate):
            return record.signals.values[:, candidate] * scale, record.metadata.fs
    found = ", ".join(f"{channel.name!r} in {channel.units}" for channel in channels)
    raise UserError(f"An ECG lead must be in V, mV or uV, but {header} has {found}.")


def _find_lead(header: Path, names: list[str], lead: str | int) -> int:
    for spellings in ([name.casefold() for name in names], [str(i) for i in range(len(names))]):
        if str(lead).casefold() in spellings:
            return spellings.index(str(lead).casefold())
    raise UserError(
        f"{header} has no lead {lead!r}. Give a name such as {nearest(str(lead), names)} "
        f"or a position from 0 to {len(names) - 1}."
    )
