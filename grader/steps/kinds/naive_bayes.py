from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.modelling import TRAINED_ON_TEST, Trained, classes_of, columns_of
from grader.steps.shapes.predictions import Predictions, PredictionsStep
from grader_reference.bayes import Smoothing, Spread, naive_bayes
from grader_reference.columns import Column


class NaiveBayes(Trained, PredictionsStep):
    """Predict each test row by naive Bayes: Gaussian for numbers, counts for categories.

    For binned fields, make this step from a binning step.
    """

    conventions: ClassVar = {
        "smoothing": ("laplace", "floor", "none"),
        "spread": ("sample", "scikit-learn", "weka"),
        "categories": ("counted", "indicators", "indicators but the first", "numbered"),
    }
    mistakes = (TRAINED_ON_TEST, Mistake("priors_ignored", priors=False))
    usual_names = ("naive bayes", "bayes", "nb", "predictions")

    def ways(self) -> Iterable[dict[str, str]]:
        # Smoothing acts on counts alone.
        first = self.accepted("smoothing")[0]
        every = map(dict, super().ways())
        return [way for way in every if way["categories"] == "counted" or way["smoothing"] == first]

    def slips(self) -> Iterable[Mistake]:
        return self.given_split(self.mistakes)

    def compute(
        self,
        table: Table,
        *,
        smoothing: Smoothing = "laplace",
        spread: Spread = "sample",
        categories: str = "counted",
        all_rows: bool = False,
        priors: bool = True,
    ) -> Predictions:
        training = self.training(table, all_rows)
        classes = classes_of(table, training)
        fields = columns_of(self.chosen_fields(table), gaps=True)
        columns = [part for column in fields for part in _coded(column, categories)]
        scores = naive_bayes(
            [column.take(training) for column in columns],
            classes.codes[training],
            [column.take(self.testing) for column in columns],
            len(classes.names),
            smoothing=smoothing,
            spread=spread,
            prior_count=float(spread == "weka") if priors else 1e15,
        )
        return Predictions.by_score(classes, self.testing, scores)


def _coded(column: Column, categories: str) -> list[Column]:
    """scikit-learn's GaussianNB takes only numbers, so its users code categories as numbers."""
    if not column.levels or categories == "counted":
        return [column]
    if categories == "numbered":
        return [Column(column.name, np.where(column.values < 0, np.nan, column.values))]
    levels = range(categories != "indicators", len(column.levels))
    return [Column(column.name, (column.values == level) * 1.0) for level in levels]
