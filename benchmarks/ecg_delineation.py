"""Wave delineation on lead ii of LUDB, against the cardiologists' marks and NeuroKit2.

A peak counts if it is within 150 ms of a mark. Peaks outside a record's annotated span are ignored,
because its first and last beats have no marks. The delineator was developed on the even-numbered
records, so the odd-numbered ones give the figure to trust. Needs `pip install neurokit2`.
"""

import os
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import neurokit2
import numpy as np
import pandas as pd
import wfdb

from centrolab import ECGFeatures

RATE, TOLERANCE_S = 500, 0.15
SYMBOLS = {"qrs": "N", "p": "p", "t": "t"}
TARGET_F1, TARGET_SPEED = {"qrs": 0.995, "p": 0.95, "t": 0.95}, 10
Waves = dict[str, np.ndarray]  # per wave, rows of onset, peak and offset; NaN where unmarked


def read(header: Path) -> tuple[np.ndarray, Waves]:
    record = wfdb.read_record(header, layout="uniform", channel_names=["ii"])
    notes = wfdb.read_annotations(header.with_suffix(".ii"))
    at, symbols = pd.Series(notes.sample_indices), pd.Series(notes.symbols)
    onsets = at.shift(1).where(symbols.shift(1) == "(")
    offsets = at.shift(-1).where(symbols.shift(-1) == ")")
    marks = np.column_stack([onsets, at, offsets])
    return record.signals.values[:, 0], {
        wave: marks[symbols == symbol] for wave, symbol in SYMBOLS.items()
    }


def ours(signal: np.ndarray) -> Waves:
    found = ECGFeatures(RATE).delineate(signal)
    return {
        wave: np.column_stack([found[f"{wave}_onset"], found[wave], found[f"{wave}_offset"]])
        for wave in SYMBOLS
    }


def neurokit(signal: np.ndarray) -> Waves:
    with warnings.catch_warnings(action="ignore"):
        clean = neurokit2.ecg_clean(signal, sampling_rate=RATE)
        peaks = neurokit2.ecg_peaks(clean, sampling_rate=RATE)[1]["ECG_R_Peaks"]
        found = neurokit2.ecg_delineate(clean, peaks, sampling_rate=RATE)[1] | {
            "ECG_R_Peaks": peaks
        }
    waves = {}
    for wave, letter in {"qrs": "R", "p": "P", "t": "T"}.items():
        parts = [
            pd.Series(found[f"ECG_{letter}_{part}"]) for part in ("Onsets", "Peaks", "Offsets")
        ]
        waves[wave] = pd.concat(parts, axis=1).dropna(subset=1).to_numpy(float)
    return waves


def score(pairs: list[tuple[Waves, Waves]], wave: str) -> dict[str, float | str]:
    errors, wrong = [], 0
    for truth, found in pairs:
        marked = np.vstack(list(truth.values()))
        left = found[wave]
        for mark in truth[wave]:
            distance = np.abs(left[:, 1] - mark[1])
            if distance.min(initial=np.inf) <= TOLERANCE_S * RATE:
                errors.append((left[distance.argmin()] - mark) * 1000 / RATE)
                left = np.delete(left, distance.argmin(), axis=0)
            else:
                wrong += 1
        wrong += np.sum((left[:, 1] >= np.nanmin(marked)) & (left[:, 1] <= np.nanmax(marked)))
    table = pd.DataFrame(errors, columns=["onset ms", "peak ms", "offset ms"])
    spreads = {name: f"{each.mean():+.0f} ± {each.std():.0f}" for name, each in table.items()}
    f1 = 2 * len(errors) / (2 * len(errors) + wrong)
    return {"F1": round(f1, 4), "target": TARGET_F1[wave], **spreads}


def timed(delineate: Callable, signals: list[np.ndarray]) -> tuple[list[Waves], float]:
    delineate(signals[0])
    started = time.process_time()
    found = [delineate(signal) for signal in signals]
    return found, 1000 * (time.process_time() - started) / len(signals)


def main() -> None:
    headers = sorted(Path(os.environ["CENTROLAB_DATA"], "ecg/ludb/data").glob("*.hea"))
    signals, truths = zip(*map(read, headers), strict=True)
    parts = {
        "odd (held out)": [at for at, header in enumerate(headers) if int(header.stem) % 2],
        "all": range(len(headers)),
    }
    rows, milliseconds = {}, {}
    for name, delineate in {"centrolab": ours, "NeuroKit2": neurokit}.items():
        found, milliseconds[name] = timed(delineate, list(signals))
        for part, records in parts.items():
            pairs = [(truths[at], found[at]) for at in records]
            rows |= {(f"{len(pairs)} {part}", name, wave): score(pairs, wave) for wave in SYMBOLS}
    print(pd.DataFrame(rows).T.sort_index().to_string())
    print(", ".join(f"{name} {each:.2f} ms per record" for name, each in milliseconds.items()))
    speed = milliseconds["NeuroKit2"] / milliseconds["centrolab"]
    print(f"{speed:.0f}x NeuroKit2's speed (target {TARGET_SPEED}x)")


if __name__ == "__main__":
    main()
