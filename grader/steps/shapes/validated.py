"""The shape of a step whose answer is the accuracy of k-NN on rows that were held out."""

from dataclasses import replace

from pydantic import Field

from grader.model.findings import Note
from grader.steps.modelling import OnFields
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep, Stated
from grader_reference.validation import Accuracy

_ALIASES = {"accuracy": ("mean accuracy", "CV accuracy", "correctly classified instances")}


class ValidatedStep(OnFields, FiguresStep):
    """A kind's `compute` returns `self.figures(accuracy)`."""

    single = True

    k: int = Field(default=5, ge=1, le=100)
    """The number of neighbours."""

    def figures(self, accuracy: Accuracy) -> Figures:
        low, high = accuracy.likely
        figure = Figure(accuracy.value, span=(low, high) if low < high else None, share=True)
        return Figures.named({"accuracy": figure}, aliases=_ALIASES, source=accuracy)

    def doubt(self, given: Stated, expected: Figures) -> Note | None:
        widest = self.figures(replace(expected.source, likely=expected.source.possible))
        return (
            Note("unlikely_ties") if self.match(given, widest) else super().doubt(given, expected)
        )
