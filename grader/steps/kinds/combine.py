from dataclasses import replace

import numpy as np

from grader.compare.cells import table_cells
from grader.compare.numbers import Array
from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.shapes.table import TableStep

_COLUMNS_COMPARED = 8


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
        if _out_of_step(with_fields, with_class):
            raise CannotApply("the tables have their rows in different orders: use one order")
        return replace(with_fields, labels=with_class.classes)


def _out_of_step(one: Table, other: Table) -> bool:
    """Whether the tables hold the same fields, on any scale, but not in the same order of rows."""
    if one.fields.shape != other.fields.shape:
        return False
    columns = slice(min(len(one.names), _COLUMNS_COMPARED))
    first, second = (table_cells(table).matrix[:, columns] for table in (one, other))
    if _correlation(first, second) > 0.9:
        return False
    return _correlation(np.sort(first, axis=0), np.sort(second, axis=0)) > 0.99


def _correlation(first: Array, second: Array) -> float:
    """The mean over the pairs of columns that vary."""
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    scale = np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0)
    shared = (first * second).sum(axis=0)[scale > 0] / scale[scale > 0]
    return float(shared.mean()) if len(shared) else 1.0
