from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from grader.model.errors import CannotApply
from grader.steps.base import Mistake
from grader.steps.kinds.confusion_matrix import Confusion, Counts
from grader.steps.modelling import Classes
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep

Measure = Literal["accuracy", "precision", "recall", "specificity", "F1"]
_ALIASES = {
    "precision": ("positive predictive value", "pos pred value", "PPV"),
    "recall": ("sensitivity", "true positive rate", "TP rate", "TPR"),
    "specificity": ("true negative rate", "TNR"),
    "F1": ("F1 score", "F measure", "F score"),
}


class Performance(FiguresStep):
    """Accuracy, precision, recall and the like, from a confusion matrix."""

    takes = ("confusion matrix",)
    mistakes = (
        Mistake("precision_recall_swapped", transposed=True),
        Mistake("wrong_positive_class", other=True),
    )
    usual_names = ("performance", "metrics")

    measures: list[Measure] = Field(default=["accuracy", "precision", "recall"], min_length=1)
    """The measures to give."""
    positive: str | float | None = None
    """The positive class. Of two classes, the default is the later in sorted order."""

    def slips(self) -> Iterable[Mistake]:
        return self.mistakes if self.measures != ["accuracy"] else ()

    def compute(
        self, confusion: Confusion, *, transposed: bool = False, other: bool = False
    ) -> Figures:
        size = len(confusion.names)
        positive = np.zeros(size, bool)
        if self.measures != ["accuracy"]:
            positive[Classes(confusion.names, np.arange(size)).position(self.positive)] = True
        right = np.eye(size, dtype=bool)
        worst = np.where(right, confusion.low, confusion.high)
        best = np.where(right, confusion.high, confusion.low)
        usual, low, high = (
            _measures(counts.T if transposed else counts, positive != other)
            for counts in (confusion.counts, worst, best)
        )
        figures = {}
        for name in self.measures:
            if np.isnan(usual[name]):
                raise CannotApply(f"{name} is 0 / 0 on these test rows: leave it out of `measures`")
            ends = [end for end in (low[name], usual[name], high[name]) if not np.isnan(end)]
            span = (min(ends), max(ends)) if min(ends) < max(ends) else None
            figures[name] = Figure(usual[name], span=span, share=True)
        return Figures.named(figures, aliases=_ALIASES)


def _measures(counts: Counts, positive: NDArray[np.bool_]) -> dict[str, float]:
    hits, actual = counts[np.ix_(positive, positive)].sum(), counts[positive].sum()
    called, rest = counts[:, positive].sum(), counts[~positive].sum()
    with np.errstate(invalid="ignore"):
        return {
            "accuracy": np.trace(counts) / counts.sum(),
            "precision": hits / called,
            "recall": hits / actual,
            "specificity": (rest - (called - hits)) / rest,
            "F1": 2 * hits / (actual + called),
        }
