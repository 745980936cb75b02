from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.exhibits import Exhibit, Grid
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.steps.base import Item, Match
from grader.steps.modelling import Classes, classes_of
from grader.steps.shapes.partition import PartitionStep
from grader.steps.shapes.row_list import Lists
from grader_reference.columns import Codes
from grader_reference.information import contingency
from grader_reference.validation import dealt_folds

Folding = tuple[Codes, Classes]


class Folds(PartitionStep[Folding]):
    """The student's own folds for cross-validation: any of about equal size."""

    free = True
    flaws = ("wrong_fold_count", "uneven_folds", "not_stratified")
    usual_names = ("fold", "folds")
    headings = "fold"

    count: int = Field(default=10, ge=2, le=100)
    """The number of folds."""
    stratified: bool = False
    """Require each class to be spread evenly over the folds."""

    def compute(self, table: Table) -> Folding:
        classes = classes_of(table)
        if self.count > len(classes.codes):
            raise CannotApply(f"there are only {len(classes.codes)} rows: lower `count`")
        return dealt_folds(classes.codes, self.count), classes

    def length(self, expected: Folding) -> int:
        return len(expected[0])

    def match(self, given: Lists, expected: Folding) -> Match | None:
        for folds in self.partitions(given, expected, self.count)[:1]:
            counts = contingency(folds, expected[1].codes)
            sizes = counts.sum(axis=1)
            if len(sizes) != self.count:
                return Match(flaw="wrong_fold_count")
            # `sample(1:10, n, replace = TRUE)` is an honest way, and is as uneven as chance.
            if np.abs(sizes - sizes.mean()).max() > 4 * np.sqrt(sizes.mean()) + 1:
                return Match(flaw="uneven_folds")
            even = np.ptp(counts, axis=0).max() <= 1 or not self.stratified
            return Match(flaw=None if even else "not_stratified")
        return None

    def likeness(self, sheet: Sheet, expected: Folding, inputs: Sequence[Any]) -> float:
        # Any balanced column would pass, so content alone is never proof.
        return min(super().likeness(sheet, expected, inputs), 0.9)

    def adopt(self, given: Lists, expected: Folding, matched: bool) -> Folding | None:
        partitions = self.partitions(given, expected, self.count)
        return (partitions[0], expected[1]) if partitions else None

    def write(self, item: Item, value: Folding) -> pd.DataFrame:
        return pd.DataFrame({"fold": value[0] + 1})

    def exhibit(self, item: Item, value: Folding) -> Sequence[Exhibit]:
        folds, classes = value
        shown = min(self.count, 12)
        rows = tuple(
            (name, *map(str, np.bincount(folds[classes.codes == code], minlength=shown)[:shown]))
            for code, name in enumerate(classes.names)
        )
        header = ("Fold", *(str(fold + 1) for fold in range(shown)))
        return [Grid(header, rows, "Rows of each class in each fold, dealt out in turn.")]
