from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.table import Table
from grader.steps.base import Item, Mistake
from grader.steps.columns import FieldName, name_of, sample
from grader.steps.shapes.figures.step import Figures, FiguresStep
from grader_reference.inference import RULE_OF_THUMB, around, normal_multiplier


class NormalRange(FiguresStep):
    """The range about the mean that holds a given share of a normal distribution."""

    conventions: ClassVar = {"multiplier": ("rounded", "exact"), "sd": ("sample", "population")}
    mistakes = tuple(
        Mistake(code, slip=code)
        for code in ("variance_for_sd", "standard_error_for_sd", "one_sd_fewer", "one_sd_more")
    )
    telling = True
    usual_names = ("normal range", "empirical rule")

    field: FieldName | None = None
    """The field whose mean and standard deviation are used, by name or by number from 1."""
    mean: float | None = Field(default=None, allow_inf_nan=False)
    """In place of `field`: the distribution's mean."""
    sd: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """With `mean`: its standard deviation."""
    coverage: float = Field(default=0.95, gt=0, lt=1)
    """The share in the range. For 0.68, 0.95 and 0.997, 1, 2 and 3 deviations are accepted."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if {self.mean is None, self.sd is None} != {self.field is not None}:
            raise ValueError("give either `field`, or both `mean` and `sd`")
        return self

    def slips(self) -> Iterable[Mistake]:
        impossible = {
            "standard_error_for_sd": self.field is None,
            "one_sd_fewer": normal_multiplier(self.coverage) < 1.5,
        }
        return [slip for slip in self.mistakes if not impossible.get(slip.code)]

    def compute(self, table: Table, *, multiplier: str, sd: str, slip: str = "") -> Figures:
        mean, spread, label, n = self.mean or 0, self.sd or 0, "", 1
        if self.field is not None:
            values, label = sample(table, self.field), name_of(table, self.field)
            mean, spread, n = values.mean(), values.std(ddof=int(sd == "sample")), len(values)
        times = normal_multiplier(self.coverage)
        if multiplier == "rounded":
            times = RULE_OF_THUMB.get(self.coverage, round(times, 2))
        times += {"one_sd_fewer": -1, "one_sd_more": 1}.get(slip, 0)
        used = {"variance_for_sd": spread**2, "standard_error_for_sd": spread / n**0.5}
        lower, upper = around(mean, used.get(slip, spread), times)
        return Figures.named({"lower": lower, "upper": upper}, source=(mean, spread, label))

    def exhibit(self, item: Item, value: Figures) -> Sequence[Exhibit]:
        mean, sd, label = value.source
        density = NormalDist(mean, sd).pdf
        x = tuple(np.linspace(mean - 4 * sd, mean + 4 * sd, 81).tolist())
        low, high = value["lower"], value["upper"]
        curve = Series("line", tuple(map(density, x)), x, "normal curve")
        limits = Series(
            "line",
            (density(low), 0, 0, density(high)),
            (low, low, high, high),
            f"{self.coverage * 100:g}% range",
        )
        panel = Panel("", (curve, limits), label, "density")
        return (*super().exhibit(item, value), Chart((panel,)))
