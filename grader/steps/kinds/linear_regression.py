from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from grader.model.errors import CannotApply
from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.table import Table
from grader.steps.base import Item, Mistake
from grader.steps.columns import with_gaps
from grader.steps.modelling import (
    STANDARDISED,
    TRAINED_ON_TEST,
    Trained,
    columns_of,
    in_units,
    numbered,
)
from grader.steps.shapes.coefficients import CoefficientsStep, Fitted, require_independent
from grader.steps.shapes.figures.step import Figure, Figures
from grader_reference.regression import linear, r_squared

_R_SQUARED = ("R2", "R^2", "R squared", "R square", "rsq", "multiple R squared", "score")
_ADJUSTED = tuple(f"{word} {name}" for word in ("adj", "adjusted") for name in _R_SQUARED[:5])
_MOST_PLOTTED = 500


class LinearRegression(Trained, CoefficientsStep):
    """A least-squares fit of the class column: its intercept, coefficients and R².

    A text field becomes indicator variables, with any level as the base.
    """

    mistakes = (
        Mistake("categories_numbered", number=True),
        Mistake("adjusted_r_squared", statistic="adjusted"),
        Mistake("r_for_r_squared", statistic="root"),
        TRAINED_ON_TEST,
        *STANDARDISED,
    )
    usual_names = ("linear regression", "linear model", "regression", "lm", "ols", "coefficients")

    def slips(self) -> Iterable[Mistake]:
        return self.given_split(self.mistakes)

    def compute(
        self,
        table: Table,
        *,
        number: bool = False,
        statistic: str = "",
        scaling: str = "",
        all_rows: bool = False,
    ) -> Figures:
        rows, name = self.training(table, all_rows), str(table.classes.name)
        if not pd.api.types.is_numeric_dtype(table.classes):
            raise CannotApply(f"column {name!r} holds text: make a numeric column the `class`")
        target = with_gaps(table, name)[rows]
        if np.isnan(target).any() or np.ptp(target) == 0:
            raise CannotApply(f"column {name!r} is constant or has gaps: use rows where it varies")
        columns = [column.take(rows) for column in columns_of(self.chosen_fields(table))]
        columns = numbered(columns) if number else in_units(columns, scaling)
        require_independent(columns)
        model = linear(columns, target)
        fitted = model.predict(columns)
        plain = r_squared(target, fitted)
        terms = sum(max(len(column.levels) - 1, 1) for column in columns)
        adjusted = 1 - (1 - plain) * (len(target) - 1) / (len(target) - terms - 1)
        others = {
            "R²": Figure(
                {"adjusted": adjusted, "root": plain**0.5}.get(statistic, plain), share=True
            ),
            "adjusted R²": Figure(adjusted, share=True, optional=True),
        }
        result = Fitted(model, columns, others=others, about=(name, target, fitted))
        return self.figures(result, {"R²": _R_SQUARED, "adjusted R²": _ADJUSTED})

    def exhibit(self, item: Item, value: Figures) -> Sequence[Exhibit]:
        name, target, fitted = value.source.about
        step, ends = len(target) // _MOST_PLOTTED + 1, (target.min(), target.max())
        series = (
            Series("points", tuple(target[::step]), tuple(fitted[::step]), "Rows"),
            Series("line", ends, ends, "A perfect fit"),
        )
        panel = Panel("", series, f"Fitted {name}", f"Actual {name}")
        return [*super().exhibit(item, value), Chart((panel,), caption="Actual against fitted.")]
