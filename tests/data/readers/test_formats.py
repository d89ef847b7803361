import datetime
import decimal
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from centrolab.data.readers import read_table
from centrolab.errors import UserError


@pytest.fixture
def workbook(tmp_path, read):
    def write_and_read(sheets, **options):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return read(None, "book.xlsx", **options)

    return write_and_read


@pytest.mark.parametrize("offset", [0, 3])
def test_excel_gives_the_clean_table(offset, clean, read, tmp_path):
    clean.to_excel(tmp_path / "book.xlsx", index=False, startrow=offset, startcol=offset)
    pd.testing.assert_frame_equal(read(None, "book.xlsx"), clean)


def test_excel_cells_are_spelled_as_they_are_shown(workbook):
    rows = [
        ["Loans 2024"],
        [],
        [2019, "flag", "x", "at", "y"],
        [1.234, True, "#DIV/0!", datetime.datetime(2024, 1, 31, 10, 30), 1],
        [],
        ["NA", False, "2.5", datetime.datetime(2024, 2, 1), 2.5],
    ]
    frame = workbook({"data": rows}, target="y")
    assert list(frame.columns) == ["2019", "flag", "x", "at", "y"]
    assert (list(frame["y"]), list(frame["flag"])) == (["1", "2.5"], ["True", "False"])
    np.testing.assert_array_equal(frame[["2019", "x"]], [[1.234, np.nan], [np.nan, 2.5]])
    assert frame["at"].dt.hour.tolist() == [10, 0]


def test_the_decimal_option_does_not_change_stored_numbers(workbook):
    assert list(workbook({"s": [["x"], [1.234], ["2,5"]]}, decimal=",")["x"]) == [1.234, 2.5]


def test_a_late_value_in_a_nameless_column_is_kept(workbook):
    frame = workbook({"s": [["a", "b"], *[[1, 2]] * 300, [1, 2, 3]]})
    assert frame["column_3"].iloc[-1] == 3


def test_choosing_a_sheet(workbook):
    sheets = {
        "Empty": [],
        "About": [["Made in 2024"]],
        "Loans": [["x", "y"], [1, "a"]],
        "Rates": [["p", "q"], [1, 2], [3, 4]],
    }
    frame = workbook(sheets, target="y")
    assert "'Loans', not 'About', 'Rates'. data.sheet=NAME" in frame.attrs["notes"][0]
    assert list(workbook(sheets).columns) == ["p", "q"]
    assert list(workbook(sheets, sheet="loans")) == list(workbook(sheets, sheet=3)) == ["x", "y"]
    with pytest.raises(UserError, match=r"no sheet 'Lones'.*'Loans'"):
        workbook(sheets, sheet="Lones")
    with pytest.raises(UserError, match="'Empty' is empty"):
        workbook(sheets, sheet="Empty")


def test_opendocument(read, tmp_path):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="1.5"/>'
    rows = row(text.format("x"), text.format("y")) + row(number, text.format("007"))
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="s">{rows}</table:table>')
    assert read(None, "book.ods").to_dict("list") == {"x": [1.5], "y": ["007"]}


def test_parquet_gives_the_clean_table(clean, read, tmp_path):
    stored = clean.astype({"region": "category", "count": "uint16"}).set_axis([7, 3, 9, 1])
    stored.to_parquet(tmp_path / "table.parquet", row_group_size=3)
    pd.testing.assert_frame_equal(read(None, "table.parquet"), clean)


def test_parquet_types_match_their_csv_spelling(read, tmp_path):
    noon = datetime.datetime(2024, 1, 31, 12, tzinfo=datetime.timezone(datetime.timedelta(hours=2)))
    table = {
        "flag": [True, None],
        "level": [1, None],
        "score": [0.0, np.nan],
        "price": [decimal.Decimal("1.50"), None],
        "day": [datetime.date(2024, 1, 31), None],
        "at": [noon, None],
        "id": [2**62 + 1, None],
        "nothing": [None, None],
    }
    pq.write_table(pa.table(table), tmp_path / "t.parquet")
    frame = read(None, "t.parquet", target="level", text=["score"])
    day, utc = pd.Timestamp("2024-01-31"), pd.Timestamp("2024-01-31 10:00")
    assert frame.iloc[0, :-1].tolist() == ["True", "1", "0.0", 1.5, day, utc, str(2**62 + 1)]
    assert frame.iloc[1].isna().all()


def test_a_nested_parquet_column_is_named(read, tmp_path):
    pq.write_table(pa.table({"tags": [[1], [2]]}), tmp_path / "t.parquet")
    with pytest.raises(UserError, match="'tags' holds lists"):
        read(None, "t.parquet")


def test_arff_gives_the_clean_table(clean, read):
    saved = """% A comment, with 'a quote
        @RELATION 'my loans'
        @ATTRIBUTE code STRING
        @attribute 'größe'\tREAL
        @attribute count integer [1, 300]
        @attribute "when" date "yyyy-MM-dd"
        @attribute region{NA,none,'São Paulo, SP'}
        @attribute label {'<=50K', 'très bon', True, 0.0}

        @DATA
        007,1234.5,1,2024-01-15,NA,'<=50K'
        % another comment
        '008', ?, 20, "2024-02-03" , none, "très bon"  % and one more
        010,-0.25,300,<null>,?,True
        011,3,4,2024-12-01,'São Paulo, SP',0.0
    """
    pd.testing.assert_frame_equal(read(saved, "loans.arff"), clean)


ARFF = "@relation r\n@attribute x numeric\n@attribute s string\n@attribute y {no,yes}\n@data\n"


def test_arff_quoting_and_sparse_rows(read):
    frame = read(ARFF + "1,'?',no\n2,'it\\'s 5%',no\n{1 'a, b', 2 yes}\n{0 4, 1 z}\n", "t.arff")
    rows = [[1, "?", "no"], [2, "it's 5%", "no"], [0, "a, b", "yes"], [4, "z", "no"]]
    assert frame.to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (ARFF + "1,a,no\n2,b\n", "Line 7 does not match the 3 attributes"),
        (ARFF + "{7 1}\n", "Line 6 does not match"),
        (ARFF + "one,a,no\n", "'one' in row 1 is not a number"),
        (ARFF.replace("@data", ""), "@data line"),
        (ARFF, "no rows"),
    ],
)
def test_a_broken_arff_file(saved, message, read):
    with pytest.raises(UserError, match=message):
        read(saved, "t.arff")


@pytest.mark.parametrize(
    ("original", "converted"),
    [
        ("german_credit/credit-g.arff", "german_credit/credit_g.csv"),
        ("keel/dat/car.dat", "keel/car.csv"),
        ("keel/dat/hayes-roth.dat", "keel/hayes_roth.csv"),
        ("keel/dat/winequality-red.dat", "keel/winequality_red.csv"),
    ],
)
def test_published_files_match_pandas_on_their_csv(original, converted, shared_data):
    expected = pd.read_csv(shared_data / converted, keep_default_na=False)
    pd.testing.assert_frame_equal(read_table(shared_data / original), expected)
    pd.testing.assert_frame_equal(read_table(shared_data / converted), expected)
