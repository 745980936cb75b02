"""How much a sheet looks like a table, from 0 to 1, for telling files apart by their content."""

import numpy as np

from grader.compare.cells import Cells, sheet_cells, table_cells
from grader.compare.numbers import Array
from grader.compare.tables import profile_distances
from grader.model.handin import Sheet
from grader.model.table import Table


def likeness(sheet: Sheet, table: Table, pool: Table | None = None) -> float:
    """With `pool`, the sheet's fields may be any of the pool's."""
    expected = table_cells(table)
    rows, width = expected.frame.shape
    their_rows, their_width = sheet.frame.shape
    if min(_ratio(their_rows, rows + 1), _ratio(their_width, width + 1)) < 0.5:
        return 0.0
    given = sheet_cells(sheet, expected)
    source = pool or table
    distances = profile_distances(table_cells(source).profile[: len(source.names)], given.profile)
    nearest = np.sort(distances.min(axis=0)) if pool else distances.min(axis=1)
    score = float(np.exp(-4 * nearest[: len(table.names)]).mean())
    if table.labels is not None:
        score *= 0.6 + 0.4 * _class_likeness(given, expected)
    # Every dataset's selection has the same width, so there only its length tells them apart.
    length = _ratio(len(given.frame), rows) ** (6 if pool else 1)
    return score * length * _ratio(given.frame.shape[1], width)


def _class_likeness(given: Cells, expected: Cells) -> float:
    distances = profile_distances(expected.profile[-1:], given.profile)[0]
    same_labels = float(np.exp(-4 * distances.min()))
    if same_labels > 0.999:
        return same_labels
    sizes = _class_sizes(expected.matrix[:, -1])
    for column in (-1, 0):
        theirs = _class_sizes(given.matrix[:, column])
        if len(theirs) == len(sizes) and np.abs(theirs - sizes).sum() < 0.01:
            return max(same_labels, 0.97)
    return same_labels


def _class_sizes(labels: Array) -> Array:
    return np.sort(np.unique(labels, return_counts=True)[1]) / len(labels)


def _ratio(first: int, second: int) -> float:
    return min(first, second) / max(first, second)
