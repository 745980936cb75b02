from collections.abc import Iterable
from typing import ClassVar

import numpy as np
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.kinds.knn import require_neighbours
from grader.steps.modelling import classes_of, once
from grader.steps.shapes.figures.step import Figures
from grader.steps.shapes.validated import ValidatedStep
from grader_reference.validation import (
    accuracy,
    accuracy_range,
    block_folds,
    cross_validated,
)


class RandomValidation(ValidatedStep):
    """The accuracy of k-NN on random folds or a random hold-out: anything that chance gives."""

    conventions: ClassVar = {"order": ("shuffled", "as given")}
    mistakes = (Mistake("error_rate", error=True),)
    usual_names = ("cross validation", "cv", "hold-out", "train test split")

    folds: int = Field(default=10, ge=2)
    """The number of folds."""
    test_share: float | None = Field(default=None, gt=0, le=0.8)
    """In place of `folds`: the share of the rows to hold out, once."""

    def ways(self) -> Iterable[Way]:
        return [{}] if self.test_share else super().ways()

    def compute(self, table: Table, *, order: str = "shuffled", error: bool = False) -> Figures:
        points, y = self.chosen_fields(table).numbers, classes_of(table).codes
        share = self.test_share or 1 / self.folds
        if len(y) * share < 1 - 1e-9:
            raise CannotApply(
                f"{len(y)} rows leave none to test: lower `folds` or raise `test_share`"
            )
        require_neighbours(self.k, int(len(y) * (1 - share)))
        if order == "as given":
            folds = block_folds(y, self.folds)
            votes = once(table, self.id, lambda: cross_validated(points, y, folds, self.k))
            found = accuracy(votes, y, 1 / np.bincount(folds)[folds])
        else:
            found = accuracy_range(points, y, self.k, share, every_row=not self.test_share)
        return self.figures(found.error if error else found)
