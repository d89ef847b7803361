"""Deciding which part of a fragment, if any, can be graded."""

import numpy as np
from scipy import ndimage

from centrolab.methods.ecg.filtering import ECG_BAND, RATE, bridge_gaps, fourier_filter, resample

SHORTEST_S = 2.0
LONGEST_BRIDGE_S = 0.04  # a longer gap could hide a QRS complex
LONGEST_FLAT_S = 1.5
MOST_MISSING = 1 / 3
MOST_CLIPPED = 0.2
MOST_HISS = 0.25  # share of the power above 20 Hz; white noise has 0.3 to 0.5
LEAST_BRISK = 0.1  # share of the power above 2 Hz
LEAST_ELSEWHERE = 0.05  # height of the second deflection against the tallest


def usable_stretches(X: np.ndarray, rate: float) -> list[tuple[np.ndarray, np.ndarray]]:
    """The usable rows, grouped by length: their positions in `X`, and their signals at `RATE`."""
    spans = np.tile([0, X.shape[1]], (len(X), 1))
    known = np.isfinite(X)
    for row in np.flatnonzero(~known.all(axis=1)):
        spans[row] = _longest_span(known[row], int(LONGEST_BRIDGE_S * rate))
    lengths = spans[:, 1] - spans[:, 0]
    stretches = []
    for length in np.unique(lengths[lengths >= SHORTEST_S * rate]):
        rows = np.flatnonzero(lengths == length)
        part = rows[:, None], spans[rows, :1] + np.arange(length)
        raw = unit_range(bridge_gaps(X[part]))
        signals = resample(raw, rate, RATE)
        is_usable = (
            (known[part].sum(axis=1) >= (1 - MOST_MISSING) * X.shape[1])
            & ~_is_flat(raw, rate)
            & ~_is_clipped(raw)
            & ~_is_artefact(signals)
        )
        if is_usable.any():
            stretches.append((rows[is_usable], signals[is_usable]))
    return stretches


def unit_range(signals: np.ndarray) -> np.ndarray:
    """Each row stretched over 0 to 1, so that nothing later depends on units or offset."""
    halves = signals / 2  # the range of two finite numbers can overflow
    span = np.ptp(halves, axis=1, keepdims=True)
    return (halves - halves.min(axis=1, keepdims=True)) / np.where(span > 0, span, 1)


def _longest_span(known: np.ndarray, longest_bridge: int) -> tuple[int, int]:
    at = np.flatnonzero(known)
    if not at.size:
        return 0, 0
    runs = np.split(at, np.flatnonzero(np.diff(at) > longest_bridge + 1) + 1)
    longest = max(runs, key=len)
    return longest[0], longest[-1] + 1


def _is_flat(raw: np.ndarray, rate: float) -> np.ndarray:
    """A loose lead and a standstill look alike, and neither may pass for a calm rhythm."""
    moves = np.abs(np.diff(raw)) > 1e-9
    return ~ndimage.maximum_filter1d(moves, int(LONGEST_FLAT_S * rate), mode="wrap").all(axis=1)


def _is_clipped(raw: np.ndarray) -> np.ndarray:
    return ((raw == 0) | (raw == 1)).mean(axis=1) > MOST_CLIPPED


def _is_artefact(signals: np.ndarray) -> np.ndarray:
    """Whether a signal is mostly hiss or drift, or one jolt with nothing around it."""
    clean, hiss, brisk, sharp = fourier_filter(signals, ECG_BAND, (20, 45), (2, 40), (5, 25))
    energy = ndimage.uniform_filter1d(sharp * sharp, RATE // 10)
    elsewhere = np.abs(np.arange(energy.shape[1]) - energy.argmax(axis=1)[:, None]) > 0.36 * RATE
    second = (energy * elsewhere).max(axis=1)
    # Sharp beats can be graded under heavy drift or hum; a faint ripple there may be a standstill.
    has_beats = second > 25 * np.median(energy, axis=1)
    least = np.where(has_beats, 1e-3, LEAST_BRISK) * signals.var(axis=1)
    return (
        (hiss.var(axis=1) > MOST_HISS * clean.var(axis=1))
        | (brisk.var(axis=1) < np.maximum(least, LEAST_BRISK * clean.var(axis=1)))
        | (second < LEAST_ELSEWHERE**2 * energy.max(axis=1))
    )
