from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from grader.model.errors import CannotApply
from grader.model.findings import Note
from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.modelling import (
    STANDARDISED,
    TRAINED_ON_TEST,
    Classes,
    Trained,
    classes_of,
    columns_of,
    in_units,
    numbered,
)
from grader.steps.shapes.coefficients import CoefficientsStep, Fitted, require_independent
from grader.steps.shapes.figures.step import Figures, Stated
from grader_reference.columns import Column
from grader_reference.regression import (
    NoSolution,
    Penalty,
    converges_by_default,
    logistic,
    solver_slack,
)

_BASES = {"first": 0, "none": None, "last": -1}


@dataclass(frozen=True, eq=False)
class Setting:
    """All rows' fields and classes, which of them test, and the class whose odds are modelled."""

    columns: list[Column]
    classes: Classes
    testing: slice
    positive: int
    modelled_other: bool


class LogisticRegression(Trained, CoefficientsStep):
    """A logistic regression of one class against the rest: its intercept and coefficients.

    A text field becomes indicator variables, with any level as the base.
    """

    conventions: ClassVar = {
        "penalty": ("none", "l2", "l2 with intercept"),
        "dropped_level": tuple(_BASES),
        "odds_of": ("the positive class", "the other class"),
    }
    mistakes = (Mistake("categories_numbered", number=True), TRAINED_ON_TEST, *STANDARDISED)
    usual_names = ("logistic regression", "logistic", "logit", "glm", "coefficients")

    positive: str | float | None = None
    """The class whose odds are modelled. Of two, the default is the later in sorted order."""

    def ways(self) -> Iterable[Way]:
        # Without a penalty every base level gives the same model, which `match` allows for.
        first = self.accepted("dropped_level")[0]
        return [w for w in super().ways() if w["penalty"] != "none" or w["dropped_level"] == first]

    def slips(self) -> Iterable[Mistake]:
        return self.given_split(self.mistakes)

    def compute(
        self,
        table: Table,
        *,
        penalty: Penalty = "none",
        dropped_level: str = "first",
        odds_of: str = "the positive class",
        number: bool = False,
        scaling: str = "",
        all_rows: bool = False,
    ) -> Figures:
        rows = self.training(table, all_rows)
        classes = classes_of(table, rows)
        positive, other = classes.position(self.positive), odds_of == "the other class"
        everything = columns_of(self.chosen_fields(table))
        everything = numbered(everything) if number else in_units(everything, scaling, rows)
        columns = [column.take(rows) for column in everything]
        y = ((classes.codes[rows] == positive) != other).astype(np.intp)
        if np.ptp(y) == 0:
            raise CannotApply(f"no training row is {classes.names[positive]!r}: raise `train_rows`")
        base = 0 if penalty == "none" else _BASES[dropped_level]
        if penalty == "none":
            require_independent(columns)
        try:
            model = logistic(columns, y, penalty, base)
        except NoSolution as cause:
            remedy = 'choose fewer `fields`, or set `accept.penalty = ["l2"]`'
            raise CannotApply(f"in column {table.classes.name!r}, {cause}: {remedy}") from None
        setting = Setting(everything, classes, self.testing, positive, other)
        slack = solver_slack(columns, model, base, penalised=penalty != "none")
        return self.figures(Fitted(model, columns, slack, about=setting))

    def doubt(self, given: Stated, expected: Figures) -> Note | None:
        fitted: Fitted = expected.source
        y = fitted.about.classes.codes[: len(fitted.columns[0].values)] == fitted.about.positive
        if note := super().doubt(given, expected):
            return note
        return None if converges_by_default(fitted.columns, y) else Note("may_not_converge")
