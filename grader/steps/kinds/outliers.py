from collections.abc import Iterable
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from grader.model.table import Table
from grader.steps.base import Mistake, Way
from grader.steps.columns import FieldName, name_of, sample, with_gaps
from grader.steps.shapes.selection import Selection, SelectionStep
from grader_reference.descriptive import QUARTILE_RULES, QuartileRule, beyond, fences
from grader_reference.inference import around


class Outliers(SelectionStep):
    """The rows whose value of a field is outlying, by the box-plot rule or by its z-score."""

    conventions: ClassVar = {
        "quartiles": QUARTILE_RULES,
        "sd": ("sample", "population"),
        "on_limit": ("inside", "outside"),
    }
    mistakes = tuple(
        Mistake(code, slip=code)
        for code in ("high_only", "other_rule", "fences_from_median", "one_sd_fewer")
    )
    usual_names = ("outliers", "outlier", "outlying")

    field: FieldName
    """The field to examine, by name or by number from 1."""
    rule: Literal["box", "sd"] = "box"
    """Beyond the quartiles by interquartile ranges, or beyond the mean by standard deviations."""
    limit: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """How many of those make an outlier. By default 1.5 for `box`, and 3 for `sd`."""

    @property
    def reach(self) -> float:
        return self.limit or (1.5 if self.rule == "box" else 3)

    def ways(self) -> Iterable[Way]:
        name = "quartiles" if self.rule == "box" else "sd"
        for on_limit in self.accepted("on_limit"):
            yield from ({name: choice, "on_limit": on_limit} for choice in self.accepted(name))

    def slips(self) -> Iterable[Mistake]:
        other = "one_sd_fewer" if self.rule == "box" else "fences_from_median"
        return [slip for slip in self.mistakes if slip.code != other]

    def compute(
        self,
        table: Table,
        *,
        on_limit: str,
        quartiles: QuartileRule = "linear",
        sd: str = "sample",
        slip: str = "",
    ) -> Selection:
        known = sample(table, self.field, least=4)
        if (self.rule == "box") != (slip == "other_rule"):
            reach = 1.5 if slip == "other_rule" else self.reach
            low, high = fences(known, quartiles, reach)
            if slip == "fences_from_median":
                low, high = around(float(np.median(known)), (high - low) / (1 + 2 * reach), reach)
        else:
            reach = {"other_rule": 3, "one_sd_fewer": self.reach - 1}.get(slip, self.reach)
            low, high = around(known.mean(), known.std(ddof=int(sd == "sample")), reach)
        values = with_gaps(table, self.field)
        outside = beyond(values, low, high, on_limit == "outside")
        if slip == "high_only":
            outside &= values > (low + high) / 2
        return Selection.of_rows(outside, table, field=name_of(table, self.field))
