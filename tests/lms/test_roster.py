from datetime import UTC, datetime

import openpyxl
import pytest

from grader.lms.intake import read_class
from grader.lms.times import Clock
from grader.model.errors import GraderError
from support.downloads import as_csv, worksheet, worksheet_row, zipped

ROWS = [
    ["Student ID", "Surname", "First name", "E-mail"],
    ["007", "Ä", "Student", "a@example.org"],
    ["008", "B", "Student", "b@example.org"],
    ["009", "C", "Student", "c@example.org"],
]


def with_roster(tmp_path, names, roster):
    if not hasattr(roster, "exists"):
        data = roster.encode() if isinstance(roster, str) else roster
        roster = tmp_path / "roster.csv"
        roster.write_bytes(data)
    return read_class(zipped(tmp_path / "c.zip", {f"{n}a.csv": "1" for n in names}), roster)


def moodle(*prefixes):
    return [f"{prefix}_assignsubmission_file/" for prefix in prefixes]


def names(intake):
    return {one.id: one.student.name for one in intake.submissions}


@pytest.mark.parametrize(
    "saved",
    [
        as_csv(ROWS),
        as_csv(ROWS, delimiter=";", lineterminator="\r").encode("utf-8-sig"),
        as_csv(ROWS, delimiter="\t", quoting=1).encode("utf-16"),
        as_csv([["Class list, term 1"], [], *ROWS[:2], ["", "", "", ""], *ROWS[2:]]),
        as_csv(ROWS).replace(",", ", "),
        as_csv(ROWS).replace("\n00", "\n"),
    ],
)
def test_a_roster_as_people_save_it(tmp_path, saved):
    intake = with_roster(tmp_path, ["007/", "b/"], saved)
    assert names(intake) == {"007": "Student Ä", "b": "Student B"}
    assert [student.name for student in intake.absent] == ["Student C"]


def test_a_workbook_keeps_its_row_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    tab = book.create_sheet("Class")
    for row in [[], ROWS[0], [7, *ROWS[1][1:]], [], ROWS[2]]:
        tab.append(row)
    book.save(tmp_path / "r.xlsx")
    assert names(with_roster(tmp_path, ["007/", "b/"], tmp_path / "r.xlsx"))["007"] == "Student Ä"
    with pytest.raises(GraderError, match="row 5"):
        with_roster(tmp_path, ["008/", "b/"], tmp_path / "r.xlsx")


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("id,username\ns1,s1\n\ns2,s1\n", 'row 4: "s1" is the hand-in s1 but "s2"'),
        ("id,name\ns1,Student A\ns1,Student B\n", "row 3: it shares an id with row 2"),
        ("id,name\ns1,A, Student\n", "row 2: it has more cells"),
        ("id,name\ns1,Student Ä\n".encode("cp1252"), "line 2 is not UTF-8"),
        ("s1,Student A\n", "no column is headed"),
        ('id,name\ns1,"A\ns2,B\n', "row 2: a quotation mark"),
        ("id\n", "lists no students"),
        ("id\nt1\n", "no row of roster.csv matches"),
    ],
)
def test_refusals(tmp_path, roster, message):
    with pytest.raises(GraderError, match=message):
        with_roster(tmp_path, ["s1/", "s2/"], roster)


def test_a_worksheet_with_one_column_sorted_is_refused(tmp_path):
    rows = worksheet_row(1, "Student Beta"), worksheet_row(2, "Student Alpha")
    with pytest.raises(GraderError, match=r"(?s)row 2: .*row 3: "):
        folders = moodle("Student Alpha_1", "Student Beta_2")
        with_roster(tmp_path, folders, worksheet(tmp_path / "w.csv", *rows))


def test_namesakes_are_told_apart_by_id_and_never_by_name(tmp_path):
    folders = moodle("Student A_1", "Student A_2", "Student B_3")
    sheet = worksheet(tmp_path / "w.csv", *(worksheet_row(n, "Student A") for n in (2, 1)))
    emails = [s.student.ids.get("email") for s in with_roster(tmp_path, folders, sheet).submissions]
    assert emails == ["u1@example.org", "u2@example.org", None]

    intake = with_roster(tmp_path, folders, 'Name,Email\nStudent A,x\nStudent A,y\n"B, Student",z')
    assert [one.student.ids.get("email") for one in intake.submissions] == [None, None, "z"]
    assert "More than one student is called" in intake.notices[0]


def test_a_changed_name_is_noted_but_not_refused(tmp_path):
    rows = worksheet_row(1, "Student A Married"), worksheet_row(2, "Student D")
    intake = with_roster(tmp_path, moodle("Student A_1"), worksheet(tmp_path / "w.csv", *rows))
    assert names(intake) == {"1": "Student A Married"}
    assert intake.notices[0].startswith("Row 2")


def test_a_moodle_group_is_not_the_participant_with_its_number(tmp_path):
    sheet = worksheet(
        tmp_path / "w.csv",
        worksheet_row(1, "Student A", group="Team_1"),
        worksheet_row(2, "Student B", group="Team_1"),
        worksheet_row(77, "Student C", group="Team 2", status="No submission", time="-"),
    )
    intake = with_roster(tmp_path, moodle("Team 1_77"), sheet)
    assert [member.id for member in intake.submissions[0].student.members] == ["1", "2"]
    assert [student.name for student in intake.absent] == ["Student C"]


def test_a_folder_is_a_groups_only_if_no_student_has_its_name(tmp_path):
    intake = with_roster(tmp_path, ["1/", "2/", "T/"], "id,group\n1,2\n2,1\n3,T\n4,T\n")
    assert [len(one.student.members) for one in intake.submissions] == [0, 0, 2]


def test_older_groups_and_blind_marking(tmp_path):
    sheet = worksheet(
        tmp_path / "w.csv",
        worksheet_row(1, "Student A", group="Team"),
        worksheet_row(2, "Student B"),
    )
    intake = with_roster(tmp_path, moodle("Team-Student A_1", "Participant_2"), sheet)
    assert (names(intake), intake.notices) == ({"1": "Student A", "2": "Student B"}, ())


def test_what_the_worksheet_says_of_time_and_status(tmp_path):
    granted = "Submitted for grading - Extension granted until: Friday, 5 March 2027, 5:00 PM"
    sheet = worksheet(
        tmp_path / "w.csv",
        worksheet_row(1, "Student A", status=f"{granted} - Graded"),
        worksheet_row(2, "Student B", status="Draft (not submitted)", time="Montag, 1. März 2027"),
        worksheet_row(3, "Student C"),
    )
    intake = with_roster(tmp_path, moodle("Student A_1", "Student B_2"), sheet)
    first, second = intake.submissions
    assert (first.time, first.extension) == (datetime(2027, 3, 1, 16, 5), datetime(2027, 3, 5, 17))
    assert second.time is None
    assert "row 3" in second.unread
    assert "draft" in intake.notices[0]
    assert "not in the download" in intake.notices[1]


def test_a_translated_worksheet(tmp_path):
    roster = (
        "Identifiant,Nom complet,Courriel,Statut,Note,Note maximale,Modifiable,"
        "Dernière modification (travail),Dernière modification (note)\n"
        "Deelnemer12,Student A,a@example.org,x,,20,Oui,-,-\n"
    )
    [one] = with_roster(tmp_path, moodle("Student A_12"), roster).submissions
    assert one.student.ids["moodle"] == "12"


@pytest.mark.parametrize(
    ("text", "others", "expected"),
    [
        ("Monday, 1 March 2027, 16:05", [], datetime(2027, 3, 1, 16, 5)),
        ("Monday, March 1, 2027, 12:05 AM", [], datetime(2027, 3, 1, 0, 5)),
        ("2027-03-01 16:05", ["13/03/2027 9:00"], datetime(2027, 3, 1, 16, 5)),
        ("2027-03-01T16:05:00-05:00", [], datetime(2027, 3, 1, 21, 5, tzinfo=UTC)),
        ("01/03/2027 16:05", ["13/03/2027 9:00"], datetime(2027, 3, 1, 16, 5)),
        ("01/03/27 16:05", ["03/13/27 9:00"], datetime(2027, 1, 3, 16, 5)),
        ("01/03/2027 16:05", [], "day first or month first"),
        ("2027-03-01", [], "no time of day"),
        ("1 March 16:05", [], "not a whole date"),
        ("2027-03-01 16:05 IST", [], "not a date and time"),
        ("2027-03-01 16:05 GMT+1", [], datetime(2027, 3, 1, 15, 5, tzinfo=UTC)),
        ("2 days", [], "not a date and time"),
    ],
)
def test_times(text, others, expected):
    clock = Clock([text, *others])
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=expected):
            clock.read(text)
    else:
        assert clock.read(text) == expected
