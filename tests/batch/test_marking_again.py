import csv
import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from grader.assignment.loading import load
from grader.batch import folder, refresh, update
from grader.cli import main
from grader.engine.answer_files import answer_files
from grader.engine.evaluator import Evaluator
from grader.model.errors import GraderError
from grader.store import changes, open_marks
from grader.store.codec import to_json
from grader.store.manual import Decision, Kind
from support.classroom import ACCURACY, ASSIGNMENT, NORMALISED, start_grader


def give(room, student, item, marks_given, text=""):
    with open_marks(room.out) as marks:
        (basis,) = marks.sql(
            "SELECT basis FROM findings WHERE student = ? AND item = ?", (student, item)
        ).fetchone()
        decision = to_json(Decision(item.partition(".")[2], basis, marks=marks_given, text=text))
        write = changes.Write(Kind.DECISION, student, item, None, decision)
        changes.commit(marks, "marker", "marked", [write])


def written(room):
    files = [room.out / "results.json", room.out / "grades.csv", *room.out.glob("feedback/*")]
    return {file.name: file.read_bytes() for file in files}


def test_the_command_writes_what_the_contract_names(room):
    arguments = ["mark", str(room.assignment), str(room.submissions), "-o", str(room.out)]
    run = CliRunner().invoke(main, arguments)
    assert run.exit_code == 0, run.output
    assert "Marked 3 hand-ins." in run.output
    assert {id_: each["total"] for id_, each in room.results().items()} == {
        "s01": 5,
        "s02": 3,
        "s03": 3,
    }
    assert room.item("s02", NORMALISED)["mistake"] == "divided_by_max"
    rows = csv.DictReader((room.out / "grades.csv").read_text().splitlines())
    assert [row["total"] for row in rows] == ["5", "3", "3"]
    assert (room.out / "feedback/s01.pdf").read_bytes().startswith(b"%PDF")


def test_the_workers_do_not_change_the_output(room, monkeypatch):
    room.mark(jobs=1)
    alone = written(room)
    assert room.mark(jobs=3, again=True).marked == 3
    assert written(room) == alone
    monkeypatch.setattr(update, "can_fork", lambda: False)
    assert room.mark(again=True).marked == 3
    assert written(room) == alone


def test_with_nothing_changed_no_heavy_library_is_loaded(room):
    arguments = ("mark", room.assignment, room.submissions, "-o", room.out, "--no-pdf")
    room.mark()
    heavy = "{'numpy', 'pandas', 'weasyprint', 'pydantic', 'rich', 'grader.steps'}"
    report = f"import atexit, sys; atexit.register(lambda: print({heavy} & set(sys.modules)))"
    output, _ = start_grader(*arguments, before=report).communicate()
    assert "nothing new to mark" in output
    assert output.endswith("set()\n")


def test_only_a_changed_hand_in_is_marked_and_its_move_is_shown(room):
    room.mark()
    untouched = (room.out / "feedback/s01.html").stat().st_mtime_ns
    room.hand_in("s02", "right")
    summary = room.mark()
    assert (summary.marked, summary.moved) == (1, (("s02", 3, 5),))
    assert (room.out / "feedback/s01.html").stat().st_mtime_ns == untouched


def test_a_changed_assignment_is_marked_again_and_stops_a_refresh(room):
    room.mark()
    room.set_assignment(ASSIGNMENT.replace("marks = 3", "marks = 6"))
    with pytest.raises(GraderError, match=r"(?s)has changed.*grader mark"):
        refresh(room.out)
    assert room.mark().marked == 3
    assert room.results()["s01"]["total"] == 8


@pytest.mark.parametrize("name", ["feedback/s02.html", "results.json", "grades.csv"])
def test_a_missing_file_is_written_again_without_marking(room, name):
    room.mark()
    before = written(room)
    (room.out / name).unlink()
    assert room.mark().marked == 0
    assert written(room) == before


def test_pdfs_are_added_later_and_never_left_out_of_date(room):
    room.mark()
    assert refresh(room.out, pdf=True).marked == 0
    give(room, "s02", NORMALISED, 1)
    room.mark()
    assert sorted(file.name for file in room.out.glob("feedback/*.pdf")) == ["s01.pdf", "s03.pdf"]


def test_manual_marks_outlive_marking_and_are_flagged_when_the_answer_changes(room):
    room.mark()
    give(room, "s02", NORMALISED, 1.5, "Nearly <there>.")
    give(room, "s03", NORMALISED, 1)
    room.hand_in("s03", "rooted")
    summary = room.mark(again=True)
    assert summary.flagged == {"s03": [NORMALISED]}
    assert [room.item(each, NORMALISED)["marks"] for each in ("s02", "s03")] == [1.5, 1]
    assert room.item("s03", NORMALISED)["manual"]["evidence_changed"]
    assert "Nearly &lt;there&gt;." in (room.out / "feedback/s02.html").read_text()


def test_copying_the_download_flags_nothing(room):
    (room.submissions / "s01/accuracy.csv").rename(room.submissions / "s01/accuracy.xlsx")
    (room.submissions / "s01/accuracy.xlsx").write_bytes(b"PK\3\4 cut short")
    room.mark()
    assert room.item("s01", ACCURACY)["verdict"] == "review"
    give(room, "s01", ACCURACY, 3)
    room.submissions = shutil.copytree(room.submissions, room.root / "copy")
    assert room.mark().flagged == {}


def test_a_student_who_leaves_the_download_keeps_their_manual_marks(room):
    room.mark()
    give(room, "s02", NORMALISED, 1)
    shutil.move(room.submissions / "s02", room.root)
    assert room.mark().departed == ["s02"]
    assert list(room.results()) == ["s01", "s03"]
    assert not (room.out / "feedback/s02.html").exists()
    shutil.move(room.root / "s02", room.submissions)
    assert room.mark().flagged == {}
    assert room.results()["s02"]["total"] == 4
    assert (room.out / "feedback/s02.html").exists()


def test_extending_the_deadline_removes_the_penalty_without_marking(room):
    deadline = """[deadline]
        due = 2027-03-01T17:00:00
        time_zone = "UTC"
        penalty_percent = 10
        handed_in = { s01 = 2027-03-01T18:00:00 }
    """
    room.set_assignment(ASSIGNMENT + deadline)
    room.mark()
    assert room.results()["s01"]["total"] == 4.1
    room.set_assignment(ASSIGNMENT + deadline + "extensions = { s01 = 2027-03-02T17:00:00 }")
    summary = refresh(room.out)
    assert (summary.marked, summary.moved) == (0, (("s01", 4.1, 5),))
    assert "penalty" not in (room.out / "feedback/s01.html").read_text()


def test_feedback_obeys_the_hints_but_results_are_complete(room):
    room.set_assignment('hints = "verdicts"' + ASSIGNMENT)
    room.mark()
    assert "maximum" in room.item("s02", NORMALISED)["message"]
    assert "maximum" not in (room.out / "feedback/s02.html").read_text()


def test_marks_typed_into_the_grades_file_are_not_overwritten(room):
    room.mark()
    (room.out / "grades.csv").write_text("id,total\ns01,9\n")
    assert (room.out / room.mark().kept_grades).read_text() == "id,total\ns01,9\n"
    assert room.mark(again=True).kept_grades == ""


def test_out_beside_the_hand_ins_is_not_marked(room):
    room.out = room.submissions / "marked"
    room.mark()
    assert room.mark().marked == 0
    assert list(room.results()) == ["s01", "s02", "s03"]


@pytest.mark.parametrize("place", ["", "s01", "s01/marked"])
def test_out_in_a_hand_in_is_refused(room, place):
    room.out, before = room.submissions / place, sorted(room.submissions.rglob("*"))
    with pytest.raises(GraderError, match="among the hand-ins"):
        room.mark()
    assert sorted(room.submissions.rglob("*")) == before


def test_another_assignments_out_is_refused(room):
    room.mark()
    before = written(room)
    room.assignment = shutil.copytree(room.assignment, room.root / "other")
    room.set_assignment(ASSIGNMENT.replace("Scaling", "Resit"))
    with pytest.raises(GraderError, match='another assignment, "Scaling"'):
        room.mark()
    assert written(room) == before


def test_a_course_folder_can_be_moved_whole(room):
    room.mark()
    give(room, "s02", NORMALISED, 1)
    moved = room.root.rename(room.root.with_name(f"{room.root.name}-moved"))
    assert refresh(moved / "out").moved == (("s02", 3, 4),)


def test_a_newer_store_is_refused(room):
    room.mark()
    with closing(sqlite3.connect(room.out / "marks.db")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(GraderError, match="newer grader"):
        room.mark()


def test_a_second_run_on_one_folder_is_refused(room, monkeypatch):
    monkeypatch.setattr(folder, "LOCK_WAIT", 0.1)
    with folder.locked(room.out), pytest.raises(GraderError, match="Another run"):
        room.mark()


def test_a_classmates_data_is_named_to_the_instructor_only(room):
    secret = 'variant_secret = "twelve letters"'
    room.set_assignment(f"{secret}{ASSIGNMENT}variant = {{ rows = 30 }}")
    theirs = answer_files(Evaluator(load(room.assignment)).for_student("s03"))
    name = "shells_normalised.csv"
    (room.submissions / "s01" / name).write_text(theirs[name])
    room.mark()
    assert room.item("s01", NORMALISED)["fits_data_of"] == "s03"
    assert "s03" not in (room.out / "feedback/s01.html").read_text()
