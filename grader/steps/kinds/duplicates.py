from collections.abc import Iterable
from typing import ClassVar, Literal

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.columns import FieldName, name_of
from grader.steps.shapes.selection import Selection, SelectionStep
from grader_reference.quality import duplicates


class Duplicates(SelectionStep):
    """The rows that repeat another row."""

    conventions: ClassVar = {"copies": ("later", "all", "earlier")}
    mistakes = (
        Mistake("neighbours_only", neighbours_only=True),
        Mistake("class_ignored", with_class=False),
        Mistake("id_compared", ignoring=False),
    )
    usual_names = ("duplicates", "duplicate", "duplicated", "dups", "dupes", "repeated rows")

    ignore: list[FieldName] = []
    """Fields that may differ between copies, such as an id."""

    def slips(self) -> Iterable[Mistake]:
        return [slip for slip in self.mistakes if self.ignore or "ignoring" not in slip.way]

    def compute(
        self,
        table: Table,
        *,
        copies: Literal["later", "all", "earlier"],
        neighbours_only: bool = False,
        with_class: bool = True,
        ignoring: bool = True,
    ) -> Selection:
        frame = table.frame if with_class else table.fields
        if ignoring:
            frame = frame.drop(columns=[name_of(table, field) for field in self.ignore])
        if frame.columns.empty:
            raise CannotApply("no column is left to compare: shorten `ignore`")
        if neighbours_only:  # so rows count as equal only within one run of equal rows
            frame = frame.ne(frame.shift()).any(axis=1).cumsum().to_frame()
        return Selection.of_rows(duplicates(frame, copies), table)
