from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.exhibits import Exhibit
from grader.model.table import Table
from grader.steps.base import Item, Mistake, Way
from grader.steps.columns import numeric_fields, with_gaps
from grader.steps.modelling import OnFields
from grader.steps.shapes.open_table import with_columns
from grader.steps.shapes.table import TableStep

_LOGARITHMS = {"e": np.log, "10": np.log10, "2": np.log2}


class LogTransform(OnFields, TableStep):
    """Replace numeric fields with their logarithms."""

    conventions: ClassVar = {"base": tuple(_LOGARITHMS), "original": ("replaced", "kept")}
    mistakes = (
        Mistake("logarithm_not_taken", slip="none"),
        Mistake("offset_left_out", slip="no offset"),
        Mistake("offset_added_after", slip="after"),
        Mistake("one_added", slip="one"),
        Mistake("every_field_logged", slip="all"),
    )
    usual_names = ("log", "logs", "logged", "logarithm")

    offset: float = Field(default=0, allow_inf_nan=False)
    """What to add first: 1 for log(1 + x)."""

    def slips(self) -> Iterable[Mistake]:
        offset = bool(self.offset)
        possible = {"no offset": offset, "after": offset, "one": not offset, "all": self.fields}
        return [slip for slip in self.mistakes if possible.get(slip.way["slip"], True)]

    def ways_to_slip(self) -> Iterable[Way]:
        return [way for way in self.ways() if way["original"] == self.accepted("original")[0]]

    def compute(
        self, table: Table, *, base: str = "e", original: str = "replaced", slip: str = ""
    ) -> Table:
        if slip == "none":
            return table
        offset = {"no offset": 0, "after": 0, "one": 1}.get(slip, self.offset)
        logged = {}
        chosen = self.chosen_fields(table).names if self.fields and slip != "all" else None
        for name in numeric_fields(table, chosen):
            values = with_gaps(table, name)
            if (values + offset <= 0).any() and not slip:
                least = np.nanmin(values)
                raise CannotApply(
                    f"column {name!r} goes down to {least:g}, which has no logarithm: "
                    f"set `offset` to {1 - least:g}, or choose other `fields`"
                )
            with np.errstate(divide="ignore", invalid="ignore"):  # a student's slip can give -inf
                logged[name] = _LOGARITHMS[base](values + offset) + self.offset * (slip == "after")
        return with_columns(table, logged, original)

    def exhibit(self, item: Item, value: Table) -> Sequence[Exhibit]:
        return super().exhibit(item, self.chosen_fields(value))
