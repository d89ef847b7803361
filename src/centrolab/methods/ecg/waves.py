"""Marking the P wave, QRS complex and T wave of each beat. Lengths are in samples of 4 ms."""

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.ecg.beats import qrs_bounds, strongest

MARKS = tuple(f"{wave}{part}" for wave in ("p", "qrs", "t") for part in ("_onset", "", "_offset"))
P_ON, P, P_OFF, QRS_ON, QRS, QRS_OFF, T_ON, T, T_OFF = range(len(MARKS))
ABSENT = -1

P_REACH = 95  # how far before the centre of its QRS complex a P wave may peak
P_HALF_WIDTH = 14
T_HALF_WIDTH = 25
NEIGHBOURS = 8  # beats on each side that vote on whether there are P waves


def mark_waves(clean: np.ndarray, beats: np.ndarray) -> np.ndarray:
    """One row of positions per beat, in the order of `MARKS`."""
    marks = np.full((len(beats), len(MARKS)), ABSENT)
    _mark_qrs(clean, beats, marks)
    _mark_t(_smooth_without(clean, marks, QRS_OFF, 5), marks)
    atrial = _smooth_without(clean, marks, T_OFF, 2)
    _mark_p(clean, atrial, beats, marks)
    return marks


@compiled
def _mark_qrs(clean: np.ndarray, beats: np.ndarray, marks: np.ndarray) -> None:
    earliest = 0
    for beat in range(len(beats)):
        onset, peak, offset = qrs_bounds(clean, beats[beat])
        marks[beat, QRS_ON] = max(onset, earliest)
        marks[beat, QRS] = max(peak, earliest)
        marks[beat, QRS_OFF] = earliest = max(offset, earliest)


@compiled
def _smooth_without(clean: np.ndarray, marks: np.ndarray, until: int, radius: int) -> np.ndarray:
    """Bridge each beat from its onset to the mark `until`, so that smoothing cannot smear it."""
    bridged = np.empty(len(clean))
    for at in range(len(clean)):
        bridged[at] = clean[at]
    for beat in range(len(marks)):
        start, stop = marks[beat, QRS_ON], max(marks[beat, until], marks[beat, QRS_OFF])
        for at in range(start + 1, stop):
            bridged[at] = clean[start] + (clean[stop] - clean[start]) * (at - start) / (
                stop - start
            )
    smooth = np.zeros(len(clean))
    width = 2 * radius
    for at in range(len(clean)):
        for shift in range(1 - width, width):
            smooth[at] += _at(bridged, at + shift) * (width - abs(shift)) / width**2
    return smooth


@compiled
def _at(signal: np.ndarray, at: int) -> float:
    return signal[min(max(at, 0), len(signal) - 1)]


@compiled
def _bump(signal: np.ndarray, at: int, half_width: int) -> float:
    """Height above the chord, which is blind to a sloping baseline."""
    return _at(signal, at) - (_at(signal, at - half_width) + _at(signal, at + half_width)) / 2


@compiled
def _foot(signal: np.ndarray, peak: int, far: int, sign: float) -> int:
    """Where a wave meets the baseline: the point deepest under the chord from `peak` to `far`."""
    foot, deepest = far, 0.0
    for at in range(min(peak, far) + 1, max(peak, far)):
        chord = signal[peak] + (signal[far] - signal[peak]) * (at - peak) / (far - peak)
        if sign * (chord - signal[at]) > deepest:
            foot, deepest = at, sign * (chord - signal[at])
    return foot


@compiled
def _mark_t(slow: np.ndarray, marks: np.ndarray) -> None:
    count = len(marks)
    for beat in range(count):
        onset, offset = marks[beat, QRS_ON], marks[beat, QRS_OFF]
        following = marks[beat + 1, QRS_ON] if beat + 1 < count else len(slow) - 1
        first, last = max(beat - 2, 0), min(beat + 2, count - 1)
        cycle = (marks[last, QRS] - marks[first, QRS]) / (last - first) if count > 1 else 250.0
        # Repolarisation lengthens with the root of the cycle (Bazett) and with a wide complex.
        latest = onset + int(7.0 * min(cycle, 350.0) ** 0.5) + max(offset - onset - 25, 0)
        latest = min(
            latest, onset + int(0.7 * (following - onset)) if beat + 1 < count else following
        )
        peak, best = ABSENT, 0.0
        for at in range(max(offset + 12, onset + int(2.6 * min(cycle, 250.0) ** 0.5)), latest):
            bump = _bump(slow, at, T_HALF_WIDTH)
            # A dip between two waves is a bump as well, but it does not leave the baseline.
            score = abs(bump + 0.5 * (slow[at] - slow[onset])) * abs(bump)
            if score > best:
                peak, best = at, score
        if peak == ABSENT or peak > len(slow) - 10:
            continue
        sign = 1.0 if _bump(slow, peak, T_HALF_WIDTH) > 0 else -1.0
        marks[beat, T] = peak
        marks[beat, T_ON] = _foot(slow, peak, max(peak - 50, offset), sign)
        marks[beat, T_OFF] = _foot(slow, peak, min(peak + 35, (peak + following + 1) // 2), sign)


@compiled
def _mark_p(clean: np.ndarray, atrial: np.ndarray, beats: np.ndarray, marks: np.ndarray) -> None:
    """A P wave is a bump that nearby beats share at one distance before the QRS complex.

    The waves of atrial fibrillation are as tall, but keep no distance.
    """
    count = len(marks)
    bumps = np.zeros((count, P_REACH))
    for beat in range(count):
        power = 0.0
        for lag in range(min(P_REACH, beats[beat] - _previous_end(marks, beat))):
            at = beats[beat] - lag
            # A bump that touches the complex is more likely its own start, or a pacing spike.
            trust = min(max(marks[beat, QRS_ON] - at - 6, 0) / 14, 1.0)
            bumps[beat, lag] = trust * _bump(atrial, at, P_HALF_WIDTH)
            power += bumps[beat, lag] ** 2
        for lag in range(P_REACH):  # one beat, one vote: an extrasystole must not drown the rest
            bumps[beat, lag] /= power**0.5 if power else 1.0

    for beat in range(count):
        first, stop = max(beat - NEIGHBOURS, 0), min(beat + NEIGHBOURS + 1, count)
        lag, height, agreement = _shared_bump(bumps[first:stop])
        sign = 1.0 if height > 0 else -1.0
        lag = strongest(bumps[beat], lag - 12, lag + 13, sign)
        onset, peak = marks[beat, QRS_ON], beats[beat] - lag
        faintest = 0.006 * abs(clean[marks[beat, QRS]] - clean[onset])
        if (
            agreement > 0.38
            and bumps[beat, lag] / height > 0.3
            and sign * _bump(atrial, peak, P_HALF_WIDTH) > faintest
            and onset - peak > 12
        ):
            earliest = max(peak - 22, _previous_end(marks, beat))
            marks[beat, P] = peak
            marks[beat, P_ON] = _foot(atrial, peak, earliest, sign)
            marks[beat, P_OFF] = _foot(atrial, peak, min(peak + 20, onset), sign)


@compiled
def _previous_end(marks: np.ndarray, beat: int) -> int:
    return max(marks[beat - 1, T_OFF], marks[beat - 1, QRS_OFF]) if beat else 0


@compiled
def _shared_bump(bumps: np.ndarray) -> tuple[int, float, float]:
    """Lag and height of the mean bump, and how well the beats agree on it (1 at best)."""
    count = len(bumps)
    total, power = np.zeros(P_REACH), np.zeros(P_REACH)
    for beat in range(count):
        for lag in range(P_REACH):
            total[lag] += bumps[beat, lag]
            power[lag] += bumps[beat, lag] ** 2
    high, low = strongest(total, 0, len(total), 1.0), strongest(total, 0, len(total), -1.0)
    best = high if total[high] > -0.6 * total[low] else low
    shared = whole = 0.0
    for lag in range(max(best - P_HALF_WIDTH, 0), min(best + P_HALF_WIDTH + 1, P_REACH)):
        shared += total[lag] ** 2 - power[lag]
        whole += (count - 1) * power[lag]
    return best, total[best] / count, shared / whole if whole > 0 else 0.0
