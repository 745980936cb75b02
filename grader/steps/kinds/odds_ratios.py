import math
from dataclasses import replace

from grader.steps.base import Mistake
from grader.steps.shapes.coefficients import INTERCEPT, CoefficientsStep, Fitted
from grader.steps.shapes.figures.step import Figure, Figures
from grader_reference.regression import Model


class OddsRatios(CoefficientsStep):
    """The factor by which each term of a logistic regression multiplies the odds."""

    takes = ("logistic regression",)
    mistakes = (Mistake("power_of_ten", factor=math.log(10)),)
    usual_names = ("odds ratios", "odds ratio", "odds")

    def compute(self, coefficients: Figures, *, factor: float = 1) -> Figures:
        fitted: Fitted = coefficients.source
        effects = {name: effect * factor for name, effect in fitted.model.effects.items()}
        return self.figures(replace(fitted, model=Model(fitted.model.intercept * factor, effects)))

    def shown(self, term: float) -> float:
        return math.exp(min(term, 700))

    def term(self, shown: float) -> float:
        return math.log(shown) if shown > 0 else -700

    def reported(self, cells: dict[str, Figure]) -> dict[str, Figure]:
        """The intercept gives the odds at zero, which is not a ratio, but tools list it."""
        return {**cells, INTERCEPT: replace(cells[INTERCEPT], optional=True)}
