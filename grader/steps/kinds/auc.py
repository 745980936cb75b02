from grader.steps.kinds.roc import SCORE_SLIPS, rates_of
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep
from grader.steps.shapes.predictions import Predictions

_ALIASES = ("ROC AUC", "AUROC", "ROC area", "area under the curve", "area under curve")


class Auc(FiguresStep):
    """The area under the ROC curve, from a classifier's scores for the test rows."""

    takes = ("predictions",)
    single = True
    mistakes = SCORE_SLIPS
    usual_names = ("auc", "area under the curve")

    positive: str | float | None = None
    """The positive class. Of two classes, the default is the later in sorted order."""

    def compute(self, predictions: Predictions, *, slip: str = "") -> Figures:
        area = rates_of(predictions, self.positive, slip).area
        return Figures.named({"AUC": Figure(area, share=True)}, aliases={"AUC": _ALIASES})
