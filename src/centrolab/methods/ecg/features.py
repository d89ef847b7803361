"""Rows of ECG samples in, named features out."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.ecg.beats import find_beats, trace
from centrolab.methods.ecg.filtering import (
    ECG_BAND,
    RATE,
    bridge_gaps,
    check_rate,
    fourier_filter,
    resample,
)
from centrolab.methods.ecg.morphology import beat_features
from centrolab.methods.ecg.quality import unit_range, usable_stretches
from centrolab.methods.ecg.rhythm import Columns, rhythm_features
from centrolab.methods.ecg.waves import ABSENT, MARKS, mark_waves

BLOCK_SAMPLES = 100_000  # rows are taken in blocks that fit the processor's cache
MOST_SHOWN = 6


class ECGFeatures(TransformerMixin, BaseEstimator):
    """Describe single-lead ECG fragments, one per row, by their waves and rhythm.

    After Li, Hong and Hu, "Analysis of Arrhythmia Features based on LightGBM and Kmeans Feature
    Extraction" (2023). Nothing is learned, and no feature depends on the signal's units, offset or
    polarity. Wave features are NaN where there are no waves; an unusable row is NaN throughout.

    Parameters
    ----------
    sampling_rate : float
        Samples per second. It is never guessed.

    Examples
    --------
    >>> import numpy as np
    >>> pulses = np.exp(-(((np.arange(1000) % 200 - 100) / 4) ** 2))
    >>> signal = pulses + 0.02 * np.sin(np.arange(1000) / 30)
    >>> ECGFeatures(250).delineate(signal)["qrs"].tolist()
    [100, 300, 500, 700, 900]
    >>> ECGFeatures(250).usable([signal, np.zeros(1000)]).tolist()
    [True, False]
    """

    def __init__(self, sampling_rate: float) -> None:
        self.sampling_rate = sampling_rate

    def fit(self, X: Any, y: Any = None) -> Self:
        self._samples(X, reset=True)
        return self

    def transform(self, X: Any) -> np.ndarray:
        samples = self._samples(X, reset=False)
        features = np.full((len(samples), len(_feature_names())), np.nan)
        for rows, signals in self._stretches(samples):
            features[rows] = np.column_stack(list(_describe(signals).values()))
        return features

    def usable(self, X: Any) -> np.ndarray:
        """Which rows can be graded: not flat, clipped, drowned in noise, too short or gappy."""
        samples = self._samples(X, reset=False)
        is_usable = np.zeros(len(samples), dtype=bool)
        for rows, _ in self._stretches(samples):
            is_usable[rows] = True
        return is_usable

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(_feature_names(), dtype=object)

    def delineate(self, signal: Any) -> dict[str, np.ndarray]:
        """Sample positions of the waves in one signal of any length.

        The keys `p`, `qrs` and `t` hold the peaks. `p_onset`, `p_offset` and so on hold one
        position for each of those peaks. Fibrillation, noise and gaps have no waves.
        """
        rate = check_rate(self.sampling_rate)
        samples = np.asarray(signal, dtype=np.float64)
        if samples.ndim != 1:
            raise ValueError(f"delineate takes one lead as a 1-D array; got shape {samples.shape}.")
        if len(samples) < rate / 5:
            return {name: np.empty(0, dtype=np.int64) for name in MARKS}
        traces = trace(resample(unit_range(bridge_gaps(samples[None])), rate, RATE))
        beats = find_beats(traces.envelope[0], traces.crest[0], traces.floor[0])
        marks = mark_waves(traces.clean[0], beats[traces.stands_out(0, beats)])
        positions = np.rint(marks * rate / RATE).astype(np.int64).clip(0, len(samples) - 1)
        is_seen = (marks != ABSENT) & np.isfinite(samples[positions])
        return {
            name: positions[is_seen[:, MARKS.index(name.partition("_")[0])], column]
            for column, name in enumerate(MARKS)
        }

    def diagnostics(self, training: Training) -> list[Exhibit]:
        """The first usable row of each class, raw and filtered, with its waves marked."""
        samples = self._samples(training.X, reset=False)
        rows = np.flatnonzero(self.usable(training.X))
        y = np.zeros(len(samples)) if training.y is None else training.y
        names = dict(zip(np.unique(y), training.class_names, strict=False))
        labels, firsts = np.unique(y[rows], return_index=True)
        exhibits = []
        for label, row in zip(labels[:MOST_SHOWN], rows[firsts], strict=False):
            traces, marks = self._raw_and_filtered(samples[row])
            level = f" (level {names[label]})" if names else ""
            exhibits.append(
                Exhibit(
                    f"Raw and filtered signal of row {training.row_numbers[row]}{level}",
                    "lines",
                    traces,
                    note="Marks are P, QRS and T peaks." if len(marks) else "It has no waves.",
                    x_label="seconds",
                    marks=marks,
                )
            )
        return exhibits

    def _raw_and_filtered(self, signal: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
        raw = resample(bridge_gaps(signal), self.sampling_rate, RATE)
        (clean,) = fourier_filter(raw, ECG_BAND)
        seconds = np.arange(len(raw)) / RATE
        found = self.delineate(signal)
        times = pd.concat(
            pd.Series(found[wave] / self.sampling_rate, index=[wave.upper()] * len(found[wave]))
            for wave in ("p", "qrs", "t")
        )
        return (
            pd.DataFrame({"raw": raw - raw.mean(), "filtered": clean}, index=seconds),
            times.to_frame("seconds").assign(filtered=np.interp(times, seconds, clean)),
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.allow_nan = True
        return tags

    def _samples(self, X: Any, *, reset: bool) -> np.ndarray:
        check_rate(self.sampling_rate)
        return validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite=False)

    def _stretches(self, samples: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        block = max(BLOCK_SAMPLES // samples.shape[1], 1)
        for start in range(0, len(samples), block):
            for rows, signals in usable_stretches(
                samples[start : start + block], self.sampling_rate
            ):
                yield start + rows, signals


def has_features(features: np.ndarray) -> np.ndarray:
    """False for the rows that `ECGFeatures` left empty."""
    return ~np.isnan(features).all(axis=1)


def _describe(signals: np.ndarray) -> Columns:
    # Turn the sharpest deflections upwards, whichever way round the electrodes were.
    clean, sharp = fourier_filter(signals, ECG_BAND, (2, 40))
    upright = np.where((sharp * sharp * sharp).sum(axis=1, keepdims=True) < 0, -1, 1)
    traces = trace(signals * upright / clean.std(axis=1, keepdims=True))
    return beat_features(traces) | rhythm_features(traces.clean, traces.envelope)


@cache
def _feature_names() -> tuple[str, ...]:
    return tuple(_describe(np.sin(np.arange(2.0 * RATE) / 10)[None]))
