import numpy as np
import pandas as pd
import pytest

from centrolab.data.readers import delimited, read_table, stream_table
from centrolab.errors import UserError

NAN = float("nan")


@pytest.fixture(params=["one block", "a block per row"])
def column(request, tmp_path, monkeypatch):
    """Read cells as the column x; where the blocks end must not matter."""
    if request.param == "a block per row":
        monkeypatch.setattr(delimited, "BLOCK_LENGTH", 1)

    def read_cells(cells, separator=",", **options):
        path = tmp_path / "table.csv"
        pd.DataFrame({"x": cells, "y": "a"}).to_csv(path, sep=separator, index=False)
        frame = read_table(path, **options)
        streamed = pd.concat(stream_table(path, chunk_rows=2, **options))
        pd.testing.assert_frame_equal(streamed, frame)
        return frame["x"], " ".join(frame.attrs["notes"])

    return read_cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "?", "NA", "", " n/a ", "#DIV/0!", "NaN", "2"], [1, *[NAN] * 6, 2]),
        (["NA", "NA", "1.5"], [NAN, NAN, 1.5]),
        (["", ""], [NAN, NAN]),
        ([" 1 ", "+2", "1.0E-4", ".5", "5."], [1, 2, 0.0001, 0.5, 5]),
        (["inf", "-Infinity", "$1"], [np.inf, -np.inf, 1]),
        (["1", "1,5", "-2,25e1"], [1, 1.5, -22.5]),
        (["1,234", "1,234.5", "12"], [1234, 1234.5, 12]),
        (["1.234", "1.234,5", "1.000.000"], [1234, 1234.5, 1e6]),
        (["1.234", "0.125"], [1.234, 0.125]),
        (["1\u00a0234,5", "1\u202f000", "2 000"], [1234.5, 1000, 2000]),
        (["1'234.5", "１２"], [1234.5, 12]),
        (["12.3%", "50 %", ""], [0.123, 0.5, NAN]),
        (["$1,200.50", "-$3", "$-4", "($5)", "6"], [1200.5, -3, -4, -5, 6]),
        (["1,50 €", "2 €"], [1.5, 2]),
        (["−1", "(2.5)", "3-", "1e-2"], [-1, -2.5, -3, 0.01]),
        (["0", "01.5", "1e20"], [0, 1.5, 1e20]),
    ],
)
def test_numbers(cells, expected, column):
    values, _ = column(cells)
    assert values.dtype.kind in "if"
    np.testing.assert_array_equal(values, expected)


def test_only_whole_numbers_without_gaps_are_integers(column):
    kinds = [column(cells)[0].dtype for cells in (["1", "2.0"], ["1", ""], ["1", "2.5"])]
    assert kinds == ["int64", "float64", "float64"]


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["none", "None", "NA", "?", "null", "x"], ""),
        (["NA", "NA"], ""),
        (["NaN", "nan"], ""),
        (["True", "False", "yes"], ""),
        (["1-2", "3-4", "65+"], ""),
        (["1.2.3", "1.2.4"], ""),
        (["0x1F", "0x20"], ""),
        (["12", "NA", "1.50", "007"], "'007' in row 4 is a code"),
        (["1", "12345678901234567891"], "in row 2 is a code"),
        (["1.50", "NA", "3", "4", "four"], "'four' in row 5 is not a number"),
        (["1.5", "2.5", "2,5"], "'2,5' in row 3 is not a number"),
        (["5%", "0.5"], "sign %"),
        (["$5", "€5"], "sign $"),
        (["5 kg", "6 kg"], "have a unit"),
        (["01/02/2024", "03/04/2024"], "write them as 2024-01-31"),
        (["2024-01-31", "2024-02-31"], "'2024-02-31' in row 2 is not a date"),
        (["2024-01-31", "5"], "'5' in row 2 is not a date"),
    ],
)
def test_text_stays_as_written(cells, note, column):
    values, notes = column(cells)
    assert list(values) == cells
    assert note in notes
    assert bool(note) == bool(notes)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["", "2024-01-31", "NA"], [None, "2024-01-31", None]),
        (["2024-01-31 10:00", "2024-02-01"], ["2024-01-31 10:00", "2024-02-01 00:00"]),
        (
            ["2024-01-31T10:00:00+02:00", "2024-01-31T10:00:00Z"],
            ["2024-01-31 08:00", "2024-01-31 10:00"],
        ),
        (["01/02/2024", "31/01/2024"], ["2024-02-01", "2024-01-31"]),
        (["1/2/2024", "1/31/2024"], ["2024-01-02", "2024-01-31"]),
        (["01.02.2024"], ["2024-02-01"]),
        (["3 May 2024", "4 June 2024"], ["2024-05-03", "2024-06-04"]),
        (["1/31/2024 1:05 PM"], ["2024-01-31 13:05"]),
        (["9999-12-31"], ["9999-12-31"]),
    ],
)
def test_dates(cells, expected, column):
    values, _ = column(cells)
    np.testing.assert_array_equal(values, np.array(expected, "datetime64[us]"))


@pytest.mark.parametrize(("separator", "mark"), [(";", "."), ("\t", ",")])
def test_an_unclear_mark_is_not_guessed(separator, mark, column):
    cells = ["12", f"1{mark}234"]
    with pytest.raises(UserError, match=rf"column 'x'.*'1{mark}234'.*data.decimal=,"):
        column(cells, separator)
    other = ".,".replace(mark, "")
    assert list(column(cells, separator, decimal=mark)[0]) == [12, 1.234]
    assert list(column(cells, separator, decimal=other)[0]) == [12, 1234]


@pytest.mark.parametrize(("separator", "value"), [(",", 1234), (";", 1.234)])
def test_the_separator_hints_at_the_mark_and_a_note_says_so(separator, value, column):
    values, notes = column(["1,234"], separator)
    assert list(values) == [value]
    assert "data.decimal=" in notes


def test_other_columns_settle_the_mark(read):
    assert read("a;b\n1.234;0,5\n")["a"][0] == 1234
    assert read("a;b\n1.234;0.5\n")["a"][0] == 1.234
    assert read("a;b\n1,234;0,5\n").attrs["notes"] == []


def test_a_forced_column_is_no_evidence_of_the_mark(read):
    frame = read("a;b;c\n1,234;1.5;2\n", text=["b"], numeric=["a", "c"])
    assert frame["a"][0] == 1.234


def test_forced_types(column):
    written = ["0.0", "007", "1e3", "NA", "2024-01-31"]
    assert list(column(written, target="X")[0]) == written
    assert list(column(written, text=["absent", "x"])[0]) == written
    np.testing.assert_array_equal(column(["007", "NA"], numeric=["x", "absent"])[0], [7, NAN])
    assert column(["NA"], numeric=["x"])[0].dtype == "float64"
    assert column([""], text=["x"])[0].dtype == "str"
    with pytest.raises(UserError, match="'x' must hold numbers, but 'ten' in row 3"):
        column(["1,5", "", "ten"], numeric=["x"])


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ",", "na_rep": "NA"}])
def test_floats_come_back_to_the_last_bit(style, read):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(6000, 3)) * 10.0 ** rng.integers(-20, 20, (6000, 3))
    values[rng.random(6000) < 0.1, 0] = NAN
    frame = read(pd.DataFrame(values, columns=list("abc")).to_csv(index=False, **style))
    np.testing.assert_array_equal(frame.to_numpy(), values)
