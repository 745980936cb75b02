"""Steps whose answer is a table, where more than one table is right."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grader.compare.cells import sheet_cells, table_cells
from grader.compare.likeness import likeness
from grader.compare.tables import Comparison
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.steps.shapes.table import TableStep


class OpenTableStep(TableStep):
    """A kind adds `settle`, and its value carries what that needs."""

    def settle(self, given: Sheet, expected: Any) -> tuple[Sheet, Table]:
        """The answer in our own terms, and the right table that is nearest to it."""
        raise NotImplementedError

    def is_open(self, expected: Any) -> bool:
        """Whether there are right tables that `settle` can find only if rows are in order."""
        return False

    def compare(self, given: Sheet, expected: Table) -> Comparison:
        return super().compare(*self._settled(given, expected))

    def likeness(self, sheet: Sheet, expected: Table, inputs: Any) -> float:
        return likeness(*self._settled(sheet, expected))

    def doubt(self, given: Sheet, expected: Table) -> Note | None:
        if self.is_open(expected) and rows_moved(given, expected):
            return Note("rows_reordered")
        return super().doubt(given, expected)

    def adopt(self, given: Sheet, expected: Table, matched: bool) -> Table | None:
        nearest = self._settled(given, expected)[1]
        if matched and not nearest.frame.astype(object).equals(expected.frame.astype(object)):
            return nearest  # no convention gives this table, and the student's file is rounded
        return super().adopt(given, expected, matched)

    def _settled(self, given: Sheet, expected: Table) -> tuple[Sheet, Table]:
        if given.frame.empty or len(given.frame) - len(expected.fields) not in (0, 1):
            return given, expected
        cells = sheet_cells(given, table_cells(expected))
        if len(cells.frame) != len(expected.fields):
            return given, expected
        return self.settle(given, expected)


def rows_moved(given: Sheet, expected: Table) -> bool:
    """Whether some expected column is in the sheet only in another order."""
    ours = table_cells(expected)
    theirs = sheet_cells(given, ours).matrix
    if len(theirs) != len(ours.matrix):
        return False

    def holds(columns: Any, column: Any) -> bool:
        return bool((np.abs(columns - column[:, None]) < 1e-2).all(axis=0).any())

    ordered = np.sort(theirs, axis=0)
    varied = [column for column in ours.matrix.T if len(np.unique(column)) > 10] or ours.matrix.T
    return any(holds(ordered, np.sort(column)) and not holds(theirs, column) for column in varied)


def with_columns(table: Table, columns: Mapping[str, Any], original: str = "replaced") -> Table:
    """The table with some fields' values changed. A frame puts several columns in a field's place.

    If the `original` is "kept", the old values follow the last field.
    """
    fields = table.fields.copy(deep=False)
    for name, new in columns.items():
        if isinstance(new, pd.DataFrame):
            place = list(fields.columns).index(name)
            fields = pd.concat([fields.iloc[:, :place], new, fields.iloc[:, place + 1 :]], axis=1)
        else:
            fields[name] = new
        if original == "kept":
            fields[f"{name} (original)"] = table.fields[name]
    return Table(fields, table.labels)


def as_sheet(given: Sheet, frame: pd.DataFrame, header: tuple[str, ...] | None) -> Sheet:
    """The same file, with other content."""
    body = frame.set_axis(range(frame.shape[1]), axis=1).reset_index(drop=True)
    return replace(given, frame=body, header=header)
