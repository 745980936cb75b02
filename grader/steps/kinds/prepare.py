from collections.abc import Iterable
from typing import Literal

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.shapes.table import TableStep


class Prepare(TableStep):
    """Drop unwanted columns and missing values, and put the class last."""

    mistakes = (
        Mistake("first_row_lost", first_row=1),
        Mistake("dropped_rows_not_fields", gaps="rows"),
        Mistake("dropped_fields_not_rows", gaps="columns"),
        Mistake("missing_values_kept", gaps="keep"),
        Mistake("columns_kept", dropping=False),
    )

    drop: list[str | int] = []
    """Fields to drop, by name or by number from 1."""
    keep: list[str | int] | None = None
    """In place of `drop`: the only fields to keep."""
    drop_missing: Literal["columns", "rows", "keep"] = "keep"
    """Whether to drop the columns, or the rows, that have a missing value."""

    def slips(self) -> Iterable[Mistake]:
        for slip in self.mistakes:
            if "gaps" in slip.way and self.drop_missing in ("keep", slip.way["gaps"]):
                continue
            if "dropping" not in slip.way or self.drop or self.keep:
                yield slip

    def compute(
        self, table: Table, *, first_row: int = 0, gaps: str | None = None, dropping: bool = True
    ) -> Table:
        if first_row:
            table = table.keep_rows(slice(first_row, None))
        if dropping:
            dropped = {table.position(field) for field in self.drop}
            kept = range(len(table.names)) if self.keep is None else map(table.position, self.keep)
            table = table.keep_fields(n for n in kept if n not in dropped)
        if (gaps := gaps or self.drop_missing) == "columns":
            table = table.keep_fields(table.fields.notna().all().to_numpy().nonzero()[0])
        elif gaps == "rows":
            table = table.keep_rows(table.frame.notna().all(axis=1).to_numpy())
        if table.fields.empty:
            raise CannotApply("nothing is left of the table: drop less")
        return table
