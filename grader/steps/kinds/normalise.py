from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.shapes.table import TableStep
from grader_reference.scaling import Matrix, Method, shift_and_scale


class Normalise(TableStep):
    """Rescale every field by min-max or z-score, and leave the class as it is."""

    conventions: ClassVar = {"sd": ("population", "sample")}
    fractional_labels = False
    mistakes = (
        Mistake("not_normalised", formula="none", axis=0),
        Mistake("wrong_method", formula="other", sd="population"),
        Mistake("wrong_method", formula="other", sd="sample"),
        Mistake("row_wise", axis=1),
        Mistake("whole_table", axis=None),
        Mistake("divided_by_max", formula="value / max"),
        Mistake("divided_by_max", formula="shifted / max"),
        Mistake("divided_by_variance", formula="variance"),
        Mistake("class_normalised", with_class=True),
        Mistake("first_row_lost", first_row=1),
    )

    method: Method = "min-max"
    """How to rescale. A constant field becomes 0."""

    def ways(self) -> Iterable[Way]:
        return super().ways() if self.method == "z-score" else [{}]

    def slips(self) -> Iterable[Mistake]:
        other = "divided_by_max" if self.method == "z-score" else "divided_by_variance"
        return [slip for slip in self.mistakes if slip.code != other]

    def compute(
        self,
        table: Table,
        *,
        sd: str = "population",
        formula: str = "right",
        axis: int | None = 0,
        with_class: bool = False,
        first_row: int = 0,
    ) -> Table:
        if formula == "none":
            return table
        method = self.method
        if formula == "other":
            method = "z-score" if method == "min-max" else "min-max"

        def rescaled(values: Matrix) -> Matrix:
            body = values[first_row:]  # a row that was read as the header is written back as it was
            shift, scale = shift_and_scale(body, method, ddof=int(sd == "sample"), axis=axis)
            if formula == "variance":
                scale = scale**2
            elif formula.endswith("/ max"):
                top = body.max(axis=axis, keepdims=True)
                shift, scale = shift * (formula == "shifted / max"), np.where(top == 0, 1, top)
            scaled = (body - shift) / scale
            return np.vstack([values[:first_row], scaled]) if first_row else scaled

        if not with_class:
            return table.with_numbers(rescaled(table.numbers))
        everything = rescaled(np.column_stack([table.numbers, table.classes.to_numpy(float)]))
        return table.with_numbers(everything[:, :-1]).with_labels(everything[:, -1])
