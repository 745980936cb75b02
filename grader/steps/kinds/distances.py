import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.readers.answers.figures import Labelled, Printed, printed
from grader.steps.base import Answer, Context, Item, Mistake, Way
from grader.steps.columns import FieldName
from grader.steps.modelling import OnFields, columns_of, nominal, numbered
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep, Stated
from grader.steps.shapes.sections import Section, section_of, sections_for
from grader_reference.mixed import differences, rescaled
from grader_reference.scaling import Method


class Distances(OnFields, FiguresStep):
    """The distances between a few rows. A nominal field counts 0 if equal, and else 1."""

    conventions: ClassVar = {"sd": ("population", "sample")}
    mistakes = (
        Mistake("root_not_taken", slip="squared"),
        Mistake("other_metric", slip="metric"),
        Mistake("not_scaled", slip="raw"),
        Mistake("scaled_on_these_rows", slip="few"),
        Mistake("nominal_fields_ignored", mismatch=0),
        Mistake("mismatch_counted_twice", mismatch=2),
        Mistake("levels_subtracted", slip="numbered"),
        Mistake("rows_off_by_one", slip="next"),
    )
    usual_names = ("distance", "distances", "dist", "dissimilarity")

    rows: list[int] = Field(default=[1, 2, 3, 4], min_length=2, max_length=9)
    """The rows to compare, by number from 1."""
    metric: Literal["euclidean", "manhattan", "gower"] = "euclidean"
    """Gower's is the Manhattan distance divided by the number of fields."""
    scale: Method | Literal["none"] = "min-max"
    """How numeric fields are scaled first, over the whole table."""
    nominal: list[FieldName] = []
    """Fields whose numbers only name categories."""

    def ways(self) -> Iterable[Way]:
        return super().ways() if self.scale == "z-score" else [{}]

    def slips(self) -> Iterable[Mistake]:
        scaled = self.scale != "none"
        possible = {"squared": self.metric == "euclidean", "raw": scaled, "few": scaled}
        return [slip for slip in self.mistakes if possible.get(slip.way.get("slip", ""), True)]

    def compute(
        self, table: Table, *, sd: str = "population", slip: str = "", mismatch: int = 1
    ) -> Figures:
        if len(set(self.rows)) < len(self.rows) or not all(
            1 <= row <= len(table.fields) for row in self.rows
        ):
            raise CannotApply(f"set `rows` to different numbers from 1 to {len(table.fields)}")
        rows, coded = np.array(self.rows) - (slip != "next"), [*map(table.position, self.nominal)]
        columns = [
            nominal(table.fields[c.name]) if table.position(c.name) in coded else c
            for c in columns_of(self.chosen_fields(table))
        ]
        if rows.max() == len(table.fields) or (
            mismatch != 1 and not any(c.levels for c in columns)
        ):
            raise CannotApply("this data does not allow the mistake")
        if slip == "few":
            columns, rows = [column.take(rows) for column in columns], np.arange(len(rows))
        if self.scale != "none" and slip != "raw":
            columns = rescaled(columns, self.scale, int(sd == "sample"))
        power = 2 if (self.metric == "euclidean") != (slip == "metric") else 1
        total = sum(
            differences(c, rows[:, None], rows) ** power * (mismatch if c.levels else 1)
            for c in (numbered(columns) if slip == "numbered" else columns)
        )
        found = np.asarray(total) ** (1 if slip == "squared" else 1 / power)
        found /= len(columns) if self.metric == "gower" and power == 1 else 1
        names = self._names
        cells = {
            (one, other): Figure(float(found[i, j]), optional=i == j)
            for i, one in enumerate(names)
            for j, other in enumerate(names)
        }
        aliases = {name: (str(row),) for name, row in zip(names, self.rows, strict=True)}
        return Figures(cells, aliases, symmetric=True, lone=("distance", "d"))

    @property
    def _names(self) -> list[str]:
        return [f"row {row}" for row in self.rows]

    def read(self, item: Item, sheet: Sheet, context: Context) -> Stated:
        return self._by_layout(section_of(sheet)) or super().read(item, sheet, context)

    def search(self, item: Item, context: Context) -> Sequence[Answer[Stated]]:
        answers = [
            Answer(stated, section.where, section.doubt)
            for section in sections_for(item, context)
            if (stated := self._by_layout(section))
        ]
        return answers or super().search(item, context)

    def _by_layout(self, section: Section) -> Stated | None:
        """Tools number a matrix's rows from 0, from 1 or not at all, so its shape must decide."""
        count, pairs = len(self.rows), list(combinations(range(len(self.rows)), 2))
        text = re.sub(r"\[,?\d+,?\]|np\.float\d+", " ", section.text[:10_000])
        commas = ";" not in text and ("." in text or "\t" not in text)
        cells = (
            re.split(r"[\s;|:=\[\]()\"" + "," * commas + "]+", line) for line in text.split("\n")
        )
        lines = [row for line in cells if (row := [n for n in map(printed, line) if n])]
        found: dict[Any, Printed] = {}
        square, triangle = [line[-count:] for line in lines[-count:]], lines[1 - count :]
        if [len(line) for line in square] == [count] * count and not any(
            line[n].value for n, line in enumerate(square)
        ):
            found = {(i, j): n for i, line in enumerate(square) for j, n in enumerate(line)}
        elif count > 2 and [len(line) for line in triangle] == [*range(2, count + 1)]:
            if all(line[0].unit == 1 and line[-1].value for line in triangle):  # R's print(dist(x))
                found = {(i, j): triangle[j - 1][i + 1] for i, j in pairs}
        elif len(lines) == 1 and len(lines[0]) == len(pairs) and ":" not in text:
            found = dict(zip(pairs, lines[0], strict=True))  # SciPy's pdist
        elif [len(line) for line in lines] == [3] * len(pairs):  # two rows, then their distance
            ends = [sorted(number.value for number in line[:2]) for line in lines]
            for first in (0, 1):
                place = {row - first: n for n, row in enumerate(self.rows)}
                if {row for pair in ends for row in pair} == set(place):
                    keys = [tuple(place[int(row)] for row in pair) for pair in ends]
                    found = {key: line[2] for key, line in zip(keys, lines, strict=True)}
        names = self._names
        figure = Labelled(Printed(0, 0), (), (), section.where, "")
        figures = [
            replace(figure, number=n, labels=(names[j], names[i])) for (i, j), n in found.items()
        ]
        return Stated(tuple(figures)) if figures else None
