from typing import ClassVar

from pydantic import Field

from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.columns import FieldName, rows_in, sample
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep
from grader_reference import inference


class ConfidenceInterval(FiguresStep):
    """A confidence interval for the mean of a field."""

    conventions: ClassVar = {
        "multiplier": ("t", "normal", "rounded"),
        "sd": ("sample", "population"),
    }
    mistakes = tuple(
        Mistake(code, slip=code)
        for code in ("sd_for_standard_error", "divided_by_n", "one_tail", "no_multiplier")
    )
    telling = True
    usual_names = ("confidence interval", "ci", "conf int")

    field: FieldName
    """The field whose mean is estimated, by name or by number from 1."""
    level: float = Field(default=0.95, gt=0.5, lt=1)
    """The confidence level. At 0.95, two standard errors are accepted."""
    group: str | float | None = None
    """Use only the rows of this class."""
    by: FieldName | None = None
    """The field that `group` is a value of, if not the class."""

    def compute(self, table: Table, *, multiplier: str, sd: str, slip: str = "") -> Figures:
        rows = slice(None) if self.group is None else rows_in(table, self.by, self.group)
        values = sample(table, self.field, rows)
        n, mean = len(values), float(values.mean())
        level = 2 * self.level - 1 if slip == "one_tail" else self.level
        normal = inference.normal_multiplier(level)
        times = {
            "t": inference.t_multiplier(level, n - 1),
            "normal": normal,
            "rounded": inference.RULE_OF_THUMB.get(level, round(normal, 2)),
        }[multiplier]
        error = inference.standard_error(values, ddof=int(sd == "sample"))
        error *= {"sd_for_standard_error": n**0.5, "divided_by_n": n**-0.5}.get(slip, 1)
        lower, upper = inference.around(mean, error, 1 if slip == "no_multiplier" else times)
        # Tables and habit give 1.96 for 1.959964, which shows in an answer with many digits.
        tabled = inference.around(mean, error, round(times, 3)) if not slip else (lower, upper)
        return Figures.named(
            {
                "mean": Figure(mean, optional=True),
                "lower": Figure(lower, also=tabled[:1]),
                "upper": Figure(upper, also=tabled[1:]),
            }
        )
