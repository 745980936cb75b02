"""Find the numbers in a hand-in that were given for an item, by the words around them."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal

from grader.model.findings import Location, Note
from grader.model.report import Block
from grader.readers.answers.figures import Labelled, Printed, figures_in_grid, printed
from grader.steps.base import Context, Item
from grader.steps.locating.figure_labels import Placed, grouped, is_measure, place
from grader.steps.locating.figure_sharing import by_nearness, by_order, share_out
from grader.steps.locating.report_figures import ReportFigures
from grader.steps.locating.report_parts import dataset_names, sections_in, table_text
from grader.steps.locating.vocabulary import first_named, with_synonyms

Source = Literal["in_files", "in_tables", "in_sentences", "in_pictures", "in_any_picture"]

_MOST_ROWS = 150  # a longer sheet is data, not answers
_SHORT_LINE = 30  # words
_LIKELY_FIGURE = re.compile(  # 30% or more, as a percentage, a fraction or a count
    r"(?<![\w.,])((?:[3-9]\d|100)(?:[.,]\d+|(?=\s?(?:%|per ?cent)))|0?[.,][3-9]\d+"
    r"|\d{2,} ?(?:/|of|out of) ?\d{3,})(?![/\d])"
)


def figures_for(item: Item, context: Context) -> list[Labelled]:
    """The figures for an item of a step whose answer is one number.

    A report's sentences count only if its tables have nothing, and its pictures only after that.
    """
    in_files = share_out(item, _placed(item, context, "in_files"), context, by_nearness)
    if (report := ReportFigures.of(context)) is None:
        return in_files

    def among(*sources: Source) -> list[Labelled]:
        placed = [one for source in sources for one in _placed(item, context, source)]
        placed.sort(key=lambda one: report.position(one.figure))
        return share_out(item, placed, context, by_order)

    found = among("in_tables")
    if all(figure.doubt for figure in found):
        found = among("in_tables", "in_sentences")
    if not in_files and all(figure.doubt for figure in found):
        found = among("in_tables", "in_pictures") or found
    if not in_files and not found:
        found = among("in_tables", "in_any_picture")
    return [*in_files, *found]


def numbers_of_kind(kind: str, context: Context) -> list[Printed]:
    """The numbers that were given for every item of one kind."""
    peers = (item for item in context.items if item.step.kind == kind)
    return [figure.number for peer in peers for figure in figures_for(peer, context)]


def why_not_missing(item: Item, context: Context) -> tuple[Location, Note] | None:
    """Where a figure that was not found may be all the same, and why it was not read."""
    if (report := ReportFigures.of(context)) is None:
        return None
    if not report.report.confident:
        facts = {"name": report.report.path, "cause": report.report.doubt}
        return Location(report.report.path), Note("unreadable", facts)
    dataset = item.dataset.id if item.dataset else None
    tables = _placed(item, context, "in_tables")
    text = _placed(item, context, "in_sentences")
    for one in (*tables, *text):
        number, labels = one.figure.number, (*one.figure.labels, *one.figure.context)
        is_unplaced = one.dataset is None or (one.dataset == dataset and one.version is None)
        if (
            is_unplaced
            and (number.percent or number.unit < 1)
            and (one.version or is_measure(item, labels) or (one.dataset and one in tables))
        ):
            return one.figure.where, Note("figure_unlabelled")
    for table in grouped(tables, lambda one: one.figure.table):
        # Where some labels have more than their share of figures, they were probably misread.
        shares = Counter((one.dataset, one.version) for one in table if one.version)
        if max(shares.values(), default=0) > shares[dataset, item.version] + 1:
            return table[0].figure.where, Note("figure_unlabelled")
    kept = {one.figure.where for one in tables}
    versions = {item.version: with_synonyms(item.version)}
    for figure in report.in_tables:  # one that was taken for another quantity may not have been
        is_alike = first_named(figure.labels, dataset_names(context)) == dataset
        version = first_named(figure.labels, versions)
        if is_alike and version is not None and figure.where not in kept:
            return figure.where, Note("figure_unlabelled")
    if block := _with_stray_figure(item, context, report):
        return report.report.locate(block), Note("figure_unlabelled")
    if report.in_pictures:
        return report.in_pictures[0].where, Note("picture_unread")
    if report.unread:
        return report.report.locate(report.unread[0]), Note("picture_unread")
    return None


def _with_stray_figure(item: Item, context: Context, report: ReportFigures) -> Block | None:
    """A part of the report, however it is worded, with a likely figure that no item took."""
    taken = numbers_of_kind(item.step.kind, context)
    for section in sections_in(context):
        for block in section.blocks:
            text = block.text or table_text(block)
            subjects = section.dataset, first_named([text], dataset_names(context))
            is_own = item.dataset and item.dataset.id in subjects
            # A discussion is full of numbers, so there it takes a word for the measure.
            may_hold = is_measure(item, [text]) or len(text.split()) < _SHORT_LINE
            if block.is_figure or (section.dataset and not (is_own and may_hold)):
                continue
            for found in _LIKELY_FIGURE.findall(text):
                if not any(_repeats(found, number) for number in taken):
                    return block
    return None


def _repeats(text: str, taken: Printed) -> bool:
    number = printed(text)
    if number is None:
        return text in taken.text
    return any(
        abs(number.value * scale - taken.value) <= (number.unit * scale + taken.unit) / 2
        for scale in (0.01, 1, 100)
    )


def _in_files(context: Context) -> Iterator[Labelled]:
    """Every labelled number in the small tables that are not some item's own file."""
    filed = {sheet for item in context.items for sheet in context.sheets_for(item)}
    for sheet in context.work.sheets:
        if 0 < len(sheet.grid) <= _MOST_ROWS and sheet not in filed:
            path = PurePosixPath(sheet.path)
            names = filter(None, [sheet.tab, path.stem, *reversed(path.parts[:-1])])
            yield from figures_in_grid(sheet.grid, sheet.location, list(names), loosely=True)


def _placed(item: Item, context: Context, source: Source) -> list[Placed]:
    """The figures from one source that may be of the item's kind, for every dataset."""
    key = "figures", source, item.step.id
    if key not in context.work.memo:
        figures = (
            _in_files(context)
            if source == "in_files"
            else getattr(ReportFigures.of(context), source)
        )
        tables = grouped(figures, lambda figure: figure.table)
        context.work.memo[key] = [
            one
            for table in tables
            for one in place(item, context, table, is_text=table[0].table.startswith("text"))
        ]
    found: list[Placed] = context.work.memo[key]
    return found
