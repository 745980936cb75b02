from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.kinds.cross_validation import accuracy_figure
from grader.steps.kinds.knn import require_neighbours
from grader.steps.modelling import OnFields, classes_of
from grader.steps.shapes.figures import Figures, FiguresStep
from grader_reference.validation import accuracy_range


class RandomValidation(OnFields, FiguresStep):
    """The accuracy of k-NN on random folds or a random hold-out: anything that chance gives."""

    single = True
    mistakes = (Mistake("error_rate", error=True),)
    usual_names = ("cross validation", "hold-out", "cv", "accuracy")

    k: int = Field(default=5, ge=1, le=100)
    """The number of neighbours."""
    folds: int = Field(default=10, ge=2)
    """The number of folds."""
    test_share: float | None = Field(default=None, gt=0, le=0.8)
    """In place of `folds`: the share of the rows to hold out, once."""

    def compute(self, table: Table, *, error: bool = False) -> Figures:
        points, y = self.chosen_fields(table).numbers, classes_of(table).codes
        share = self.test_share or 1 / self.folds
        if len(y) * share < 1 - 1e-9:
            raise CannotApply(
                f"{len(y)} rows leave none to test: lower `folds` or raise `test_share`"
            )
        require_neighbours(self.k, int(len(y) * (1 - share)))
        low, typical, high = accuracy_range(points, y, self.k, share, every_row=not self.test_share)
        return accuracy_figure(typical, low, high, error=error)
