"""The class on one item: a light row for each student, read without decoding any finding."""

from dataclasses import dataclass, replace
from typing import Any

from grader.model.findings import Verdict
from grader.model.people import Student
from grader.store import Marks
from grader.store.codec import digest, from_json
from grader.store.manual import Decision, Fix, Kind, Rubric, Ruling
from grader.store.marks import PRESENT

_ROWS = f"""
    SELECT number, id, json_extract(submission, '$.student.name'), verdict, marks, basis, likeness,
        content, decision.value, correction.value
    FROM findings JOIN students ON id = student
    LEFT JOIN manual AS decision
        ON (decision.kind, decision.scope, decision.name) = ('{Kind.DECISION}', student, item)
    LEFT JOIN manual AS correction
        ON (correction.kind, correction.scope, correction.name)
            = ('{Kind.CORRECTION}', student, item)
    WHERE item = ? AND {PRESENT}
        AND (? OR marks IS NULL OR coalesce(decision.value, correction.value) NOT NULL)
"""


@dataclass(frozen=True)
class Row:
    number: int
    student: Student
    verdict: Verdict
    automatic: float | None
    basis: str
    likeness: str
    content: str
    saved_decision: str | None
    saved_correction: str | None
    decision: Decision | None
    ruling: Ruling | None
    accepted: bool

    @property
    def seen(self) -> str:
        """Sent back with every change, to prove that its author saw the row as it is now."""
        saved = (self.saved_decision, self.saved_correction)
        return digest(self.basis, self.likeness, self.content, self.accepted, saved)

    @property
    def flagged(self) -> bool:
        return bool(self.ruling and self.ruling.flagged)

    def marks(self, out_of: float) -> float | None:
        manual = self.ruling.marks_out_of(out_of) if self.ruling else None
        return self.automatic if manual is None else manual

    def waiting(self, out_of: float) -> bool:
        return self.flagged or self.marks(out_of) is None

    def needs_person(self) -> bool:
        """Whether the row counts towards progress, settled or not."""
        return self.flagged or self.automatic is None

    def as_json(self, out_of: float, *, hidden: bool) -> dict[str, Any]:
        decision = self.decision or Decision("", "")
        return {
            "number": self.number,
            "label": label(self.number, self.student, hidden=hidden),
            # Students are settled together only while nothing has been decided differently.
            "group": digest(self.likeness, replace(decision, basis=""), self.flagged),
            "seen": self.seen,
            "shows": digest(self.basis, self.likeness, self.content, self.saved_correction, hidden),
            "verdict": self.verdict,
            "automatic": self.automatic,
            "marks": self.marks(out_of),
            "byHand": decision.level is not None or decision.marks is not None,
            "level": decision.level,
            "comments": decision.comments,
            "text": decision.text,
            "accepted": self.accepted,
            "flagged": self.flagged,
            "waiting": self.waiting(out_of),
            "needsPerson": self.needs_person(),
        }


def label(number: int, student: Student, *, hidden: bool) -> str:
    return f"Student {number}" if hidden else student.label


def rows_of(marks: Marks, item: str, rubric: Rubric, *, everyone: bool = True) -> list[Row]:
    """Without `everyone`, students with an automatic mark and nothing manual are left out."""
    rows = []
    for number, id_, name, verdict, automatic, *saved in marks.sql(_ROWS, (item, everyone)):
        basis, likeness, content, decided, corrected = saved
        decision = from_json(Decision, decided) if decided else None
        old_fix = bool(corrected) and from_json(Fix, corrected).content != content
        rows.append(
            Row(
                number,
                Student(id_, name),
                Verdict(verdict),
                automatic,
                basis,
                likeness,
                content,
                decided,
                corrected,
                decision,
                rubric.ruling(decision, item, basis, likeness, old_fix=old_fix),
                accepted=(item, likeness) in rubric.methods,
            )
        )
    return rows
