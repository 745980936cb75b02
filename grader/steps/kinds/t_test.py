from collections.abc import Iterable
from math import floor
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.columns import FieldName, name_of, rows_in, sample, with_gaps
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep
from grader_reference.descriptive import Values
from grader_reference.inference import Alternative, t_test


class TTest(FiguresStep):
    """A t-test of a field's mean: between two groups, against a value, or paired with a field."""

    conventions: ClassVar = {"variances": ("welch", "pooled")}
    mistakes = tuple(
        Mistake(code, slip=code)
        for code in ("one_tail", "two_tails", "wrong_tail", "against_zero", "pairing_ignored")
    )
    telling = True
    usual_names = ("t test", "ttest", "welch", "hypothesis test")

    field: FieldName
    """The field whose mean is tested, by name or by number from 1."""
    groups: tuple[str | int | float, str | int | float] | None = None
    """For a two-sample test: the two classes to compare."""
    by: FieldName | None = None
    """The field that `groups` are values of, if not the class."""
    against: float | None = Field(default=None, allow_inf_nan=False)
    """For a one-sample test: the mean under the null hypothesis."""
    paired_with: FieldName | None = None
    """For a paired test: the field that holds each row's other measurement."""
    alternative: Alternative = "two-sided"
    """With `less` or `greater`, a one-sided test of the first mean against the second."""

    @model_validator(mode="after")
    def _one_design(self) -> Self:
        if [self.groups, self.against, self.paired_with].count(None) != 2:
            raise ValueError("give exactly one of `groups`, `against` and `paired_with`")
        if self.groups and self.groups[0] == self.groups[1]:
            raise ValueError("`groups` must be two different classes")
        return self

    def ways(self) -> Iterable[Way]:
        return super().ways() if self.groups else [{}]

    def slips(self) -> Iterable[Mistake]:
        both = self.alternative == "two-sided"
        possible = {
            "one_tail": both,
            "two_tails": not both,
            "wrong_tail": not both,
            "against_zero": bool(self.against),
            "pairing_ignored": self.paired_with is not None,
        }
        return [slip for slip in self.mistakes if possible[slip.code]]

    def compute(self, table: Table, *, variances: Any = "paired", slip: str = "") -> Figures:
        first, second = self._samples(table)
        second = 0.0 if slip == "against_zero" else second
        designs: Any = ("welch", "pooled") if slip == "pairing_ignored" else (variances,)
        alternative = "two-sided" if slip == "two_tails" else self.alternative
        test, *others = (t_test(first, second, design, alternative) for design in designs)
        p = {"one_tail": test.p / 2, "wrong_tail": 1 - test.p}.get(slip, test.p)
        whole_df = floor(test.df)  # for looking up in a printed table
        return Figures.named(
            {
                "t": Figure(test.t, also=tuple(other.t for other in others), either_sign=True),
                "df": Figure(test.df, also=(whole_df, *(o.df for o in others)), optional=True),
                "p": Figure(p, also=tuple(other.p for other in others), p_value=True),
            }
        )

    def _samples(self, table: Table) -> tuple[Values, Values | float]:
        if self.groups:
            first, second = (rows_in(table, self.by, group) for group in self.groups)
            return sample(table, self.field, first), sample(table, self.field, second)
        if self.paired_with is None:
            return sample(table, self.field), self.against or 0.0
        differences = with_gaps(table, self.field) - with_gaps(table, self.paired_with)
        pairs = ~np.isnan(differences)
        one, other = sample(table, self.field, pairs), sample(table, self.paired_with, pairs)
        if np.allclose(differences[pairs], differences[pairs][0], rtol=1e-9, atol=0):
            raise CannotApply(
                f"column {name_of(table, self.paired_with)!r} differs from "
                f"{name_of(table, self.field)!r} by a constant: pair it with another field"
            )
        return one, other
