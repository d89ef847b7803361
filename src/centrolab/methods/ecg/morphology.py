"""Features of the beats: their timing and likeness, and the paper's five groups of waves."""

import numpy as np

from centrolab.methods.ecg import waves as mark
from centrolab.methods.ecg.beats import Traces, find_beats
from centrolab.methods.ecg.filtering import RATE
from centrolab.methods.ecg.rhythm import TINY, Columns, named, standardized

SHAPE_MS = (-240, -160, -100, -60, -32, 0, 32, 60, 100, 160, 220, 300, 380)
AROUND_QRS = np.arange(-24, 25)
AROUND_BEAT = np.arange(-30, 71, 2)


class _Beats:
    """The beats of all rows in one list, with summaries by row that skip missing values."""

    def __init__(self, traces: Traces) -> None:
        self.clean = traces.clean
        found = [find_beats(*views) for views in zip(*traces[1:], strict=True)]
        self.row = np.repeat(np.arange(len(found)), [len(beats) for beats in found])
        self.at = np.concatenate(found)
        self.has_waves = traces.stands_out(self.row, self.at)
        marks = np.vstack([mark.mark_waves(*pair) for pair in zip(self.clean, found, strict=True)])
        self.marks = np.where(marks == mark.ABSENT, np.nan, marks)

    def around(self, positions: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        at = np.nan_to_num(positions).astype(int)[:, None] + offsets
        values = self.clean[self.row[:, None], at.clip(0, self.clean.shape[1] - 1)]
        return np.where(np.isnan(positions)[:, None], np.nan, values)

    def value(self, positions: np.ndarray) -> np.ndarray:
        return self.around(positions, np.arange(1))[:, 0]

    def shifted(self, values: np.ndarray, by: int) -> np.ndarray:
        """The values of the beat `by` places later in the same row."""
        other = np.arange(len(self.row)) + by
        inside = other.clip(0, len(self.row) - 1)
        shifted = values[inside].astype(float)
        shifted[(other != inside) | (self.row[inside] != self.row)] = np.nan
        return shifted

    def mean(self, values: np.ndarray) -> np.ndarray:
        known = ~np.isnan(values)
        rows, size = self.row[known], len(self.clean)
        counts = np.bincount(rows, minlength=size)
        return np.bincount(rows, values[known], size) / np.where(counts, counts, np.nan)

    def extreme(self, pick: np.ufunc, values: np.ndarray) -> np.ndarray:
        extremes = np.full(len(self.clean), np.nan)
        pick.at(extremes, self.row, values)
        return extremes

    def summary(self, name: str, values: np.ndarray) -> Columns:
        low, high = self.extreme(np.fmin, values), self.extreme(np.fmax, values)
        return named(
            name, {"mean": self.mean(values), "min": low, "max": high, "range": high - low}
        )


def beat_features(traces: Traces) -> Columns:
    beats = _Beats(traces)
    contrast = np.log((traces.crest + TINY) / (traces.floor + TINY)).mean(axis=1)
    return named("beat", {"contrast": contrast, **_deflections(beats)}) | _waves(beats)


def _deflections(beats: _Beats) -> Columns:
    """Timing and shape of the steep deflections, whether or not they are QRS complexes."""
    core, whole = beats.around(beats.at, AROUND_QRS), beats.around(beats.at, AROUND_BEAT)
    size = np.ptp(whole, axis=1) + TINY
    slope = np.diff(core, axis=1)
    cycle = np.log((beats.shifted(beats.at, 1) - beats.at).clip(1) / RATE)
    change = beats.shifted(cycle, 1) - cycle
    bluntness = np.log(whole.std(axis=1) / (slope.std(axis=1) + TINY) + TINY)

    shape = standardized(whole)
    likeness = {by: (shape * beats.shifted(shape, by)).mean(axis=1) for by in (-2, -1, 1, 2)}
    closest = np.fmax.reduce(list(likeness.values()))
    # Straight lines through correlations near 1 would hide the difference between 0.9 and 0.99.
    unlike = {by: np.log(1.005 - value) for by, value in likeness.items()}
    sharpest = beats.extreme(np.fmin, bluntness)[beats.row]
    columns = {
        "rate_hz": np.bincount(beats.row, minlength=len(beats.clean)) * RATE / beats.clean.shape[1],
        **beats.summary("cycle", cycle),
        "irregularity": np.log(beats.mean(np.abs(change)) + 0.01),
        "greatest_lengthening": beats.extreme(np.fmax, change),
        "greatest_shortening": beats.extreme(np.fmin, change),
        **beats.summary("size", np.log(size)),
        **beats.summary("bluntness", bluntness),
        **beats.summary("steepness", np.log(np.abs(slope).max(axis=1) / size + TINY)),
        **beats.summary("unlike_next", unlike[1]),
        **beats.summary("unlike_any", np.log(1.005 - closest)),
        "unlike_second_next": beats.mean(unlike[2]),
        "alternation": beats.mean(unlike[1] - unlike[2]),
        "share_blunter": beats.mean(bluntness > sharpest + 0.35),
        "share_unlike_next": beats.mean(np.where(np.isnan(unlike[1]), np.nan, likeness[1] < 0.75)),
    }
    outline = beats.around(beats.at, np.array(SHAPE_MS) * RATE // 1000) / size[:, None]
    for milliseconds, values in zip(SHAPE_MS, outline.T, strict=True):
        columns[f"shape_{milliseconds}ms".replace("-", "minus_")] = beats.mean(values)
    return columns


def _waves(beats: _Beats) -> Columns:
    """Durations are in seconds, and heights are shares of the QRS complex's height."""
    marks = np.where(beats.has_waves[:, None], beats.marks, np.nan).T
    level = [beats.value(positions) for positions in marks]
    core = beats.around(marks[mark.QRS], AROUND_QRS)
    height = np.ptp(core, axis=1) + TINY
    # Heights are signed against the beat's own complex, so a discordant T wave is negative.
    baseline = level[mark.QRS_ON]
    scale = np.where(core.max(axis=1) - baseline > baseline - core.min(axis=1), height, -height)

    def seconds(start: int, stop: int) -> np.ndarray:
        return (marks[stop] - marks[start]) / RATE

    def present(wave: int) -> np.ndarray:
        return np.where(beats.has_waves, ~np.isnan(marks[wave]), np.nan)

    after_j = beats.value(marks[mark.QRS_OFF] + 15)
    cycle = (marks[mark.QRS] - beats.shifted(marks[mark.QRS], -1)).clip(1) / RATE
    per_beat = {
        "p_share": present(mark.P),
        "p_duration": seconds(mark.P_ON, mark.P_OFF),
        "p_height": np.abs(level[mark.P] - (level[mark.P_ON] + level[mark.P_OFF]) / 2) / height,
        "pr_interval": seconds(mark.P_ON, mark.QRS_ON),
        "pr_segment": seconds(mark.P_OFF, mark.QRS_ON),
        "pr_level": (baseline - level[mark.P_ON]) / scale,
        "qrs_rise": seconds(mark.QRS_ON, mark.QRS),
        "qrs_balance": (core.max(axis=1) - baseline) / height,
        "st_duration": seconds(mark.QRS_OFF, mark.T_ON),
        "st_j_level": (level[mark.QRS_OFF] - baseline) / scale,
        "st_level": (after_j - baseline) / scale,
        "st_slope": (after_j - level[mark.QRS_OFF]) / scale,
        "t_share": present(mark.T),
        "t_duration": seconds(mark.T_ON, mark.T_OFF),
        "t_peak_to_end": seconds(mark.T, mark.T_OFF),
        "t_qt": seconds(mark.QRS_ON, mark.T_OFF),
        "t_qt_corrected": seconds(mark.QRS_ON, mark.T_OFF) / np.sqrt(cycle),
    }
    return {
        **{name: beats.mean(values) for name, values in per_beat.items()},
        **beats.summary("qrs_duration", seconds(mark.QRS_ON, mark.QRS_OFF)),
        **beats.summary("qrs_height", np.log(height)),
        **beats.summary("t_height", (level[mark.T] - baseline) / scale),
    }
