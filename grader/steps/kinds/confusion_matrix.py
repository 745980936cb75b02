from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader.model.errors import Unreadable
from grader.model.exhibits import Exhibit, Grid
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.readers.answers.count_tables import Square, squares_in
from grader.steps.base import Answer, Context, Item, Match, Step
from grader.steps.locating.vocabulary import named
from grader.steps.shapes.elsewhere import found_elsewhere
from grader.steps.shapes.predictions import Predictions

Counts = NDArray[np.int64]
Squares = tuple[Square, ...]
_MOST_REORDERED = 5  # classes; unlabelled larger matrices must be in sorted order


@dataclass(frozen=True, eq=False)
class Confusion:
    """Counts by actual class (rows) and predicted. Ties may move each between `low` and `high`."""

    names: tuple[str, ...]
    counts: Counts
    low: Counts
    high: Counts


class ConfusionMatrix(Step[Confusion, Squares]):
    """The counts of actual against predicted classes, either way round."""

    takes = ("predictions",)
    filed = True
    in_report = True
    presentations: ClassVar = {"rows": ("actual", "predicted")}
    flaws = ("labels_misplaced",)
    usual_names = ("confusion matrix", "confusion", "cm")

    def compute(self, predictions: Predictions) -> Confusion:
        one_hot = np.eye(len(predictions.truth.names), dtype=np.int64)
        actual, possible = one_hot[predictions.truth.codes].T, predictions.possible
        certain = possible & (possible.sum(axis=1, keepdims=True) == 1)
        counts = actual @ one_hot[predictions.predicted]
        return Confusion(predictions.truth.names, counts, actual @ certain, actual @ possible)

    def read(self, item: Item, sheet: Sheet, context: Context) -> Squares:
        if not (found := _squares(_lines(sheet), context.reference(item.id))):
            raise Unreadable("it has no table of counts with a row and a column for each class")
        return found

    def likeness(self, sheet: Sheet, expected: Confusion, inputs: Sequence[Any]) -> float:
        if len(sheet.frame) > len(expected.names) ** 2 + 3:
            return 0.0
        found = _squares(_lines(sheet), expected)
        if self.match(found, expected):
            return 0.99
        return 0.5 if any(square.total == expected.counts.sum() for square in found) else 0.0

    def search(self, item: Item, context: Context) -> Sequence[Answer[Squares]]:
        rows = context.reference(item.id).counts.sum()
        return found_elsewhere(item, context, lambda found: found[0].total == rows)

    def match(self, given: Squares, expected: Confusion) -> Match | None:
        for by_labels in (True, False):
            for counts, rows in self._readings(given, expected, by_labels):
                in_range = ((expected.low <= counts) & (counts <= expected.high)).all()
                if in_range and _sizes_agree(counts, expected):
                    return Match({"rows": rows}, flaw=None if by_labels else "labels_misplaced")
        return None

    def _readings(
        self, given: Squares, expected: Confusion, by_labels: bool = True
    ) -> Iterator[tuple[Counts, str]]:
        """Each way to take the answer as counts by actual and predicted class."""
        size, names = len(expected.names), {n: (name,) for n, name in enumerate(expected.names)}
        any_order = list(permutations(range(size))) if size <= _MOST_REORDERED else [range(size)]
        for square in given:
            down = [found[-1] for text in square.beside if (found := named(text, names))]
            across = named(square.above, names)
            orders: list[tuple[Sequence[int], Sequence[int]]] = [(o, o) for o in any_order]
            if by_labels and sorted(down) == list(names):
                orders = [(down, across if len(across) == size else down)]
            for rows, columns in orders:
                counts = np.array(square.counts)[np.ix_(np.argsort(rows), np.argsort(columns))]
                for way in self.accepted("rows"):
                    yield (counts if way == "actual" else counts.T), way

    def _nearest(self, given: Squares, expected: Confusion) -> Counts:
        return min(
            (counts for counts, _ in self._readings(given, expected)),
            key=lambda c: (not _sizes_agree(c, expected), np.abs(c - expected.counts).sum()),
        )

    def differences(self, given: Squares, expected: Confusion) -> Sequence[Note]:
        counts = self._nearest(given, expected)
        if counts.sum() != expected.counts.sum():
            return [Note("total", {"given": int(counts.sum()), "rows": int(expected.counts.sum())})]
        for row, column in np.argwhere(counts != expected.counts)[:1]:
            cell = {"actual": expected.names[row], "predicted": expected.names[column]}
            right = {"right": int(expected.counts[row, column])}
            return [Note("count_differs", {**cell, "given": int(counts[row, column])}, right)]
        return ()

    def adopt(self, given: Squares, expected: Confusion, matched: bool) -> Confusion:
        counts = self._nearest(given, expected)
        return Confusion(expected.names, counts, counts, counts)

    def write(self, item: Item, value: Confusion) -> pd.DataFrame:
        grid = self._grid(value.names, value.counts)
        return pd.DataFrame(list(grid.rows), columns=list(grid.header))

    def exhibit(self, item: Item, value: Confusion) -> Sequence[Exhibit]:
        return [self._grid(value.names, value.counts)]

    def contrast(
        self, item: Item, given: Squares, expected: Confusion
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        theirs = self._grid(expected.names, self._nearest(given, expected))
        return [theirs], [self._grid(expected.names, expected.counts)]

    def _grid(self, names: Sequence[str], counts: Counts) -> Grid:
        down, across = "Actual", "Predicted"
        if self.accepted("rows")[0] == "predicted":
            down, across, counts = across, down, counts.T
        rows = tuple((name, *map(str, row)) for name, row in zip(names, counts, strict=True))
        return Grid((down, *(f"{across} {name}" for name in names)), rows)


def _lines(sheet: Sheet) -> list[str]:
    return sheet.text.splitlines() or [" ".join(row) for row in sheet.grid]


def _squares(lines: Sequence[str], expected: Confusion) -> Squares:
    """The blocks that count every test row or, if none does, the last."""
    found = list(squares_in(lines, len(expected.names)))
    return tuple([s for s in found if s.total == expected.counts.sum()] or found[-1:])


def _sizes_agree(counts: Counts, expected: Confusion) -> bool:
    return bool((counts.sum(axis=1) == expected.counts.sum(axis=1)).all())
