import sys

import numpy as np
import pandas as pd
import pytest

from centrolab.data.signals import is_record, read_records, resample_fragments, sample_columns
from centrolab.errors import UserError

pytest.importorskip("wfdb")
GAP = -32768


def write_record(stem, leads, rate=250, gain="1000/mV"):
    stem.parent.mkdir(parents=True, exist_ok=True)
    samples = np.column_stack(list(leads.values())).round().astype("<i2")
    samples.tofile(stem.with_suffix(".dat"))
    lines = [f"{stem.name} {len(leads)}" + (f" {rate} {len(samples)}" if rate else "")]
    lines += [f"{stem.name}.dat 16 {gain} 16 0 0 0 0 {name}" for name in leads]
    stem.with_suffix(".hea").write_text("\n".join(lines) + "\n")
    return stem.with_suffix(".hea")


def samples_of(table):
    return table[sample_columns(table.columns)].to_numpy()


def read(path, window=100, **options):
    return read_records(path, sampling_rate=250, window=window, **options)


def test_the_last_window_ends_with_the_recording(tmp_path):
    table = read(write_record(tmp_path / "a", {"ii": np.arange(250)}))
    assert list(table.columns[:3]) == ["record", "start_s", "s0"]
    assert table["start_s"].tolist() == [0, 0.4, 0.6]
    np.testing.assert_allclose(samples_of(table)[-1], np.arange(150, 250) * 0.2)


def test_a_short_record_is_padded_with_gaps(tmp_path):
    (row,) = samples_of(read(write_record(tmp_path / "a", {"ii": np.ones(30)})))
    assert np.isnan(row).tolist() == [False] * 30 + [True] * 70


@pytest.mark.parametrize("rate", [128, 360, 500, 1000])
def test_another_rate_is_resampled_and_gaps_stay_in_place(tmp_path, rate):
    wave = 1000 * np.sin(2 * np.pi * 5 * np.arange(4 * rate) / rate)
    wave[rate : 2 * rate] = GAP
    (row,) = samples_of(read(write_record(tmp_path / "a", {"ii": wave}, rate), window=1000))
    assert np.flatnonzero(np.isnan(row)).tolist() == list(range(250, 500))
    expected = 200 * np.sin(2 * np.pi * 5 * np.arange(1000) / 250)
    np.testing.assert_allclose(row[550:950], expected[550:950], atol=1)


def test_units_become_200_per_millivolt(tmp_path):
    header = write_record(tmp_path / "a", {"ii": np.full(100, 1000)}, gain="1/uV")
    np.testing.assert_allclose(samples_of(read(header)), 200)
    with pytest.raises(UserError, match="'abp' in mmHg"):
        read(write_record(tmp_path / "b", {"abp": np.ones(100)}, gain="1/mmHg"))


def test_a_lead_is_chosen_by_name_or_position(tmp_path):
    header = write_record(tmp_path / "a", {"I": np.full(100, 5), "II": np.full(100, 10)})
    firsts = [read(header, lead=lead)["s0"].item() for lead in (None, "ii", 1, "0")]
    assert firsts == pytest.approx([1, 2, 2, 1])
    with pytest.raises(UserError, match="no lead 'v1'"):
        read(header, lead="v1")


def test_a_folder_names_each_rows_top_level_subfolder(tmp_path):
    assert not is_record(tmp_path)
    for stem in ("calm/deep/a", "wild/a"):
        write_record(tmp_path / stem, {"ii": np.arange(100)})
    assert is_record(tmp_path) and is_record("a.hea") and not is_record("a.csv")
    table = read(tmp_path)
    assert table["folder"].tolist() == ["calm", "wild"]
    assert table["record"].tolist() == ["calm/deep/a", "wild/a"]


def test_segments_are_read_once(tmp_path):
    for part in ("one", "two"):
        write_record(tmp_path / part, {"ii": np.arange(100)})
    (tmp_path / "whole.hea").write_text("whole/2 1 250 200\none 100\ntwo 100\n")
    assert read(tmp_path)["record"].tolist() == ["whole", "whole"]


def test_a_header_without_a_rate_is_an_error(tmp_path):
    with pytest.raises(UserError, match="states no sampling rate"):
        read(write_record(tmp_path / "a", {"ii": np.ones(100)}, rate=None))


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        (".hea", b"", "not a WFDB header"),
        (".hea", b"what is this?", "not a WFDB header"),
        (".hea", None, "No WFDB record"),
        (".dat", None, "Cannot read the samples"),
        (".dat", b"\0\0", "Cannot read the samples"),
    ],
)
def test_a_broken_record_is_named(tmp_path, suffix, content, message):
    header = write_record(tmp_path / "a", {"ii": np.ones(100)})
    header.with_suffix(suffix).unlink()
    if content is not None:
        header.with_suffix(suffix).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read(header)


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "wfdb", None)
    with pytest.raises(UserError, match="'ecg' extra"):
        read(write_record(tmp_path / "a", {"ii": np.ones(100)}))


def test_fragments_are_resampled_in_time_order():
    wave = np.sin(2 * np.pi * 3 * np.arange(500) / 500)
    table = pd.DataFrame([wave], index=[7]).add_prefix("s").iloc[:, ::-1].assign(level=2)
    resampled = resample_fragments(table, rate=500, new_rate=250)
    assert resampled["level"].to_dict() == {7: 2}
    np.testing.assert_allclose(samples_of(resampled)[0], wave[::2], atol=0.02)


def test_published_records_equal_the_fragments_table(shared_data):
    folder = shared_data / "ecg/ecg-fragment-high-risk-label-1.0.0/2_Special_Form_VTTdP/frag"
    records = read(folder, window=721)
    table = pd.read_csv(shared_data / "ecg/fragments_samples.csv.gz", index_col="fragment")
    table.index = table.index.str.removesuffix("_frag")
    expected = table.loc[records["record"].str.removesuffix("_frag")]
    np.testing.assert_allclose(samples_of(records), samples_of(expected))
