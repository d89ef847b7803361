import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from centrolab.methods.diagnostics import Training
from centrolab.methods.ecg import ECGFeatures
from centrolab.methods.ecg.filtering import ECG_BAND, fourier_filter


def describe(signal, rate=250):
    return ECGFeatures(rate).set_output(transform="pandas").fit_transform([signal]).iloc[0]


@parametrize_with_checks([ECGFeatures(250)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_the_filter_removes_drift_and_hum_without_delay():
    time = np.arange(2500) / 250
    wanted, drift, hum = (np.sin(2 * np.pi * hertz * time) for hertz in (8, 0.1, 60))
    (clean,) = fourier_filter(wanted + drift + hum, ECG_BAND)
    np.testing.assert_allclose(clean[250:-250], wanted[250:-250], atol=0.06)


@pytest.mark.parametrize("rate", [250, 360, 1000])
def test_features_measure_the_drawn_beat(draw_ecg, rate):
    features = describe(draw_ecg(5, rate)[0], rate)
    assert np.exp(features["beat_cycle_mean"]) == pytest.approx(0.8, abs=0.01)
    assert np.exp(features["autocorrelation_period_s"]) == pytest.approx(0.8, abs=0.01)
    assert features[["p_share", "t_share"]].tolist() == [1, 1]
    assert features["pr_interval"] == pytest.approx(0.16, abs=0.025)
    assert features["t_qt"] == pytest.approx(0.40, abs=0.03)
    assert features["t_height_mean"] == pytest.approx(0.25, abs=0.05)
    assert features["st_level"] == pytest.approx(0, abs=0.05)


def test_flutter_has_a_rhythm_but_no_waves(draw_flutter):
    features = describe(draw_flutter(hertz=4.5))
    assert features.filter(regex="^(p|pr|qrs|st|t)_").isna().all()
    rates = features[["spectrum_peak_hz", "oscillation_median_hz"]]
    np.testing.assert_allclose(rates, 4.5, atol=0.15)


@pytest.mark.parametrize(("gain", "offset"), [(-1, 0), (200, 1024), (1e-6, 0), (1e300, 0)])
def test_polarity_units_and_offset_do_not_matter(draw_ecg, gain, offset):
    signal, _ = draw_ecg(3)
    np.testing.assert_allclose(describe(gain * signal + offset), describe(signal), atol=1e-6)


def test_each_fault_makes_a_row_unusable_and_empty(draw_ecg, draw_flutter):
    good, _ = draw_ecg(3)
    at = np.arange(len(good))
    usable = {
        "good": good,
        "brief gaps": np.where(at % 100 < 3, np.nan, good),
        "infinity": np.where(at == 70, np.inf, good),
        "padded": np.where(at > 600, np.nan, good),
        "tips clipped": good.clip(None, 0.7),
        "heavy drift": good + 2 * np.sin(at / 200),
        "some hum": good + 0.2 * np.sin(2 * np.pi * 50 * at / 250),
    }
    unusable = {
        "flat": np.full(len(at), 5.0),
        "lead falls off": np.where(at > 300, 0, good),
        "clipped": draw_flutter().clip(-0.5, 0.5),
        "noise": np.random.default_rng(0).normal(size=len(at)),
        "flickering last bit": np.random.default_rng(0).integers(0, 2, len(at)),
        "hum": np.sin(2 * np.pi * 50 * at / 250),
        "other hum": np.sin(2 * np.pi * 60 * at / 250),
        "drift": at / 10.0,
        "breathing": np.sin(2 * np.pi * 0.25 * at / 250),
        "standstill": np.sin(at / 200) + 0.1 * np.sin(at / 12),
        "one spike": np.exp(-(((at - 300) / 5) ** 2)) + 0.01 * np.sin(at),
        "one step": (at > 300) + 0.01 * np.sin(at),
        "long gap": np.where(abs(at - 375) < 60, np.nan, good),
        "mostly gaps": np.where(at % 3, np.nan, good),
        "empty": np.full(len(at), np.nan),
    }
    rows = pd.DataFrame(usable | unusable).T
    extractor = ECGFeatures(250)
    assert rows.index[extractor.usable(rows)].tolist() == list(usable)
    assert rows.index[np.isnan(extractor.transform(rows)).all(axis=1)].tolist() == list(unusable)
    assert not ECGFeatures(250).usable([good[:400]]).any()


def test_rows_do_not_depend_on_their_batch_and_are_not_changed(graded_signals):
    X = np.tile(graded_signals[0], (4, 1))
    X[::7, 650:] = np.nan
    before = X.copy()
    together = ECGFeatures(250).transform(X)
    for row in (0, 1, 20, 44, 175, 179):
        np.testing.assert_allclose(describe(X[row]), together[row], atol=1e-9)
    np.testing.assert_array_equal(X, before)


def test_wild_signals_give_no_infinity():
    random = np.random.default_rng(0)
    for length in (500, 501, 721, 3000):
        X = random.standard_cauchy((40, length)).cumsum(axis=1)
        features = ECGFeatures(250).transform(X)
        assert np.isfinite(features).any() and not np.isinf(features).any()


@pytest.mark.parametrize("rate", [None, 0, 0.004, "250", np.nan])
def test_the_rate_is_never_guessed(rate):
    with pytest.raises(ValueError, match="sampling_rate must be"):
        ECGFeatures(rate).fit(np.zeros((1, 721)))


def test_diagnostics_mark_the_waves_of_one_row_per_level(graded_signals):
    X, y = graded_signals
    training = Training(X, y, [], ["1", "5", "6"], np.arange(len(X)) + 1)
    flutter, _, sinus = ECGFeatures(250).fit(X).diagnostics(training)
    assert flutter.marks.empty and set(sinus.marks.index) == {"P", "QRS", "T"}
    assert "row 31 (level 6)" in sinus.title and list(sinus.data) == ["raw", "filtered"]


def test_every_published_fragment_is_usable(shared_data):
    table = pd.read_csv(shared_data / "ecg/fragments_samples.csv.gz")
    extractor = ECGFeatures(250).set_output(transform="pandas")
    features = extractor.fit_transform(table.filter(regex=r"^s\d"))
    assert np.isfinite(features.filter(like="spectrum")).all(axis=None)
    has_waves = features["qrs_duration_mean"].notna().groupby(table["rhythm"]).mean()
    assert has_waves["VF"] < 0.15 and has_waves["N"] == 1
