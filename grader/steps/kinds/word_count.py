from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.findings import Location, Note
from grader.model.handin import Sheet
from grader.readers.report.text import count_words
from grader.steps.base import Answer, Context, Item, Match, Step
from grader.steps.locating.passages import passage_for, text_of


@dataclass(frozen=True)
class Length:
    words: int
    margin: float


class WordCount(Step[str, Length]):
    """The length of a passage of the report, without headings, captions, tables or axis labels."""

    takes = ()
    in_report = True
    flaws = ("too_short", "too_long")

    of: str
    """The id of the prose step whose words are counted."""
    least: int = Field(default=0, ge=0)
    """The fewest words."""
    most: int | None = Field(default=None, ge=1)
    """The most words."""

    def compute(self, *inputs: Any, **way: Any) -> str:
        if self.most is not None and self.most < self.least:
            raise CannotApply("`most` is less than `least`")
        return ""

    def read(self, item: Item, sheet: Sheet, context: Context) -> Length:
        """A marker gives the count itself, or the passage."""
        text = sheet.text.strip()
        return Length(
            int(text) if text.isdecimal() else count_words(text), context.rules.word_margin
        )

    def search(self, item: Item, context: Context) -> Sequence[Answer[Length]]:
        passages = [other for other in context.items if other.step.id == self.of]
        own = [other for other in passages if other.dataset in (item.dataset, None)]
        if not own:
            return [Answer(None, Location(""), Note("nothing_to_count"))]
        if (found := passage_for(own[0], context)) is None:
            return []
        if found.doubt == Note("passage_unclear"):
            return [Answer(None, found.where, found.doubt)]
        length, *others = (
            Length(count_words(text_of(reading)), context.rules.word_margin)
            for reading in (found.paragraphs, *found.others)
        )
        doubt = found.doubt
        if fitting := [other.words for other in others if self._flaw(other) is None]:
            doubt = doubt or Note("extent_unclear", {"other": fitting[0]})
        return [Answer(length, found.where, doubt)]

    def match(self, given: Length, expected: str) -> Match | None:
        flaw = self._flaw(given)
        return Match(notes=(Note(flaw or "counted", {"words": given.words}),), flaw=flaw)

    def _flaw(self, given: Length) -> str | None:
        if given.words < round(self.least * (1 - given.margin), 6):
            return "too_short"
        if self.most is not None and given.words > round(self.most * (1 + given.margin), 6):
            return "too_long"
        return None
