"""Adding what a roster knows to a download: names, groups, times, extensions and who is absent."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from grader.lms.matching import Matching
from grader.lms.roster import Roster, Row
from grader.lms.times import Clock
from grader.model.errors import GraderError
from grader.model.people import Intake, Student, Submission

# Moodle's Status joins phrases with " - ". Only an extension has a date, after a colon.
_GRANTED = re.compile(r"(?:^| - )[^:]*?[^:\d]: ?(.*?\d{4}.*?)(?= - |$)")
_LATE = re.compile(r"\blate\b")
_NO_EXTENSION = {"no", "none", "false", "0"}


def enrol(intake: Intake, roster: Roster) -> Intake:
    name = roster.sheet.path.name
    matching = Matching(intake.submissions, roster)
    if not matching.rows:
        raise GraderError(
            f"no row of {name} matches a hand-in, such as {intake.submissions[0].student.label}. "
            "Is it this assignment's sheet? An anonymous Canvas download cannot be matched: "
            "download again once the grades are posted."
        )
    clock = Clock(text for row in roster.rows for text in (row["time"], *_extensions(row)))
    # With no due date of its own, Moodle calls nobody late, and that says nothing.
    tells_late = roster.kind == "moodle" and any(_LATE.search(r["status"]) for r in roster.rows)
    submissions, notices = [], list(matching.doubts)
    for one in intake.submissions:
        rows = matching.rows.get(one.id)
        if not rows:
            notices.append(f"{one.student.label} is marked, but is not in {name}.")
            submissions.append(one)
            continue
        if any(row["status"].startswith("Draft") for row in rows):
            notices.append(f"{one.student.label} is marked, but left the work as a draft.")
        if tells_late:
            one = replace(one, late=any(_LATE.search(row["status"]) for row in rows))
        student = _student(one.student, rows, one.id in matching.groups)
        submissions.append(_timed(replace(one, student=student), rows, clock))
    absent = {student.label: student for student in map(_person, matching.unmatched)}
    notices += [
        f"{_person(row).label} submitted, says {name}, but is not in the download."
        for row in matching.unmatched
        if row["status"].startswith("Submitted")
    ]
    return replace(
        intake,
        submissions=tuple(submissions),
        absent=tuple(absent.values()),
        notices=(*intake.notices, *notices),
        roster=str(roster.sheet.path.resolve()),
    )


def _person(row: Row) -> Student:
    return Student(next(iter(row.ids.values()), row.name), row.name, row.ids, row["group"])


def _student(student: Student, rows: Sequence[Row], is_group: bool) -> Student:
    if is_group:
        members = {member.label: member for member in map(_person, rows)}
        name = rows[0]["group"] or student.name
        return replace(student, name=name, group=name, members=tuple(members.values()))
    row = rows[0]
    name, group = row.name or student.name, row["group"] or student.group
    return Student(student.id, name, student.ids | row.ids, group)


def _extensions(row: Row) -> list[str]:
    texts = (row["extension"], row["due"], *_GRANTED.findall(row["status"][:500]))
    return [text for text in texts if text and text.casefold() not in _NO_EXTENSION]


def _timed(one: Submission, rows: Sequence[Row], clock: Clock) -> Submission:
    unread = []

    def latest(what: str, cells: list[tuple[Row, str]]) -> datetime | None:
        times = []
        for row, text in cells:
            try:
                times.append(clock.read(text))
            except ValueError as error:
                unread.append(f'the {what} "{text}" on row {row.number} of the roster {error}')
        return max(times, key=lambda time: time.replace(tzinfo=None), default=None)

    time = one.time or latest("time", [(row, row["time"]) for row in rows if row["time"]])
    extension = latest("extension", [(row, text) for row in rows for text in _extensions(row)])
    return replace(one, time=time, extension=extension, unread=next(iter(unread), ""))
