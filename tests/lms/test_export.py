import csv
import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.lms import export
from grader.lms.intake import read_class
from grader.lms.roster import read_roster
from grader.lms.sheet import readings
from grader.model.deadline import Deadline
from grader.model.errors import GraderError
from grader.model.findings import Finding, Result, Verdict
from support.downloads import as_csv, blackboard_attempt, worksheet, worksheet_row, zipped

MOODLE = {f"Student {n}_{i}_assignsubmission_file/a.csv": "" for i, n in [(1, "A"), (2, "B")]}
CANVAS = {
    "astudent_11_901_a.csv": "",
    "astudent_11_902_Report-1.pdf": "",
    "bstudent_LATE_12_903_work.zip": "",
    "cstudent_13_text.html": "",
}
GRADEBOOK = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (5),Coursework (6),Current Score\r\n"
    ",,,,,,Manual Posting,\r\n"
    "    Points Possible,,,,,5.00,20.00,(read only)\r\n"
    '"A, Student",11,007,a,One,4.00,{},80.00\r\n'
    '"B, Student",12,008,b,One,,{},\r\n'
    '"C, Student",13,009,c,One,,EX,\r\n'
    '"Student, Test",14,,d,One,,,\r\n'
)
DEADLINE = Deadline(due=datetime(2027, 3, 1, 17), time_zone="UTC", penalty_percent=10)


def marked(tmp_path, files, marks, roster=None, deadline=None, **more):
    intake = read_class(zipped(tmp_path / "c.zip", files), roster)
    results = {
        key: Result(key, (Finding("d.a", "k", Verdict.WRONG, mark, 10),))
        for key, mark in marks.items()
    }
    return export.MarkedClass("Coursework", deadline, intake, results, **more)


def saved(tmp_path, text, encoding="utf-8", name="sheet.csv"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def written(prepared, tmp_path, name):
    (tmp_path / "feedback").mkdir()
    for key in prepared.files[name].values():
        (tmp_path / "feedback" / f"{key}.pdf").write_text(f"for {key}")
    export.write(prepared, tmp_path / "export", tmp_path / "feedback")
    with zipfile.ZipFile(tmp_path / "export" / name) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def test_moodle(tmp_path):
    sheet = worksheet(
        tmp_path / "w.csv",
        worksheet_row(2, "Student B", maximum="100,00", comment='See "me",\nplease'),
        worksheet_row(1, "Student A", maximum="100,00", time="Tuesday, 2 March 2027, 9:00 AM"),
        worksheet_row(3, "Student C", status="No submission", time="-", comment="Kept"),
    )
    before = table(sheet.read_bytes())
    the_class = marked(tmp_path, MOODLE, {"1": 7.5, "2": 0}, sheet, DEADLINE)
    prepared = export.prepare(the_class, read_roster(sheet))
    rows = table(prepared.files["moodle-grades.csv"])
    assert [row["Grade"] for row in rows] == ["0,00", "65,00", ""]
    assert rows[0]["Feedback comments"].endswith('See "me",\nplease')
    assert "16 hours late" in rows[1]["Feedback comments"]
    untouched = {"Grade": "", "Feedback comments": ""}
    assert [row | untouched for row in rows] == [row | untouched for row in before]
    assert rows[2] == before[2]
    assert written(prepared, tmp_path, "moodle-feedback.zip") == {
        "Student A_1_assignsubmission_file_/feedback.pdf": b"for 1",
        "Student B_2_assignsubmission_file_/feedback.pdf": b"for 2",
    }

    # Filling in a sheet that was downloaded after the upload changes nothing more.
    sheet.write_bytes(prepared.files["moodle-grades.csv"])
    again = export.prepare(the_class, read_roster(sheet))
    assert again.files["moodle-grades.csv"] == sheet.read_bytes()
    zeroed = export.prepare(the_class, read_roster(sheet), zero_absent=True)
    assert table(zeroed.files["moodle-grades.csv"])[2]["Grade"] == "0.00"


def test_canvas(tmp_path):
    sheet = saved(tmp_path, GRADEBOOK.format("", ""))
    the_class = marked(tmp_path, CANVAS, {"11": 7.5, "12": 10, "13": 1})
    prepared = export.prepare(the_class, read_roster(sheet))
    assert prepared.files["canvas-grades.csv"].decode() == GRADEBOOK.format("15.00", "20.00")
    files = written(prepared, tmp_path, "canvas-feedback.zip")
    # Canvas takes the first two all-digit parts as the user and the attachment.
    addresses = {tuple(filter(str.isdigit, name.split("_"))): data for name, data in files.items()}
    assert addresses.keys() == {("11", "902"), ("12", "903")}
    assert addresses["11", "902"] == b"for 11"
    assert zipfile.ZipFile(io.BytesIO(addresses["12", "903"])).read("feedback.pdf") == b"for 12"
    assert any("C, Student (13) their feedback by hand" in line for line in prepared.notices)


def test_the_column_is_asked_for_and_never_guessed(tmp_path):
    roster = read_roster(saved(tmp_path, GRADEBOOK.replace("Coursework", "CW").format("", "")))
    the_class = marked(tmp_path, CANVAS, {"11": 5, "12": 5, "13": 5})
    with pytest.raises(GraderError, match=r'--column one of "Quiz \(5\)", "CW \(6\)"'):
        export.prepare(the_class, roster)
    rows = table(export.prepare(the_class, roster, column="cw").files["canvas-grades.csv"])
    assert rows[2]["CW (6)"] == "10.00"


def test_a_canvas_group_from_its_list_of_groups(tmp_path):
    groups = "name,canvas_user_id,user_id,login_id,group_name\nA,11,7,a,Team 1\nB,12,8,b,Team 1\n"
    roster = saved(tmp_path, groups, name="groups.csv")
    the_class = marked(tmp_path, {"team1_11_901_r.pdf": ""}, {"11": 5}, roster)
    prepared = export.prepare(the_class, read_roster(saved(tmp_path, GRADEBOOK.format("", ""))))
    assert prepared.files["canvas-grades.csv"].decode() == GRADEBOOK.format("10.00", "10.00")


def test_blackboard(tmp_path):
    text = (
        '"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 20 Score] |1"\t'
        '"CW [Total Pts: 20 Score] |2"\t"Feedback to Learner"\r\n'
        '"Ä"\t"Student"\t"s1"\t""\t"{}"\t"{}"\r\n'
    )
    sheet = saved(tmp_path, text.format("Needs Grading", ""), "utf-16", "gc.xls")
    files = blackboard_attempt("s1", "Student Ä", "2027-03-01-09-00-00", {"a.csv": ""})
    the_class = marked(tmp_path, files, {"s1": 3}, sheet)
    prepared = export.prepare(the_class, read_roster(sheet), lambda _: ["<b>.csv"])
    comment = "Mark: 3 out of 10.<br>&lt;b&gt;.csv<br>(End of the marking summary.)"
    assert prepared.files["blackboard-grades.xls"] == text.format("6.00", comment).encode("utf-16")


def test_it_stops_and_says_who_unless_provisional(tmp_path):
    the_class = marked(tmp_path, MOODLE, {"1": None, "2": 4}, flagged={"2": ["d.a"]})
    with pytest.raises(GraderError, match=r"(?s)A \(1\): d.a to review.*B \(2\): the work changed"):
        export.prepare(the_class, None)
    prepared = export.prepare(the_class, None, provisional=True)
    assert all(name.startswith("provisional-") for name in prepared.files)
    row = table(prepared.files["provisional-grades.csv"])[0]
    assert (row["status"], row["d.a"]) == ("provisional: 1 to review", "")


def test_it_stops_for_unknown_lateness_and_for_a_newer_sheet(tmp_path):
    with pytest.raises(GraderError, match="no time is known"):
        export.prepare(marked(tmp_path, MOODLE, {"1": 1, "2": 4}, deadline=DEADLINE), None)
    late = {"time": "2027-03-02 09:00"}
    sheet = worksheet(tmp_path / "w.csv", worksheet_row(1, "Student A", **late))
    the_class = marked(tmp_path, MOODLE, {"1": 1, "2": 4}, sheet, DEADLINE)
    status = "Submitted for grading - Extension granted until: 5 March 2027, 5:00 PM"
    worksheet(sheet, worksheet_row(1, "Student A", status=status, **late))
    with pytest.raises(GraderError, match="marking did not see"):
        export.prepare(the_class, read_roster(sheet), provisional=True)


def test_a_penalty_goes_to_canvas_only_once_it_is_known_not_to_deduct(tmp_path):
    times = saved(tmp_path, "username,submitted\na,2027-03-02 09:00\n", name="times.csv")
    the_class = marked(tmp_path, {"a/a.csv": ""}, {"a": 5}, times, DEADLINE)
    with pytest.raises(GraderError, match="set lms_deducts"):
        export.prepare(the_class, read_roster(saved(tmp_path, GRADEBOOK.format("", ""))))


def test_nobody_gets_zero_while_a_hand_in_is_unmatched(tmp_path):
    roster = read_roster(saved(tmp_path, "id\ns1\ns2\n"))
    the_class = marked(tmp_path, {"s1/a": "", "s_2/a": ""}, {"s1": 1, "s_2": 2})
    with pytest.raises(GraderError, match="s_2 is marked, but is not in"):
        export.prepare(the_class, roster, zero_absent=True)
    assert (
        export.prepare(the_class, roster).files["roster-grades.csv"] == b"id,Grade\ns1,1.00\ns2,\n"
    )


def test_a_groups_feedback_is_held_back_if_its_number_is_a_strangers(tmp_path):
    rows = [worksheet_row(n, f"Student {n}", group=g) for n, g in [(1, "X"), (2, "X"), (7, "Y")]]
    sheet = worksheet(tmp_path / "w.csv", *rows)
    files = {"X_7_assignsubmission_file/a": "", "Y_8_assignsubmission_file/a": ""}
    prepared = export.prepare(marked(tmp_path, files, {"7": 3, "8": 4}, sheet), read_roster(sheet))
    assert [row["Grade"] for row in table(prepared.files["moodle-grades.csv"])] == [
        "3.00",
        "3.00",
        "4.00",
    ]
    assert prepared.files["moodle-feedback.zip"] == {"Y_8_assignsubmission_file_/feedback.pdf": "8"}


def test_formulas_stay_text(tmp_path):
    roster = saved(tmp_path, "id,name\n-s1,=1+1\n")
    prepared = export.prepare(marked(tmp_path, {"-s1/a": ""}, {"-s1": 2}), read_roster(roster))
    row = table(prepared.files["grades.csv"])[0]
    assert (row["id"], row["name"], row["total"]) == ("'-s1", "'=1+1", "2")
    assert table(prepared.files["roster-grades.csv"])[0]["name"] == "'=1+1"
    tab = openpyxl.load_workbook(io.BytesIO(prepared.files["grades.xlsx"])).active
    assert (tab["B2"].value, tab["B2"].data_type, tab["G2"].value) == ("=1+1", "s", 2)


def test_the_instructors_sheet_is_never_written_over(tmp_path):
    sheet = saved(tmp_path, "id\ns1\n", name="grades.csv")
    prepared = export.prepare(marked(tmp_path, {"s1/a": ""}, {"s1": 2}), read_roster(sheet))
    with pytest.raises(GraderError, match="write over"):
        export.write(prepared, tmp_path, tmp_path, sheet)
    assert sheet.read_text() == "id\ns1\n"


CELLS = st.text('a,";\r\n é', max_size=5).map(lambda text: f"x{text}")


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=2), CELLS, st.integers(0, 2))
def test_editing_a_cell_changes_no_other(tmp_path_factory, rows, text, column):
    sheet = next(readings(saved(tmp_path_factory.mktemp("edit"), as_csv(rows))))
    rows[1][column] = text
    edited = sheet.edited({(1, column): text}).decode()
    assert list(csv.reader(io.StringIO(edited, newline=""))) == rows
