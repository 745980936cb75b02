"""The shape of a step whose answer is named numbers, or a labelled matrix of them."""

from typing import Any

from grader.steps.base import Step
from grader.steps.shapes.figure_set import Figure, Figures

__all__ = ["Figure", "Figures", "FiguresStep"]


class FiguresStep(Step[Figures, Any]):
    """A kind adds `compute`, which returns `Figures`."""
