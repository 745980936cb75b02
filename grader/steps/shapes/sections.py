"""The text that a hand-in gives under an item's name, for kinds that parse it themselves."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grader.model.findings import Location, Note
from grader.model.handin import Sheet
from grader.model.report import Report, Role
from grader.readers.answers.report_figures import blocks_in_context
from grader.steps.base import Context, Item
from grader.steps.shapes.figures.claims import (
    mentions_in,
    names_of,
    small_sheets,
)

_HEADING = re.compile(r"#+ ?[^\W\d]|#+ \d|(task|question|part|exercise) ?\d", re.IGNORECASE)
_LONGEST_LABEL = 8  # words


@dataclass(frozen=True)
class Section:
    """`sheet` is there if the section is a whole file."""

    text: str
    where: Location
    sheet: Sheet | None = None
    doubt: Note | None = None


def section_of(sheet: Sheet) -> Section:
    return Section(sheet.text or "\n".join(map("\t".join, sheet.grid)), sheet.location, sheet)


def sections_for(item: Item, context: Context) -> Iterator[Section]:
    """Files named after the item, its parts of shared files, and its parts of the report."""
    mentions, small = mentions_in(context), small_sheets(context)
    for sheet in context.work.sheets:
        names = names_of(sheet)
        if _is_about(item, context, names):
            yield section_of(sheet)
        elif sheet in small and not mentions.of(names[0]):
            yield from _in_lines(item, context, section_of(sheet), names)
    if report := context.work.report:
        yield from _in_report(item, context, report)


def _in_report(item: Item, context: Context, report: Report) -> Iterator[Section]:
    """A table or listing may be broken over pages, so its pieces are joined, and never sure."""
    mentions, pieces = mentions_in(context), []
    for block, titles in blocks_in_context(report):
        texts = [text for text in (block.text, *titles) if mentions.of(text)]
        if not texts or not _is_about(item, context, [*texts, *titles]):
            continue
        if block.role in (Role.TABLE, Role.LISTING):
            pieces.append(block)
        else:
            yield Section(block.text, report.locate(block), doubt=Note("figures_in_prose"))
    if pieces:
        text = "\n".join(
            "\n".join("\t".join(cell.text for cell in row) for row in block.rows) or block.text
            for block in pieces
        )
        yield Section(text, report.locate(pieces[0]), doubt=Note("report_pieces"))


def _is_about(item: Item, context: Context, texts: Sequence[str]) -> bool:
    mentions = mentions_in(context)
    return mentions.narrow(mentions.of(texts[0]), texts) == {item} and mentions.allow(item, texts)


def _in_lines(item: Item, context: Context, file: Section, names: list[str]) -> Iterator[Section]:
    """A part ends at the next heading or, in a file without them, at another item's name."""
    mentions, lines = mentions_in(context), file.text.split("\n")
    headed = sum(bool(_HEADING.match(line)) for line in lines) > 1
    starts = []
    for number, line in enumerate(lines):
        label, *rest = re.split(r"[:=,\t]", line, maxsplit=1)
        if _HEADING.match(line):
            is_ours = _is_about(item, context, [line[:300], *names])
            starts.append((number, is_ours, rest if is_ours and mentions.of(label) else []))
        elif not headed and len(label.split()) <= _LONGEST_LABEL and mentions.of(label):
            starts.append((number, _is_about(item, context, [label, *names]), rest))
    body: list[str] = []
    ends = [*(number for number, _, _ in starts[1:]), len(lines)]
    for (start, is_ours, rest), end in zip(starts, ends, strict=False):
        body += [*rest, *lines[start + 1 : end]] if is_ours else []
    if any(map(str.strip, body)):
        first = next(number for number, is_ours, _ in starts if is_ours)
        yield Section("\n".join(body), replace(file.where, detail=f"line {first + 1}"))
