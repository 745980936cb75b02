"""The `[deadline]` table of assignment.toml. `grader.lms.lateness` applies it."""

from datetime import date, datetime, time
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


def _with_time_of_day(value: Any) -> Any:
    # pydantic would read a bare date as the midnight that starts it, and make a whole day late.
    if isinstance(value, str):
        try:
            value = date.fromisoformat(value.strip())
        except ValueError:
            return value
    if isinstance(value, datetime):
        return value
    day = value if isinstance(value, date) else date(2027, 3, 1)
    raise ValueError(f"give a date and a time, such as {datetime.combine(day, time(17)):%FT%T}")


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'"{name}" is not a time zone such as "Europe/London"') from None
    return name


Moment = Annotated[datetime, BeforeValidator(_with_time_of_day)]
Zone = Annotated[str, AfterValidator(_known_zone)]
Percent = Annotated[float, Field(ge=0, le=100)]


class Deadline(BaseModel):
    """When the work is due, and what lateness costs."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True
    )

    due: Moment
    """The date and time, as in `2027-03-01T17:00:00`."""
    time_zone: Zone
    """The zone of every time here that has no offset, as in "Europe/London"."""
    lms_time_zone: Zone | None = None
    """The zone in which the LMS or the roster prints times, if it is another."""
    grace_minutes: float = Field(default=0, ge=0, allow_inf_nan=False)
    """Work this late is on time. Anything later counts from the deadline itself."""
    penalty_percent: Percent = 0
    """What each started period costs."""
    per: Literal["hour", "day", "week", "once"] = "day"
    """The period. With `once`, all late work loses the same."""
    percent_of: Literal["available", "earned"] = "available"
    """Whether the penalty is a share of the marks available or of the marks earned."""
    max_penalty_percent: Percent = 100
    """The penalty stops growing here."""
    zero_after_days: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Work later than this scores nothing."""
    lms_deducts: bool | None = None
    """True if the LMS takes off late marks itself, so none are taken here. Canvas can, so late
    Canvas work waits until this is set."""
    extensions: dict[str, Moment] = {}
    """Later deadlines, by a student's id, username, email address or group."""
    waived: list[str] = []
    """Students who lose nothing, however late."""
    handed_in: dict[str, Moment] = {}
    """When a student handed in, where the download does not say or is wrong."""

    @model_validator(mode="after")
    def _cap_allows_the_penalty(self) -> Self:
        if self.max_penalty_percent < self.penalty_percent:
            raise ValueError("max_penalty_percent is less than penalty_percent")
        return self

    @property
    def penalises(self) -> bool:
        costs = self.penalty_percent > 0 or self.zero_after_days is not None
        return costs and not self.lms_deducts
