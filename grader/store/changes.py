"""Changes to the manual marks: each is checked against what its author saw, and is on record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from grader.model.errors import GraderError
from grader.store.manual import DEFAULT_LEVELS, Kind
from grader.store.marks import Marks


class Stale(GraderError):
    """A change was made without sight of a newer one."""

    def __init__(self, message: str = "This has changed in another tab or run.") -> None:
        super().__init__(f"{message} Nothing was saved.")


@dataclass(frozen=True)
class Write:
    """One row of manual marks, as JSON. None stands for no row."""

    kind: Kind
    scope: str
    name: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Change:
    number: int
    who: str
    time: str
    what: str


def read(marks: Marks, kind: Kind, scope: str, name: str) -> str | None:
    row = marks.sql(
        "SELECT value FROM manual WHERE kind = ? AND scope = ? AND name = ?", (kind, scope, name)
    ).fetchone()
    return row[0] if row else None


def commit(
    marks: Marks, who: str, what: str, writes: Sequence[Write], undoes: int | None = None
) -> None:
    """Make every write or, if any row is no longer as it was `before`, none."""
    writes = [write for write in writes if write.before != write.after]
    if not writes:
        return
    with marks.transaction():
        number = marks.sql(
            "INSERT INTO changes (who, time, what, undoes) VALUES (?, ?, ?, ?)",
            (who, datetime.now(UTC).isoformat(timespec="seconds"), what, undoes),
        ).lastrowid
        for write in writes:
            place = (write.kind, write.scope, write.name)
            if read(marks, *place) != write.before:
                raise Stale
            if write.after is not None:
                marks.sql("REPLACE INTO manual VALUES (?, ?, ?, ?)", (*place, write.after))
            elif _in_use(marks, write):
                raise Stale("Someone has since been marked with this.")
            else:
                marks.sql("DELETE FROM manual WHERE kind = ? AND scope = ? AND name = ?", place)
            marks.sql(
                "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)",
                (number, *place, write.before, write.after),
            )


def _in_use(marks: Marks, write: Write) -> bool:
    """Whether a student would be left holding a level or comment that no longer exists."""
    if write.kind is Kind.COMMENT:
        path = "$.comments"
    elif write.kind is Kind.LEVEL and write.name not in DEFAULT_LEVELS:
        path = "$.level"
    else:
        return False
    holder = marks.sql(
        "SELECT 1 FROM manual, json_each(manual.value, ?) AS held WHERE kind = ? "
        "AND json_extract(manual.value, '$.step') = ? AND held.value = ?",
        (path, Kind.DECISION, write.scope, write.name),
    )
    return holder.fetchone() is not None


def undoable(marks: Marks, who: str) -> Change | None:
    """A marker's latest change that still stands."""
    row = marks.sql(
        "SELECT number, who, time, what FROM changes AS made WHERE who = ? AND undoes IS NULL "
        "AND NOT EXISTS (SELECT 1 FROM changes WHERE undoes = made.number) ORDER BY number DESC",
        (who,),
    ).fetchone()
    return Change(*row) if row else None


def writes_of(marks: Marks, change: int) -> list[Write]:
    rows = marks.sql(
        "SELECT kind, scope, name, before, after FROM history WHERE change = ?", (change,)
    )
    return [Write(Kind(kind), *rest) for kind, *rest in rows]


def reverse(writes: Sequence[Write]) -> list[Write]:
    return [replace(write, before=write.after, after=write.before) for write in writes]


def history(marks: Marks, student: str | None = None, limit: int = -1) -> list[Change]:
    """Who changed what, the latest first: everything, or what was decided for one student."""
    rows = marks.sql(
        "SELECT number, who, time, what FROM changes WHERE ?1 IS NULL OR number IN "
        "(SELECT change FROM history WHERE scope = ?1 AND kind IN (?2, ?3)) "
        "ORDER BY number DESC LIMIT ?4",
        (student, Kind.DECISION, Kind.CORRECTION, limit),
    )
    return [Change(*row) for row in rows]
