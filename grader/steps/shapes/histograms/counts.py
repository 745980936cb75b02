"""The value of a histogram step, and the data behind it, which can be counted in other ways."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader.compare.numbers import Array
from grader.model.table import Table
from grader_reference.histograms import count, equal_edges

Counts = NDArray[np.int64]
Cell = tuple[int, int]  # a field's position and a class's, both from 0

BOTH_CLASSES, EACH_CLASS, ZERO_TO_ONE = RANGES = ("both classes", "each class", "0 to 1")
_MOST_MIXED_EDGES = 4


@dataclass(frozen=True, eq=False)
class Sample:
    """A table's fields, split by class. `asked` are the positions of those to be drawn."""

    table: Table
    codes: NDArray[np.intp]  # each row's place in `labels`
    labels: tuple[str, ...]
    asked: tuple[int, ...]
    bins: int
    _shapes: dict[tuple[Cell, int, str], Counts] = field(default_factory=dict, repr=False)
    _columns: dict[int, Array] = field(default_factory=dict, repr=False)

    def cells(self, positions: Sequence[int]) -> list[Cell]:
        return list(product(positions, range(len(self.labels))))

    @cached_property
    def countable(self) -> list[int]:
        """The positions of all the fields that hold only numbers."""
        columns = (column for _, column in self.table.fields.items())
        return [
            position
            for position, column in enumerate(columns)
            if pd.api.types.is_numeric_dtype(column) and np.isfinite(column.to_numpy(float)).all()
        ]

    def column(self, position: int) -> Array:
        if position not in self._columns:
            self._columns[position] = self.table.keep_fields([position]).numbers[:, 0]
        return self._columns[position]

    def values(self, cell: Cell) -> Array:
        values: Array = self.column(cell[0])[self.codes == cell[1]]
        return values

    def edges(self, cell: Cell, bins: int, span: str) -> Array:
        column = self.column(cell[0])
        if span == ZERO_TO_ONE and column.min() >= 0 and column.max() <= 1:
            return np.linspace(0, 1, bins + 1)
        return equal_edges(self.values(cell) if span == EACH_CLASS else column, bins)

    def shapes(self, cell: Cell, bins: int, span: str) -> Counts:
        """The counts, one row for each way in which values on the edges may have fallen."""
        if (key := (cell, bins, span)) not in self._shapes:
            values, edges = self.values(cell), self.edges(cell, bins, span)
            least, most = (count(values, edges, side).cumsum() for side in ("left", "right"))
            if np.count_nonzero(least != most) <= _MOST_MIXED_EDGES:
                totals = list(product(*map(set, zip(least, most, strict=True))))
            else:
                rounded = (count(values, edges, side, exact=False) for side in ("left", "right"))
                totals = [tuple(row) for row in (least, most, *map(np.cumsum, rounded))]
            self._shapes[key] = np.diff(np.array(totals), prepend=0)
        return self._shapes[key]


@dataclass(frozen=True, eq=False)
class Histogram:
    field: int  # from 1
    name: str
    label: str
    edges: Array
    counts: Counts
    movable: Counts | None = None  # rows on each inner edge, which may go one bin down
    sample: Sample | None = None  # none in the replay of a mistake


Histograms = tuple[Histogram, ...]
