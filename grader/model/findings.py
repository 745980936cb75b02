"""What marking found. This is data only: the wording lives in the templates."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Any

from grader.model.exhibits import Exhibit


class Verdict(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow_through"
    WRONG = "wrong"
    MISSING = "missing"
    REVIEW = "review"

    @property
    def credited(self) -> bool:
        return self in (Verdict.CORRECT, Verdict.FOLLOW_THROUGH)


class Hints(StrEnum):
    """How much feedback gives away. Only the last level shows an expected value."""

    FORMAT = "format"
    VERDICTS = "verdicts"
    MISTAKES = "mistakes"
    EVERYTHING = "everything"


@dataclass(frozen=True)
class Location:
    """A place in a hand-in. `page` counts from 1; `box` is left, top, right, bottom in points."""

    file: str
    detail: str = ""
    page: int | None = None
    box: tuple[float, float, float, float] | None = None


@dataclass(frozen=True)
class Note:
    """One observation. `code` selects its wording.

    `facts` describe the student's own work or repeat the brief. Anything that would give the
    answer away goes in `expected`, which the lower hint levels drop.
    """

    code: str
    facts: dict[str, Any] = field(default_factory=dict)
    expected: dict[str, Any] = field(default_factory=dict)
    shows_verdict: bool = False  # it would not have been made of a right answer


@dataclass(frozen=True)
class Finding:
    """The outcome for one item. `marks` is None until a person has settled a review."""

    id: str
    kind: str
    verdict: Verdict
    marks: float | None
    out_of: float
    mistakes: tuple[str, ...] = ()
    conventions: dict[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    where: tuple[Location, ...] = ()
    given: tuple[Exhibit, ...] = ()
    expected: tuple[Exhibit, ...] = ()
    evidence: str = ""  # a digest of the answer: equal answers have equal digests


@dataclass(frozen=True)
class Result:
    """One hand-in, marked."""

    id: str
    items: tuple[Finding, ...]
    unused: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def total(self) -> float:
        return add_marks(item.marks or 0 for item in self.items)

    @property
    def out_of(self) -> float:
        return add_marks(item.out_of for item in self.items)

    @property
    def unmarked(self) -> tuple[Finding, ...]:
        return tuple(item for item in self.items if item.marks is None)


@dataclass(frozen=True)
class Correction:
    """A marker's fix for a misread answer: the file that holds it, or the answer retyped."""

    file: str | None = None
    typed: str | None = None


def add_marks(marks: Iterable[float]) -> float:
    """Add in decimal, so that 0.1 + 0.2 never comes to more than 0.3."""
    return float(sum(Decimal(str(mark)) for mark in marks))
