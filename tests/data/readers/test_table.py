import gzip
import io
import random
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from centrolab.data.readers import delimited, limits, read_table, stream_table
from centrolab.errors import UserError

SMALL = b"a,b\n1,x\n2,y\n"


@pytest.mark.parametrize("name", ["my file.csv", "a?b%20.csv", "[1]*.csv", "~x.csv", "T.CSV", "t"])
def test_a_path_is_only_a_path(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(SMALL)
    (tmp_path / "1 other.csv").write_bytes(b"a,b\n3,z\n")
    assert list(read_table(name)["a"]) == [1, 2]
    (tmp_path / name).write_bytes(pd.DataFrame({"a": [5]}).to_parquet())
    assert list(read_table(name)["a"]) == [5]


def test_the_home_folder_is_expanded(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "t.csv").write_bytes(SMALL)
    assert len(read_table("~/t.csv")) == 2


def test_a_missing_file_gets_the_nearest(tmp_path):
    (tmp_path / "loans.csv").write_bytes(SMALL)
    with pytest.raises(UserError, match=r"lons\.csv: There is no such file.*'loans\.csv'"):
        read_table(tmp_path / "lons.csv")
    with pytest.raises(UserError, match="folder"):
        read_table(tmp_path)


def zipped(name, contents):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, contents)
    return buffer.getvalue()


UNREADABLE = {
    "empty.csv": (b"", "is empty"),
    "blank.csv": (b"\n \n,,\n", "is empty"),
    "names.csv": (b"a,b\n", "no rows"),
    "noise.csv": (random.Random(0).randbytes(5000), "not a table"),
    "cut.csv.gz": (gzip.compress(SMALL * 50)[:-12], "damaged or incomplete"),
    "cut.parquet": (b"PAR1" + bytes(50), "damaged or incomplete"),
    "cut.xlsx": (b"PK\x03\x04" + bytes(50), "not a readable workbook"),
    "archive.zip": (zipped("t.csv", SMALL), "unpack it"),
    "records.json": (b'[{"a": 1}]', "Save the table as CSV"),
    "mixed.csv": ("a,b\né,1\n".encode() + b"x,1\n" * 50_000 + b"\xe9,1\n", "as UTF-8"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_gets_one_line(name, read):
    contents, cause = UNREADABLE[name]
    with pytest.raises(UserError, match=f"{name}: .*{cause}") as raised:
        read(contents, name)
    assert "\n" not in str(raised.value)


def test_damage_anywhere_is_a_user_error_or_a_table(clean, tmp_path):
    book, rng, path = io.BytesIO(), random.Random(0), tmp_path / "table"
    clean.to_excel(book, index=False)
    text = clean.to_csv(index=False).encode()
    refused = 0
    for intact in [text, gzip.compress(text), clean.to_parquet(), book.getvalue()] * 30:
        damaged = bytearray(intact)
        for _ in range(2):
            damaged[rng.randrange(len(damaged))] = rng.choice(b'\0\r\n",;\xff9')
        path.write_bytes(damaged)
        try:
            assert len(read_table(path)) >= 3
        except UserError:
            refused += 1
    assert refused > 30


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_BYTES", 5, "GiB"),
        ("MAX_CELLS", 3, "3 cells"),
        ("MAX_COLUMNS", 1, "2 columns"),
        ("MAX_LINE_LENGTH", 3, "A line is over"),
    ],
)
def test_limits(limit, value, message, read, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UserError, match=message):
        read(SMALL)


def test_bombs_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "PACKING_RATIO_APPLIES_FROM", 2**20)
    with pytest.raises(UserError, match="200 times its size"):
        read(gzip.compress(b"1,2\n" * 2**23), "bomb.csv.gz")
    with pytest.raises(UserError, match="200 times its size"):
        read(zipped("xl/sharedStrings.xml", bytes(2**22)), "bomb.xlsx")


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded(read, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ200000"] = 1
    book.save(tmp_path / "stray.xlsx")
    with pytest.raises(UserError, match="200,000 rows and 702 columns"):
        read(None, "stray.xlsx")


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet"])
def test_streaming_has_even_chunks_and_no_size_limit(name, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1)
    monkeypatch.setattr(limits, "MAX_CELLS", 1)
    monkeypatch.setattr(delimited, "BLOCK_LENGTH", 100)
    table = pd.DataFrame({"n": range(250), "late": [*"1" * 249, "x"], "gap": [*[1] * 249, None]})
    (table.to_parquet if "parquet" in name else table.to_csv)(tmp_path / name, index=False)
    chunks = list(stream_table(tmp_path / name, chunk_rows=100))
    assert [chunk.attrs["progress"] for chunk in chunks] == [0.4, 0.8, 1.0]
    pd.testing.assert_frame_equal(chunks[0], table[:100])
    pd.testing.assert_frame_equal(pd.concat(chunks), table)


def test_streaming_holds_a_small_part_of_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_LENGTH", 2**16)
    path = tmp_path / "t.csv"
    path.write_text("a,b\n" + "1.5,some words\n" * 300_000)
    before = pa.total_allocated_bytes()
    held = [pa.total_allocated_bytes() - before for _ in stream_table(path, chunk_rows=5000)]
    assert max(held) < path.stat().st_size / 4


def test_the_table_can_be_changed_in_place(read):
    frame = read(SMALL)
    frame.loc[0, "a"] = 9
    assert list(frame["a"]) == [9, 2]
