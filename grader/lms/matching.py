"""Which roster rows belong to which submission. A doubtful pairing is refused, never guessed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from grader.lms.names import letters, same_name, spelling, words
from grader.lms.roster import Roster, Row
from grader.model.errors import GraderError
from grader.model.people import Submission

_ID_COLUMN = {"moodle": "moodle", "canvas": "canvas", "blackboard": "username"}
_SHOWN = 10
T = TypeVar("T")


class Matching:
    """`rows` maps a submission's id to its rows, `groups` holds those that are a group's work."""

    def __init__(self, submissions: Sequence[Submission], roster: Roster) -> None:
        self.rows: dict[str, list[Row]] = defaultdict(list)
        self.groups: set[str] = set()
        self.doubts: list[str] = []
        self._roster, self._submissions = roster, submissions
        self._refusals: dict[int, str] = {}
        self._by_name = _index((spelling(row.name), row) for row in roster.rows)
        self._match_groups()
        self._match_members()
        self._match_ids()
        self._match_names()
        self._refuse_repeats()
        if self._refusals:
            lines = [f"  row {number}: {why}" for number, why in sorted(self._refusals.items())]
            more = [f"  and {len(lines) - _SHOWN} more"] if len(lines) > _SHOWN else []
            head = f"{roster.sheet.path.name} has rows whose identifiers disagree. Correct them:"
            raise GraderError("\n".join([head, *lines[:_SHOWN], *more]))
        self.rows = dict(self.rows)

    @property
    def unmatched(self) -> list[Row]:
        used = {row.number for rows in self.rows.values() for row in rows}
        return [row for row in self._roster.rows if row.number not in used]

    def _match_groups(self) -> None:
        # First, and by name: a Moodle group's number can equal a stranger's participant number.
        members = _index((letters(row["group"]), row) for row in self._roster.rows)
        own = _index((letters(_group_name(one)), one) for one in self._submissions)
        personal = {value for row in self._roster.rows for _, value in _keys(row)}
        for name, candidates in own.items():
            rows = members.get(name, [])
            named_by_id = candidates[0].layout in ("plain", "blackboard")
            if not rows or (named_by_id and _key(candidates[0]) in personal):
                continue
            if len(candidates) > 1 or len({row["group"] for row in rows}) > 1:
                self._refusals[rows[0].number] = (
                    f'the group "{rows[0]["group"]}" cannot be told from another of a like name'
                )
            self.rows[candidates[0].id] = rows
            self.groups.add(candidates[0].id)

    def _match_members(self) -> None:
        """Groups whose members an earlier roster named: Canvas's gradebook does not."""
        by_id = _index(
            (f"{role} {value.casefold()}", row)
            for row in self._roster.rows
            for role, value in row.ids.items()
        )
        for one in self._submissions:
            if one.id in self.groups:
                continue
            rows = {
                row.number: row
                for member in one.student.members
                for role, value in member.ids.items()
                for row in by_id.get(f"{role} {value.casefold()}", [])
            }
            if rows:
                self.rows[one.id] = list(rows.values())
                self.groups.add(one.id)

    def _match_ids(self) -> None:
        singles = [one for one in self._submissions if one.id not in self.groups]
        exact = _index((_key(one), one) for one in singles)
        loose = _index((_number(_key(one)), one) for one in singles)
        in_group = {row.number for rows in self.rows.values() for row in rows}
        for row in self._roster.rows:
            hits: dict[str, tuple[str, Submission]] = {}
            for role, value in _keys(row):
                for one in exact.get(value) or loose.get(_number(value), []):
                    if self._may_identify(role, one):
                        hits.setdefault(one.id, (value, one))
            if len(hits) > 1:
                self._refusals[row.number] = " but ".join(
                    f'"{value}" is the hand-in {one.student.label}' for value, one in hits.values()
                )
            elif hits and row.number in in_group:
                self._refusals[row.number] = "this student has a hand-in, and so has their group"
            elif hits:
                [(_, one)] = hits.values()
                self._check_name(row, one)
                self.rows[one.id].append(row)

    def _may_identify(self, role: str, one: Submission) -> bool:
        column = _ID_COLUMN.get(one.layout)
        if column in self._roster.columns:
            return role == column
        if one.layout in ("moodle", "canvas"):
            # The LMS's numbers are its own, and a student number may equal one by chance.
            return role == "number" and len(self._named_like(one)) != 1
        return True

    def _named_like(self, one: Submission) -> list[Row]:
        rows = self._by_name.get(spelling(one.listed_as), [])
        return [row for row in rows if same_name(row.name, one.listed_as)]

    def _check_name(self, row: Row, one: Submission) -> None:
        if one.layout == "plain" or not row.name or not one.listed_as:
            return
        if same_name(row.name, one.listed_as):
            return
        namesakes = (other for other in self._submissions if other.listed_as == one.listed_as)
        if one.layout == "moodle" and (
            sum(1 for _ in namesakes) > 2 or one.listed_as == "Participant"
        ):
            return  # blind marking, since lifted
        crossed = any(same_name(other.name, one.listed_as) for other in self._roster.rows) or any(
            same_name(row.name, other.listed_as) for other in self._submissions
        )
        shares_a_word = any(word in letters(one.listed_as) for word in words(row.name))
        said = f'the row names "{row.name}", but its id is that of the hand-in "{one.listed_as}"'
        # Canvas puts a group's name on one member's id, and people do change their names.
        if crossed or (not shares_a_word and one.layout == "moodle"):
            self._refusals[row.number] = said
        else:
            self.doubts.append(
                f"Row {row.number}: {said}. If that is a group, add a Group column to the roster."
            )

    def _match_names(self) -> None:
        """Only where the roster has no column for the download's ids, and only if unique."""
        free = {row.number for row in self.unmatched}
        waiting = [
            one
            for one in self._submissions
            if one.id not in self.rows and _ID_COLUMN.get(one.layout) not in self._roster.columns
        ]
        claims = Counter(row.number for one in waiting for row in self._named_like(one))
        for one in waiting:
            rows = self._named_like(one)
            if len(rows) == 1 and claims[rows[0].number] == 1 and rows[0].number in free:
                self.rows[one.id] = rows
            elif rows:
                self.doubts.append(
                    f'More than one student is called "{one.listed_as}", so {one.id} is not '
                    "matched by name. Put the hand-in's id in the roster's ID column."
                )

    def _refuse_repeats(self) -> None:
        """A student may be listed twice, once a section, but two students cannot share an id."""
        shared = [rows for key, rows in self.rows.items() if key not in self.groups]
        for role in ("moodle", "canvas", "username"):
            shared += _index((row[role].casefold(), row) for row in self._roster.rows).values()
        for first, *others in shared:
            for row in others:
                if (row.ids, row.name) != (first.ids, first.name):
                    self._refusals.setdefault(
                        row.number, f"it shares an id with row {first.number}, but differs from it"
                    )


def _index(pairs: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    index = defaultdict(list)
    for key, value in pairs:
        if key:
            index[key].append(value)
    return dict(index)


def _key(one: Submission) -> str:
    """The submission's id as the download gives it, before it was made safe and unique."""
    role = _ID_COLUMN.get(one.layout, "folder")
    return one.student.ids.get(role, one.id).casefold()


def _keys(row: Row) -> list[tuple[str, str]]:
    keys = [(role, value.casefold()) for role, value in row.ids.items()]
    return [*keys, ("email", row["email"].casefold().partition("@")[0])]


def _group_name(one: Submission) -> str:
    return one.listed_as or one.id


def _number(key: str) -> str:
    """Spreadsheets turn 00123 into 123, and scripts turn it into 123.0."""
    found = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", key)
    return found[1] if found else ""
