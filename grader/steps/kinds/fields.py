import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import Field

from grader.compare.cells import sheet_cells, table_cells
from grader.compare.tables import profile_distances
from grader.model.errors import CannotApply, Unreadable
from grader.model.findings import Location, Note
from grader.model.handin import Sheet
from grader.model.report import Role
from grader.model.table import Table
from grader.steps.base import Answer, Context, Item, Match, Step
from grader.steps.locating.passages import is_on_topic, text_of
from grader.steps.locating.report_figures import READ_BY_OCR
from grader.steps.locating.report_parts import dataset_names, sections_in
from grader.steps.locating.stated_fields import (
    counts_from_zero,
    listed_choices,
    named_together,
    stated_choice,
)
from grader.steps.locating.vocabulary import named
from grader_reference.separation import ranking

Choice = tuple[int, ...]  # field numbers, from 1


@lru_cache(maxsize=8)
def _ranking(table: Table) -> list[int]:
    return ranking(table.numbers, table.classes)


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
        """What the report says outranks what a later table shows, which is then checked."""
        stated, kept = self._stated(item, context), self._inferred(item, context)
        if not stated or stated[0].value is None:
            return [answer for answer in kept if answer.value] or stated or kept
        if kept and kept[0].value not in (None, stated[0].value):
            facts = {"name": kept[0].where.file, "kept": list(kept[0].value or ())}
            return [replace(stated[0], notes=(Note("table_keeps_others", facts),))]
        return stated

    def _stated(self, item: Item, context: Context) -> list[Answer[Choice]]:
        """The choice in the report. A misreading would cost later marks, so it must be plain."""
        report = context.work.report
        if report is None or item.dataset is None:
            return []
        table: Table = context.reference(item.inputs[0])
        likely = [table.position(field) + 1 for field in self.among or ()]
        parts = [s for s in sections_in(context) if s.dataset == item.dataset.id]
        blocks = [block for part in parts for block in part.blocks]
        prose = [b for b in blocks if b.role in (Role.PARAGRAPH, Role.HEADING, Role.CAPTION)]
        text = text_of(prose)
        found = {
            said.fields: report.locate(
                next((b for b in prose if said.sentence[:25] in b.text), prose[0])
            )
            for said in stated_choice(text, table.names, likely, self.count)
            if named(said.sentence, dataset_names(context)) in ([], [item.dataset.id])
        }
        for where, fields in listed_choices(item, context, table.names, likely, self.count):
            found.setdefault(fields, where)
        if len(found) == 1 and is_on_topic(context) and not counts_from_zero(text):
            ((fields, where),) = found.items()
            if fields[0] >= 1 and fields[-1] <= len(table.names):
                is_scanned = any(b.scanned and b.page == where.page for b in report.blocks)
                others = named_together(text, table.names, likely, self.count)
                rivals = tuple(other for other in others if other != fields)
                return [Answer(fields, where, READ_BY_OCR if is_scanned else None, rivals=rivals)]
        passages = [b for b in prose if b.role is Role.PARAGRAPH]
        if passages or found or not report.confident or not parts:
            where = report.locate(passages[-1]) if passages else Location(report.path)
            return [Answer(None, next(iter(found.values()), where), Note("fields_unclear"))]
        return []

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
        table, order = inputs[0], _ranking(inputs[0])
        if not all(1 <= number <= len(order) for number in given):
            return ()
        facts = {"fields": list(given), "names": [table.names[number - 1] for number in given]}
        pool = {table.position(field) for field in self.among or ()}
        among = [position for position in order if position in pool]
        ranks = {"ranks": [order.index(number - 1) + 1 for number in given], "of": len(order)}
        if all(number - 1 in pool for number in given) and len(among) < len(order):
            ranks |= {"places": [among.index(n - 1) + 1 for n in given], "among": len(among)}
        return [Note("fields_chosen", facts, ranks)]

    def adopt(self, given: Choice, expected: Choice, matched: bool) -> Choice:
        return given
