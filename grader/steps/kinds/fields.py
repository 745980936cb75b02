import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from grader.compare.cells import sheet_cells, table_cells
from grader.compare.tables import profile_distances
from grader.model.errors import CannotApply, Unreadable
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.steps.base import Answer, Context, Item, Match, Step
from grader_reference.separation import ranking

Choice = tuple[int, ...]  # field numbers, from 1


class Fields(Step[Choice, Choice]):
    """The student chooses the fields that best tell the classes apart. Any choice is credited."""

    free = True
    in_report = True

    count: int = Field(default=2, ge=1)
    """How many fields to choose."""
    among: list[int | str] | None = None
    """The fields from which the model answer takes the best, if not all."""

    def compute(self, table: Table) -> Choice:
        pool = [table.position(field) for field in self.among or range(1, len(table.names) + 1)]
        if len(pool) < self.count:
            raise CannotApply(f"there are only {len(pool)} fields to choose from: lower `count`")
        best = ranking(table.numbers[:, pool], table.classes)[: self.count]
        return tuple(sorted(pool[place] + 1 for place in best))

    def read(self, item: Item, sheet: Sheet, context: Context) -> Choice:
        if not (numbers := re.findall(r"\d{1,6}", sheet.text)):
            raise Unreadable("it gives no field numbers")
        return tuple(sorted(set(map(int, numbers))))

    def search(self, item: Item, context: Context) -> Sequence[Answer[Choice]]:
        return self._inferred(item, context)

    def _inferred(self, item: Item, context: Context) -> list[Answer[Choice]]:
        """The fields that the student kept in a later table."""
        unclear: list[Answer[Choice]] = []
        for later in context.items:
            if item.id not in later.inputs[1:] or not later.step.filed or not later.step.marks:
                continue
            for sheet in context.sheets_for(later):
                for table in context.values_of(later.inputs[0]):
                    if choice := self._columns_of(sheet, table):
                        return [Answer(choice, sheet.location)]
                unclear.append(Answer(None, sheet.location, Note("fields_unclear")))
        return unclear[:1]

    def _columns_of(self, sheet: Sheet, table: Table) -> Choice | None:
        if sheet.frame.empty or len(table.names) < self.count:
            return None
        ours = table_cells(table)
        given = sheet_cells(sheet, table_cells(table.keep_fields(range(self.count))))
        if given.frame.shape[1] > self.count + 1:
            return None
        distances = profile_distances(ours.profile[: len(table.names)], given.profile)
        if len(given.frame) == len(ours.frame):
            # Fields can share a profile, as constant or on-off ones do; their rows then decide.
            for field, column in np.argwhere(distances < 0.05):
                apart = np.abs(ours.matrix[:, field] - given.matrix[:, column]) > 5.1e-3
                distances[field, column] += 1e-3 * apart.mean()
        chosen = []
        for _ in range(self.count):
            field, column = np.unravel_index(distances.argmin(), distances.shape)
            if distances[field, column] > 0.02:
                return None
            chosen.append(int(field) + 1)
            distances[field, :] = distances[:, column] = np.inf
        return tuple(sorted(chosen))

    def match(self, given: Choice, expected: Choice) -> Match | None:
        return Match() if len(set(given)) == self.count else None

    def doubt(self, given: Choice, expected: Choice) -> Note | None:
        return Note("fields_unclear")

    def remarks(self, given: Choice, inputs: Sequence[Any]) -> Sequence[Note]:
        return [Note("fields_chosen", {"fields": list(given)})]

    def adopt(self, given: Choice, expected: Choice, matched: bool) -> Choice:
        return given
