import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from grader.model.errors import Unreadable
from grader.model.findings import Location, Note
from grader.model.handin import Sheet
from grader.model.report import Page, Report, Role
from grader.readers.report.text import count_words
from grader.steps.base import Answer, Context, Item, Match, Step
from grader.steps.locating.passages import is_on_topic
from grader.steps.locating.report_parts import sections_in
from grader.steps.locating.vocabulary import named

_PAPERS = {"A4": (595, 842), "Letter": (612, 792)}
_SLACK = 0.02  # of a side, for printers' rounding
_MOST_ON_A_COVER = 60  # words in sentences: a declaration fits, an introduction does not
_RESULT = re.compile(r"\d{0,3}[.,]\d+ ?%?|\d+ ?%")
_ALWAYS_CHARGED = ("too_many_pages", "wrong_paper")


@dataclass(frozen=True)
class Layout:
    """What there is to say about a report's pages: breaches of the rules first."""

    notes: tuple[Note, ...]


class PageLimit(Step[str, Layout]):
    """The report's page limit, paper size and sections, as `[report]` sets them."""

    takes = ()
    in_report = True
    flaws = (*_ALWAYS_CHARGED, "section_missing", "dataset_over_a_page")

    scope: Literal["dataset", "report"] = "report"
    charge: list[Literal["section_missing", "dataset_over_a_page"]] = []
    """Which of these also lose the marks. Otherwise the feedback only mentions them."""

    def compute(self, *inputs: Any, **way: Any) -> str:
        return ""

    def read(self, item: Item, sheet: Sheet, context: Context) -> Layout:
        """A marker gives the number of pages, without any cover."""
        if not sheet.text.strip().isdecimal():
            raise Unreadable("it should give the number of pages")
        return Layout((_count(int(sheet.text), context.rules.max_pages, cover=False),))

    def search(self, item: Item, context: Context) -> Sequence[Answer[Layout]]:
        if (report := context.work.report) is None:
            return []
        where = Location(report.path)
        if not is_on_topic(context):
            return [Answer(None, where, Note("off_topic"))]
        if not report.pages:
            return [Answer(None, where, Note("not_laid_out"))]
        limit = context.rules.max_pages
        used = sorted({block.page for block in report.blocks if block.page})  # blanks are free
        if report.from_word:  # where a long paragraph runs on, no block starts on the page
            used = list(range(1, max(used[-1], len(report.pages) - 1) + 1))
        front = _front_page(report, used[0], context) if context.rules.cover_page else "content"
        counted = used[front == "cover" :]
        notes = [_count(len(counted), limit, cover=front == "cover"), *_paper(report, context)]
        notes += [*_missing_sections(report, context), *_long_sections(context)]
        doubt = None
        if limit and len(counted) > limit:
            where = Location(report.path, page=counted[limit])
            if front == "unclear" and len(counted) == limit + 1:
                doubt = Note("cover_unclear")
            elif report.saved_pages and report.saved_pages - (front != "content") <= limit:
                doubt = Note("word_counted_fewer", {"pages": report.saved_pages})
        elif not report.confident:
            doubt = Note("read_by_ocr")
        return [Answer(Layout(tuple(notes)), where, doubt)]

    def match(self, given: Layout, expected: str) -> Match | None:
        charged = (n.code for n in given.notes if n.code in (*_ALWAYS_CHARGED, *self.charge))
        return Match(notes=given.notes, flaw=next(charged, None))


def _count(pages: int, limit: int | None, *, cover: bool) -> Note:
    code = "too_many_pages" if limit and pages > limit else "counted"
    return Note(code, {"pages": pages, "limit": limit, "cover": cover})


def _front_page(report: Report, page: int, context: Context) -> str:
    """Whether the first page is a "cover", is "content", or is "unclear"."""
    blocks = [block for block in report.blocks if block.page == page]
    owned = {b for section in sections_in(context) if section.dataset for b in section.blocks}
    cells = (cell.text for block in blocks for row in block.rows for cell in row)
    if any(b.is_figure and b in owned for b in blocks) or any(map(_RESULT.fullmatch, cells)):
        return "content"
    words = sum(count_words(block.text) for block in blocks if block.role is Role.PARAGRAPH)
    is_bare = not any(b.is_figure and b.box and b.box[2] - b.box[0] > 250 for b in blocks)
    return "cover" if words <= _MOST_ON_A_COVER and is_bare else "unclear"


def _paper(report: Report, context: Context) -> Iterator[Note]:
    """Other paper is charged only if it is larger, and so holds more."""
    asked = context.rules.paper

    def is_paper(page: Page, name: str) -> bool:
        sides = zip(sorted((page.width, page.height)), _PAPERS[name], strict=True)
        return all(abs(side / due - 1) <= _SLACK for side, due in sides)

    others = [page for page in report.pages if not is_paper(page, asked)]
    if not others:
        return
    page = max(others, key=lambda page: page.width * page.height)
    name = next((name for name in _PAPERS if is_paper(page, name)), None)
    size = f"{page.width / 72 * 25.4:.0f} × {page.height / 72 * 25.4:.0f} mm"
    is_larger = page.width * page.height > 1.1 * _PAPERS[asked][0] * _PAPERS[asked][1]
    yield Note(
        "wrong_paper" if is_larger else "other_paper", {"used": name or size, "asked": asked}
    )


def _missing_sections(report: Report, context: Context) -> Iterator[Note]:
    """A section is there if its heading is, or anything that it should show."""
    headings = [block.text for block in report.blocks if block.role is Role.HEADING]
    present = {section.dataset for section in sections_in(context) if section.has_figures}
    missing = []
    for rule in context.rules.sections:
        shown = [i for i in context.items if i.step.id in rule.shows and i.step.in_report]
        shown = [item for item in shown if item.step.marks]
        for dataset in dict.fromkeys(i.dataset if rule.each_dataset else None for i in shown):
            title = dataset.title if dataset else rule.title
            if (dataset and dataset.id in present) or any(named(h, {1: [title]}) for h in headings):
                continue
            items = [
                i for i in shown if dataset in (None, i.dataset) and i.step.kind != "page_limit"
            ]
            # A passage is offered to the marker on slight evidence, so results decide.
            items = [item for item in items if item.step.kind != "prose"] or items
            answers = (answer for item in items for answer in item.step.search(item, context))
            if not any(answer.where.file == report.path for answer in answers):
                missing.append(title or items[0].step.heading)
    if missing:
        yield Note("section_missing", {"sections": missing})


def _long_sections(context: Context) -> Iterator[Note]:
    if not any(rule.each_dataset for rule in context.rules.sections):
        return
    titles = {item.dataset.id: item.dataset.title for item in context.items if item.dataset}
    long = {
        titles[section.dataset]: None
        for section in sections_in(context)
        if section.dataset and section.has_figures
        if len({block.page for block in section.blocks if block.page}) > 1
    }
    if long:
        yield Note("dataset_over_a_page", {"datasets": list(long)})
