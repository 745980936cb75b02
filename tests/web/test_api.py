import io
import json

import numpy as np
import pytest
from PIL import Image

from grader.store import changes, open_marks
from grader.web.app import create_app
from grader.web.desk import Desk
from support.classroom import (
    ACCURACY,
    DISCUSSION,
    METHODS,
    NORMALISED,
    accuracy,
    passage,
    report,
)

HERE = {"Origin": "http://localhost"}


class Tab:
    """What the page does, without the page. It acts on the rows as it last saw them."""

    def __init__(self, desk):
        self.client = create_app(desk, "token").test_client()

    def get(self, path):
        return self.client.get(f"/token/api/{path}")

    def post(self, path, **body):
        return self.client.post(f"/token/api/{path}", json=body, headers=HERE)

    def open(self, item):
        self.item, self.queue = item, self.get(f"items/{item}").json
        return self

    def row(self, label):
        return next(row for row in self.queue["rows"] if row["label"] == label)

    def card(self, label):
        return self.get(f"students/{self.row(label)['number']}/items/{self.item}").json

    def act(self, action, *labels, status=200, **details):
        if labels:
            details["students"] = {row["number"]: row["seen"] for row in map(self.row, labels)}
        reply = self.post(f"items/{self.item}", action=action, **details)
        assert reply.status_code == status, reply.json
        if status == 200:
            self.queue, self.undo = reply.json["queue"], reply.json["undo"]
        return reply.json

    def marks(self, *labels):
        return [self.row(label)["marks"] for label in labels]


@pytest.fixture
def desk(room):
    methods = {"s01": "right", "s02": "by_max", "s03": "logged", "s04": "logged", "s05": "rooted"}
    for student, method in methods.items():
        room.hand_in(student, method)
    room.mark()
    with Desk(room.out, "marker A") as desk:
        yield desk


@pytest.fixture
def tab(desk):
    return Tab(desk).open(NORMALISED)


def test_only_the_page_itself_is_admitted(tab):
    get, post = tab.client.get, tab.client.post
    assert "default-src 'none'" in get("/token/").headers["Content-Security-Policy"]
    refused = [
        get("/"),
        get("/other/api/outline"),
        get("/tökén/"),
        get("/token/api/outline", headers={"Host": "grader.example"}),
        get("/token/api/outline", headers={"Origin": "http://grader.example"}),
        post("/token/api/names/hide"),
        post("/token/api/names/hide", headers={"Origin": "http://localhost:1"}),
    ]
    assert {reply.status_code for reply in refused} == {403}
    assert not tab.get("outline").json["hidden"]


def test_marks_that_make_no_sense_are_refused(tab):
    for marks in (2.5, -1, "NaN", "", None):
        tab.act("marks", "s03", marks=marks, status=400)
    tab.act("level", "s03", key="8", share=1, status=409)
    tab.act("accept", "s01", status=400)
    tab.act("accept", "s03", "s05", status=400)
    tab.act("correct", "s03", file=99, status=400)
    assert tab.get("history").json["changes"] == []


def test_an_accepted_method_holds_for_identical_findings_only_and_for_later_ones(room, tab):
    groups = [tab.row(label)["group"] for label in ("s03", "s04", "s05", "s02")]
    assert groups[0] == groups[1] and len(set(groups)) == 3
    tab.act("accept", "s03", "s04")
    assert tab.marks("s02", "s03", "s04", "s05") == [0, 2, 2, 0]
    tab.act("marks", "s04", marks=1)
    room.hand_in("s06", "logged")
    room.mark()
    assert [room.item(each, NORMALISED)["marks"] for each in ("s03", "s04", "s06")] == [2, 1, 2]
    assert room.item("s06", NORMALISED)["verdict"] == "correct"
    tab.act("accept", "s03")
    assert tab.marks("s03", "s04", "s06") == [0, 1, 0]


def test_editing_a_level_or_comment_reaches_everyone_who_has_it(room, tab):
    tab.act("rubric", seen=tab.queue["rubricSeen"], comments={"q": "Show it."})
    tab.act("level", "s02", "s03", key="3", share=0.5)
    tab.act("comment", "s02", keys=["q"], text="")
    assert tab.marks("s02", "s03", "s04") == [1, 1, 0]
    level = {"marks": 1.5, "text": "Close."}
    tab.act("rubric", seen=tab.queue["rubricSeen"], levels={"3": level}, comments={"q": "Plot it."})
    assert tab.post("refresh").status_code == 200
    assert [room.item(each, NORMALISED)["marks"] for each in ("s02", "s03")] == [1.5, 1.5]
    assert room.item("s02", NORMALISED)["manual"]["comments"] == ["Close.", "Plot it."]
    assert "Plot it." in (room.out / "feedback/s02.html").read_text()


def test_a_stale_tab_cannot_overwrite_or_undo(room, desk, tab):
    tab.act("marks", "s05", marks=0.5)
    stale = Tab(desk).open(NORMALISED)
    seen_undo = tab.undo["number"]
    tab.act("marks", "s03", marks=1)
    tab.act("rubric", seen=tab.queue["rubricSeen"], levels={"2": {"marks": 0.2, "text": ""}})
    stale.act("marks", "s03", "s04", marks=2, status=409)
    stale.act("level", "s04", key="2", share=0.75, status=409)
    stale.act("rubric", seen=stale.queue["rubricSeen"], comments={"q": "x"}, status=409)
    assert stale.post(f"undo/{seen_undo}").status_code == 409
    room.hand_in("s02", "rooted")
    room.mark()
    stale.act("marks", "s02", marks=2, status=409)
    assert tab.open(NORMALISED).marks("s02", "s03", "s04", "s05") == [0, 1, 0, 0.5]


def test_undo_goes_back_step_by_step_and_all_is_on_record(room, tab):
    tab.act("marks", "s03", marks=1)
    tab.act("marks", "s03", "s04", marks=2)
    for expected in ([1, 0], [0, 0]):
        assert tab.post(f"undo/{tab.get('outline').json['undo']['number']}").status_code == 200
        assert tab.open(NORMALISED).marks("s03", "s04") == expected
    assert tab.get("outline").json["undo"] is None
    with open_marks(room.out) as marks:
        assert [(each.who, each.what) for each in changes.history(marks, "s04")] == [
            ("marker A", "Undone: Shells: Normalised: 2 marks (2 students)"),
            ("marker A", "Shells: Normalised: 2 marks (2 students)"),
        ]


def test_undo_does_not_remove_a_level_that_another_marker_has_used(room, tab):
    tab.act("rubric", seen=tab.queue["rubricSeen"], levels={"6": {"marks": 0.2, "text": ""}})
    with Desk(room.out, "marker B") as other:
        Tab(other).open(NORMALISED).act("level", "s03", key="6", share=0.1)
    assert tab.post(f"undo/{tab.undo['number']}").status_code == 409
    assert room.finding("s03", NORMALISED).marks == 0.2


def test_a_flag_is_lifted_by_confirming_but_not_by_a_comment(room, tab):
    tab.act("marks", "s03", marks=1)
    room.hand_in("s03", "rooted")
    room.mark()
    tab.open(NORMALISED).act("comment", "s03", keys=[], text="Seen.")
    assert tab.row("s03")["waiting"]
    tab.act("confirm", "s03")
    assert (tab.row("s03")["waiting"], tab.marks("s03")) == (False, [1])
    assert room.mark().flagged == {}


def test_a_correction_marks_the_later_steps_again_and_can_be_undone(room, tab):
    wrong, right = (accuracy(METHODS[method]) for method in ("logged", "right"))
    assert abs(wrong - right) > 1
    folder = room.submissions / "s01"
    (folder / "shells_normalised.csv").rename(folder / "final.csv")
    (folder / "shells_normalised.csv").write_bytes(
        (room.submissions / "s03/shells_normalised.csv").read_bytes()
    )
    (folder / "accuracy.csv").write_text(f"dataset,accuracy\nshells,{wrong}\n")
    room.mark()
    assert room.finding("s01", ACCURACY).verdict == "follow_through"

    file = tab.open(NORMALISED).card("s01")["files"].index("final.csv")
    tab.act("correct", "s01", file=file)
    assert room.finding("s01", NORMALISED).verdict == "correct"
    assert not room.finding("s01", ACCURACY).verdict.credited
    tab.open(ACCURACY).act("correct", "s01", typed=f"{right}%")
    assert room.mark().marked == 0
    assert room.results()["s01"]["total"] == 5
    room.mark(again=True)
    assert room.results()["s01"]["total"] == 5

    assert tab.post(f"undo/{tab.undo['number']}").json["item"] == ACCURACY
    assert not room.finding("s01", ACCURACY).verdict.credited


def test_a_correction_is_flagged_when_the_student_hands_in_again(room, tab):
    tab.open(ACCURACY).act("correct", "s01", typed="12.5")
    assert room.mark().flagged == {}
    room.hand_in("s01", "by_max")
    assert room.mark().flagged == {"s01": [ACCURACY]}
    assert room.item("s01", ACCURACY)["manual"]["evidence_changed"]
    assert sum(item["waiting"] for item in tab.get("outline").json["items"]) == 1
    tab.open(ACCURACY).act("confirm", "s01")
    summary = room.mark()
    assert (summary.marked, summary.flagged) == (0, {})


def test_a_hand_in_that_changed_after_marking_is_not_shown_as_if_it_had_not(room, tab):
    path = f"students/{tab.row('s03')['number']}/files/{tab.card('s03')['source']}"
    room.hand_in("s03", "right")
    assert "moved or changed" in tab.get(path).json["error"]
    tab.act("correct", "s03", file=0, status=400)


def test_hidden_names_reach_the_page_in_no_text_path_or_crop(room):
    said = f"{passage(1)} As Quorra Zedwick, I chose length."
    room.hand_in("Quorra_Zedwick", "logged", report("Quorra Zedwick", said))
    folder = room.submissions / "Quorra_Zedwick"
    (folder / "shells_normalised.csv").rename(folder / "qzed99_shells_normalised.csv")
    (folder / "report.pdf").rename(folder / "QZed99 report.pdf")
    (folder / "qzed99.xlsx").write_bytes(b"PK\3\4 cut short")
    room.mark()

    def everything(tab):
        paths = ["outline", "history", "students/1/history"]
        paths += [f"students/1/files/{n}" for n in range(4)]
        for item in (NORMALISED, ACCURACY, DISCUSSION):
            paths += [f"items/{item}", f"students/1/items/{item}"]
        return json.dumps([tab.get(path).json for path in paths]).lower()

    def ink(tab):
        crop = tab.get(f"students/1/items/{DISCUSSION}/crops/0")
        assert crop.status_code == 200, crop.json
        return (np.asarray(Image.open(io.BytesIO(crop.data)).convert("L")) == 0).sum()

    with Desk(room.out, "marker A") as desk:
        tab = Tab(desk)
        assert all(word in everything(tab) for word in ("quorra", "zedwick", "qzed"))
        plain = ink(tab)
        tab.post("names/hide")
        assert not any(word in everything(tab) for word in ("quorra", "zedwick", "qzed"))
        assert "_shells_normalised.csv" in everything(tab)
        assert ink(tab) > plain + 3000
        for whole in ("pages/1", "download"):
            assert {tab.get(f"students/1/files/{n}/{whole}").status_code for n in range(4)} <= {
                403,
                404,
            }
