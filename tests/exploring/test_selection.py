"""Sets of rows and of names, as people and their tools list them."""

from functools import cache

import pytest

from support.assignments import bundled, evaluator_for, mark


@cache
def wine():
    """By R: ash is over 3 sd from its mean in rows 26, 60 and 122, and alcohol never is."""
    return evaluator_for("""
        title = "Wine"
        datasets.wine.sklearn = "wine"
        steps = [
          { id = "odd_ash", kind = "outliers", field = "ash", rule = "sd" },
          { id = "odd_alcohol", kind = "outliers", field = "alcohol", rule = "sd" },
        ]""")


def outcome(evaluator, item, files):
    finding = mark(evaluator, files)[item]
    return (*finding.mistakes, finding.verdict)[0]


FLAGS = "outlier\n" + "".join(f"{row in (26, 60, 122)}\n" for row in range(1, 179))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("26\n60\n122", "correct"),
        ("26,60,122", "correct"),
        ("[1]  26  60 122", "correct"),
        ("Index([25, 59, 121], dtype='int64')", "correct"),
        ("(array([ 25,  59, 121]),)", "correct"),
        ('"","x"\n"1",26\n"2",60\n"3",122', "correct"),
        ("3 outliers: rows 27, 61 and 123.", "correct"),
        ("3.22 1.36 3.23", "correct"),
        (",ash\n25,3.22\n59,1.36\n121,3.23", "correct"),
        ("row 26: 3.22\nrow 60: 1.36\nrow 122: 3.23", "correct"),
        (FLAGS, "correct"),
        ("26, 122", "high_only"),
        ("26, 60, 100", "wrong"),
        ("26, 60, 122, 130", "wrong"),
        ("none", "wrong"),
        (" ".join(map(str, range(1, 179))), "wrong"),
        ("3", "review"),
        ("3.22 1.36 3.23 77.77", "review"),
        ("28, 64, 127", "review"),
        ("See my report.", "review"),
    ],
)
def test_rows(text, expected):
    assert outcome(wine(), "wine.odd_ash", {"odd_ash.txt": text}) == expected


@pytest.mark.parametrize("text", ["none", "integer(0)", "Index([], dtype='int64')", ",ash\n"])
def test_no_rows(text):
    assert outcome(wine(), "wine.odd_alcohol", {"odd_alcohol.csv": text}) == "correct"


def test_lines_of_a_shared_file():
    found = mark(wine(), {"answers.txt": "odd ash: 26, 60, 122\nodd alcohol: 9\nmean: 4"})
    assert [finding.verdict for finding in found.values()] == ["correct", "wrong"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hill, Meadow, hil, medow and rivre", "correct"),
        ('[1] "hil"    "Hill"   "Meadow" "medow"  "rivre"', "correct"),
        ("Hill -> hill\nhil -> hill\nMeadow -> meadow\nmedow -> meadow\nrivre -> river", "correct"),
        ("wrong,right\nHill,hill\nhil,hill\nMeadow,meadow\nmedow,meadow\nrivre,river", "correct"),
        ("Hill 3\nhil 1\nMeadow 1\nmedow 2\nrivre 2", "correct"),
        ("hil\nmedow\nrivre", "case_overlooked"),
        ("Hill\nhil\nmedow\nrivre", "wrong"),
        ("hill, river, meadow, Hill, Meadow, hil, medow, rivre", "wrong"),
    ],
)
def test_names(text, expected):
    assert outcome(bundled("exploring"), "apples.misspellings", {"typos.txt": text}) == expected
