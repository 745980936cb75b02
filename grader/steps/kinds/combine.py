from dataclasses import replace

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.shapes.table import TableStep


class Combine(TableStep):
    """Join the fields of one table to the class of another."""

    takes = ("the table with the fields", "the table with the class")

    def compute(self, with_fields: Table, with_class: Table) -> Table:
        counts = len(with_fields.fields), len(with_class.fields)
        if abs(counts[0] - counts[1]) > 1:
            raise CannotApply(
                f"the tables have {counts[0]} and {counts[1]} rows: use the same rows"
            )
        if counts[0] != counts[1]:  # one of the student's tables lost its first row
            last = slice(-min(counts), None)
            with_fields, with_class = with_fields.keep_rows(last), with_class.keep_rows(last)
        return replace(with_fields, labels=with_class.classes)
