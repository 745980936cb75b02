from collections.abc import Iterable
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from grader.compare.cells import coded
from grader.model.errors import CannotApply
from grader.model.table import Table
from grader.steps.base import Mistake
from grader.steps.shapes.table import TableStep


class TwoClass(TableStep):
    """Turn the class into 0 and 1."""

    mistakes = (
        Mistake("strict_threshold", inclusive=True),
        Mistake("labels_swapped", swapped=True),
        Mistake("class_unchanged", unchanged=True, swapped=False, inclusive=False),
    )

    above: float | None = None
    """Class 1 is the rows whose class is above this."""
    positive: str | float | list[str | float] | None = None
    """In place of `above`: the label, or labels, that become class 1."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if (self.above is None) == (self.positive is None):
            raise ValueError("give either `above` or `positive`, for every dataset")
        return self

    def slips(self) -> Iterable[Mistake]:
        return self.mistakes[self.above is None :]

    def compute(
        self,
        table: Table,
        *,
        inclusive: bool = False,
        swapped: bool = False,
        unchanged: bool = False,
    ) -> Table:
        if unchanged:
            return table
        labels = table.classes
        if labels.isna().any():
            raise CannotApply(
                f"the class {labels.name!r} has missing values: drop those rows first"
            )
        if self.above is None:
            wanted = self.positive if isinstance(self.positive, list) else [self.positive]
            high = np.isin(coded(labels), coded(pd.Series(wanted)))
        elif pd.api.types.is_numeric_dtype(labels):
            high = (labels >= self.above if inclusive else labels > self.above).to_numpy()
        else:
            raise CannotApply(f"the class {labels.name!r} holds text: use `positive`, not `above`")
        if high.all() or not high.any():
            seen = ", ".join(map(str, labels.unique()[:10]))
            raise CannotApply(
                f"this leaves one class only, as {labels.name!r} holds {seen}: "
                f"change `{'positive' if self.above is None else 'above'}`"
            )
        return table.with_labels((high != swapped).astype(float))
