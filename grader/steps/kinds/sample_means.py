from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.table import Table
from grader.steps.base import Item, Mistake
from grader.steps.columns import FieldName, name_of, sample
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep
from grader_reference.inference import around, draw_means, sample_means

CHANCE = 4.5  # standard errors; honest draws stray further a few times in a million
ALIASES = {
    "mean of means": ("mean", "average", "mean of sample means", "grand mean"),
    "sd of means": (
        *("sd", "std", "stdev", "standard deviation", "std of means", "sd of sample means"),
        *("standard deviation of means", "standard deviation of sample means"),
        *("std of sample means", "observed standard error", "observed se", "empirical se"),
    ),
    "standard error": ("theory", "theoretical", "predicted", "theoretical sd", "predicted sd"),
}


class SampleMeans(FiguresStep):
    """The sampling distribution of the mean, by simulation. Any likely draw is accepted."""

    conventions: ClassVar = {"drawn": ("with_replacement", "without_replacement")}
    presentations: ClassVar = {"sd": ("sample", "population")}
    mistakes = tuple(
        Mistake(code, slip=code)
        for code in ("sd_of_values", "variance_for_sd", "divided_by_n", "divided_by_samples")
    )
    telling = True
    usual_names = ("sampling distribution", "sample means", "central limit", "sampling", "clt")

    field: FieldName
    """The field to draw from, by name or by number from 1."""
    size: int = Field(default=30, ge=2, le=1000)
    """The number of values in each sample."""
    samples: int = Field(default=1000, ge=100, le=10_000)
    """The number of samples. With fewer than 100, chance would excuse almost any answer."""

    def compute(self, table: Table, *, drawn: str, slip: str = "") -> Figures:
        values, label = sample(table, self.field), name_of(table, self.field)
        if self.size >= len(values):
            raise CannotApply(f"column {label!r} has {len(values)} values: make `size` smaller")
        replace = drawn == "with_replacement"
        likely = sample_means(values, self.size, self.samples, replace)
        means = draw_means(values, self.size, self.samples, replace)
        spread = np.array([means.std(ddof=1), *around(likely.sd, likely.sd_error, CHANCE)])
        if slip == "sd_of_values":
            spread *= values.std() / likely.sd
        sd, low, high = spread.clip(0) ** (2 if slip == "variance_for_sd" else 1)
        divisor = {"divided_by_n": self.size, "divided_by_samples": self.samples**0.5}
        sds = {"sample": values.std(ddof=1), "population": values.std()}
        errors = {name: each / divisor.get(slip, self.size**0.5) for name, each in sds.items()}
        if not replace and slip not in divisor:  # the finite-population correction may be applied
            errors = {name: Figure(each, also=(likely.sd,)) for name, each in errors.items()}
        figures = {
            "mean of means": Figure(
                float(means.mean()), span=around(likely.mean, likely.mean_error, CHANCE)
            ),
            "sd of means": Figure(sd, span=(low, high)),
            "standard error": Figure.by("sd", errors),
        }
        return Figures.named(figures, aliases=ALIASES, source=(values, means, label))

    def exhibit(self, item: Item, value: Figures) -> Sequence[Exhibit]:
        values, means, label = value.source
        panels = []
        for title, numbers in (("Single values", values), (f"Means of {self.size}", means)):
            counts, edges = np.histogram(numbers, bins=20)
            bins = Series("bins", tuple(counts.tolist()), tuple(edges.tolist()))
            panels.append(Panel(title, (bins,), label, "count"))
        return (*super().exhibit(item, value), Chart(tuple(panels), 2))
