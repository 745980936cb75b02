"""ARFF files. The counts of rows and attributes are those that Weka gives."""

import pytest

from grader.model.errors import Unreadable
from grader.model.handin import File
from grader.readers.tables.sheets import read_sheets
from support import shared

HEAD = """% a comment
@RELATION 'my data'
@attribute 'field 1' REAL % another
@attribute note string
@attribute class{no, 'yes, really'}
@data
"""


def read(text):
    return read_sheets(File("data.txt", text.encode()))[0]


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("FilterTest", (21, 7)),
        ("InstancesTest", (21, 6)),
        ("ReutersCorn-test", (604, 2)),
        ("airline", (144, 2)),
        ("contact-lenses", (24, 5)),
        ("cpu", (209, 7)),
        ("credit-g", (1000, 21)),
        ("iris", (150, 5)),
        ("labor", (57, 17)),
        ("soybean", (683, 36)),
        ("supermarket", (4627, 217)),
        ("vote", (435, 17)),
        ("weather.nominal", (14, 5)),
        ("weather.numeric", (14, 5)),
    ],
)
def test_the_files_that_come_with_weka(name, shape):
    (sheet,) = read_sheets(File(name, shared(f"data/arff/{name}.arff").read_bytes()))
    assert (sheet.frame.shape, len(sheet.header)) == (shape, shape[1])


@pytest.mark.parametrize("repeats", [1, 1000])
@pytest.mark.parametrize(
    "rows",
    [
        "0.5,'it\\'s','yes, really'\n0,b,no\n",
        "0.5 ,\t\"it's\" , 'yes, really' % why\n% more\n\n0 b no, {2}\n",
        "{0 0.5, 1 'it\\'s', 2 'yes, really'}\n{1 b}\n",
    ],
)
def test_dense_and_sparse_rows(rows, repeats):
    sheet = read(HEAD + rows * repeats)
    assert (sheet.header, sheet.titles) == (("field 1", "note", "class"), ("my data",))
    expected = [[0.5, "it's", "yes, really"], [0, "b", "no"]]
    assert sheet.frame.to_numpy().tolist() == expected * repeats


def test_a_long_preamble_of_comments():
    sheet = read("% 1, 2, 3\n" * 100 + HEAD + "1,a,no\n" * 2000)
    assert (sheet.header[0], len(sheet.frame)) == ("field 1", 2000)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,no\n1,a\n", "line 8 .* has 2 values for 3 attributes"),
        ("1,,no\n", "line 7 .* has 2 values"),
        ("one,a,no\n", "“one” on line 7 is not a number"),
        ("1,'a,no\n", "quote on line 7"),
        ("{3 1}\n", "index “3” on line 7"),
        ("{0 1, 1\n", "line 7 is not a whole sparse row"),
        ("", "no rows"),
    ],
)
def test_faults_are_named(rows, message):
    with pytest.raises(Unreadable, match=message):
        read(HEAD + rows)
