import csv
import gzip
import io
import random

import pandas as pd
import pytest

from centrolab.data.readers import delimited
from centrolab.errors import UserError

SAVED_AS = {
    "plain": lambda csv: csv(),
    "semicolons": lambda csv: csv(sep=";"),
    "tabs": lambda csv: csv(sep="\t"),
    "pipes": lambda csv: csv(sep="|"),
    "decimal commas": lambda csv: csv(sep=";", decimal=","),
    "quoted decimal commas": lambda csv: csv(decimal=","),
    "all quoted": lambda csv: csv(quoting=1),
    "single quotes": lambda csv: csv(quoting=1, quotechar="'"),
    "day first": lambda csv: csv(date_format="%d/%m/%Y"),
    "month name": lambda csv: csv(date_format="%b %d, %Y"),
    "CRLF": lambda csv: csv().replace("\n", "\r\n"),
    "CR": lambda csv: csv().replace("\n", "\r"),
    "no last line end": lambda csv: csv().rstrip(),
    "BOM": lambda csv: csv().encode("utf-8-sig"),
    "UTF-16": lambda csv: csv(sep="\t").encode("utf-16"),
    "UTF-16 without BOM": lambda csv: csv().encode("utf-16-le"),
    "Windows-1252": lambda csv: csv(sep=";").encode("cp1252"),
    "separate accents": lambda csv: csv().replace("ö", "o\u0308").replace("è", "e\u0300"),
    "gzip": lambda csv: gzip.compress(csv().encode("cp1252")),
    "title": lambda csv: "Loans, 2024\n\n" + csv(sep=";"),
    "padded title": lambda csv: "Loans,,,,,\n,,,,,\n" + csv(),
    "export details": lambda csv: "Exported,2024-01-01\nBy,Finance\n" + csv(),
    "sep line": lambda csv: "sep=;\n" + csv(sep=";"),
    "empty lines": lambda csv: "\n" + csv().replace("\n", "\n\n"),
    "lines of spaces": lambda csv: csv().replace("\n", "\n  \n"),
    "bare separators": lambda csv: csv().replace("\n", "\n,,,,,\n"),
    "trailing separator": lambda csv: csv().replace("\n", ",\n"),
    "trailing on rows only": lambda csv: csv().replace("\n", ",\n").replace(",\n", "\n", 1),
    "trailing on header only": lambda csv: csv().replace("\n", ",\n", 1),
    "space after separator": lambda csv: csv(sep="|", quoting=1).replace("|", ", "),
    "padded cells": lambda csv: csv(sep="|").replace("|", "  |  "),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_gives_the_clean_table(way, read, clean):
    saved = SAVED_AS[way](lambda **options: clean.to_csv(index=False, **options))
    pd.testing.assert_frame_equal(read(saved), clean)


@pytest.mark.parametrize("seed", range(40))
def test_awkward_text_survives_any_dialect_and_block_size(seed, read, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(delimited, "BLOCK_LENGTH", rng.choice([30, 200, 10_000]))
    pieces = ["a", "é", "b c", ",", ";", "|", "\t", '"', "'", "\n", "5", "\\n", "=A1", "<b>"]
    width = rng.randint(2, 5)
    rows = [
        [f"x{''.join(rng.choices(pieces, k=rng.randint(0, 3)))}y" for _ in range(width)]
        for _ in range(rng.randint(2, 25))
    ]
    names, saved = [f"c{at}" for at in range(width)], io.StringIO()
    writer = csv.writer(saved, delimiter=rng.choice(",;\t|"), quoting=rng.choice([0, 1]))
    writer.writerows([names, *rows])
    frame = read(saved.getvalue())
    assert (list(frame.columns), frame.to_numpy().tolist()) == (names, rows)


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ('a,b\n5" nail,1\n6" nail,2\n', ['5" nail', '6" nail']),
        ('a,b\n"say \\"hi\\", Al",1\nq,2\n', ['say "hi", Al', "q"]),
        ('a,b\n"C:\\dir\\",1\n"D:\\x",2\n', ["C:\\dir\\", "D:\\x"]),
        ("a,b\n'90s,1\nit's,2\n", ["'90s", "it's"]),
        ("a,b\nx|y|z,1\nq|r|s,2\n", ["x|y|z", "q|r|s"]),
        ("a,b\nx;y;z,1\nq;r;s,2\n", ["x;y;z", "q;r;s"]),
        ('a,b\n"x" ,1\ny,2\n', ["x", "y"]),
        ("a,b\nx\0,1\n" + "y,2\n" * 50, ["x"] + ["y"] * 50),
        ("a\nAl B\nCy D\n", ["Al B", "Cy D"]),
        ("a\nx;y\nz\nw\n", ["x;y", "z", "w"]),
    ],
)
def test_characters_that_only_look_special(saved, expected, read):
    assert list(read(saved)["a"]) == expected


def test_columns_aligned_with_spaces(read):
    frame = read('  1.5   20 "a b"\n 30.0    4 c  \n5 6 c\n', "cars.data")
    assert frame.to_numpy().tolist() == [[1.5, 20, "a b"], [30, 4, "c"], [5, 6, "c"]]


def test_an_accent_far_down_decides_the_encoding(read):
    frame = read(("name,n\n" + "abc,1\n" * 50_000 + "café,2\n").encode("cp1252"))
    assert frame["name"].iloc[-1] == "café"
    assert "Windows-1252" in frame.attrs["notes"][0]


@pytest.mark.parametrize("block", [50, 10**6])
@pytest.mark.parametrize("good_rows", [1, 300])
@pytest.mark.parametrize("bad", ["4,5", "4,5,x,7", '4,5,"x', '4,"5,x'])
def test_a_broken_row_is_named_by_its_line(bad, good_rows, block, read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_LENGTH", block)
    saved = 'a,b,c\n\n1,2,"two\nlines"\n' + "1,2,x\n" * good_rows + bad + "\n" + '1,2,"y"\n' * 3
    with pytest.raises(UserError, match=rf"table.csv: Line {good_rows + 5} "):
        read(saved)


@pytest.mark.parametrize(
    "saved", ["a,b\n1,2,3\n4,5,6\n", "a,b,c\n1,2\n4,5\n", "a,b,c\n1,2,3,4\n5,6,7\n5,6,7\n"]
)
def test_a_header_of_another_length_is_not_taken_for_a_title(saved, read):
    with pytest.raises(UserError, match="Line 2 has"):
        read(saved)


def test_a_late_value_beyond_the_last_name_is_not_cut_off(read):
    with pytest.raises(UserError, match="Line 502 has 3"):
        read("a,b,\n" + "1,2,\n" * 500 + "1,2,3\n")
