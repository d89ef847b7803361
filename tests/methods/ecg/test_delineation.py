import numpy as np
import pytest

from centrolab.methods.ecg import ECGFeatures
from centrolab.methods.ecg.filtering import fourier_filter


@pytest.mark.parametrize(
    ("rate", "gain", "seconds"),
    [(250, 1, 10), (128, 1e-3, 10), (360, -200, 10), (1000, 1, 10), (250, 1, 120)],
)
def test_drawn_waves_are_found_at_any_rate_gain_and_length(draw_ecg, rate, gain, seconds):
    signal, truth = draw_ecg(seconds, rate)
    found = ECGFeatures(rate).delineate(gain * signal + 7)
    for wave, times in truth.items():
        np.testing.assert_allclose(found[wave] / rate, times, atol=0.02)
    order = [f"{wave}{part}" for wave in truth for part in ("_onset", "", "_offset")]
    assert (np.diff(np.column_stack([found[name] for name in order]).ravel()) >= 0).all()
    np.testing.assert_allclose((found["qrs_offset"] - found["qrs_onset"]) / rate, 0.1, atol=0.03)


def test_atrial_fibrillation_has_no_p_waves(draw_ecg):
    signal, truth = draw_ecg(without="p", jitter=0.15)
    (ripple,) = fourier_filter(np.random.default_rng(1).normal(size=len(signal)), (5, 8))
    found = ECGFeatures(250).delineate(signal + 0.03 * ripple / ripple.std())
    assert (len(found["qrs"]), len(found["p"])) == (len(truth["qrs"]), 0)


def test_flutter_noise_and_silence_have_no_waves(draw_flutter):
    noise = np.random.default_rng(0).normal(size=2500)
    for signal in (draw_flutter(10), noise, np.full(900, 3.0), np.full(900, np.nan), [1.0], []):
        assert not any(map(len, ECGFeatures(250).delineate(signal).values()))


def test_a_gap_costs_only_its_own_beats(draw_ecg):
    signal, truth = draw_ecg()
    signal[1050:1450] = np.nan
    outside = truth["qrs"][(truth["qrs"] < 4.2) | (truth["qrs"] > 5.8)]
    np.testing.assert_allclose(ECGFeatures(250).delineate(signal)["qrs"] / 250, outside, atol=0.02)


def test_marks_stay_inside_any_signal_and_in_order():
    random = np.random.default_rng(0)
    beats = 0
    for _ in range(300):
        signal = random.standard_cauchy(random.integers(1, 1500)).cumsum()
        found = ECGFeatures(random.choice([100, 250, 500])).delineate(signal)
        beats += len(found["qrs"])
        for wave in ("p", "qrs", "t"):
            marks = [
                0,
                found[f"{wave}_onset"],
                found[wave],
                found[f"{wave}_offset"],
                len(signal) - 1,
            ]
            assert (np.diff(np.broadcast_arrays(*marks), axis=0) >= 0).all()
    assert beats > 100


def test_several_leads_are_refused():
    with pytest.raises(ValueError, match=r"one lead.*\(500, 2\)"):
        ECGFeatures(250).delineate(np.zeros((500, 2)))


@pytest.mark.parametrize("record", [2, 10, 24, 38, 70])
def test_cardiologists_marks_are_matched(shared_data, record):
    wfdb = pytest.importorskip("wfdb")
    stem = shared_data / f"ecg/ludb/data/{record}"
    signal = wfdb.read_record(stem, layout="uniform", channel_names=["ii"]).signals.values[:, 0]
    notes = wfdb.read_annotations(f"{stem}.ii")
    found, at = ECGFeatures(500).delineate(signal), notes.sample_indices
    for wave, symbol in {"p": "p", "qrs": "N", "t": "t"}.items():
        inside = found[wave][(found[wave] >= at[0]) & (found[wave] <= at[-1])]
        np.testing.assert_allclose(inside, at[np.array(notes.symbols) == symbol], atol=75)
