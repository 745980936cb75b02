import numpy as np
import pandas as pd
import pytest

from grader.engine.answer_files import answer_files
from grader.engine.audit import audit
from grader.engine.simulation import as_hand_in
from grader.model.errors import GraderError
from grader.model.findings import Verdict
from grader.render.wording import Wording
from support.assignments import evaluator_for

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(rng.random((60, 4)).round(3), columns=list("abcd")).assign(y=["p", "q"] * 30)
TABLE.insert(0, "row", np.arange(60) * 1000.0)
VARIED = """
title = "t"
variant_secret = "not a real secret"
datasets.d = { file = "d.csv", variant = { rows = 6, fields = 2, among = ["a", "b", "c", "d"] } }
steps = [{ id = "scaled", kind = "normalise" }]
"""


def test_the_draw_is_the_documented_one():
    """The rows and fields were worked out with OpenSSL, from the recipe in the docs."""
    table = evaluator_for(VARIED, d=TABLE).assignment.for_student(" S01").tables["d"]
    assert (table.fields.row // 1000).tolist() == [16, 25, 27, 32, 33, 46]
    assert table.names == ["row", "c", "d"]


def test_each_student_is_marked_on_their_own_data():
    evaluator = evaluator_for(VARIED, d=TABLE)
    files = answer_files(evaluator.for_student("s01"))
    assert evaluator.mark(as_hand_in("s01", files)).items[0].verdict is Verdict.CORRECT
    assert evaluator.mark(as_hand_in("s02", files)).items[0].verdict is Verdict.WRONG

    (copied,) = evaluator.mark(as_hand_in("s02", files), classmates=["s01", "s02", "s03"]).items
    assert (copied.verdict, copied.notes[0].expected) == (Verdict.REVIEW, {"owner": "s01"})
    message = Wording(evaluator.assignment).message(copied)
    assert "another student" in message
    assert "s01" not in message

    (whole,) = evaluator.mark(as_hand_in("s02", answer_files(evaluator))).items
    assert whole.notes[0].code == "whole_dataset"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("rows = 6", "rows = 600", "only 60 rows"),
        ("variant_secret =", "introduction =", "variant_secret"),
    ],
)
def test_an_impossible_variant_fails_on_loading(old, new, said):
    with pytest.raises(GraderError, match=said):
        evaluator_for(VARIED.replace(old, new), d=TABLE)


def test_the_audit_finds_what_cannot_be_told_apart():
    table = pd.DataFrame(np.random.default_rng(1).integers(0, 3, (80, 2)) / 2, columns=["a", "b"])
    table = table.assign(a=table.a * 0.95 + 0.05, y=[0, 1] * 40)
    toml = """
    title = "t"
    out_of = 10
    datasets.d.file = "d.csv"
    steps = [
      { id = "scaled", kind = "normalise", tolerance = 0.1 },
      { id = "two", kind = "two_class", positive = 1 },
      { id = "accuracy", kind = "accuracy" },
    ]
    """
    concerns = {(c.about, c.serious, c.text) for c in audit(evaluator_for(toml, d=table))}

    def raised(about, serious, *words):
        return any(c[:2] == (about, serious) and all(w in c[2] for w in words) for c in concerns)

    assert raised("marks", True, "add up to 3")
    assert raised("d.scaled", True, "tolerance", "divided_by_max")
    assert raised("d.two", False, "changes nothing")
    assert raised("d.accuracy", False, "tied neighbours")
