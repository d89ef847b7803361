"""Resampling and Fourier filtering of signals that run along the last axis."""

from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
from scipy import fft
from scipy.signal import resample_poly

RATE = 250  # Hz; every signal is analysed at this rate
ECG_BAND = (0.5, 40.0)  # Hz; without breathing drift and mains hum


def check_rate(rate: Any) -> float:
    # Below 50 Hz no QRS complex survives, so such a value is a slip, such as kHz or a period.
    if not isinstance(rate, Real) or not 50 <= float(rate) <= 100_000:
        raise ValueError(
            "sampling_rate must be the signal's samples per second, from 50 to 100000; "
            f"got {rate!r}. It is never guessed: on the command line, set data.sampling_rate."
        )
    return float(rate)


def bridge_gaps(signals: np.ndarray) -> np.ndarray:
    """Copy `signals`, with straight lines in place of samples that are not finite."""
    bridged = np.array(signals, dtype=np.float64, order="C")
    rows = np.atleast_2d(bridged)
    known = np.isfinite(rows)
    for row in np.flatnonzero(~known.all(axis=1)):
        at = np.flatnonzero(known[row])
        rows[row] = np.interp(np.arange(rows.shape[1]), at, rows[row, at]) if at.size else 0.0
    return bridged


def resample(signals: np.ndarray, rate: float, new_rate: float) -> np.ndarray:
    """Resample without aliasing. Gaps keep their place and length."""
    ratio = Fraction(check_rate(new_rate) / check_rate(rate)).limit_denominator(2000)
    if ratio == 1 or signals.size == 0:
        return signals
    bridged = bridge_gaps(signals)
    # The polyphase filter would turn an offset into ripple.
    offset = bridged[..., :1]
    resampled = offset + resample_poly(
        bridged - offset, ratio.numerator, ratio.denominator, axis=-1, padtype="edge"
    )
    source = np.arange(resampled.shape[-1]) * ratio.denominator // ratio.numerator
    resampled[~np.isfinite(signals[..., source])] = np.nan
    return resampled


def fourier_filter(signals: np.ndarray, *bands: tuple[float, float]) -> list[np.ndarray]:
    """Keep each (low, high) band in Hz of gap-free signals at `RATE`, without shifting them."""
    length = signals.shape[-1]
    # The cosine transform is the Fourier transform of the mirrored signal, so the two ends of a
    # fragment do not ring into each other. Soft band edges keep a QRS from ringing into a P.
    padding = [(0, 0)] * (signals.ndim - 1) + [(0, fft.next_fast_len(length, True) - length)]
    spectrum = fft.dct(np.pad(signals, padding, mode="symmetric"))
    hertz = np.arange(spectrum.shape[-1]) * RATE / (2 * spectrum.shape[-1])
    gains = (hertz**4 / (hertz**4 + low**4) * 0.5 ** ((hertz / high) ** 4) for low, high in bands)
    return [np.ascontiguousarray(fft.idct(spectrum * gain)[..., :length]) for gain in gains]
