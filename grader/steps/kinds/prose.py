from collections.abc import Sequence
from typing import Any, Literal

from grader.model.exhibits import Exhibit, Passage
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.steps.base import Answer, Context, Item, Match, Step
from grader.steps.locating.passages import passage_for


class Prose(Step[str, str]):
    """A passage of the report, which a person marks."""

    takes = ()
    in_report = True

    topic: Literal["tools", "histograms", "accuracy", "other"] = "other"
    """What the model answer's paragraph is written about."""
    about: str | None = None
    """The id of the step that the passage discusses."""

    def compute(self, *inputs: Any, **way: Any) -> str:
        return ""

    def read(self, item: Item, sheet: Sheet, context: Context) -> str:
        return sheet.text

    def search(self, item: Item, context: Context) -> Sequence[Answer[str]]:
        found = passage_for(item, context)
        return [Answer(found.text or None, found.where, found.doubt)] if found else []

    def match(self, given: str, expected: str) -> Match | None:
        return None

    def doubt(self, given: str, expected: str) -> Note | None:
        return Note("for_a_person")

    def contrast(
        self, item: Item, given: str, expected: str
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        return [Passage(given)], []
