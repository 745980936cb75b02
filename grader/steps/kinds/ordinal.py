from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar

import pandas as pd
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.exhibits import Exhibit, Grid
from grader.model.table import Table
from grader.steps.base import Item, Mistake, Way
from grader.steps.columns import category_name, category_names
from grader.steps.shapes.open_table import with_columns
from grader.steps.shapes.table import TableStep


class Ordinal(TableStep):
    """Replace ordered categories with their places in the order."""

    conventions: ClassVar = {"first": (0, 1), "original": ("replaced", "kept")}
    mistakes = (
        Mistake("not_coded", order="none"),
        Mistake("alphabetical_order", order="sorted"),
        Mistake("order_of_appearance", order="seen"),
        Mistake("order_reversed", order="reversed"),
    )
    usual_names = ("ordinal", "coded", "encoded")

    levels: dict[str, Annotated[list[str | float], Field(min_length=2)]] = Field(min_length=1)
    """Each field's categories, the lowest first."""

    def ways_to_slip(self) -> Iterable[Way]:
        return [way for way in self.ways() if way["original"] == self.accepted("original")[0]]

    def compute(
        self, table: Table, *, first: int = 0, original: str = "replaced", order: str = "given"
    ) -> Table:
        coded = {}
        for name, listed in self.levels.items() if order != "none" else ():
            column = category_names(table.fields.iloc[:, table.position(name)])
            levels, seen = list(map(category_name, listed)), list(column.dropna().unique())
            if len(set(levels)) < len(levels):
                raise CannotApply(f"the levels of column {name!r} repeat: list each once")
            if unknown := [level for level in seen if level not in levels]:
                raise CannotApply(f"column {name!r} has {unknown[0]!r}: add it to `levels`")
            levels = {"sorted": sorted(seen), "seen": seen, "reversed": levels[::-1]}.get(
                order, levels
            )
            coded[name] = pd.to_numeric(column.map({n: p for p, n in enumerate(levels, first)}))
        return with_columns(table, coded, original)

    def exhibit(self, item: Item, value: Table) -> Sequence[Exhibit]:
        rows = []
        for name, levels in self.levels.items():
            for code, level in enumerate(levels, self.accepted("first")[0]):
                count = (value.fields[name] == code).sum()
                rows.append((name, category_name(level), str(code), str(count)))
        return [Grid(("Field", "Category", "Code", "Rows"), tuple(rows), item.title)]
