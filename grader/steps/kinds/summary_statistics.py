from collections.abc import Iterable
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.columns import FieldName, numeric_fields, sample
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep
from grader_reference import descriptive
from grader_reference.descriptive import Estimator, Values

Statistic = Literal[
    "count", "mean", "median", "mode", "min", "max", "range", "variance", "sd",
    "third moment", "fourth moment", "skewness", "kurtosis",
]  # fmt: skip

_ESTIMATORS: tuple[Estimator, ...] = ("sample", "population", "sample_sd")
_MOMENTS = {"third moment": 3, "fourth moment": 4}
_SPOILS = {  # the statistics that each mistake changes
    "variance_and_sd_confused": {"variance", "sd"},
    "median_unsorted": {"median"},
    "median_not_averaged": {"median"},
    "mode_frequency": {"mode"},
    "moments_about_zero": set(_MOMENTS),
    "moments_not_standardised": {"skewness", "kurtosis"},
}


class SummaryStatistics(FiguresStep):
    """Statistics of each field, from the mean to the kurtosis. Missing values are left out."""

    presentations: ClassVar = {
        "sd": ("sample", "population"),
        "skewness": _ESTIMATORS,
        "kurtosis": (*(f"excess_{name}" for name in _ESTIMATORS), *_ESTIMATORS),
    }
    mistakes = tuple(Mistake(code, slip=code) for code in _SPOILS)
    telling = True
    usual_names = ("summary", "statistics", "stats", "describe", "descriptive")

    fields: list[FieldName] | None = Field(default=None, min_length=1)
    """The fields to describe, by name or by number from 1. By default, every numeric one."""
    statistics: list[Statistic] = Field(default=["mean", "median", "sd"], min_length=1)
    """The statistics to give. Moments are central. Any one of several modes will do."""

    def slips(self) -> Iterable[Mistake]:
        return [slip for slip in self.mistakes if _SPOILS[slip.code] & set(self.statistics)]

    def compute(self, table: Table, *, slip: str = "") -> Figures:
        shape = bool({"skewness", "kurtosis"} & set(self.statistics))
        rows = {}
        for name in numeric_fields(table, self.fields):
            values = sample(table, name, least=4 if shape else 2, varied=shape)
            rows[name] = {each: _figure(each, values, slip) for each in self.statistics}
        return Figures.matrix(rows)


def _figure(statistic: Statistic, values: Values, slip: str) -> float | Figure:
    match statistic:
        case "count":
            return Figure(len(values), exact=True)
        case "median":
            return _median(values, slip)
        case "mode":
            first, *others = descriptive.modes(values).tolist()
            if slip == "mode_frequency":
                return Figure(int((values == first).sum()), exact=True)
            return Figure(first, also=tuple(others))
        case "variance" | "sd":
            power = 0.5 if (statistic == "sd") != (slip == "variance_and_sd_confused") else 1
            variances = {"sample": values.var(ddof=1), "population": values.var()}
            return Figure.by("sd", {name: each**power for name, each in variances.items()})
        case "third moment" | "fourth moment":
            if slip == "moments_about_zero":
                return float(np.mean(values ** _MOMENTS[statistic]))
            return descriptive.central_moment(values, _MOMENTS[statistic])
        case "skewness" | "kurtosis" if slip == "moments_not_standardised":
            return descriptive.central_moment(values, 3 if statistic == "skewness" else 4)
        case "skewness":
            return Figure.by(statistic, {e: descriptive.skewness(values, e) for e in _ESTIMATORS})
        case "kurtosis":
            excess = {e: descriptive.excess_kurtosis(values, e) for e in _ESTIMATORS}
            choices = {f"excess_{name}": value for name, value in excess.items()}
            return Figure.by(statistic, choices | {e: value + 3 for e, value in excess.items()})
        case "range":
            return float(np.ptp(values))
    return float(getattr(values, statistic)())


def _median(values: Values, slip: str) -> Figure:
    middle = [(len(values) - 1) // 2, len(values) // 2]
    low, high = (values if slip == "median_unsorted" else np.partition(values, middle))[middle]
    if slip == "median_not_averaged":
        return Figure(high, also=(low,))
    return Figure((low + high) / 2, also=(low, high) if slip == "median_unsorted" else ())
