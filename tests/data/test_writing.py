import csv
import io
import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from centrolab.data.writing import csv_text, write_csv
from centrolab.errors import UserError


def cells_of(table):
    return list(csv.reader(io.StringIO(csv_text(table), newline="")))


@pytest.mark.parametrize("text", ["=SUM(A1)", "+cmd|x", "-2+A1", "@x", "\t=1", " =1", "-1\n=2"])
def test_a_formula_stays_text_in_cells_and_in_names(text):
    assert cells_of(pd.DataFrame({text: [text]})) == [[f"'{text}"], [f"'{text}"]]


@pytest.mark.parametrize("text", ["<=50K", "-1", "+1", "007", "-", "+", "-1.5e-3", "-5%", "a=b"])
def test_an_ordinary_label_stays_as_it_is_written(text):
    assert csv_text(pd.DataFrame({"a": [text]})) == f"a\n{text}\n"


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.text('ab,;"\n\r é€'), st.floats(allow_nan=False)), min_size=1))
def test_the_standard_reader_gets_back_every_text_and_number(rows):
    read = cells_of(pd.DataFrame(rows))[1:]
    assert [(text, float(number)) for text, number in read] == rows


def test_every_kind_of_column_and_gap():
    table = pd.DataFrame(
        {
            "n": [1.5, np.nan],
            "i": pd.array([-3, None], dtype="Int64"),
            "c": pd.Categorical(["x", None]),
            "d": pd.to_datetime(["2024-12-31", None]),
            "b": [True, False],
            "none": [None, None],
        }
    )
    assert csv_text(table) == "n,i,c,d,b,none\n1.5,-3,x,2024-12-31,True,\n,,,,False,\n"
    assert csv_text(table[["n"]]) == 'n\n1.5\n""\n'
    assert csv_text(table[:0]) == "n,i,c,d,b,none\n"


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    def chunks():
        yield pd.DataFrame({"a": [1]})
        raise KeyboardInterrupt

    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_csv(chunks(), tmp_path / "out.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    assert write_csv([pd.DataFrame({"a": [1]})] * 2, tmp_path / "link") == 2
    assert (tmp_path / "real").read_text() == "a\n1\n1\n"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to_and_a_folder_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_csv(pd.DataFrame({"a": [1]}), tmp_path / "pipe")
        assert reader.read() == b"a\n1\n"
    with pytest.raises(UserError, match="Cannot write"):
        write_csv(pd.DataFrame({"a": [1]}), tmp_path)
