"""No output shows more than the hint level allows."""

import base64
import json
import re

import pytest

from grader.engine.answer_files import files_for
from grader.engine.simulation import as_hand_in, work_through
from grader.model.exhibits import Chart, Grid, Panel, Series
from grader.model.findings import Finding, Hints, Note, Result, Verdict
from grader.render.feedback import feedback_html
from grader.render.results import student_json, summary
from grader.render.terminal import terminal_summary
from grader.render.wording import Wording
from support.small import small_coursework

LOWER = [Hints.FORMAT, Hints.VERDICTS, Hints.MISTAKES]


@pytest.fixture(scope="module")
def evaluator():
    return small_coursework()


def marked(evaluator, plan):
    values = work_through(evaluator, plan)
    files = files_for((item, values[item.id]) for item in evaluator.assignment.marked)
    return evaluator.mark(as_hand_in("s01", files))


def outputs(result, wording):
    html = feedback_html(result, wording)
    drawings = [base64.b64decode(svg).decode() for svg in re.findall(r'base64,([^"]+)', html)]
    as_json = json.dumps(student_json(result, wording))
    return [as_json, terminal_summary(result, wording), " ".join([html, *drawings])]


@pytest.mark.parametrize("hints", Hints)
def test_an_expected_accuracy_shows_only_at_the_last_level(evaluator, hints):
    result = marked(evaluator, {"towns.accuracy_original": {"slip": "self"}})
    right = f"{evaluator.reference('towns.accuracy_original').typical:.2f}"
    for text in outputs(result, Wording(evaluator.assignment, hints)):
        assert (right in text) == (hints is Hints.EVERYTHING)
        assert ("its own nearest" in " ".join(text.split())) == (
            hints in (Hints.MISTAKES, Hints.EVERYTHING)
        )


@pytest.mark.parametrize("hints", Hints)
def test_expected_exhibits_show_only_at_the_last_level(evaluator, hints):
    chart = Chart((Panel("secret plot", (Series("bars", (1.0, 2.0)),)),))
    expected = (chart, Grid(("secret grid",), (("1",),)))
    finding = Finding("towns.histograms", "histograms", Verdict.WRONG, 0, 3, expected=expected)
    page = outputs(Result("s01", (finding,)), Wording(evaluator.assignment, hints))[2]
    assert ("secret plot" in page) == ("secret grid" in page) == (hints is Hints.EVERYTHING)


def test_right_and_wrong_work_look_alike_at_the_format_level(evaluator):
    wording = Wording(evaluator.assignment, Hints.FORMAT)
    wrong = marked(evaluator, {"towns.normalised": {"axis": 1}})
    assert any(finding.verdict is Verdict.WRONG for finding in wrong.items)
    assert outputs(wrong, wording) == outputs(marked(evaluator, {}), wording)


def test_a_doubtful_reading_does_not_betray_the_verdict(evaluator):
    def shown(cell):
        table = evaluator.reference("towns.normalised").frame
        table.iloc[:, :3] *= cell
        result = evaluator.mark(as_hand_in("s01", {"towns 2.csv": table.to_csv(index=False)}))
        (finding,) = (item for item in result.items if item.id == "towns.normalised")
        return finding.verdict, outputs(result, Wording(evaluator.assignment, Hints.FORMAT))

    right, wrong = shown(1), shown(1.1)
    assert (right[0], wrong[0]) == (Verdict.CORRECT, Verdict.REVIEW)
    assert right[1] == wrong[1]


def test_verdicts_come_without_the_mistake_or_conventions(evaluator):
    result = marked(evaluator, {"towns.normalised": {"axis": 1}})
    items = student_json(result, Wording(evaluator.assignment, Hints.VERDICTS))["items"]
    assert [item["id"] for item in items if item["verdict"] == "wrong"] == ["towns.normalised"]
    assert not any(item["mistake"] or item["conventions"] for item in items)


@pytest.mark.parametrize("hints", LOWER)
def test_withholding_twice_changes_nothing_and_keeps_comments(evaluator, hints):
    wording = Wording(evaluator.assignment, hints)
    once = wording.visible(marked(evaluator, {"cells.normalised": {"formula": "value / max"}}))
    assert wording.visible(once) == once
    note = Note("comment", {"text": "Say why."})
    finding = Finding("towns.discussion", "prose", Verdict.WRONG, 2, 3, notes=(note,))
    assert all("Say why." in text for text in outputs(Result("s01", (finding,)), wording))


def test_a_total_never_reads_as_full_while_marks_are_undecided(evaluator):
    wording = Wording(evaluator.assignment)
    right = Finding("towns.prepared", "prepare", Verdict.CORRECT, 1, 1)
    waiting = Finding("towns.discussion", "prose", Verdict.REVIEW, None, 3)
    assert summary(Result("s01", (right,)), wording) == ("1 out of 1.", "")
    assert summary(Result("s01", (right, waiting)), wording) == (
        "1 out of 4 so far.",
        "Still to be marked by a person: 1 item, worth 3 marks.",
    )
    hidden = Result("s01", (right,), notes=(Note("hidden_items", {"marks": 5}),))
    assert summary(hidden, wording)[0] == "1 out of 6 so far."
