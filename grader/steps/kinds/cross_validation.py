from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.kinds.folds import Folding
from grader.steps.kinds.knn import WRONG_K, require_neighbours
from grader.steps.modelling import classes_of, once
from grader.steps.shapes.figures.step import Figures
from grader.steps.shapes.validated import ValidatedStep
from grader_reference.columns import Floats
from grader_reference.scaling import Method
from grader_reference.validation import Votes, accuracy, cross_validated, knn


class CrossValidation(ValidatedStep):
    """The accuracy of k-NN, cross-validated on the student's own folds."""

    takes = ("table", "folds")
    conventions: ClassVar = {"average": ("rows", "folds"), "scaling": ("once", "in each fold")}
    mistakes = (
        Mistake("error_rate", error=True),
        Mistake("tested_on_training_rows", resubstitute=True),
        *WRONG_K,
    )
    usual_names = ("cross validation", "cv")

    def slips(self) -> Iterable[Mistake]:
        return [slip for slip in self.mistakes if slip.way.get("k") != self.k]

    def compute(
        self,
        table: Table,
        folding: Folding,
        *,
        average: str = "rows",
        scaling: str = "once",
        k: int | None = None,
        error: bool = False,
        resubstitute: bool = False,
    ) -> Figures:
        points, y, folds = self.chosen_fields(table).numbers, classes_of(table).codes, folding[0]
        if len(folds) != len(y):
            raise CannotApply("the folds are for another number of rows: make them from this table")
        sizes, k = np.bincount(folds), k or self.k
        require_neighbours(k, len(y) - sizes.max())
        method = None if scaling == "once" else _scaled_by(points)

        def vote() -> Votes:
            if resubstitute:
                return knn(points, y, points, k, y.max() + 1)
            return cross_validated(points, y, folds, k, method)

        key = (self.id, k, *((method, folds.tobytes()) if not resubstitute else ()))
        votes = once(table, key, vote)
        found = accuracy(votes, y, 1 / sizes[folds] if average == "folds" else None)
        return self.figures(found.error if error else found)


def _scaled_by(points: Floats) -> Method | None:
    """How the table was scaled, which a careful student does again inside each fold."""
    if np.allclose(points.mean(axis=0), 0, atol=0.01):
        return "z-score"
    return "min-max" if np.allclose([points.min(), points.max()], [0, 1]) else None
