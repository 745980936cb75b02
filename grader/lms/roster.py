"""A class list or an LMS's grade sheet: its columns, and the student on each row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from grader.lms.sheet import GradeSheet, readings
from grader.model.errors import GraderError
from grader.model.people import Layout

# What each column may be headed, likeliest first, with case, spaces and punctuation removed.
_HEADINGS = {
    "canvas": "canvasuserid canvasid",
    "username": "username sisloginid loginid login netid user userid benutzername anmeldename",
    "number": "studentid studentnumber studentno idnumber sisuserid sisid sid matricnumber "
    "matricno matriculationnumber matrikelnummer candidatenumber id identifier folder",
    "email": "email emailaddress studentemail mail emailadresse",
    "name": "fullname name studentname student vollständigername",
    "first": "firstname firstnames forename forenames givenname vorname",
    "last": "lastname surname familyname nachname",
    "group": "group groupname team teamname gruppe",
    "status": "status",
    "time": "lastmodifiedsubmission submitted submittedat submittedon datesubmitted "
    "submissiontime submissiondate handedin zuletztgeändertabgabe",
    "extension": "extension extensionduedate extensionuntil extendeddeadline",
    "due": "duedate",
    "grade": "grade mark marks score bewertung",
    "maximum": "maximumgrade bestwertung",
    "changeable": "gradecanbechanged",
    "comments": "feedbackcomments feedbacktolearner feedbackalskommentar",
    "comments_format": "feedbackformat",
}
_IDS = ("moodle", "canvas", "username", "number", "email")
_PARTICIPANT = re.compile(r"([^\d_]{2,40}?) ?(\d+)")
_EMPTY = {"", "-", "n/a", "#n/a", "nan", "null"}
_TITLE_ROWS = 30
CANVAS_COLUMN = re.compile(r"(?P<title>.*) \(\d+\)", re.DOTALL)
BLACKBOARD_COLUMN = re.compile(r"(?P<title>.*?)(?: \[(?P<points>[^\[\]]*)\])? ?\|\d+", re.DOTALL)


@dataclass(frozen=True)
class Row:
    """`number` counts from 1, as a spreadsheet shows it. `values` are by column role."""

    number: int
    values: Mapping[str, str]

    def __getitem__(self, role: str) -> str:
        return self.values.get(role, "")

    @property
    def ids(self) -> dict[str, str]:
        return {role: self[role] for role in _IDS if self[role]}

    @property
    def name(self) -> str:
        if self["last"]:  # beside a surname, "Name" is the first name
            first = self["first"] or self["name"]
            return (
                first if first.endswith(f" {self['last']}") else f"{first} {self['last']}".strip()
            )
        return self["name"] or self["first"]


@dataclass(frozen=True)
class Roster:
    sheet: GradeSheet
    kind: Layout
    header: int  # its index in the sheet
    columns: Mapping[str, int]
    rows: tuple[Row, ...]
    points: tuple[str, ...] = ()  # Canvas's row of maximum marks

    @property
    def headings(self) -> list[str]:
        return [heading.strip() for heading in self.sheet.rows[self.header]]


def read_roster(path: Path) -> Roster:
    """Of the ways to read the file, take the one whose headings say most."""
    found = [
        (len(columns), -index, -order, sheet, columns)
        for order, sheet in enumerate(readings(path))
        for index in range(min(len(sheet.rows), _TITLE_ROWS))
        if (columns := _columns(sheet.rows[index], sheet.rows[index + 1 : index + 4]))
    ]
    if not found:
        raise GraderError(
            f"{path.name}: no column is headed ID, Username, Email, Name or the like, so it does "
            "not say who is in the class. Add such a heading, or use the LMS's own grade sheet."
        )
    _, index, _, sheet, columns = max(found, key=lambda reading: reading[:3])
    return _roster(sheet, -index, columns)


def _columns(header: Sequence[str], below: Sequence[Sequence[str]]) -> dict[str, int]:
    keys = [re.sub(r"[\W_]", "", heading.casefold()) for heading in header]
    columns = {
        role: keys.index(known[0])
        for role, headings in _HEADINGS.items()
        if (known := [key for key in headings.split() if key in keys])
    }
    if "id" in keys and ("sisloginid" in keys or {"student", "section"} <= set(keys)):
        columns["canvas"] = keys.index("id")
    elif (participants := _participant_column(keys, below)) is not None:
        columns["moodle"] = participants
    taken = columns.get("canvas", columns.get("moodle"))
    if taken is not None and columns.get("number") == taken:
        del columns["number"]
    if "canvas" in columns and "userid" in keys:  # in Canvas's list of groups, the SIS id
        columns["number"] = keys.index("userid")
    return columns if columns.keys() & {*_IDS, "name", "last"} else {}


def _participant_column(keys: Sequence[str], below: Sequence[Sequence[str]]) -> int | None:
    """Moodle's `Participant 4821`, whose word and heading are translated."""
    filled = [row for row in below if any(row)]
    for at, key in enumerate(keys):
        cells = [row[at].strip() for row in filled if len(row) > at]
        prefixes = [found[1] for found in map(_PARTICIPANT.fullmatch, cells) if found]
        if "Participant" in prefixes and key and not key[-1].isdigit():
            return at
        # Only the worksheet has two "Last modified (...)" columns, in whatever language.
        paired = any(a[:8] == b[:8] and len(a) > 12 for a, b in pairwise(keys[4:]))
        if at == 0 and paired and prefixes:
            return at
    return None


def _roster(sheet: GradeSheet, header: int, columns: dict[str, int]) -> Roster:
    headings = sheet.rows[header]
    kind: Layout = "moodle" if "moodle" in columns else "canvas" if "canvas" in columns else "plain"
    if kind == "plain" and any(BLACKBOARD_COLUMN.fullmatch(cell.strip()) for cell in headings):
        kind = "blackboard"
    rows: list[Row] = []
    points: tuple[str, ...] = ()
    for number, cells in enumerate(sheet.rows[header + 1 :], header + 2):
        if cells == headings:
            continue
        try:
            if _is_unclosed(sheet.records[number - 1]):
                raise ValueError("a quotation mark is not closed.")
            row = Row(number, _values(cells, len(headings), columns))
        except ValueError as error:
            raise GraderError(f"{sheet.path.name}, row {number}: {error}") from None
        if kind == "canvas" and not row.ids:
            if not rows and cells and cells[0].strip():
                points = cells
        elif row.ids or row.name:
            rows.append(row)
    if not rows:
        raise GraderError(f"{sheet.path.name} lists no students.")
    return Roster(sheet, kind, header, columns, tuple(rows), points)


def _values(cells: Sequence[str], width: int, columns: Mapping[str, int]) -> dict[str, str]:
    if any(cell.strip() for cell in cells[width:]):
        raise ValueError(
            "it has more cells than there are headings. Put quotes around a cell that holds the "
            "separator."
        )
    values = {
        role: value
        for role, at in columns.items()
        if at < len(cells) and (value := " ".join(cells[at].split())).casefold() not in _EMPTY
    }
    if "moodle" in values:
        participant = _PARTICIPANT.fullmatch(values["moodle"])
        if not participant:
            raise ValueError(f'"{values["moodle"]}" is not an identifier such as "Participant 12".')
        values["moodle"] = participant[2]
    return values


def _is_unclosed(record: str) -> bool:
    """An open quote swallows the rows below it."""
    return record.count('"') % 2 == 1 and len(record.splitlines()) > 1
