"""Which roster rows belong to which submission. A doubtful pairing is refused, never guessed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TypeVar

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
        self._match_groups()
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
        members = _index((_letters(row["group"]), row) for row in self._roster.rows)
        own = _index((_letters(_group_name(one)), one) for one in self._submissions)
        usernames = {row["username"].casefold() for row in self._roster.rows}
        for name, candidates in own.items():
            rows = members.get(name, [])
            if not rows or candidates[0].id.casefold() in usernames:
                continue
            if len(candidates) > 1 or len({row["group"] for row in rows}) > 1:
                self._refusals[rows[0].number] = (
                    f'the group "{rows[0]["group"]}" cannot be told from another of a like name'
                )
            self.rows[candidates[0].id] = rows
            self.groups.add(candidates[0].id)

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
            # The LMS's numbers are its own: a student number that equals one is a coincidence.
            return (
                role == "number" and self._roster.kind == "plain" and not self._has_name_match(one)
            )
        return True

    def _has_name_match(self, one: Submission) -> bool:
        """Whether the name leads to exactly one row, which is then the better evidence."""
        return sum(_same_name(row.name, one.listed_as) for row in self._roster.rows) == 1

    def _check_name(self, row: Row, one: Submission) -> None:
        if one.layout == "plain" or not row.name or not one.listed_as:
            return
        if _same_name(row.name, one.listed_as):
            return
        namesakes = (other for other in self._submissions if other.listed_as == one.listed_as)
        if one.layout == "moodle" and (
            sum(1 for _ in namesakes) > 2 or one.listed_as == "Participant"
        ):
            return  # blind marking, since lifted
        crossed = any(_same_name(other.name, one.listed_as) for other in self._roster.rows) or any(
            _same_name(row.name, other.listed_as) for other in self._submissions
        )
        shares_a_word = any(word in _letters(one.listed_as) for word in _words(row.name))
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
        free = _index((_spelling(row.name), row) for row in self.unmatched)
        everyone = _index((_spelling(row.name), row) for row in self._roster.rows)
        waiting = [
            one
            for one in self._submissions
            if one.id not in self.rows and _ID_COLUMN.get(one.layout) not in self._roster.columns
        ]
        for one in waiting:
            key = _spelling(one.listed_as)
            rows = [row for row in everyone.get(key, []) if _same_name(row.name, one.listed_as)]
            rivals = [other for other in waiting if other.listed_as == one.listed_as]
            if len(rows) == len(rivals) == 1 and rows[0] in free.get(key, []):
                self.rows[one.id] = rows
                free[key].remove(rows[0])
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


@cache
def _words(name: str) -> tuple[str, ...]:
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    unaccented = "".join(char for char in decomposed if not unicodedata.combining(char))
    return tuple(re.findall(r"[^\W_]+", unaccented))


@cache
def _letters(name: str) -> str:
    return "".join(_words(name))


def _spelling(name: str) -> str:
    """The same for "Tavi Orlen", "Orlen, Tavi" and Canvas's "orlentavi"."""
    return "".join(sorted(_letters(name)))


def _same_name(on_roster: str, in_download: str) -> bool:
    """Every word of the first is in the second, which may also hold a login or a group."""
    words, letters = _words(on_roster), _letters(in_download)
    if not words or not all(word in letters for word in words):
        return False
    return len(letters) == len(_letters(on_roster)) or set(words) <= set(_words(in_download))
