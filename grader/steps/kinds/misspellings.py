from collections.abc import Sequence
from typing import ClassVar

from pydantic import Field

from grader.model.exhibits import Exhibit, Grid
from grader.model.table import Table
from grader.steps.base import Item, Mistake
from grader.steps.columns import FieldName, corrected_spellings
from grader.steps.shapes.selection import Selection, SelectionStep


class Misspellings(SelectionStep):
    """The spellings in a nominal field that are not one of its categories."""

    mistakes = (Mistake("case_overlooked", cased=False),)
    usual_names = ("misspellings", "misspelt", "misspelled", "spellings", "typos")
    presentations: ClassVar = {}

    field: FieldName
    """The field to examine, by name or by number from 1."""
    categories: list[str] = Field(min_length=1)
    """Its right spellings. Capitals count."""

    def compute(self, table: Table, *, cased: bool = True) -> Selection:
        meant = corrected_spellings(table, self.field, self.categories)
        wrong = [each for each in meant if cased or each.casefold() != meant[each].casefold()]
        counts = table.column(self.field).value_counts()
        source = [(each, meant[each], str(counts[each])) for each in sorted(wrong)]
        return Selection.of_names(wrong, [*sorted(meant), *self.categories], source=source)

    def exhibit(self, item: Item, value: Selection) -> Sequence[Exhibit]:
        if not value.chosen:
            return super().exhibit(item, value)
        return [Grid(("spelling", "meant", "rows"), tuple(value.source), item.title)]
