"""Tables as people and their tools save them."""

import math

import numpy as np
import pandas as pd
import pytest

from grader.model import limits
from grader.model.errors import Unreadable
from grader.model.handin import File
from grader.readers.tables import bulk
from grader.readers.tables.sheets import read_sheets
from support import shared


def read(content, name="table.csv"):
    (sheet,) = read_sheets(File(name, content.encode() if isinstance(content, str) else content))
    return sheet


def body(sheet):
    return [[None if pd.isna(cell) else cell for cell in row] for row in sheet.frame.to_numpy()]


def table(separator=",", number=str, header=("a", "b", "class"), rows=4):
    lines = [header] if header else []
    lines += [(number(a), number(b), label) for a, b, label in values(rows)]
    return "".join(separator.join(line) + "\n" for line in lines)


def values(rows):
    return [[i / 8 - 0.25, 1000.5 + i, ("CYT", "MIT")[i % 2]] for i in range(rows)]


def comma(number):
    return str(number).replace(".", ",")


def each_line(text, form):
    return "".join(form.format(line) + "\n" for line in text.splitlines())


def in_the_middle(text, line):
    lines = text.splitlines(keepends=True)
    return "".join([*lines[:-2], line + "\n", *lines[-2:]])


STYLES = {
    "comma": lambda n: table(rows=n),
    "comma and space": lambda n: table(", ", rows=n),
    "semicolon": lambda n: table(";", rows=n),
    "tab": lambda n: table("\t", rows=n),
    "pipe": lambda n: table(" | ", rows=n),
    "space": lambda n: table(" ", rows=n),
    "aligned": lambda n: table(" ", "{:12.4f}".format, rows=n),
    "exponents": lambda n: table(" ", "{:+.18e}".format, rows=n),
    "decimal comma, semicolon": lambda n: table(";", comma, rows=n),
    "decimal comma, tab": lambda n: table("\t", comma, rows=n),
    "decimal comma, space": lambda n: table(" ", comma, rows=n),
    "decimal comma, quoted": lambda n: table(",", lambda x: f'"{comma(x)}"', rows=n),
    "thousands": lambda n: table(",", '"{:,}"'.format, rows=n),
    "thousands with points": lambda n: table(
        ";", lambda x: comma(f"{x:_}").replace("_", "."), rows=n
    ),
    "thousands with spaces": lambda n: table(
        ";", lambda x: comma(f"{x:_}").replace("_", "\xa0"), rows=n
    ),
    "real minus": lambda n: table(rows=n).replace("-", "−"),
    "negatives in brackets": lambda n: table(",", lambda x: f"({-x})" if x < 0 else str(x), rows=n),
    "all quoted": lambda n: each_line(table('","', rows=n), '"{}"'),
    "single quotes": lambda n: table(rows=n).replace("CYT", "'CYT'"),
    "CRLF": lambda n: table(rows=n).replace("\n", "\r\n"),
    "CR": lambda n: table(rows=n).replace("\n", "\r"),
    "CR CR LF": lambda n: table(rows=n).replace("\n", "\r\r\n"),
    "no last line end": lambda n: table(rows=n).rstrip(),
    "BOM": lambda n: table(rows=n).encode("utf-8-sig"),
    "UTF-16": lambda n: table("\t", rows=n).replace("\n", "\r\n").encode("utf-16"),
    "legacy title": lambda n: ("Größe\n" + table(rows=n)).encode("cp1252"),
    "sep line": lambda n: "sep=;\n" + table(";", comma, rows=n),
    "title": lambda n: "Yeast, 2 fields\n\n" + table(rows=n),
    "title as wide as the table": lambda n: "My yeast table\n" + table(" ", rows=n),
    "padded title": lambda n: "Yeast,,\n,,\n" + table(rows=n) + ",,\n,,\n",
    "many comments": lambda n: "# a note, and more\n" * 40 + table(rows=n),
    "savetxt": lambda n: "# " + table(" ", rows=n),
    "savetxt with commas": lambda n: "# made by numpy\n# " + table(rows=n),
    "comment inside": lambda n: in_the_middle(table(rows=n), "# the rest"),
    "blank row inside": lambda n: in_the_middle(table(rows=n), ",,"),
    "trailing separator": lambda n: each_line(table(rows=n), "{},"),
    "trailing separator below the header": lambda n: table(rows=n).replace("T\n", "T,\n"),
    "trailing space": lambda n: each_line(table(" ", rows=n), "{} "),
    "empty leading columns": lambda n: "Yeast,,,,\n" + each_line(table(rows=n), ",,{}"),
    "footer": lambda n: table(rows=n) + "\nSaved on 3 May\n",
    "padded footer": lambda n: table(rows=n) + "Source: UCI,,\n",
    "total": lambda n: table(rows=n) + "Total,12.5,\n",
    "pandas footer": lambda n: table("  ", rows=n) + f"\n[{n} rows x 3 columns]\n",
    "markdown": lambda n: (
        "## Yeast\n\n"
        + each_line(table(" | ", rows=n), "| {} |").replace("class |\n", "class |\n|--|--:|--|\n")
    ),
    "python lists": lambda n: "\n".join(map(str, [["a", "b", "class"], *values(n)])),
    "json": lambda n: pd.DataFrame(values(n), columns=["a", "b", "class"]).to_json(
        orient="records"
    ),
}


@pytest.mark.parametrize("rows", [4, 600])
@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_same_table(style, rows):
    sheet = read(STYLES[style](rows))
    assert sheet.header == ("a", "b", "class")
    assert body(sheet) == values(rows)
    assert list(sheet.frame.columns) == [0, 1, 2]


@pytest.mark.parametrize("rows", [1, 2, 4, 600])
@pytest.mark.parametrize(("separator", "number"), [(",", str), (" ", str), (";", comma)])
def test_a_headerless_table_keeps_its_first_row(separator, number, rows):
    sheet = read(table(separator, number, header=None, rows=rows))
    assert (sheet.header, body(sheet)) == (None, values(rows))


@pytest.mark.parametrize(
    ("text", "header", "rows"),
    [
        ("0,1,class\n0.5,0.25,1\n0.1,0.2,0", ("0", "1", "class"), 2),
        ("5,6,class\n0.5,0.25,CYT\n0.1,0.2,CYT", ("5", "6", "class"), 2),
        ("0,1,site\n0.5,0.25,CYT\n0.1,0.2,CYT", ("0", "1", "site"), 2),
        (",0,1\n0,0.5,1\n1,0.1,0", ("", "0", "1"), 2),
        (",19,99\n7,0.5,1\n3,0.1,0", ("", "19", "99"), 2),
        (",0\n0,0.5\n1,0.1", ("", "0"), 2),
        ("     0    1\n0  0.5  1.0\n1  0.1  0.0\n2  0.3  0.0", ("", "0", "1"), 3),
        ('"a" "b"\n"1" 0.5 1\n"2" 0.1 0', ("", "a", "b"), 2),
        ('"x"\n"1" 0.5\n"2" 0.1\n"3" 0.1', ("", "x"), 3),
        ("field 1   field 2\n0.5   1\n0.1   0\n0.2   0", ("field 1", "field 2"), 3),
        ("field,class,0.1,0.3\n1,0,5,6\n1,1,7,8", ("field", "class", "0.1", "0.3"), 2),
        (",Accuracy,\ndata,raw,scaled\nyeast,69.8,70.4\nwdbc,91,95", ("data", "raw", "scaled"), 2),
        ("Coursework 1\ndata raw scaled\na 1 2\nb 3 4\nc 5 6", ("data", "raw", "scaled"), 3),
        ("Student,1234,\ndata,raw,scaled\na,1,2\nb,3,4", ("data", "raw", "scaled"), 2),
        ("data\t\traw\ncommunities\t84.6\nyeast\t\t69.8\nspambase\t83", ("data", "raw"), 3),
        ("1,2,9\n0.5,0.1,CYT\n0.2,0.3,MIT\n0.1,0.1,CYT", ("1", "2", "9"), 3),
        (",outlook,play\n0,sunny,no\n1,rainy,yes", ("", "outlook", "play"), 2),
        ("  raw  scaled\ndata\nyeast  69.8  70.4\nwdbc  91.6  95.3", ("", "raw", "scaled"), 2),
        ("data,raw\nyeast,69.8%", ("data", "raw"), 1),
        ("#,score\n1,0.5\n2,0.7", ("#", "score"), 2),
        ("label\n1\n0\n1", ("label",), 3),
        ("outlook,play\nsunny,no\nrainy,yes\nsunny,yes", ("outlook", "play"), 3),
        ("outlook play\n1 sunny no\n2 rainy yes\n3 sunny yes", ("", "outlook", "play"), 3),
        ("sunny,no\nrainy,yes\nsunny,yes", None, 3),
        ("n,?,y\ny,n,n\ny,y,n", None, 3),
        ("0,1,2\n0.5,0.25,1\n0.1,0.2,0", None, 3),
        ("0,0,ERL\n0.5,0.25,CYT\n0.1,0.2,CYT", None, 3),
        (",0.5,1\n0.3,0.1,0\n0.2,0.1,0", None, 3),
        ("#DIV/0!,0.5,1\n0.3,0.1,0\n0.2,0.1,0", None, 3),
        ("0.1,oops,0.5\n0.3,0.1,0\n0.2,0.1,0", None, 3),
        ("oops,0.7,0.5\n0.3,0.1,0\n0.2,0.1,0", None, 3),
        ("a,b,c\n(0.1),0.5-,x\n0.3,0.1,x\n0.2,0.1,y", ("a", "b", "c"), 3),
        ("?,?,?\n0.3,0.1,0\n0.2,0.1,0", None, 3),
        ("?,?,CYT\n0.3,0.1,MIT\n0.2,0.1,MIT", None, 3),
        ("0.3,0.1,MIT\n0.2,0.1,MIT\n,,CYT", None, 3),
        ("Iris setosa,5.1\nIris virginica,6.3", None, 2),
        ("yeast 69,8 70,4\nwdbc 91,6 95,3", None, 2),
        ("% correct,69.8,70.4\n# wrong,448,439\nkappa,0.3,0.4", None, 3),
    ],
)
def test_the_header_rule(text, header, rows):
    sheet = read(text)
    assert (sheet.header, len(sheet.frame)) == (header, rows)


@pytest.mark.parametrize("rows", [4, 600])
@pytest.mark.parametrize("missing", ["?", "NA", "NaN", "nan", ""])
@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_missing_values(separator, missing, rows):
    text = table(separator, rows=rows).replace(str(999.5 + rows), missing)
    expected = values(rows)
    expected[-1][1] = None
    assert body(read(text)) == expected


@pytest.mark.parametrize("rows", [6, 600])
@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("cells", [["0.5", "CYT"], ["0.5"], ["0.5", "1", "2", "CYT"]])
def test_a_row_of_the_wrong_width_is_named(cells, separator, rows):
    text, line = table(separator, rows=rows), separator.join(cells)
    with pytest.raises(Unreadable, match=f"line {rows} .* has {len(cells)} value.* have 3"):
        read(in_the_middle(text, line))
    with pytest.raises(Unreadable, match=f"line {rows + 2} "):
        read(text + line)
    with pytest.raises(Unreadable, match="line 1 "):
        read(line + "\n" + table(separator, header=None, rows=rows))


def test_a_word_far_down_a_column_of_numbers_is_kept():
    sheet = read(table(rows=600).replace("1500.5", "oops"))
    assert sheet.frame.shape == (600, 3)
    assert list(sheet.frame[1][499:501]) == ["1499.5", "oops"]


def test_a_comma_that_could_be_either_is_refused():
    with pytest.raises(Unreadable, match="“1,234” on line 2 could have a decimal comma"):
        read("a\tb\n1,234\t5\n2,500\t6")
    with pytest.raises(Unreadable, match="“0,5” could be one number or two"):
        read("score\n0,5\n0,25\n1,75")
    assert body(read("score\n0,05\n1\n1,75")) == [[0.05], [1], [1.75]]
    assert body(read("a;b\n1,234;5\n2,500;6")) == [[1.234, 5], [2.5, 6]]
    assert body(read("a\tb\n1,234\t0.5\n2,500\t6")) == [[1234, 0.5], [2500, 6]]
    assert body(read("a;b\n1.234;0,5\n2.500;6")) == [[1234, 0.5], [2500, 6]]


@pytest.mark.parametrize("rows", [5, 2000])
def test_floats_round_trip_exactly_into_one_block(rows):
    random = np.random.default_rng(1)
    matrix = random.normal(size=(rows, 6)) * 10.0 ** random.integers(-200, 200, (rows, 6))
    frame = read("\n".join(",".join(map(repr, row)) for row in matrix.tolist())).frame
    assert (frame.to_numpy() == matrix).all()
    assert np.shares_memory(frame.to_numpy(), frame.to_numpy())


@pytest.mark.parametrize("style", STYLES)
def test_the_fast_reader_agrees_with_the_general_one(style, monkeypatch):
    fast = read(STYLES[style](600))
    monkeypatch.setattr(bulk, "read_regular", lambda *_: None)
    general = read(STYLES[style](600))
    pd.testing.assert_frame_equal(fast.frame, general.frame)
    assert (fast.header, fast.titles, fast.grid) == (general.header, general.titles, general.grid)


def test_small_sheets_keep_the_digits_as_typed():
    sheet = read("Accuracy\n\nraw scaled\nyeast 0.700 70.40%\nwdbc 0.916 95.25%\n")
    assert sheet.titles == ("Accuracy",)
    assert sheet.grid[1:3] == (("", "raw", "scaled"), ("yeast", "0.700", "70.40%"))
    assert read(table(rows=2000)).grid == ()


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("yeast: 69.8%\nwdbc: 91.6%", ("yeast", "69.8%")),
        ("yeast raw: 69,8%\nwdbc raw: 91,6%", ("yeast raw", "69,8%")),
        ("Results\n\n| data | raw |\n|---|---|\n| yeast | **69.8** |\nDone.", ("yeast", "69.8")),
        ('{"yeast": {"raw": 0.70, "scaled": 0.704}}', ("yeast", "0.70", "0.704")),
        ('{"yeast": 0.70, "fields": [1, 2]}', ("fields", "1", "2")),
        ("Field 1\n0,5,6\n1,7,8\nField 2\n0,1,2\n1,3,4", ("Field 2",)),
        ("0.6981", ("0.6981",)),
    ],
)
def test_typed_answers_reach_the_grid(text, row):
    sheet = read(text, "answers")
    assert row in sheet.grid
    assert sheet.text == text


@pytest.mark.parametrize(
    "text",
    [
        "outlook = sunny\n|  humidity = high: no (3.0)\n|  humidity = normal: yes\noutlook = rainy",
        "I said \"about 70, or so.\nIt's (nearly) right; see below",
        "# only a comment",
        "bread,milk\nbread,nappies,beer,eggs\nmilk\nbread,milk,cola",
    ],
)
def test_free_text_is_kept(text):
    sheet = read(text, "notes.txt")
    assert sheet.text == text
    assert len(sheet.grid) == len(text.splitlines())


def test_the_grid_is_untyped():
    (sheet,) = read_sheets(File("ids.csv", b"id,name\n" + b'007,"A, NA"\n' * 4))
    assert sheet.grid == (("id", "name"), *[("007", "A, NA")] * 4)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("knn.py", b"1,2\n3,4"),
        ("__init__.py", b""),
        ("plot.PNG", b"\x89PNG"),
        ("report", b"%PDF-1.7"),
        ("run", b"#!/bin/sh\necho 1"),
        ("notebook.txt", b'{"cells": [], "nbformat": 4}'),
    ],
)
def test_code_images_and_documents_hold_no_sheets(name, data):
    assert read_sheets(File(name, data)) == []


@pytest.mark.parametrize("data", [b"", b" \r\n\n", b"\xef\xbb\xbf", b",,\n,,\n"])
def test_an_empty_file(data):
    with pytest.raises(Unreadable, match=r"^it is empty$"):
        read(data)


def test_a_pickle_is_refused_not_loaded():
    with pytest.raises(Unreadable, match="neither text nor"):
        read(b"\x80\x04\x95\x05\x00\x00\x00", "table.pkl")


@pytest.mark.parametrize(
    ("limit", "things"), [("ROWS", "rows"), ("COLUMNS", "columns"), ("CELLS", "cells")]
)
@pytest.mark.parametrize("rows", [4, 600])
def test_table_limits(limit, things, rows, monkeypatch):
    monkeypatch.setattr(limits, limit, {"ROWS": rows - 1, "COLUMNS": 2, "CELLS": 2 * rows}[limit])
    with pytest.raises(Unreadable, match=f"more than .* {things}"):
        read(table(rows=rows))


@pytest.mark.parametrize(
    ("name", "shape", "corner"),
    [
        ("communities.data", (1994, 128), 8),
        ("yeast.data", (1484, 10), "ADT1_YEAST"),
        ("spambase.data", (4601, 58), 0),
        ("wdbc.data", (569, 32), 842302),
        ("imports-85.data", (205, 26), 3),
        ("sonar.all-data", (208, 61), 0.02),
        ("winequality-red.csv", (1599, 12), 7.4),
    ],
)
def test_uci_files(name, shape, corner):
    frame = read(shared(f"data/uci/{name}").read_bytes(), name).frame
    assert (frame.shape, frame.iloc[0, 0]) == (shape, corner)


def test_what_python_and_pandas_print():
    assert body(read("[np.float64(0.5), np.int64(1)]\n" * 2)) == [[0.5, 1]] * 2
    sheet = read(pd.DataFrame({"a": range(40), "b": 0.5}).to_json())
    assert (sheet.header, body(sheet)) == (("", "a", "b"), [[i, i, 0.5] for i in range(40)])


def test_infinity_is_a_number():
    assert body(read("a,b\n1,inf\n2,-Inf")) == [[1, math.inf], [2, -math.inf]]


def test_a_header_may_share_a_name_with_a_value_below_it():
    body = "".join(f"{n}.5,{'abc'[n % 3]},{('yes', 'no')[n % 2]}\n" for n in range(12))
    (sheet,) = read_sheets(File("data.csv", f"n,c,y\n{body}".encode()))
    assert (sheet.header, len(sheet.frame)) == (("n", "c", "y"), 12)
