from collections.abc import Iterable
from dataclasses import replace

from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.modelling import TRAINED_ON_TEST, Trained, classes_of, rescaled
from grader.steps.shapes.predictions import Predictions, PredictionsStep
from grader_reference.validation import knn

WRONG_K = (Mistake("wrong_k", k=1), Mistake("wrong_k", k=5))


def require_neighbours(k: int, rows: int) -> None:
    if k > rows:
        raise CannotApply(f"only {rows} rows are there to be neighbours: lower `k`")


class Knn(Trained, PredictionsStep):
    """Predict each test row by the vote of its k nearest training rows. Ties may go any way."""

    mistakes = (
        *WRONG_K,
        TRAINED_ON_TEST,
        Mistake("tool_normalised", min_max=True),
        # Setting every argument keeps these rarer ones out of pairs, each of which is a search.
        Mistake("wrong_k", k=3, all_rows=False, min_max=False),
        Mistake("manhattan_distance", power=1, k=None, all_rows=False, min_max=False),
    )
    usual_names = ("k-NN", "nearest neighbours", "ibk", "predictions")

    k: int = Field(default=5, ge=1, le=100)
    """The number of neighbours."""

    def slips(self) -> Iterable[Mistake]:
        return self.given_split(slip for slip in self.mistakes if slip.way.get("k") != self.k)

    def compute(
        self,
        table: Table,
        *,
        k: int | None = None,
        all_rows: bool = False,
        min_max: bool = False,
        power: int = 2,
    ) -> Predictions:
        training = self.training(table, all_rows)
        classes, points = classes_of(table, training), self.chosen_fields(table).numbers
        y = classes.codes[training]
        require_neighbours(k or self.k, len(y))
        # Weka widens its ranges as it meets the test rows, so it lies between these two scalings.
        ranges = (training, slice(None))
        spaces = [rescaled(points, "min-max", rows) for rows in ranges] if min_max else [points]
        votes = [
            knn(space[training], y, space[self.testing], k or self.k, len(classes.names), power)
            for space in spaces
        ]
        voted = Predictions.by_score(classes, self.testing, votes[0].shares)
        return replace(voted, possible=votes[0].possible | votes[-1].possible)
