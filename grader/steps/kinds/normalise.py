from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.modelling import TRAINED_ON_TEST, Trained
from grader.steps.shapes.open_table import with_columns
from grader.steps.shapes.table import TableStep
from grader_reference.scaling import Matrix, Method, shift_and_scale


class Normalise(Trained, TableStep):
    """Rescale the fields by min-max or z-score, and leave the class as it is.

    With `train_rows`, every row is rescaled by the statistics of the training rows.
    """

    conventions: ClassVar = {"sd": ("population", "sample")}
    fractional_labels = False
    repeatable = True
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
        Mistake("every_field_scaled", every_field=True),
        TRAINED_ON_TEST,
        Mistake("test_rows_scaled_apart", apart=True, all_rows=False),
    )

    method: Method = "min-max"
    """How to rescale. A constant field becomes 0."""

    def ways(self) -> Iterable[Way]:
        return super().ways() if self.method == "z-score" else [{}]

    def slips(self) -> Iterable[Mistake]:
        other = "divided_by_max" if self.method == "z-score" else "divided_by_variance"
        needs = {"all_rows": self.train_rows, "every_field": self.fields}
        slips = (slip for slip in self.mistakes if slip.code != other)
        return [slip for slip in slips if all(needs.get(name, True) for name in slip.way)]

    def compute(
        self,
        table: Table,
        *,
        sd: str = "population",
        formula: str = "right",
        axis: int | None = 0,
        with_class: bool = False,
        first_row: int = 0,
        all_rows: bool = False,
        apart: bool = False,
        every_field: bool = False,
    ) -> Table:
        if formula == "none":
            return table
        method, training = self.method, self.training(table, all_rows)
        if formula == "other":
            method = "z-score" if method == "min-max" else "min-max"

        def rescaled(values: Matrix, fitted: slice) -> Matrix:
            known = values if axis == 1 else values[fitted]
            shift, scale = shift_and_scale(known, method, ddof=int(sd == "sample"), axis=axis)
            if formula == "variance":
                scale = scale**2
            elif formula.endswith("/ max"):
                top = known.max(axis=axis, keepdims=True)
                shift, scale = shift * (formula == "shifted / max"), np.where(top == 0, 1, top)
            return (values - shift) / scale

        chosen = table if every_field else self.chosen_fields(table)
        values = chosen.numbers
        if with_class:
            values = np.column_stack([values, table.classes.to_numpy(float)])
        scaled = rescaled(values[first_row:], training)
        if first_row:  # a row that was read as the header is written back as it was
            scaled = np.vstack([values[:first_row], scaled])
        if apart:
            scaled[self.testing] = rescaled(values[self.testing], slice(None))
        if with_class:
            table, scaled = table.with_labels(scaled[:, -1]), scaled[:, :-1]
        if self.fields is None:
            return table.with_numbers(scaled)
        return with_columns(table, dict(zip(chosen.names, scaled.T, strict=True)))

    def doubt(self, given: Sheet, expected: Table) -> Note | None:
        """The training and test rows may have been saved in a file each."""
        for rows in (slice(self.train_rows), self.testing) if self.train_rows else ():
            if len(given.frame) < len(expected.fields) and self.match(
                given, expected.keep_rows(rows)
            ):
                return Note("one_part_only")
        return super().doubt(given, expected)
