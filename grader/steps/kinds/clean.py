from collections.abc import Iterable
from dataclasses import replace

from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.columns import corrected_spellings
from grader.steps.shapes.table import TableStep
from grader_reference.quality import duplicates


class Clean(TableStep):
    """Correct misspelt categories, then drop the rows that repeat an earlier one."""

    mistakes = (
        Mistake("not_cleaned", copies="none", misspelt="keep"),
        Mistake("duplicates_kept", copies="none"),
        Mistake("every_copy_dropped", copies="all"),
        Mistake("misspellings_kept", misspelt="keep"),
        Mistake("misspelt_rows_dropped", misspelt="drop"),
        Mistake("duplicates_dropped_first", early=True),
    )

    categories: dict[str, list[str]] = {}
    """The right spellings of each nominal field. Any other becomes the nearest of them."""
    drop_duplicates: bool = True
    """Whether to keep only the first of equal rows."""

    def slips(self) -> Iterable[Mistake]:
        both = self.drop_duplicates and self.categories
        possible = {"copies": self.drop_duplicates, "misspelt": self.categories, "early": both}
        return [slip for slip in self.mistakes if all(possible[name] for name in slip.way)]

    def compute(
        self, table: Table, *, copies: str = "later", misspelt: str = "fix", early: bool = False
    ) -> Table:
        if early:
            table = self._without_copies(table, copies)
        for field, categories in self.categories.items() if misspelt != "keep" else ():
            meant, column = corrected_spellings(table, field, categories), table.column(field)
            if misspelt == "drop":
                table = table.keep_rows(~column.isin(meant).to_numpy())
            elif column is table.labels:
                table = table.with_labels(column.replace(meant))
            else:
                table = replace(table, fields=table.fields.assign(**{field: column.replace(meant)}))
        return table if early else self._without_copies(table, copies)

    def _without_copies(self, table: Table, copies: str) -> Table:
        if copies == "none" or not self.drop_duplicates:
            return table
        return table.keep_rows(~duplicates(table.frame, "all" if copies == "all" else "later"))
