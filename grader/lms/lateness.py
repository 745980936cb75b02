"""How late a submission is, and what share that costs. Pure: nothing here is stored."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from grader.model.people import Student, Submission

if TYPE_CHECKING:  # pydantic is slow to import
    from grader.model.deadline import Deadline

_PERIODS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}
CANVAS_MAY_DEDUCT = "Canvas may deduct late marks itself: set lms_deducts in [deadline]"
_SAY_WHEN = "give the time in [deadline.handed_in], or list the student in `waived`"


@dataclass(frozen=True)
class Lateness:
    """`by` is None if unknown. `doubt` says why, if that leaves the penalty unknown too."""

    by: timedelta | None = None
    percent: Decimal = Decimal(0)
    forfeit: bool = False
    doubt: str = ""

    @property
    def cost(self) -> tuple[Decimal, bool] | None:
        return None if self.doubt else (self.percent, self.forfeit)


def lateness(submission: Submission, deadline: Deadline | None) -> Lateness:
    if deadline is None:
        return Lateness()
    keys = known_as(submission.student)
    found = _measure(submission, deadline, keys)
    if not deadline.penalises or keys & {key.casefold() for key in deadline.waived}:
        return Lateness(found.by)
    if submission.layout == "canvas" and submission.late and deadline.lms_deducts is None:
        return Lateness(found.by, doubt=CANVAS_MAY_DEDUCT)
    return found


def known_as(student: Student) -> set[str]:
    """The keys by which `[deadline]` can name a student. A group answers to its members' too."""
    own = {key.casefold() for key in (student.id, student.group, *student.ids.values()) if key}
    return own.union(*map(known_as, student.members))


def strangers(deadline: Deadline | None, students: Iterable[Student]) -> list[str]:
    """The keys in `[deadline]` that name nobody. A typing slip there would cost a student marks."""
    if deadline is None:
        return []
    known = set().union(*map(known_as, students))
    keys = (*deadline.extensions, *deadline.waived, *deadline.handed_in)
    return [key for key in keys if key.casefold() not in known]


def _measure(submission: Submission, deadline: Deadline, keys: set[str]) -> Lateness:
    home = ZoneInfo(deadline.time_zone)
    lms = ZoneInfo(deadline.lms_time_zone or deadline.time_zone)
    dues = [_instants(due, home) for due in (deadline.due, *_theirs(deadline.extensions, keys))]
    if submission.extension:
        dues.append(_instants(submission.extension, lms))
    due = max(map(max, dues))

    if stated := _theirs(deadline.handed_in, keys):
        times = max((_instants(time, home) for time in stated), key=max)
    elif submission.time:
        times = _instants(submission.time, lms)
        named = {time for time in times if time.astimezone(lms).tzname() == submission.zone}
        if submission.zone and not named and not deadline.lms_time_zone:
            return Lateness(
                doubt=f"the receipt's time is in {submission.zone}: set lms_time_zone in [deadline]"
            )
        times = named or times
    elif submission.late is False:
        return Lateness(timedelta(0))
    elif submission.late:
        return Lateness(doubt=f"the LMS says late, but not by how much: {_SAY_WHEN}")
    elif submission.unread:
        return Lateness(doubt=f"{submission.unread}: {_SAY_WHEN}")
    else:
        return Lateness(doubt=f"no time is known: mark with a --roster of times, or {_SAY_WHEN}")

    earliest, latest = _cost(min(times) - due, deadline), _cost(max(times) - due, deadline)
    if earliest.cost != latest.cost:
        return Lateness(doubt=f"the clocks changed in that hour: {_SAY_WHEN}")
    if (earliest.percent or earliest.forfeit) and not stated:
        if submission.unread:
            return Lateness(doubt=f"{submission.unread}: correct it, and mark again")
        if submission.late is False:  # an override in the LMS, or the wrong time zone
            return Lateness(doubt=f"late by [deadline], but on time in the LMS: {_SAY_WHEN}")
    return earliest


def _theirs(times: Mapping[str, datetime], keys: set[str]) -> list[datetime]:
    return [time for key, time in times.items() if key.casefold() in keys]


def _instants(moment: datetime, zone: ZoneInfo) -> set[datetime]:
    """What a clock time can mean: two instants in the hour when the clocks change."""
    if moment.tzinfo:
        return {moment.astimezone(UTC)}
    return {moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}


def _cost(by: timedelta, deadline: Deadline) -> Lateness:
    if by.total_seconds() <= 60 * deadline.grace_minutes:
        return Lateness(timedelta(0))
    periods = 1 if deadline.per == "once" else math.ceil(by / _PERIODS[deadline.per])
    percent = min(
        periods * Decimal(str(deadline.penalty_percent)), Decimal(str(deadline.max_penalty_percent))
    )
    cut_off = deadline.zero_after_days
    return Lateness(by, percent, forfeit=cut_off is not None and by / _PERIODS["day"] > cut_off)
