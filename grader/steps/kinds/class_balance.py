from collections.abc import Sequence
from typing import ClassVar

from grader.model.errors import CannotApply
from grader.model.exhibits import Chart, Exhibit, Grid, Panel, Series
from grader.model.table import Table
from grader.steps.base import Item, Mistake
from grader.steps.columns import FieldName, category_names
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep

MOST_CATEGORIES = 100


class ClassBalance(FiguresStep):
    """How many rows are in each class, or in each category of a field, with the bar chart."""

    presentations: ClassVar = {"scale": ("counts", "shares")}
    mistakes = (
        Mistake("counts_mislabelled", mislabelled=True),
        Mistake("first_row_lost", skipped=1),
    )
    telling = True
    usual_names = ("balance", "class counts", "class distribution", "frequencies", "bar chart")

    field: FieldName | None = None
    """The field to count, by name or by number from 1. By default, the class."""

    def compute(self, table: Table, *, mislabelled: bool = False, skipped: int = 0) -> Figures:
        column = table.classes if self.field is None else table.column(self.field)
        counts = column.iloc[skipped:].value_counts().sort_index()
        if not 2 <= len(counts) <= MOST_CATEGORIES:
            raise CannotApply(
                f"column {column.name!r} has {len(counts)} different values: choose a field with "
                f"2 to {MOST_CATEGORIES} categories, or bin this one first"
            )
        names, total = category_names(counts.index.to_series()), int(counts.sum())
        sizes = sorted(counts, reverse=True) if mislabelled else list(counts)
        figures = {
            name: Figure.by(
                "scale",
                {"counts": Figure(size, exact=True), "shares": Figure(size / total, share=True)},
            )
            for name, size in zip(names, sizes, strict=True)
        }
        return Figures.named(figures, source=str(column.name))

    def exhibit(self, item: Item, value: Figures) -> Sequence[Exhibit]:
        counts = {name: value[name] for name in value.rows}
        total = sum(counts.values())
        rows = tuple((name, f"{size:.0f}", f"{size / total:.1%}") for name, size in counts.items())
        bars = Panel(
            "", (Series("bars", tuple(counts.values())),), value.source, "rows", value.rows
        )
        return Grid((value.source, "rows", "share"), rows), Chart((bars,))
