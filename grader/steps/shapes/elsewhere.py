"""Look for an answer that has no file of its own: among other output, or in the report."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

import pandas as pd

from grader.model.errors import Unreadable
from grader.model.findings import Location, Note
from grader.model.handin import Sheet
from grader.model.report import Role
from grader.readers.answers.report_figures import blocks_in_context
from grader.steps.base import Answer, Context, Given, Item
from grader.steps.shapes.figures.answers import named_but_unread
from grader.steps.shapes.figures.claims import mentions_in, names_of


def found_elsewhere(
    item: Item, context: Context, suits: Callable[[Given], object]
) -> list[Answer[Given]]:
    """Whatever the step can read that `suits` the item. It can earn the mark, but not lose it.

    Failing that, a heading that names the item means review: the answer may be a picture.
    """
    if context.sheets_for(item):
        return []
    found: list[Answer[Any]] = []
    for sheet, where in _places(item, context):
        with suppress(Unreadable):
            if suits(value := item.step.read(item, sheet, context)):
                found.append(Answer(value, where, Note("found_elsewhere")))
    return found or named_but_unread(item, context)


def _places(item: Item, context: Context) -> Iterator[tuple[Sheet, Location]]:
    mentions, report = mentions_in(context), context.work.report
    rivals = [other for other in context.items if other.step.kind == item.step.kind]
    taken = [sheet for other in rivals for sheet in context.sheets_for(other)]
    for sheet in context.work.sheets:
        if sheet not in taken and mentions.allow(item, names_of(sheet)):
            yield sheet, sheet.location
    if report is None:
        return
    blocks = [block for block, titles in blocks_in_context(report) if mentions.allow(item, titles)]
    # A listing that runs over a page, or has a blank line in it, comes as several blocks.
    for is_table, run in groupby(blocks, lambda block: block.role is Role.TABLE):
        for part in [[block] for block in run] if is_table else [list(run)]:
            grid = tuple(tuple(cell.text for cell in row) for row in part[0].rows)
            text = "\n".join(map("\t".join, grid)) or "\n".join(block.text for block in part)
            sheet = Sheet(report.path, pd.DataFrame(), grid=grid, text=text, digest=text)
            first = next((block for block in part if block.role is Role.LISTING), part[0])
            yield sheet, report.locate(first)
