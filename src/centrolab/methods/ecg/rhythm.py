"""Features that need no beats, and so describe flutter and fibrillation too.

Each function takes filtered signals of one length, one per row, and returns named columns.
"""

from itertools import pairwise

import numpy as np
from scipy import fft

from centrolab.methods.ecg.filtering import RATE, fourier_filter

Columns = dict[str, np.ndarray]

SPECTRUM_EDGES = (0.5, 1.2, 1.8, 2.4, 3, 3.6, 4.3, 5, 6, 7, 8.5, 10, 12, 15, 19, 24, 30, 40)
OCTAVES = ((1, 3), (3, 6), (6, 12), (12, 24), (24, 48))
PULSE_EDGES = (0.3, 0.9, 1.5, 2.2, 3.2, 4.5, 8)
PATTERN_STEPS = (1, 2, 4, 8, 16, 28)
TINY = 1e-12


def rhythm_features(clean: np.ndarray, envelope: np.ndarray) -> Columns:
    (smooth,) = fourier_filter(clean, (1, 12))
    columns = {
        **named("spectrum", _spectrum(clean)),
        **named("autocorrelation", _autocorrelation(clean)),
        **named("envelope_autocorrelation", _autocorrelation(envelope)),
        **named("oscillation", _oscillation(smooth)),
        **named("complexity", _complexity(clean)),
        **named("pattern", _patterns(clean)),
        **named("amplitude", _distribution(clean)),
        **named("slope", _distribution(np.diff(fourier_filter(clean, (0.5, 20))[0]))),
        **named("slow_slope", _distribution(np.diff(smooth))),
    }
    for (low, high), band in zip(OCTAVES, fourier_filter(clean, *OCTAVES), strict=True):
        columns |= named(f"band_{low}_{high}hz", _bursts(band))
    return columns


def named(prefix: str, columns: Columns) -> Columns:
    return {f"{prefix}_{name}": column for name, column in columns.items()}


def standardized(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=-1, keepdims=True)
    return centred / (np.sqrt((centred * centred).mean(axis=-1, keepdims=True)) + TINY)


def _quantiles(rows: np.ndarray, *shares: float) -> np.ndarray:
    return np.sort(rows)[:, [round(share * (rows.shape[1] - 1)) for share in shares]].T


def _variation(rows: np.ndarray) -> np.ndarray:
    return rows.std(axis=1) / (np.abs(rows.mean(axis=1)) + TINY)


def _power(rows: np.ndarray, rate: float, top: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies up to `top`, and the share of the power at each."""
    length = rows.shape[1]
    size = fft.next_fast_len(2 * length, True)
    hertz = fft.rfftfreq(size, 1 / rate)
    hertz = hertz[hertz <= top]
    tapered = standardized(rows) * np.hamming(length) ** 0.5
    power = np.abs(fft.rfft(tapered, size)[:, : len(hertz)]) ** 2 + TINY
    return hertz, power / power.sum(axis=1, keepdims=True)


def _band_shares(hertz: np.ndarray, power: np.ndarray, edges: tuple[float, ...]) -> Columns:
    return {
        f"{low:g}_{high:g}hz": np.log(power[:, (hertz >= low) & (hertz < high)].sum(axis=1))
        for low, high in pairwise(edges)
    }


def _spectrum(clean: np.ndarray) -> Columns:
    hertz, power = _power(clean, RATE, SPECTRUM_EDGES[-1])
    peak = hertz[(power * (hertz > 0.7)).argmax(axis=1)]
    centroid = (power * hertz).sum(axis=1)
    cumulative = power.cumsum(axis=1)
    columns = _band_shares(hertz, power, SPECTRUM_EDGES) | {
        "peak_hz": peak,
        "centroid_hz": centroid,
        "spread_hz": np.sqrt((power * (hertz - centroid[:, None]) ** 2).sum(axis=1)),
        "entropy": -(power * np.log(power / hertz[1])).sum(axis=1),
        "below_peak": (power * (hertz < 0.7 * peak[:, None])).sum(axis=1),
    }
    for percent in (10, 25, 50, 75, 90):
        columns[f"edge_{percent}_hz"] = hertz[(cumulative >= percent / 100).argmax(axis=1)]
    for multiple in (1, 1.5, 2, 3):
        near = np.abs(hertz - multiple * peak[:, None]) < 0.45
        columns[f"harmonic_{multiple}"] = np.log((power * near).sum(axis=1) + 1e-5)
    return columns


def _autocorrelation(rows: np.ndarray) -> Columns:
    length = rows.shape[1]
    lags = np.arange(min(int(0.6 * length), 2 * RATE))
    size = fft.next_fast_len(length + len(lags), True)
    biased = fft.irfft(np.abs(fft.rfft(standardized(rows), size)) ** 2, size)[:, lags] / length
    unbiased = biased * length / (length - lags)
    past_zero = np.maximum.accumulate(biased < 0, axis=1)
    period = np.where(past_zero & (lags >= 25), biased, -1).argmax(axis=1)
    every = np.arange(len(rows))
    columns = {
        "zero_s": np.log((~past_zero).sum(axis=1) / RATE + TINY),
        "period_s": np.log(np.maximum(period, 25) / RATE),
        "at_period": unbiased[every, period],
        "at_half_period": unbiased[every, period // 2],
        "trough": biased.min(axis=1),
        "late_strength": unbiased[:, len(lags) // 2 :].std(axis=1),
    }
    for start, stop in pairwise((30, 55, 75, 100, 130, 170, 230, 300)):
        columns[f"peak_{start * 4}_{stop * 4}ms"] = unbiased[:, start:stop].max(axis=1)
    return columns


def _analytic(rows: np.ndarray) -> np.ndarray:
    """The analytic signal at a quarter of the rate, from the mirrored rows."""
    length = rows.shape[1]
    size = 4 * fft.next_fast_len((length + RATE) // 4 + 1)
    mirrored = np.pad(rows, [(0, 0), (RATE // 2 - 1, size - length - RATE // 2 + 1)], "symmetric")
    return fft.ifft(fft.rfft(mirrored)[:, : size // 4])[:, RATE // 8 :][:, : length // 4]


def _oscillation(smooth: np.ndarray) -> Columns:
    """Flutter is a steady sine wave, torsade waxes and wanes, and fibrillation wanders."""
    analytic = _analytic(standardized(smooth))
    size = np.abs(analytic)
    turn = analytic[:, 1:] * analytic[:, :-1].conj()
    hertz = np.angle(turn) * RATE / 4 / (2 * np.pi)
    low, middle, high = _quantiles(hertz, 0.15, 0.5, 0.85)
    parts = np.array_split(np.arange(turn.shape[1]), 5)
    part_size = np.column_stack([size[:, part].mean(axis=1) for part in parts]) + TINY
    part_peak = np.column_stack([size[:, part].max(axis=1) for part in parts]) + TINY
    part_hertz = np.column_stack([np.angle(turn[:, part].sum(axis=1)) for part in parts])
    part_hertz *= RATE / 4 / (2 * np.pi)
    phase = analytic / (size + TINY)
    return {
        "mean_hz": hertz.mean(axis=1),
        "low_hz": low,
        "median_hz": middle,
        "high_hz": high,
        "slowest_part_hz": part_hertz.min(axis=1),
        "fastest_part_hz": part_hertz.max(axis=1),
        "rate_variation": np.minimum(_variation(part_hertz), 2),
        "size_variation": _variation(size),
        "swell": np.log(part_size.max(axis=1) / part_size.min(axis=1)),
        "peak_swell": _variation(part_peak),
        "swell_roughness": np.abs(np.diff(np.log(part_size), 2)).mean(axis=1),
        "trend": np.log(part_size[:, -2:].sum(axis=1) / part_size[:, :2].sum(axis=1)),
        "asymmetry": np.abs((size**2 * phase).mean(axis=1)) / ((size**2).mean(axis=1) + TINY),
        "phase_bias": np.abs(phase.mean(axis=1)),
    }


def _complexity(clean: np.ndarray) -> Columns:
    signal = standardized(clean)
    columns = {}
    for step in (2, 6, 15):
        change = signal[:, step:] - signal[:, :-step]
        rising = change > 0
        pattern = rising[:, : -2 * step] + 2 * rising[:, step:-step] + 4 * rising[:, 2 * step :]
        shares = np.column_stack([(pattern == code).mean(axis=1) for code in range(8)])
        columns[f"entropy_{4 * step}ms"] = -(shares * np.log(shares + TINY)).sum(axis=1)
        columns[f"path_{4 * step}ms"] = np.log(np.abs(change).mean(axis=1) + TINY)
        columns[f"still_{4 * step}ms"] = (np.abs(change) < 0.04 * step**0.7).mean(axis=1)
    for name, level in (("low", -0.7), ("middle", 0.0), ("high", 1.0)):
        columns[f"{name}_crossings_hz"] = np.diff(signal > level).mean(axis=1) * RATE / 2
    return columns


def _patterns(clean: np.ndarray) -> Columns:
    """How often each of 16 local shapes occurs, in windows of six widths.

    A shape is the signs of the window's first four cosine coefficients, written as four bits.
    """
    cosines = fft.dct(np.eye(8))[:, 1:5]
    bands = fourier_filter(clean, *((0.5, min(40, 120 / step)) for step in PATTERN_STEPS))
    columns = {}
    for step, band in zip(PATTERN_STEPS, bands, strict=True):
        windows = np.lib.stride_tricks.sliding_window_view(band, 7 * step + 1, axis=1)
        shapes = (windows[:, ::2, ::step] @ cosines > TINY) @ (8, 4, 2, 1)
        slots = shapes + 16 * np.arange(len(clean))[:, None]
        counts = np.bincount(slots.ravel(), minlength=16 * len(clean)).reshape(-1, 16)
        for shape, column in enumerate(np.sqrt(counts / shapes.shape[1]).T):
            columns[f"{32 * step}ms_{shape:04b}"] = column
    return columns


def _distribution(rows: np.ndarray) -> Columns:
    values = standardized(rows)
    squares = values * values
    percents = (1, 10, 25, 50, 75, 90, 99)
    quantiles = _quantiles(values, *(percent / 100 for percent in percents))
    return {
        "skewness": (squares * values).mean(axis=1),
        "kurtosis": np.log((squares * squares).mean(axis=1) + TINY),
        **{f"p{percent}": column for percent, column in zip(percents, quantiles, strict=True)},
    }


def _bursts(band: np.ndarray) -> Columns:
    """How the energy in one band comes and goes: in bursts for beats, evenly in fibrillation."""
    size = np.abs(_analytic(standardized(band)))
    low, middle, high = _quantiles(size, 0.2, 0.5, 0.98) + TINY
    return {
        "variation": _variation(size),
        "floor": np.log(low / high),
        "median": np.log(middle / high),
        **named("pulse", _band_shares(*_power(size, RATE / 4, PULSE_EDGES[-1]), PULSE_EDGES)),
    }
