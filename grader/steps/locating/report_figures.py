"""The labelled numbers in a report's tables and sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

from grader.model.findings import Note
from grader.model.report import Block, Report, Role
from grader.readers.answers.figures import Labelled, figures_in_grid
from grader.steps.base import Context
from grader.steps.locating.report_parts import dataset_names, sections_in, sentences
from grader.steps.locating.sentence_figures import figures_in_passage
from grader.steps.locating.vocabulary import with_synonyms

READ_BY_OCR = Note("read_by_ocr")
_MOST_PICTURES = 12  # read by OCR for one hand-in
_INTRODUCES = re.compile(r"(?i)\b(table|below|following|follows)\b|:$")


class ReportFigures:
    """Each kind of source is searched when it is first asked for."""

    def __init__(self, report: Report, context: Context) -> None:
        self.report = report
        self._datasets = dataset_names(context)
        self._versions = {item.version: with_synonyms(item.version) for item in context.items}
        self._versions.pop("", None)
        self._owners = {b: s.dataset for s in sections_in(context) for b in s.blocks}
        self._readings = count()
        self._positions: dict[str, int] = {}
        self.unread: list[Block] = []  # pictures that may be of a table, which OCR did not make out

    @classmethod
    def of(cls, context: Context) -> "ReportFigures | None":
        memo, report = context.work.memo, context.work.report
        if cls not in memo:
            memo[cls] = report and cls(report, context)
        found: ReportFigures | None = memo[cls]
        return found

    def position(self, figure: Labelled) -> int:
        """Where the figure's table or passage stands in reading order."""
        return self._positions[figure.table]

    @cached_property
    def in_tables(self) -> list[Labelled]:
        return list(self._tables(self.report))

    @cached_property
    def in_sentences(self) -> list[Labelled]:
        return list(self._sentences(self.report))

    @cached_property
    def in_pictures(self) -> list[Labelled]:
        """Figures in the pictures that, by their place or caption, may be screenshots."""
        found: list[Labelled] = []
        for picture in filter(self._may_be_table, self._pictures):
            if not (figures := self._in_picture(picture)):
                self.unread.append(picture)
            found += figures
        return found

    @cached_property
    def in_any_picture(self) -> list[Labelled]:
        """Those, and any in the pictures that are more likely to be charts."""
        others = [picture for picture in self._pictures if not self._may_be_table(picture)]
        return [*self.in_pictures, *(f for picture in others for f in self._in_picture(picture))]

    @cached_property
    def _pictures(self) -> list[Block]:
        scans = {block.page for block in self.report.blocks if block.scanned}
        return [b for b in self.report.blocks if b.is_figure and b.page not in scans]

    def _in_picture(self, picture: Block) -> list[Labelled]:
        """The picture's contents take its place, so that they have its caption and heading."""
        from grader.readers.report.ocr import read_picture

        if picture.text or next(self._readings) >= _MOST_PICTURES:
            return []
        at, blocks = self.report.position(picture), read_picture(self.report, picture) or []
        blocks = [replace(block, level=block.level + 100) for block in blocks]
        self._owners |= dict.fromkeys(blocks, self._owners.get(picture))
        around = self.report.blocks
        opened = replace(self.report, blocks=(*around[:at], *blocks, *around[at + 1 :]))
        caption = self.report.caption_of(picture)
        figures = [*self._tables(opened, blocks), *self._sentences(opened, blocks)]
        named = [caption.text] if caption else []
        self._positions |= {figure.table: at for figure in figures}
        return [replace(figure, context=(*named, *figure.context)) for figure in figures]

    def _may_be_table(self, picture: Block) -> bool:
        caption = self.report.caption_of(picture)
        return self._owners.get(picture) is None or bool(
            caption and re.search(r"(?i)^tab|accurac|screenshot", caption.text)
        )

    def _tables(self, report: Report, among: Sequence[Block] | None = None) -> Iterator[Labelled]:
        for block in report.blocks if among is None else among:
            if block.role is not Role.TABLE:
                continue
            grid = [[cell.text for cell in row] for row in block.rows]
            places = [[report.locate(block, cell.box) for cell in row] for row in block.rows]
            caption = report.caption_of(block)
            context = [caption.text] if caption else []
            context += [*_introduction(report, block), *self._headings(report, block)]
            for figure in figures_in_grid(
                grid, report.locate(block), context, places, loosely=True
            ):
                self._positions[figure.table] = report.position(block)
                yield replace(figure, doubt=READ_BY_OCR) if block.scanned else figure

    def _sentences(
        self, report: Report, among: Sequence[Block] | None = None
    ) -> Iterator[Labelled]:
        previous = ""
        for block in report.blocks if among is None else among:
            if block.is_figure or block.rows:
                previous = ""
                continue
            if re.search(r"\d[.,]\d|\d ?%|\d per ?cent", block.text):
                headings = self._headings(report, block)
                context = [*sentences(previous)[-1:], *headings]
                section = next(iter(report.headings_over(block)), None)
                group = f"text {report.position(section) if section else block.page}"
                for figure in figures_in_passage(
                    block.text, report.locate(block), context, self._datasets, self._versions
                ):
                    self._positions[group] = report.position(block)
                    doubt = READ_BY_OCR if block.scanned else figure.doubt
                    yield replace(figure, table=group, doubt=doubt)
            else:
                previous = block.text if block.text.endswith(":") else ""

    def _headings(self, report: Report, block: Block) -> list[str]:
        """The headings over a block, and the dataset whose section it is in."""
        owner = self._owners.get(block)
        headings = [
            heading.text
            for heading in report.headings_over(block)
            if self._owners.get(heading) in (None, owner) and not self._is_title(heading)
        ]
        return [*headings, *([owner] if owner else [])]

    def _is_title(self, heading: Block) -> bool:
        """The report's own title may mention every part of the work, so it labels none."""
        first = self.report.blocks[0]
        others = (b for b in self.report.blocks[1:] if b.role is Role.HEADING)
        return heading is first and all(other.level > first.level for other in others)


def _introduction(report: Report, table: Block) -> list[str]:
    """The sentence that leads into a table, if the paragraph before it has one."""
    at = report.position(table)
    for block in reversed(report.blocks[max(0, at - 2) : at]):
        if block.role is Role.PARAGRAPH:
            return [text for text in sentences(block.text)[-1:] if _INTRODUCES.search(text)]
        if block.role is not Role.CAPTION:
            break
    return []
