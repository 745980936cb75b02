"""The shape of a step whose answer is one value for each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from grader.model.errors import Unreadable
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.readers.answers.row_lists import Listed, lists_in
from grader.steps.base import Answer, Context, Item, Step, Value
from grader.steps.locating.vocabulary import named
from grader.steps.shapes.elsewhere import found_elsewhere

_NARROW = 4  # columns: an index, the true class, the answer and one to spare


@dataclass(eq=False)
class Lists:
    """The lists in a sheet. How it is read depends on how many rows are expected."""

    sheet: Sheet
    _read: dict[int | None, list[Listed]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return self.sheet.digest

    def of(self, length: int | None) -> list[Listed]:
        if length not in self._read:
            found = lists_in(self.sheet, length)
            self._read[length] = [one for one in found if length in (None, len(one.values))]
        return self._read[length]


class RowListStep(Step[Value, Lists]):
    """A shape adds `length` and `match`, and picks among the sheet's lists with `candidates`."""

    filed = True
    telling = True
    headings: ClassVar[str] = ""
    """A pattern for the heading of the column that holds the answer."""

    def length(self, expected: Value) -> int:
        raise NotImplementedError

    def plausible(self, listed: Listed, expected: Value) -> bool:
        """Whether a list holds the right sort of value."""
        raise NotImplementedError

    def candidates(self, given: Lists, expected: Value) -> list[Listed]:
        """The lists that may be the answer, the likeliest first."""
        found = [one for one in given.of(self.length(expected)) if self.plausible(one, expected)]
        headed = [one for one in found if re.search(self.headings, one.name, re.IGNORECASE)]
        return (headed or found)[::-1]

    def read(self, item: Item, sheet: Sheet, context: Context) -> Lists:
        given = Lists(sheet)
        if not given.of(None) and not given.of(self.length(context.reference(item.id))):
            raise Unreadable("it does not hold one value for each row")
        return given

    def search(self, item: Item, context: Context) -> Sequence[Answer[Lists]]:
        """One table may hold several answers, such as a column for each classifier."""
        expected = context.reference(item.id)
        names = {item.id: (item.step.id, *self.usual_names)}

        def suits(given: Lists) -> bool:
            return any(named(one.name, names) for one in self.candidates(given, expected))

        return [answer for answer in found_elsewhere(item, context, suits) if answer.value]

    def likeness(self, sheet: Sheet, expected: Value, inputs: Sequence[Any]) -> float:
        given = Lists(sheet)
        if len(sheet.frame) > self.length(expected) + 1 or not self.candidates(given, expected):
            return 0.0
        if (match := self.match(given, expected)) and match.flaw is None:
            return 0.99
        return 0.4 if sheet.frame.shape[1] <= _NARROW else 0.0

    def doubt(self, given: Lists, expected: Value) -> Note | None:
        """A list that is a row or two out is wrong. Anything further off may be another layout."""
        length = self.length(expected)
        if self.candidates(given, expected):
            return None
        near = any(0 < abs(len(one.values) - length) <= 2 for one in given.of(None))
        # Among words, or under a title, the odd line may be a remark and not a value.
        plain = not given.sheet.titles and any(one.numbers is not None for one in given.of(None))
        return (
            None if near and plain and not given.of(length) else Note("no_list", {"rows": length})
        )

    def differences(self, given: Lists, expected: Value) -> Sequence[Note]:
        sizes = [len(one.values) for one in given.of(None)]
        if self.candidates(given, expected) or not sizes:
            return ()
        return [Note("list_length", {"given": sizes[0], "rows": self.length(expected)})]
