from collections.abc import Iterable
from typing import ClassVar

import numpy as np
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.findings import Note
from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.merits import CONVENTIONS, Scored, SubsetScore, Wrapper, ways_for
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep, Stated
from grader_reference.attribute_scores import Subset, consistency
from grader_reference.validation import Accuracy, accuracy_range

_TIE_LUCK = 0.05  # ties could move the accuracy further, but a person should then look
_ALIASES = {"CFS": ("CFS merit",), "wrapper": ("wrapper accuracy", "accuracy")}


class SubsetMerit(Scored, FiguresStep):
    """The merit of one set of `fields`: by CFS, by consistency, or by cross-validated k-NN.

    CFS and consistency bin numeric fields by MDL. The wrapper scales them by min-max.
    """

    conventions: ClassVar = CONVENTIONS["cfs"]
    mistakes = (
        Mistake("redundancy_ignored", slip="cfs"),
        Mistake("inconsistency_given", slip="consistency"),
        Mistake("error_rate", slip="wrapper"),
    )
    usual_names = ("merits",)

    scores: list[SubsetScore] = Field(default=["cfs"], min_length=1)
    """Which merits to give."""
    folds: int | None = Field(default=None, ge=2)
    """For the wrapper: any so many random folds, in place of leave-one-out."""

    def ways(self) -> Iterable[Way]:
        return ways_for(self.scores, super().ways())

    def slips(self) -> Iterable[Mistake]:
        return [slip for slip in self.mistakes if slip.way["slip"] in self.scores]

    def compute(self, table: Table, *, slip: str = "", **way: str) -> Figures:
        subset, figures = frozenset(range(len(self.chosen_fields(table).names))), {}
        if "cfs" in self.scores:
            cfs = self.cfs(table, **way)
            naive = sum(cfs.relevance) / np.sqrt(len(subset))
            figures["CFS"] = Figure(float(naive) if slip == "cfs" else cfs.merit(subset))
        if "consistency" in self.scores:
            share = consistency(*self.levels(table, way["cut_places"]))
            figures["consistency"] = Figure(
                1 - share if slip == "consistency" else share, share=True
            )
        widest = dict(figures)
        if "wrapper" in self.scores:
            found = self._accuracy(Wrapper(self, table), subset)
            found = found.error if slip == "wrapper" else found
            for each, (low, high) in ((figures, found.likely), (widest, found.possible)):
                each["wrapper"] = Figure(
                    found.value, span=(low, high) if low < high else None, share=True
                )
        return Figures.named(figures, aliases=_ALIASES, source=widest)

    def _accuracy(self, wrapper: Wrapper, subset: Subset) -> Accuracy:
        if self.folds is None:
            value, low, high = wrapper.accuracy(subset)
            return Accuracy(
                value, (max(low, value - _TIE_LUCK), min(high, value + _TIE_LUCK)), (low, high)
            )
        if self.folds > len(wrapper.y):
            raise CannotApply(f"there are only {len(wrapper.y)} rows: lower `folds`")
        return accuracy_range(
            wrapper.points(subset), wrapper.y, wrapper.k, 1 / self.folds, every_row=True
        )

    def doubt(self, given: Stated, expected: Figures) -> Note | None:
        if self.match(given, Figures.named(expected.source, aliases=_ALIASES)):
            return Note("unlikely_ties")
        return super().doubt(given, expected)
