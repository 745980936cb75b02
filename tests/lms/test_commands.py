"""From a download to the files that go back, through the real commands."""

import csv
import io
import zipfile

import pypdfium2
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.store import changes, open_marks
from grader.store.codec import to_json
from grader.store.manual import Decision, Kind
from support.classroom import ASSIGNMENT, NORMALISED, Classroom, report, work
from support.downloads import blackboard_attempt, unzipped, worksheet, worksheet_row, zipped

METHODS = {"101": "right", "102": "by_max", "103": "logged", "104": "logged"}
NAMES = {
    "plain": "{id}/{file}",
    "moodle": "Student_{id}_assignsubmission_file/{file}",
    "moodle flat": "Student_{id}_assignsubmission_file_{file}",
    "canvas": "student_{id}_{id}{n}_{stem}-1.csv",
}
DEADLINE = '[deadline]\ndue = {}T17:00:00\ntime_zone = "Europe/London"\npenalty_percent = 10\n'


def download(layout):
    files = {}
    for student, method in METHODS.items():
        if layout == "blackboard":
            files |= blackboard_attempt(student, "Student", "2027-03-01-09-00-00", work(method))
            continue
        for n, (file, data) in enumerate(work(method).items()):
            files[NAMES[layout].format(id=student, file=file, n=n, stem=file[:-4])] = data
    return files


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), env={"GRADER_DEBUG": None})


def outcomes(room):
    return {
        key: (student["total"], [(i["verdict"], i.get("mistake")) for i in student["items"]])
        for key, student in room.results().items()
    }


def decide(room, student, item, **decision):
    with open_marks(room.out) as marks:
        query = "SELECT basis FROM findings WHERE student = ? AND item = ?"
        [basis] = marks.sql(query, (student, item)).fetchone()
        made = Decision(item.partition(".")[2], basis, **decision)
        write = changes.Write(Kind.DECISION, student, item, None, to_json(made))
        changes.commit(marks, "marker", "a test", [write])


def exported(room):
    text = (room.out / "export/moodle-grades.csv").read_text("utf-8-sig")
    grades = [row["Grade"] for row in csv.DictReader(io.StringIO(text))]
    with zipfile.ZipFile(room.out / "export/moodle-feedback.zip") as archive:
        pdfs = {n.split("_")[1]: pypdfium2.PdfDocument(archive.read(n)) for n in archive.namelist()}
    return grades, {
        key: " ".join(page.get_textpage().get_text_range() for page in pdf)
        for key, pdf in pdfs.items()
    }


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("plain"))
    unzipped(room.submissions, download("plain"))
    room.mark()
    return room


@pytest.mark.parametrize("layout", ["moodle", "moodle flat", "canvas", "blackboard"])
def test_every_layout_gives_the_marks_of_plain_folders(tmp_path, plain, layout):
    room = Classroom(tmp_path)
    room.submissions = zipped(tmp_path / "download.zip", download(layout))
    room.mark(jobs=2 if layout == "moodle" else 1)
    assert outcomes(room) == outcomes(plain)
    assert [total for total, _ in outcomes(room).values()] == [5, 3, 3, 3]


def test_moodle_from_download_to_upload(tmp_path):
    room = Classroom(tmp_path)
    room.set_assignment(ASSIGNMENT + DEADLINE.format("2027-03-01"))
    room.submissions = zipped(tmp_path / "download.zip", download("moodle"))
    times = dict.fromkeys(METHODS, "2027-03-01 09:00") | {"101": "2027-03-02 09:00"}
    rows = (worksheet_row(key, "Student", time=time, maximum="9.00") for key, time in times.items())
    room.mark(roster=worksheet(tmp_path / "worksheet.csv", *rows))
    decide(room, "102", NORMALISED, marks=1.5, text="Nearly there")

    done = run("export", room.out)
    assert done.exit_code == 0, done.output
    grades, feedback = exported(room)
    assert grades == ["4.10", "4.50", "3.00", "3.00"]
    assert [key for key, text in feedback.items() if "Nearly there" in text] == ["102"]
    assert [key for key, text in feedback.items() if "16 hours late" in text] == ["101"]
    assert all(key in text for key, text in feedback.items())

    room.set_assignment(ASSIGNMENT + DEADLINE.format("2027-03-02"))
    assert run("export", room.out).exit_code == 0
    grades, feedback = exported(room)
    assert grades[0] == "5.00"
    assert "hours late" not in feedback["101"]


def test_export_writes_nothing_while_an_item_waits(tmp_path):
    room = Classroom(tmp_path)
    unzipped(room.submissions, {"s01/shells_normalised.csv": b"\0\1 not text"})
    room.mark()
    stopped = run("export", room.out)
    assert (stopped.exit_code, (room.out / "export").exists()) == (2, False)
    assert f"s01: {NORMALISED} to review" in stopped.output

    assert run("export", room.out, "--provisional").exit_code == 0
    for item in room.results()["s01"]["items"]:
        if item["marks"] is None:
            decide(room, "s01", item["id"], marks=2)
    done = run("export", room.out)
    assert done.exit_code == 0, done.output
    assert sorted(f.name for f in (room.out / "export").iterdir()) == ["grades.csv", "grades.xlsx"]


def test_ids_with_dots_each_get_their_own_feedback(tmp_path):
    room = Classroom(tmp_path)
    for student, method in {"a.one": "right", "a.two": "by_max"}.items():
        room.hand_in(student, method)
    room.mark()
    people = [worksheet_row(n, "Student") for n in (1, 2)]
    people[0][2], people[1][2] = "a.two@example.org", "a.one@example.org"
    done = run("export", room.out, "--sheet", worksheet(tmp_path / "w.csv", *people))
    assert done.exit_code == 0, done.output
    grades, feedback = exported(room)
    assert grades == ["3.33", "5.56"]
    assert ["a.two" in feedback["1"], "a.one" in feedback["2"]] == [True, True]


def test_the_overview(plain):
    done = run("overview", plain.out)
    assert done.exit_code == 0, done.output
    pdf = pypdfium2.PdfDocument(plain.out / "overview.pdf")
    text = " ".join(" ".join(page.get_textpage().get_text_range() for page in pdf).split())
    assert "4 hand-ins, marked out of 9" in text
    assert "Divided by the maximum" in text
    similar = text.partition("Similar work")[2]
    assert [key for key in METHODS if key in similar.split()] == ["103", "104"]


def test_prose_copied_between_reports_is_a_lead(tmp_path):
    room = Classroom(tmp_path)
    copied = (
        "Length separates the two kinds of shell quite well, because the second kind sits in the "
        "upper bins, whereas width and weight overlap so much that they would only add noise."
    )
    other = " ".join(reversed(copied.split()))
    for student, text in {"s01": copied, "s02": other, "s03": f"In short: {copied}"}.items():
        room.hand_in(student, report=report(student, text))
    room.mark()
    assert run("overview", room.out, "--no-pdf").exit_code == 0
    similar = (room.out / "overview.html").read_text("utf-8").partition("Similar work")[2]
    assert [key for key in ("s01", "s02", "s03") if f"<th>{key}</th>" in similar] == ["s01", "s03"]
    assert similar.count("<mark>Length separates") == 2
