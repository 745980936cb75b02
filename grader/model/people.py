"""Who handed in what, and when. Plain data: it pickles, and pydantic can store it as JSON."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Layout = Literal["plain", "moodle", "canvas", "blackboard"]
Attempts = Literal["last", "first", "all"]


@dataclass(frozen=True)
class Student:
    """A student, or a group with its `members`.

    `id` is unique in the class even where case is ignored, is safe as a file name, and does not
    depend on the roster. `ids` holds whichever of moodle, canvas, username, number, email and
    folder are known.
    """

    id: str
    name: str = ""
    ids: dict[str, str] = field(default_factory=dict)
    group: str = ""
    members: tuple["Student", ...] = ()

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.name != self.id else self.id


@dataclass(frozen=True)
class Part:
    """A file or folder of the download. `path` is its name in the hand-in: "" for the root."""

    name: str
    path: str = ""


@dataclass(frozen=True)
class Submission:
    """Where a student's work is, not the work itself: see `grader.lms.intake.open_submission`.

    `fingerprint` changes whenever the files may have. It leaves out names, times and lateness,
    which change no mark. A time with no offset is in the LMS's time zone.
    """

    student: Student
    source: str = ""  # the download: the absolute path of a folder or zip
    parts: tuple[Part, ...] = ()
    fingerprint: str = ""
    layout: Layout = "plain"
    listed_as: str = ""  # the student's or group's name as the download spells it
    attempt: int = 1
    attempts: int = 1
    time: datetime | None = None
    zone: str = ""  # the abbreviation that the LMS printed after the time
    late: bool | None = None  # what the LMS says, by its own deadline
    extension: datetime | None = None  # granted in the LMS or on the roster
    unread: str = ""  # a time or extension on the roster that could not be understood
    lost: tuple[str, ...] = ()  # files that the LMS lists but the download lacks

    @property
    def id(self) -> str:
        return self.student.id


@dataclass(frozen=True)
class SetAside:
    """Something in the download that is not marked."""

    name: str
    reason: str


@dataclass(frozen=True)
class Intake:
    """A whole class. `notices` are sentences for the instructor."""

    layout: Layout
    submissions: tuple[Submission, ...]
    absent: tuple[Student, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    notices: tuple[str, ...] = ()
    roster: str = ""  # its absolute path
