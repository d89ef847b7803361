"""Finding QRS complexes. Lengths are in samples of 4 ms, and no threshold depends on the gain."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from centrolab.methods.compiling import compiled
from centrolab.methods.ecg.filtering import ECG_BAND, fourier_filter

QRS_BAND = (6.0, 25.0)
REFRACTORY = 50  # no two beats are closer
STEP = 25  # the running levels of the envelope are kept at this spacing


class Traces(NamedTuple):
    """Views of equally long signals, one signal per row."""

    clean: np.ndarray
    envelope: np.ndarray  # steepness in the QRS band
    crest: np.ndarray  # the envelope's height at a typical beat nearby, every STEP samples
    floor: np.ndarray  # and its height between beats

    def stands_out(self, row: np.ndarray | int, beats: np.ndarray) -> np.ndarray:
        """Which deflections are QRS complexes, and not a part of flutter, fibrillation or noise."""
        return self.crest[row, beats // STEP] > 4 * self.floor[row, beats // STEP]


def trace(signals: np.ndarray) -> Traces:
    (clean,) = fourier_filter(signals, ECG_BAND)
    (sharp,) = fourier_filter(_without_pacing_spikes(signals), QRS_BAND)
    energy = ndimage.uniform_filter1d(np.gradient(sharp, axis=1) ** 2, 25)
    envelope = np.sqrt(np.maximum(energy, 0))
    tallest = ndimage.maximum_filter1d(envelope, 500)[:, ::STEP]
    return Traces(
        clean,
        envelope,
        crest=_running_percentile(tallest, 35),
        floor=_running_percentile(envelope[:, ::STEP], 25),
    )


def _without_pacing_spikes(signals: np.ndarray) -> np.ndarray:
    # SciPy's one-dimensional median is many times faster than its general one.
    padded = np.pad(signals, [(0, 0), (1, 1)], mode="edge")
    return ndimage.median_filter(padded.ravel(), 3).reshape(padded.shape)[:, 1:-1]


def _running_percentile(steps: np.ndarray, percentile: float) -> np.ndarray:
    span = 81
    if steps.shape[1] <= span:
        return np.repeat(np.percentile(steps, percentile, axis=1, keepdims=True), steps.shape[1], 1)
    return np.array([ndimage.percentile_filter(row, percentile, span) for row in steps])


@compiled
def strongest(values: np.ndarray, start: int, stop: int, sign: float) -> int:
    """The position of the greatest `sign * value` from `start` up to `stop`, within the array."""
    best = min(max(start, 0), len(values) - 1)
    for at in range(best + 1, min(stop, len(values))):
        if sign * values[at] > sign * values[best]:
            best = at
    return best


@compiled
def find_beats(envelope: np.ndarray, crest: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """The centres of the steep deflections that are not a neighbour's P or T wave."""
    beats = np.empty(len(envelope) // REFRACTORY + 1, np.int64)
    count = 0
    for at in range(1, len(envelope) - 1):
        height = envelope[at]
        low = floor[at // STEP]
        if (
            height <= max(envelope[at - 1], 1e-9)
            or height < envelope[at + 1]
            or height < low + 0.25 * (crest[at // STEP] - low)
            or strongest(envelope, at - REFRACTORY, at + REFRACTORY + 1, 1.0) != at
            or height < 0.5 * envelope[strongest(envelope, at - 100, at + 70, 1.0)]
        ):
            continue
        # The centre of steepness lines beats up better than a peak, which can jump from R to S.
        moment = mass = 0.0
        for near in range(max(at - 24, 0), min(at + 25, len(envelope))):
            moment += near * envelope[near] ** 4
            mass += envelope[near] ** 4
        beats[count] = int(moment / mass + 0.5)
        count += 1
    return beats[:count]


@compiled
def qrs_bounds(clean: np.ndarray, centre: int) -> tuple[int, int, int]:
    """Onset, peak and offset of the complex around `centre`."""
    steepest = 0.0
    for at in range(max(centre - 20, 1), min(centre + 21, len(clean))):
        steepest = max(steepest, abs(clean[at] - clean[at - 1]))
    onset = _edge(clean, centre, -1, steepest, 0.07)
    offset = _edge(clean, centre, 1, steepest, 0.09)
    high = strongest(clean, onset, offset + 1, 1.0)
    low = strongest(clean, onset, offset + 1, -1.0)
    # The R wave is the peak by convention, unless it is small beside the Q or S wave.
    is_upright = clean[high] - clean[onset] > 0.3 * (clean[onset] - clean[low])
    return onset, high if is_upright and onset < high < offset else low, offset


@compiled(inline="always")
def _edge(clean: np.ndarray, centre: int, step: int, steepest: float, calm: float) -> int:
    """Walk from the last steep slope on one side until the signal stays calm for 16 ms."""
    edge = centre
    for distance in range(45):
        at = centre + step * distance
        if not 0 < at < len(clean) - 1:
            break
        slope = abs(clean[at + 1] - clean[at - 1]) / (2 * steepest)
        # The bar rises with distance, or a steep S-T segment would never end the complex.
        bar = calm * max(1.0, distance / 12) ** 2
        if (distance <= 18 and slope > 0.35) or (slope > bar and abs(at - edge) <= 4):
            edge = at
    return min(max(edge + step, 0), len(clean) - 1)
