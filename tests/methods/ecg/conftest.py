import numpy as np
import pytest

# Offset from the R peak in seconds, width in seconds and height of each wave of a drawn beat.
WAVES = {
    "p": (-0.16, 0.022, 0.12),
    "q": (-0.028, 0.008, -0.1),
    "r": (0.0, 0.011, 1.0),
    "s": (0.03, 0.009, -0.2),
    "t": (0.26, 0.045, 0.3),
}


@pytest.fixture(scope="session")
def draw_ecg():
    def draw(seconds=10, rate=250, cycle=0.8, seed=0, without="", jitter=0.0):
        """A signal, and the true times of its waves."""
        random = np.random.default_rng(seed)
        time = np.arange(round(seconds * rate)) / rate
        beats = np.arange(0.5, seconds - 0.5, cycle)
        beats += random.uniform(-jitter, jitter, len(beats))
        signal = random.normal(0, 0.005, len(time)) + 0.1 * np.sin(1.3 * time)
        for wave, (offset, width, height) in WAVES.items():
            for beat in beats if wave not in without else []:
                near = slice(max(int((beat - 1) * rate), 0), int((beat + 1) * rate))
                signal[near] += height * np.exp(-0.5 * ((time[near] - beat - offset) / width) ** 2)
        return signal, {"p": beats + WAVES["p"][0], "qrs": beats, "t": beats + WAVES["t"][0]}

    return draw


@pytest.fixture(scope="session")
def draw_flutter():
    def draw(seconds=3, hertz=4.5, seed=0):
        time = np.arange(round(seconds * 250)) / 250
        noise = np.random.default_rng(seed).normal(0, 0.02, len(time))
        return np.sin(2 * np.pi * hertz * time + seed) + noise

    return draw


@pytest.fixture(scope="session")
def graded_signals(draw_ecg, draw_flutter):
    """Flutter (level 1), a fast rhythm (5) and a sinus rhythm (6), 15 fragments of each."""
    seeds = range(15)
    rows = [draw_flutter(hertz=4 + seed / 15, seed=seed) for seed in seeds]
    rows += [draw_ecg(3, cycle=0.42 + seed / 900, seed=seed, without="p")[0] for seed in seeds]
    rows += [draw_ecg(3, cycle=0.85 + seed / 300, seed=seed)[0] for seed in seeds]
    return np.array(rows), np.repeat([1, 5, 6], 15)
