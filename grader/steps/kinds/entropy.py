import numpy as np

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.modelling import TRAINED_ON_TEST, Trained, classes_of, columns_of
from grader.steps.shapes.figures.step import Figures, FiguresStep
from grader_reference.information import contingency, entropy_of_counts
from grader_reference.trees import Learner, best_splits


class Entropy(Trained, FiguresStep):
    """The entropy of the class, and the information gain of splitting on each field, in bits.

    A numeric field is split at its best threshold.
    """

    mistakes = (
        Mistake("natural_logarithm", unit=float(np.log(2))),
        Mistake("base_ten", unit=float(np.log10(2))),
        Mistake("entropy_left", slip="left"),
        Mistake("branches_not_weighted", slip="unweighted"),
        TRAINED_ON_TEST,
    )
    usual_names = ("entropy", "information gain", "gains")

    def slips(self) -> list[Mistake]:
        return self.given_split(self.mistakes)

    def compute(
        self, table: Table, *, unit: float = 1, slip: str = "", all_rows: bool = False
    ) -> Figures:
        training = self.training(table, all_rows)
        y = classes_of(table, training).codes[training]
        whole = float(entropy_of_counts(np.bincount(y)))
        figures = {"entropy": whole * unit}
        for column in (c.take(training) for c in columns_of(self.chosen_fields(table))):
            if column.name in figures:
                raise CannotApply("column 'entropy' has the name of a figure: rename it")
            branches = column.values
            if not column.levels:
                best = best_splits([column], y, np.arange(len(y)), Learner("entropy"))
                branches = branches > (best[0].low if best else np.inf)
            counts = contingency(branches, y)
            sizes = None if slip == "unweighted" else counts.sum(axis=1)
            left = float(np.average(entropy_of_counts(counts), weights=sizes))
            figures[column.name] = (left if slip == "left" else whole - left) * unit
        return Figures.named(figures, aliases={"entropy": ("class entropy", "H", "info")})
