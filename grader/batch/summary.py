"""What a run has to tell the instructor."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from grader.store import Marks

if TYPE_CHECKING:
    from grader.lms.grades import Grade


class Move(NamedTuple):
    student: str
    before: float
    after: float


@dataclass(frozen=True)
class Summary:
    """The state of the class, and then what this run did to it."""

    totals: Sequence[float]
    out_of: float
    unmarked: int  # items that wait for a person
    waiting: int  # the students whom those belong to
    flagged: dict[str, Sequence[str]]  # manual marks whose evidence has changed, by student
    failures: dict[str, str]
    late: int
    late_doubts: dict[str, str]
    departed: Sequence[str]  # marked before, but not in this download
    absent: Sequence[str]
    set_aside: Sequence[Sequence[str]]  # name, reason
    notices: Sequence[str]

    marked: int = 0
    moved: tuple[Move, ...] = ()
    unwritten: dict[str, str] = field(default_factory=dict)  # why a student has no feedback
    kept_grades: str = ""  # the new name of a grades.csv that someone had edited


def summarise(
    marks: Marks, grades: Sequence["Grade"], flagged: dict[str, Sequence[str]]
) -> Summary:
    intake = marks.intake
    ids = [submission.id for submission in intake.submissions]
    return Summary(
        totals=[each.total for each in grades],
        out_of=max(each.out_of for each in grades),
        unmarked=sum(len(each.unmarked) for each in grades),
        waiting=sum(bool(each.unmarked) for each in grades),
        flagged=flagged,
        failures=marks.failures(),
        late=sum(each.penalty > 0 for each in grades),
        late_doubts={
            student: each.lateness.doubt
            for student, each in zip(ids, grades, strict=True)
            if each.lateness.doubt
        },
        departed=marks.departed(),
        absent=[student.label for student in intake.absent],
        set_aside=[(each.name, each.reason) for each in intake.set_aside],
        notices=intake.notices,
    )
