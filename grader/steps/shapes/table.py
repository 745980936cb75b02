"""Steps whose answer is a table in a file of its own."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from grader.compare.cells import table_cells
from grader.compare.columns import COLUMN_FLAWS, column_flaw
from grader.compare.likeness import likeness
from grader.compare.tables import Comparison, Leeway, profile_distances
from grader.model.errors import Unreadable
from grader.model.exhibits import Exhibit, Grid
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.steps.base import Context, Item, Match, Step

_CELLS_SHOWN = 3
_ROWS_SHOWN, _COLUMNS_SHOWN = 5, 8
_CUT_SHORT = re.compile(
    r"(?m)^\.{2,}\s+\.{3}|\s\.{3}\s.*\n\n\[\d+ rows x |^#.* more (rows|variables)"
)


class TableStep(Step[Table, Sheet]):
    filed = True
    telling = True
    flaws: ClassVar[tuple[str, ...]] = ("rounded_too_coarsely", *COLUMN_FLAWS)
    presentations: ClassVar = {
        "row_order": ("as given", "another"),
        "column_order": ("as given", "another"),
        "labels": ("as given", "renamed"),
    }
    fractional_labels: ClassVar[bool] = True

    decimals: int = Field(default=3, ge=0, le=6)
    """The fewest decimals that values may be rounded to."""

    def cautions(self, value: Table, inputs: Sequence[Any]) -> Sequence[str]:
        ours = table_cells(value).matrix
        for table in inputs:
            before = table_cells(table).matrix if isinstance(table, Table) else np.empty(0)
            allowed = 0.5 * 10.0**-self.decimals + self.tolerance
            if before.shape == ours.shape and np.abs(before - ours).max() <= allowed:
                return ["It changes nothing here, so its input earns the marks. Give it marks = 0."]
        return ()

    def likeness(self, sheet: Sheet, expected: Table, inputs: Sequence[Any]) -> float:
        return likeness(sheet, expected)

    def read(self, item: Item, sheet: Sheet, context: Context) -> Sheet:
        if (".." in sheet.text or "#" in sheet.text) and _CUT_SHORT.search(sheet.text):
            raise Unreadable("it is a printout that leaves out part of the table")
        rows, width = table_cells(context.reference(item.id)).frame.shape
        if sheet.frame.empty or (sheet.header is None and len(sheet.frame) == 1 < rows):
            raise Unreadable("it has no rows of data")
        if sheet.frame.shape[1] == 1 < width:
            raise Unreadable("it does not split into columns")
        if rows > 2 * width + 4 and np.allclose(sheet.frame.shape, (width, rows), rtol=0, atol=2):
            raise Unreadable("its rows are saved as columns")
        return sheet

    def compare(self, given: Sheet, expected: Table) -> Comparison:
        leeway = Leeway(self.decimals, self.tolerance, self.fractional_labels)
        return Comparison(given, expected, leeway)

    def match(self, given: Sheet, expected: Table) -> Match | None:
        found = self.compare(given, expected)
        if not found.agrees and found.same_shape and self.decimals <= found.given.decimals < 6:
            cut = replace(found, leeway=replace(found.leeway, truncated=True))
            found = cut if cut.agrees else found
        if found.agrees:
            used = {
                "row_order": "as given" if found.rows is None else "another",
                "column_order": "as given" if (np.diff(found.columns) == 1).all() else "another",
                "labels": "renamed" if found.relabelling else "as given",
            }
            if any(choice not in self.accepted(name) for name, choice in used.items()):
                return None
            return Match({name: choice for name, choice in used.items() if choice != "as given"})
        if found.same_shape and (decimals := found.given.decimals) < self.decimals:
            coarse = replace(found, leeway=replace(found.leeway, decimals=decimals))
            if coarse.agrees:
                return Match(flaw="rounded_too_coarsely")
        flaw = column_flaw(found)
        return Match(flaw=flaw, partial=True) if flaw else None

    def gap(self, given: Sheet, expected: Table) -> float:
        found = self.compare(given, expected)
        return float(found.differs.mean()) if found.same_shape else 2.0

    def differences(self, given: Sheet, expected: Table) -> Sequence[Note]:
        found = self.compare(given, expected)
        for axis, code in enumerate(("row_count", "column_count")):
            theirs, ours = found.given.frame.shape[axis], found.expected.frame.shape[axis]
            if theirs != ours:
                return [Note(code, {"count": theirs}, {"right": ours})]
        per_column = found.differs.sum(axis=0)
        if not per_column.any():
            return [Note("rows_repeated")]
        column = int(np.flatnonzero(per_column)[0])
        theirs_range = found.given.profile[found.columns[column], :2]
        ours_range = found.expected.profile[column, :2]
        numeric = column < found.width and np.abs([theirs_range, ours_range]).max() < 1e12
        if numeric and per_column[column] > _CELLS_SHOWN:
            spans = [f"{_shown(low)} to {_shown(high)}" for low, high in (theirs_range, ours_range)]
            if np.abs(theirs_range - ours_range).max() > 1e-3:
                facts = {
                    "field": column + 1,
                    "span": spans[0],
                    "count": int((per_column > 0).sum()),
                }
                return [Note("field_range", facts, {"right": spans[1]})]
        cells = np.argwhere(found.differs)
        notes = [Note("cells_differ", {"count": len(cells)})]
        for row, column in cells[:_CELLS_SHOWN].tolist():
            partner = row if found.rows is None else int(found.rows[row])
            facts = {
                "row": row + 1,
                "field": column + 1 if column < found.width else None,
                "value": _shown(found.given.frame.iat[row, int(found.columns[column])]),
            }
            right = _shown(found.expected.frame.iat[partner, column])
            notes.append(Note("cell", facts, {"right": right}))
        return notes

    def adopt(self, given: Sheet, expected: Table, matched: bool) -> Table | None:
        found = self.compare(given, expected)
        if not matched and found.given.constant.sum() >= max(found.given.frame.shape[1] - 1, 2):
            return expected  # any step is right on a table of zeros, so none may follow from it
        if not found.same_shape:
            return _as_it_stands(found) if matched or _is_this_data(found) else None
        names = list(found.expected.frame.columns)
        if found.given.has_data_as_header and found.given.header:
            # The row that was lost to the header will stand at the top of later files too.
            names = [found.given.header[column] for column in found.columns]
        elif matched and np.array_equal(found.values, found.expected.matrix):
            return None
        frame = _typed(found.given.frame.iloc[:, found.columns], names)
        if expected.labels is None:
            return Table(frame)
        # Later steps look for the expected labels, so give back those wherever they are meant.
        ours = dict(zip(found.expected.matrix[:, -1], expected.labels, strict=True))
        pairs = zip(found.values[:, -1], frame.iloc[:, -1], strict=True)
        labels = [ours.get(code, label) for code, label in pairs]
        return Table(frame.iloc[:, :-1], pd.Series(labels, name=expected.labels.name))

    def write(self, item: Item, value: Table) -> pd.DataFrame | str:
        return value.frame

    def exhibit(self, item: Item, value: Table) -> Sequence[Exhibit]:
        frame = value.frame
        rows, width = frame.shape
        columns = [*range(min(width, _COLUMNS_SHOWN) - 1), width - 1]
        head = frame.iloc[:_ROWS_SHOWN, columns]
        cells = tuple(tuple(map(_shown, row)) for row in head.itertuples(index=False))
        caption = f"{item.title}: the first {len(head)} of {rows:,} rows"
        if len(columns) < width:
            caption += f", and {len(columns)} of {width} columns"
        return [Grid(tuple(map(str, head.columns)), cells, caption)]


def _is_this_data(found: Comparison) -> bool:
    """Steps that are right for some other dataset earn nothing on this one."""
    sizes = zip(found.given.frame.shape, found.expected.frame.shape, strict=True)
    if any(min(pair) >= 0.85 * max(pair) for pair in sizes):
        return True
    unlike = profile_distances(found.expected.profile, found.given.profile).min(axis=1)
    return bool(np.median(unlike) < 0.02)


def _as_it_stands(found: Comparison) -> Table | None:
    """A table of another shape. Its class is the column most like the expected class."""
    frame, ours = found.given.frame, found.expected.frame
    if frame.shape[1] < 2:
        return None
    names = found.given.header or [f"field {n + 1}" for n in range(frame.shape[1])]
    order = list(range(frame.shape[1]))
    if found.table.labels is not None:
        unlike = profile_distances(found.expected.profile[-1:], found.given.profile)[0]
        if unlike[-1] > 0.1 > unlike.min():
            order.append(order.pop(int(unlike.argmin())))
    same_width = frame.shape[1] == ours.shape[1]
    frame = _typed(frame.iloc[:, order], ours.columns if same_width else [names[n] for n in order])
    if found.table.labels is None:
        return Table(frame)
    return Table(frame.iloc[:, :-1], pd.Series(frame.iloc[:, -1], name=found.table.labels.name))


def _typed(frame: pd.DataFrame, names: Any) -> pd.DataFrame:
    return frame.set_axis(list(names), axis=1).reset_index(drop=True)


def _shown(cell: Any) -> str:
    if pd.isna(cell):
        return "?"
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)[:40]
