import pytest

from centrolab.data.readers import find_column
from centrolab.errors import UserError


@pytest.mark.parametrize(
    ("saved", "names", "rows"),
    [
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,other\n", "column_1 column_2 column_3", 3),
        ("1,2\n3,4\n", "column_1 column_2", 2),
        ("?,3.5,a\n4.9,3.0,a\n", "column_1 column_2 column_3", 2),
        ("1,,\n4,5,6\n7,8,9\n", "column_1 column_2 column_3", 3),
        ("low,2,no\nlow,3,no\nhigh,5more,yes\n", "column_1 column_2 column_3", 3),
        ("low,no\nlow,yes\nhigh,no\n", "column_1 column_2", 3),
        ("size,label\nlow,yes\nhigh,no\n", "size label", 2),
        ("0,1,target\n1.5,2.5,0\n3.5,4.5,1\n", "0 1 target", 2),
        ("0,1,2\n1.5,2.5,0\n3.5,4.5,1\n", "0 1 2", 2),
        ("400,402,class\n0.1,0.2,a\n0.3,0.4,a\n0.5,0.6,b\n", "400 402 class", 3),
        (",a\n0,x\n1,y\n", "column_1 a", 2),
        (",a,b\n0,1,x\n1,2,y\n", "column_1 a b", 2),
        ("a,,,d\n1,2,3,4\n5,6,7,8\n", "a column_2 column_3 d", 2),
        ("a,b,c\n,,x\n", "a b c", 1),
        (",a,b\n,1,2\n", "a b", 1),
        ("Body,,Test,\na,b,c,d\n1,2,3,4\n", "a b c d", 1),
        ("Report\nsize,label\nlow,yes\nhigh,no\n", "size label", 2),
        ("Loans, final\n\na,b\n1,2\n", "a b", 1),
        ("a,b\n\nx,y\nz,w\n", "a b", 2),
        ("a,b\n\nx,unknown\n\nz,1\n\nw,2\n", "a b", 3),
        ("a,b\nNA,?\n1,2\n3,4\n", "a b", 3),
        ("PAR1,b\n1,2\n", "PAR1 b", 1),
        (' a ,a,a_2,"a,b",x[0],${x}\n1,2,3,4,5,6\n', "a a_3 a_2 a,b x[0] ${x}", 1),
    ],
)
def test_the_header_is_found(saved, names, rows, read):
    frame = read(saved)
    assert (list(frame.columns), len(frame)) == (names.split(), rows)


def test_a_data_file_has_no_header_unless_it_clearly_does(read):
    assert len(read("x,p\ny,q\nz,r\n", "all_text.data")) == 3
    assert list(read("x,p\n1,q\n2,r\n", "named.data").columns) == ["x", "p"]
    frame = read("1.5,0\n2.5,1\n", "bare.data", target=-1)
    assert (frame.attrs["target"], list(frame["column_2"])) == ("column_2", ["0", "1"])


def test_the_caller_can_settle_the_header(read):
    assert list(read("2019,2020\n1,2\n", header=True).columns) == ["2019", "2020"]
    assert len(read("a,b\nc,d\n", header=False)) == 2
    assert list(read("2019,y\n1,a\n", target="Y").columns) == ["2019", "y"]


@pytest.mark.parametrize(
    ("saved", "note"),
    [
        ("Loans\n\na,b\n1,2\n", "above the table, starting with 'Loans'"),
        ("1,2\n3,4\n", "data.header=true"),
        ("0,1,2\n3,4,5\n", "data.header=false"),
        ("a,a\n1,2\n", "renamed: 'a_2'"),
        ("a,b\n1,2\n,\n3,4\n", "1 row(s) in which every cell is empty"),
        ("a,b\nx,2\ny,3\nTotal,5\n", "The last row says 'Total'"),
    ],
)
def test_each_choice_is_stated(saved, note, read):
    (said,) = read(saved).attrs["notes"]
    assert note in said


def test_a_clean_file_needs_no_notes(read):
    assert read("a,b\n1.234,x\n2.345,y\n").attrs == {"target": None, "notes": []}


@pytest.mark.parametrize(
    ("name", "found"),
    [("Class", "Class"), (" CLASS ", "Class"), ("x", "x"), (2, "x"), ("-1", "1"), (1, "1")],
)
def test_find_column(name, found):
    assert find_column(name, ["Class", "x", "X", "1"]) == found


@pytest.mark.parametrize(
    ("name", "message"),
    [("klass", "nearest are 'Class'"), (0, "from 1 to 3"), (-4, "from 1 to 3"), ("aB", "'ab' or")],
)
def test_find_column_says_what_there_is(name, message):
    with pytest.raises(UserError, match=message):
        find_column(name, ["Class", "ab", "AB"])
