from collections.abc import Sequence
from typing import Any

from grader.compare.likeness import likeness
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.shapes.table import TableStep


class Reduce(TableStep):
    """Keep the chosen fields and the class."""

    takes = ("a table", "a choice of fields")
    mistakes = (Mistake("fields_off_by_one", shift=1), Mistake("fields_off_by_one", shift=-1))

    def compute(self, table: Table, fields: Sequence[int], *, shift: int = 0) -> Table:
        return table.keep_fields(table.position(field + shift) for field in fields)

    def adopt(self, given: Sheet, expected: Table, matched: bool) -> Table | None:
        """Keeps the student's order of fields, by which a tree search settles ties."""
        own, found = super().adopt(given, expected, matched), self.compare(given, expected)
        if not (matched and found.same_shape):
            return own
        order = found.columns[: found.width].argsort().tolist()
        return own if order == sorted(order) else (own or expected).keep_fields(order)

    def likeness(self, sheet: Sheet, expected: Table, inputs: Sequence[Any]) -> float:
        return likeness(sheet, expected, pool=inputs[0])
