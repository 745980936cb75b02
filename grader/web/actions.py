"""What a marker can ask for, each as the rows of manual marks that it would write."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from grader.model.errors import GraderError
from grader.model.findings import Correction, Verdict
from grader.render import text
from grader.steps.base import Item
from grader.store import Marks
from grader.store.changes import Stale, Write, read
from grader.store.codec import digest, from_json, to_json
from grader.store.manual import Decision, Fix, Kind, Level, Rubric
from grader.web.rows import Row, rows_of

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)]
Mark = Annotated[float, Field(ge=0, allow_inf_nan=False)]
LevelKey = Annotated[str, Field(pattern="^[1-9]$")]
CommentKey = Annotated[str, Field(pattern="^[qwertyuiop]$")]
Plan = tuple[str, list[Write]]  # what the history will say, and the writes


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class OnStudents(Request):
    """`students` maps each one's number to the row's `seen`."""

    students: dict[int, str] = Field(min_length=1)

    def plan(self, marks: Marks, item: Item) -> Plan:
        everyone = rows_of(marks, item.id, marks.rubric())
        rows = [row for row in everyone if row.number in self.students]
        if {row.number: row.seen for row in rows} != self.students:
            raise Stale
        return self.plan_for(rows, item, marks)

    def plan_for(self, rows: Sequence[Row], item: Item, marks: Marks) -> Plan:
        raise NotImplementedError


def _amend(rows: Sequence[Row], item: Item, *, settles: bool, **changes: Any) -> list[Write]:
    """Only a change that `settles` the mark answers for evidence that has changed."""
    writes = []
    for row in rows:
        decision = replace(row.decision or Decision("", row.basis), step=item.step.id, **changes)
        if settles:
            decision = replace(decision, basis=row.basis)
        empty = decision == Decision(decision.step, decision.basis)
        after = None if empty else to_json(decision)
        writes.append(Write(Kind.DECISION, row.student.id, item.id, row.saved_decision, after))
        if settles and row.saved_correction:
            writes.append(_fix(row, item, from_json(Fix, row.saved_correction).correction))
    return writes


def _fix(row: Row, item: Item, correction: Correction | None) -> Write:
    after = to_json(Fix(correction, row.content)) if correction else None
    return Write(Kind.CORRECTION, row.student.id, item.id, row.saved_correction, after)


class GiveLevel(OnStudents):
    action: Literal["level"]
    key: LevelKey
    share: float  # as the page showed it

    def plan_for(self, rows: Sequence[Row], item: Item, marks: Marks) -> Plan:
        level = marks.rubric().levels_of(item.step.id).get(self.key)
        if level is None or level.share != self.share:
            raise Stale("This rubric level has changed in another tab.")
        return f"level {self.key}", _amend(rows, item, settles=True, level=self.key, marks=None)


class GiveMarks(OnStudents):
    action: Literal["marks"]
    marks: Mark

    def plan_for(self, rows: Sequence[Row], item: Item, marks: Marks) -> Plan:
        _check_within(self.marks, item)
        writes = _amend(rows, item, settles=True, level=None, marks=self.marks)
        return text.counted(self.marks, "mark"), writes


class Clear(OnStudents):
    action: Literal["clear"]

    def plan_for(self, rows: Sequence[Row], item: Item, marks: Marks) -> Plan:
        return "manual mark removed", _amend(rows, item, settles=True, level=None, marks=None)


class Confirm(OnStudents):
    action: Literal["confirm"]

    def plan_for(self, rows: Sequence[Row], item: Item, marks: Marks) -> Plan:
        return "kept on the new evidence", _amend(rows, item, settles=True)


class Comment(OnStudents):
    action: Literal["comment"]
    keys: frozenset[CommentKey]
    text: Text

    def plan_for(self, rows: Sequence[Row], item: Item, marks: Marks) -> Plan:
        if not self.keys <= marks.rubric().comments_of(item.step.id).keys():
            raise Stale("This comment has been removed in another tab.")
        keys = tuple(sorted(self.keys, key="qwertyuiop".index))
        return "comments changed", _amend(rows, item, settles=False, comments=keys, text=self.text)


class Accept(OnStudents):
    """Full marks for everyone with this finding, including those who hand in later."""

    action: Literal["accept"]

    def plan_for(self, rows: Sequence[Row], item: Item, marks: Marks) -> Plan:
        first = rows[0]
        if first.verdict not in (Verdict.WRONG, Verdict.REVIEW):
            raise GraderError("There is no method here to accept.")
        if any(row.likeness != first.likeness for row in rows):
            raise GraderError("These students do not share one finding.")
        accept = Write(Kind.METHOD, item.id, first.likeness, None, "true")
        if first.accepted:
            return "method no longer accepted", [replace(accept, before="true", after=None)]
        cleared = _amend(rows, item, settles=True, level=None, marks=None)
        return "method accepted", [accept, *cleared]


class Correct(OnStudents):
    """With neither `file` nor `typed`, the correction is removed."""

    action: Literal["correct"]
    students: dict[int, str] = Field(min_length=1, max_length=1)
    file: int | None = Field(default=None, ge=0)  # its place among the hand-in's files
    typed: Text = ""

    def plan_for(self, rows: Sequence[Row], item: Item, marks: Marks) -> Plan:
        (row,) = rows
        correction = Correction(typed=self.typed) if self.typed else None
        if self.file is not None:
            if correction:
                raise GraderError("Choose a file or type the answer, but not both.")
            correction = Correction(file=marks.record(row.student.id).path(self.file))
        what = "reading corrected" if correction else "correction removed"
        return what, [_fix(row, item, correction)]


class EditLevel(Request):
    marks: Mark
    text: Text


class EditRubric(Request):
    """Only the levels and comments that are to change. It holds for the step on every dataset."""

    action: Literal["rubric"]
    seen: str
    levels: dict[LevelKey, EditLevel] = {}
    comments: dict[CommentKey, Text] = {}

    def plan(self, marks: Marks, item: Item) -> Plan:
        step = item.step.id
        if self.seen != rubric_seen(marks.rubric(), step):
            raise Stale("The rubric has changed in another tab.")
        values: dict[tuple[Kind, str], object] = {}
        for key, level in self.levels.items():
            _check_within(level.marks, item)
            values[Kind.LEVEL, key] = Level(level.marks / item.step.marks, level.text)
        for key, comment in self.comments.items():
            values[Kind.COMMENT, key] = comment
        return "rubric edited", [
            Write(kind, step, key, read(marks, kind, step, key), to_json(value))
            for (kind, key), value in values.items()
        ]


Action = Annotated[
    GiveLevel | GiveMarks | Clear | Confirm | Comment | Accept | Correct | EditRubric,
    Field(discriminator="action"),
]


def rubric_seen(rubric: Rubric, step: str) -> str:
    return digest(rubric.levels_of(step), sorted(rubric.comments_of(step).items()))


def _check_within(marks: float, item: Item) -> None:
    if marks > item.step.marks:
        raise GraderError(f"This item is out of {text.marks(item.step.marks)}.")
