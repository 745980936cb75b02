import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from grader.model.errors import GraderError
from grader.model.exhibits import Chart, Grid, Panel, Passage, Series
from grader.model.findings import Finding, Location, Note, Verdict
from grader.store import changes, open_marks
from grader.store.codec import from_json, to_json
from grader.store.likeness import basis, likeness
from grader.store.manual import Kind, Ruling, apply

WRONG = Finding("a.b", "accuracy", Verdict.WRONG, 0, 3, ("wrong_k",), notes=(Note("wrong_k"),))

SAVE_FOR_EVER = """
import itertools, pathlib, sys
from grader.store import changes, open_marks
from grader.store.manual import Kind
with open_marks(pathlib.Path(sys.argv[1]), create=True) as marks:
    for n in itertools.count(marks.last_change + 1):
        writes = [changes.Write(Kind.COMMENT, f"s{s}", str(n), None, '"x"') for s in range(300)]
        changes.commit(marks, "marker", "group", writes)
        print(n, flush=True)
"""


def test_a_kill_while_saving_loses_nothing_acknowledged_and_leaves_no_half_change(tmp_path):
    for saves in range(1, 6):
        command = [sys.executable, "-c", SAVE_FOR_EVER, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as saver:
            acknowledged = [int(saver.stdout.readline()) for _ in range(saves)]
            saver.kill()
            acknowledged += map(int, saver.stdout.read().split())
        with open_marks(tmp_path) as marks:
            sizes = dict(marks.sql("SELECT name, count(*) FROM manual GROUP BY name"))
            assert marks.sql("PRAGMA integrity_check").fetchone() == ("ok",)
        assert set(map(str, acknowledged)) <= sizes.keys()
        assert set(sizes.values()) == {300}


def test_a_full_disk_refuses_the_change_and_keeps_the_rest(tmp_path):
    def write(name, size):
        return changes.Write(Kind.COMMENT, "step", name, None, json.dumps("x" * size))

    with pytest.raises(GraderError, match="full"), open_marks(tmp_path, create=True) as marks:
        changes.commit(marks, "marker", "first", [write("q", 1)])
        marks.sql("PRAGMA max_page_count = 1")
        changes.commit(marks, "marker", "second", [write("w", 1), write("e", 100_000)])
    with open_marks(tmp_path) as marks:
        assert marks.rubric().comments_of("step") == {"q": "x"}
        assert [change.what for change in changes.history(marks)] == ["first"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "holds no marks"), (b"", "holds no marks"), (b"id,total\n" * 20, "not a database")],
)
def test_a_folder_without_a_store_is_explained(tmp_path, content, message):
    if content is not None:
        (tmp_path / "marks.db").write_bytes(content)
    with pytest.raises(GraderError, match=message), open_marks(tmp_path):
        pass


def test_a_finding_comes_back_as_it_was_stored():
    chart = Chart((Panel("p", (Series("bins", (1.0, float("inf")), (0.0, 0.5, 1.0)),)),))
    finding = replace(
        WRONG,
        notes=(Note("cells", {"row": np.int64(3), "name": "\udcff.csv"}, {"n": np.float32(0.5)}),),
        where=(Location("\udcff.pdf", page=2, box=(1, 2, 3, 4)),),
        given=(chart, Grid(("a",), (("1",),)), Passage("naïve")),
    )
    assert from_json(Finding, to_json(finding)) == finding


def test_an_override_drops_the_explanation_that_it_contradicts():
    full, part = apply(Ruling(share=1), WRONG), apply(Ruling(marks=1, comments=("Close",)), WRONG)
    assert (full.verdict, full.marks, full.mistakes) == ("correct", 3, ())
    assert [note.code for note in full.notes] == ["marked_by_hand"]
    assert (part.verdict, part.marks, part.mistakes) == ("wrong", 1, ("wrong_k",))
    assert apply(Ruling(marks=5), WRONG).marks == 3  # the item was once worth more


def test_a_comment_alone_does_not_settle_a_review():
    waiting = replace(WRONG, verdict=Verdict.REVIEW, marks=None)
    assert apply(Ruling(comments=("Ask",)), waiting).marks is None


def test_answers_that_were_not_read_are_never_alike():
    unread = Finding("a.b", "histograms", Verdict.REVIEW, None, 3, notes=(Note("unreadable"),))
    assert likeness(unread, "one hand-in") != likeness(unread, "another")
    assert basis(unread, "one hand-in") != basis(unread, "its second version")


def test_one_figure_for_two_different_questions_is_not_alike():
    one, other = (
        replace(WRONG, mistakes=(), evidence="76", notes=(Note("differs", {}, {"value": value}),))
        for value in (70.8, 81.1)
    )
    assert likeness(one, "a") == likeness(one, "b") != likeness(other, "b")
