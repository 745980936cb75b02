"""Reading a class's marks, and saving the automatic ones."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from grader.model.errors import GraderError
from grader.model.findings import Correction, Finding, Result
from grader.model.people import Intake, Submission
from grader.store import database
from grader.store.codec import digest, from_json, to_json
from grader.store.likeness import basis, likeness
from grader.store.manual import Decision, Fix, Kind, Level, Rubric, Ruling, apply

PRESENT = "position NOT NULL AND result NOT NULL"


class Published(NamedTuple):
    key: str  # a digest of all that the feedback was written from
    files: list[str]
    total: float | None


@dataclass(frozen=True)
class Decided:
    """The manual marks that bear on one student. They can be applied to a fresh result."""

    rubric: Rubric
    decisions: Mapping[str, Decision]
    fixes: Mapping[str, Fix]

    def ruling(self, item: str, rests_on: str, like: str, content: str) -> Ruling | None:
        old_fix = item in self.fixes and self.fixes[item].content != content
        return self.rubric.ruling(self.decisions.get(item), item, rests_on, like, old_fix=old_fix)


@dataclass(frozen=True)
class Record:
    """One student. `result` is what counts: `automatic` with the `rulings` applied."""

    submission: Submission
    automatic: Result
    rulings: Mapping[str, Ruling] = field(default_factory=dict)
    failure: str = ""  # why the hand-in could not be marked at all
    paths: tuple[str, ...] = ()  # of its files
    content: str = ""  # a digest of them, which copying the download does not change

    def under(self, decided: Decided) -> "Record":
        rulings = {}
        for finding in self.automatic.items:
            rests_on, like = basis(finding, self.content), likeness(finding, self.content)
            if ruling := decided.ruling(finding.id, rests_on, like, self.content):
                rulings[finding.id] = ruling
        return replace(self, rulings=rulings)

    def path(self, position: int) -> str:
        if position >= len(self.paths):
            raise GraderError("The hand-in has no such file.")
        return self.paths[position]

    @property
    def id(self) -> str:
        return self.submission.id

    @property
    def result(self) -> Result:
        items = tuple(
            apply(self.rulings[item.id], item) if item.id in self.rulings else item
            for item in self.automatic.items
        )
        return replace(self.automatic, items=items)

    @property
    def flagged(self) -> tuple[str, ...]:
        """Items whose manual mark, comment or correction rests on evidence that has changed."""
        return tuple(item for item, ruling in self.rulings.items() if ruling.flagged)


class Marks:
    """An open store. Use it from one thread."""

    def __init__(self, out: Path, connection: sqlite3.Connection) -> None:
        self.out = out
        self.sql = connection.execute
        self._connection = connection

    def transaction(self) -> AbstractContextManager[None]:
        return database.transaction(self._connection)

    # The last run

    def setting(self, name: str) -> Any:
        row = self.sql("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def remember(self, **settings: object) -> None:
        with self.transaction():
            for name, value in settings.items():
                self.sql("REPLACE INTO settings VALUES (?, ?)", (name, to_json(value)))

    @property
    def assignment_folder(self) -> Path:
        """Where the assignment was, or is now if it has moved together with this folder."""
        was = Path(self._required("assignment"))
        moved = self.out / str(self._required("assignment_from_here"))
        return moved.resolve() if not was.is_dir() and moved.is_dir() else was

    @property
    def intake(self) -> Intake:
        return from_json(Intake, to_json(self._required("intake")))

    def _required(self, name: str) -> Any:
        value = self.setting(name)
        if value is None:
            raise GraderError(f"{self.out} holds no marks yet. Run `grader mark` again.")
        return value

    # Students

    def records(self) -> Iterator[Record]:
        """Every marked student in the last download, in its order, read one at a time."""
        return map(self.record, self._present())

    def _present(self) -> list[str]:
        rows = self.sql(f"SELECT id FROM students WHERE {PRESENT} ORDER BY position")
        return [student for (student,) in rows]

    def record(self, student: str) -> Record:
        submission, result, failure, paths, content = self.sql(
            "SELECT submission, result, failure, paths, content FROM students WHERE id = ?",
            (student,),
        ).fetchone()
        decided = self.decided(student)
        findings, rulings = [], {}
        rows = self.sql(
            "SELECT item, basis, likeness, finding FROM findings WHERE student = ? ORDER BY rowid",
            (student,),
        )
        for item, rests_on, like, finding in rows.fetchall():
            findings.append(from_json(Finding, finding))
            if ruling := decided.ruling(item, rests_on, like, content):
                rulings[item] = ruling
        automatic = replace(from_json(Result, result), items=tuple(findings))
        return Record(
            from_json(Submission, submission),
            automatic,
            rulings,
            failure,
            tuple(json.loads(paths)),
            content,
        )

    def save_automatic(self, record: Record, marked_from: str) -> None:
        """Replace a student's automatic marks. The manual ones are in another table."""
        submission, result = record.submission, record.automatic
        heading, paths = to_json(replace(result, items=())), to_json(record.paths)
        with self.transaction():
            self.sql(
                "UPDATE students SET result = ?, marked_from = ?, failure = ?, paths = ?, "
                "content = ? WHERE id = ?",
                (heading, marked_from, record.failure, paths, record.content, submission.id),
            )
            self.sql("DELETE FROM findings WHERE student = ?", (submission.id,))
            for finding in result.items:
                self.sql(
                    "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (
                        submission.id,
                        finding.id,
                        finding.verdict,
                        finding.marks,
                        basis(finding, record.content),
                        likeness(finding, record.content),
                        to_json(finding),
                    ),
                )

    def enrol(self, intake: Intake, *, afresh: bool = False) -> None:
        """Make these the class. Anyone else is kept, with their marks, in case they return."""
        with self.transaction():
            self.remember(intake=intake)
            self.sql("UPDATE students SET position = NULL")
            if afresh:
                self.sql("UPDATE students SET marked_from = ''")
            positions = {each.id: place for place, each in enumerate(intake.submissions)}
            # Numbers are given out in no telling order.
            for submission in sorted(intake.submissions, key=lambda each: digest(each.id)):
                self.sql(
                    "INSERT INTO students (id, position, submission) VALUES (?1, ?2, ?3) "
                    "ON CONFLICT (id) DO UPDATE SET position = ?2, submission = ?3",
                    (submission.id, positions[submission.id], to_json(submission)),
                )

    def marked_from(self, student: str) -> str:
        row = self.sql("SELECT marked_from FROM students WHERE id = ?", (student,)).fetchone()
        return str(row[0])

    def departed(self) -> list[str]:
        rows = self.sql("SELECT id FROM students WHERE position IS NULL ORDER BY id")
        return [student for (student,) in rows]

    def failures(self) -> dict[str, str]:
        return dict(self.sql(f"SELECT id, failure FROM students WHERE failure != '' AND {PRESENT}"))

    # What has been written from the marks

    def published(self, student: str) -> Published:
        key, files, total = self.sql(
            "SELECT published_from, files, total FROM students WHERE id = ?", (student,)
        ).fetchone()
        return Published(key, json.loads(files), total)

    def publish(self, student: str, key: str, files: list[str], total: float, entry: str) -> None:
        with self.transaction():
            self.sql(
                "UPDATE students SET published_from = ?, files = ?, total = ? WHERE id = ?",
                (key, to_json(files), total, student),
            )
            self.sql("REPLACE INTO entries VALUES (?, ?)", (student, entry))

    def withdraw(self, students: Iterable[str]) -> None:
        """Stop vouching for feedback that is about to be replaced."""
        with self.transaction():
            for student in students:
                self.sql("UPDATE students SET published_from = '' WHERE id = ?", (student,))

    def feedback_files(self) -> list[str]:
        rows = self.sql(f"SELECT files FROM students WHERE {PRESENT}")
        return [name for (files,) in rows for name in json.loads(files)]

    def entries(self) -> Iterator[str]:
        """Each student's part of results.json."""
        for student in self._present():
            yield self.sql("SELECT entry FROM entries WHERE student = ?", (student,)).fetchone()[0]

    # What people decided

    def rubric(self) -> Rubric:
        def rows(kind: Kind) -> dict[tuple[str, str], str]:
            found = self.sql("SELECT scope, name, value FROM manual WHERE kind = ?", (kind,))
            return {(scope, name): value for scope, name, value in found}

        return Rubric(
            {place: from_json(Level, value) for place, value in rows(Kind.LEVEL).items()},
            {place: json.loads(value) for place, value in rows(Kind.COMMENT).items()},
            frozenset(rows(Kind.METHOD)),
        )

    def decided(self, student: str) -> Decided:
        rows = self._of_student(Kind.DECISION, student)
        decisions = {item: from_json(Decision, value) for item, value in rows}
        # The rubric is read second, so it has every level that they use even while review goes on.
        return Decided(self.rubric(), decisions, self._fixes(student))

    def corrections(self, student: str) -> dict[str, Correction]:
        return {item: fix.correction for item, fix in self._fixes(student).items()}

    def _fixes(self, student: str) -> dict[str, Fix]:
        rows = self._of_student(Kind.CORRECTION, student)
        return {item: from_json(Fix, value) for item, value in rows}

    def _of_student(self, kind: Kind, student: str) -> list[tuple[str, str]]:
        return self.sql(
            "SELECT name, value FROM manual WHERE kind = ? AND scope = ? ORDER BY name",
            (kind, student),
        ).fetchall()

    @property
    def last_change(self) -> int:
        return int(self.sql("SELECT coalesce(max(number), 0) FROM changes").fetchone()[0])


@contextmanager
def open_marks(out: Path, *, create: bool = False) -> Iterator[Marks]:
    """The marks in a folder that `grader mark` wrote. Raises GraderError if there are none."""
    with database.connect(out, create=create) as connection:
        yield Marks(out, connection)
