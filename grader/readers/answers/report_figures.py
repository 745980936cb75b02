"""Labelled numbers in a report: in its tables, its listings and its sentences."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import groupby

from grader.model.findings import Note
from grader.model.report import Block, Cell, Report, Role
from grader.readers.answers.figure_tables import figures_in_table
from grader.readers.answers.figures import Labelled
from grader.readers.answers.printouts import IN_PROSE, figures_in_text
from grader.readers.answers.statements import statements, value

PASTED = Note("figures_pasted")
_LONGEST_OUTPUT_LINE = 160


def figures_in_report(report: Report, categories: Set[float]) -> Iterator[Labelled]:
    for block, titles in blocks_in_context(report):
        for figure in _figures_in_block(report, block, titles, categories):
            yield replace(figure, doubt=Note("figures_scanned")) if block.scanned else figure


def figures_pasted(
    report: Report, categories: Set[float], starts_part: Callable[[str], object]
) -> Iterator[Labelled]:
    """A second, doubtful reading of each part as plain text.

    A tool's output has no layout of its own, so it can come apart into tables and headings.
    """
    parts: list[list[Block]] = []
    for block in report.blocks:
        if block.role is Role.HEADING and starts_part(block.text):
            parts.append([block])
        elif parts and not block.is_figure:
            parts[-1].append(block)
    for heading, *blocks in parts:
        text = "\n".join(line for block in blocks for line in _lines(block))
        for figure in figures_in_text(text, report.locate(heading), [heading.text], categories):
            yield replace(figure, table=f"pasted {heading.box} {heading.text}", doubt=PASTED)


def _lines(block: Block) -> list[str]:
    rows = ("  ".join(_unspanned(row)) for row in block.rows)
    lines = [*rows, *block.text.split("\n")]
    return [line for line in lines if line and len(line) <= _LONGEST_OUTPUT_LINE]


def _unspanned(row: Sequence[Cell]) -> Iterator[str]:
    """Each cell once, though one that spans columns is repeated. Equal numbers all count."""
    for text, cells in groupby(cell.text for cell in row):
        yield from cells if value(text) else [text]


def blocks_in_context(report: Report) -> Iterator[tuple[Block, list[str]]]:
    """Each block of text or table, with its caption and the headings over it, nearest first."""
    headings: dict[int, str] = {}
    for block in report.blocks:
        if block.role is Role.HEADING:
            headings = {level: text for level, text in headings.items() if level < block.level}
            headings[block.level] = block.text
        elif not block.is_figure:
            caption = report.caption_of(block) if block.role is Role.TABLE else None
            yield block, [*([caption.text] if caption else []), *reversed(headings.values())]


def _figures_in_block(
    report: Report, block: Block, titles: Sequence[str], categories: Set[float]
) -> Iterator[Labelled]:
    where = report.locate(block)
    if block.role is Role.TABLE:
        grid = [[cell.text for cell in row] for row in block.rows]
        places = [[report.locate(block, cell.box) for cell in row] for row in block.rows]
        yield from figures_in_table(grid, where, titles, categories, places)
    elif block.role is Role.LISTING:
        yield from figures_in_text(block.text, where, titles, categories)
    else:
        for sentence in re.split(r"(?<=[.!?])\s+(?=[A-Z])", " ".join(block.text.split())):
            for each in statements(sentence):
                context = (sentence, *titles)
                yield Labelled(each.number, (each.label,), context, where, str(where), IN_PROSE)
