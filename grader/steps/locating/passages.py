"""Find the passage of a report that answers a prose item."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, islice

from grader.model.findings import Location, Note
from grader.model.report import Block, Report, Role, enclosing
from grader.readers.report.text import LONGEST_CAPTION, PLAIN_LEVEL, count_words, join_lines
from grader.steps.base import Context, Item
from grader.steps.locating.report_figures import ReportFigures
from grader.steps.locating.report_parts import (
    Section,
    dataset_names,
    is_about,
    results_text,
    sections_in,
    table_text,
)
from grader.steps.locating.vocabulary import named

_TOOLS = re.compile(r"(?i)\b(tools?|python|weka|awk|matlab|excel|scripts?|pandas|numpy|(?-i:R))\b")


@dataclass(frozen=True)
class Found:
    """`others` are what else might fairly be taken as the passage. `doubt` says that even the
    best of them is a guess."""

    paragraphs: tuple[Block, ...]
    where: Location
    others: tuple[tuple[Block, ...], ...] = ()
    doubt: Note | None = None

    @property
    def text(self) -> str:
        return text_of(self.paragraphs)


def text_of(paragraphs: Sequence[Block]) -> str:
    """Paragraphs a blank line apart, except where a page or a column cut a sentence."""
    joined: list[str] = []
    for block in paragraphs:
        if (
            joined
            and not joined[-1].endswith((".", "?", "!", ":", ")"))
            and block.text[0].islower()
        ):
            joined[-1] = join_lines([joined[-1], block.text])
        elif joined and re.search(r"(\band|,|\bfields?)$", joined[-1]):
            joined[-1] += f" {block.text}"
        else:
            joined.append(block.text)
    return "\n\n".join(joined)


def is_on_topic(context: Context) -> bool:
    """Whether the report is work on this assignment: it names the data, and shows results."""
    memo, report = context.work.memo, context.work.report
    if "on topic" not in memo:
        figures = ReportFigures.of(context)
        memo["on topic"] = bool(
            report
            and figures
            and is_about(report, dataset_names(context))
            and (
                any(section.dataset and section.has_figures for section in sections_in(context))
                or any(f.number.percent or f.number.unit < 1 for f in figures.in_tables)
                or any(f.doubt is None or len(f.labels) > 1 for f in figures.in_sentences)
            )
        )
    return bool(memo["on topic"])


def passage_for(item: Item, context: Context) -> Found | None:
    """None means that there is no report, or that it surely has no such passage."""
    if (report := context.work.report) is None:
        return None
    if ("passage", item.id) not in context.work.memo:
        context.work.memo["passage", item.id] = _passage(item, report, context)
    found: Found | None = context.work.memo["passage", item.id]
    return found


def _passage(item: Item, report: Report, context: Context) -> Found | None:
    parts = sections_in(context)
    datasets = {other.dataset for other in context.items if other.step.id == item.step.id}
    if item.dataset and len(datasets) > 1:
        readings, spare = _on_dataset(item, parts, context)
    else:
        readings, spare = _on_report(item, report, parts, context)
    readings = list(dict.fromkeys(filter(None, readings)))
    if readings and is_on_topic(context):
        is_scanned = any(block.scanned for block in readings[0])
        doubt = Note("read_by_ocr") if is_scanned else None
        return Found(readings[0], _place(report, readings[0]), tuple(readings[1:]), doubt)
    guess = readings[0] if readings else spare
    if not guess and report.confident:
        return None
    return Found(guess, _place(report, guess), doubt=Note("passage_unclear"))


Readings = tuple[list[tuple[Block, ...]], tuple[Block, ...]]  # and failing those, a guess


def _on_dataset(item: Item, parts: list[Section], context: Context) -> Readings:
    assert item.dataset
    own = [section for section in parts if section.dataset == item.dataset.id]
    results = _on_results(parts, context)
    apart = [s for s in own if not s.has_figures and s.blocks[0] not in results]
    beside = [block for section in own if section.has_figures for block in section.blocks]
    elsewhere = [block for section in apart for block in section.blocks]
    # A line that only introduces the figures is not the discussion, if there is more elsewhere.
    longer = max(beside, elsewhere, key=lambda blocks: count_words(text_of(_prose(blocks))))
    main = beside if count_words(text_of(_prose(beside))) >= 30 else longer
    last_figure = max((at for at, block in enumerate(main) if block.is_figure), default=0)
    readings = [
        _prose(_under_heading(item, main, to_end=True)),
        _prose(main),
        _prose(_under_heading(item, main, to_end=False)),
        _prose(main[last_figure:]),
        tuple(block for block in _prose(main) if block.page == main[last_figure].page),
        _prose([*beside, *elsewhere]),
        _prose(elsewhere),
        _prose([*main, *_rest_of_page(main[-1], parts, results)] if main else []),
        # Short lines, a table of remarks or a long caption may be meant as discussion too.
        tuple(replace(b, text=text) for b in main[1:] if (text := _remarks(b))),
        tuple(block for block in _prose(main) if not re.search(r"(?i)accurac", block.text)),
    ]
    return readings, _strays(item, parts, results if beside else set())


def _rest_of_page(last: Block, parts: list[Section], results: set[Block]) -> Iterator[Block]:
    """What follows a section on its page, up to whatever plainly begins something else."""
    following = dropwhile(lambda section: last not in section.blocks, parts)
    for section in islice(following, 1, None):
        if section.dataset and (section.has_figures or _is_headed(section)):
            return
        for block in section.blocks:
            if block.page != last.page or block.is_figure or block.rows or block in results:
                return
            yield block


def _strays(item: Item, parts: list[Section], results: set[Block]) -> tuple[Block, ...]:
    """Text that may be about the item's dataset, though it is not plainly its passage."""
    assert item.dataset
    names = {item.dataset.id: item.dataset.names}
    is_unnamed = all(section.dataset != item.dataset.id for section in parts)
    found = []
    for section in parts:
        for block in section.blocks:
            text = _remarks(block)
            is_long = count_words(text) >= 30
            if section.dataset == item.dataset.id:
                is_stray = is_long
            elif section.dataset is None:
                is_stray = block not in results and (is_long or bool(named(text, names)))
            else:  # with no heading of its own, it would seem to continue the section before
                runs_on = is_unnamed and is_long and block.page != section.blocks[0].page
                is_stray = runs_on or bool(named(text, names))
            if is_stray and (block.role is Role.PARAGRAPH or section.dataset == item.dataset.id):
                found.append(replace(block, text=text) if block.rows else block)
    return tuple(found)


def _remarks(block: Block) -> str:
    text = block.text or table_text(block)
    is_label = block.role is Role.CAPTION and count_words(text) <= LONGEST_CAPTION
    is_heading = block.role is Role.HEADING and block.level < PLAIN_LEVEL
    return "" if block.is_figure or is_label or is_heading else text


def _on_results(parts: list[Section], context: Context) -> set[Block]:
    """The blocks from each table of all the datasets up to the next figure or heading of note."""
    names, found = dataset_names(context), set()
    is_open = False
    for section in parts:
        if section.dataset and (section.has_figures or _is_headed(section)):
            is_open = False
        for block in section.blocks:
            if len(named(results_text(block), names)) > 1:
                is_open = True
            elif block.is_figure or (
                block.role is Role.HEADING and "histogram" in block.text.lower()
            ):
                is_open = False
            elif is_open:
                found.add(block)
    return found


def _is_headed(section: Section) -> bool:
    """Whether it begins with a heading on a line of its own, in more than the body's type."""
    return section.level < PLAIN_LEVEL - 1


def _on_report(item: Item, report: Report, parts: list[Section], context: Context) -> Readings:
    blocks = list(report.blocks)
    owned = {b for s in parts if s.dataset and s.has_figures for b in s.blocks}
    if len(dataset_names(context)) == 1:
        owned = set()
    free = _prose([block for block in blocks if block not in owned])
    if getattr(item.step, "topic", "") == "tools":
        return [tuple(block for block in free if _TOOLS.search(block.text))], free
    anchors = _anchors(context, blocks)
    about = getattr(item.step, "about", None)
    if about not in anchors:
        return [_prose(_under_heading(item, blocks, to_end=False))], free or _prose(blocks)
    start = anchors[about]
    while start and blocks[start].role is not Role.HEADING and blocks[start - 1] not in owned:
        start -= 1
    start = max([start, *(at + 1 for at in anchors.values() if at < anchors[about])])
    later = [at for at in range(anchors[about], len(blocks)) if blocks[at] in owned]
    stop = min([len(blocks), *later[:1], *(at for at in anchors.values() if at > anchors[about])])
    after = _prose(blocks[anchors[about] : stop])
    before = [b for b in _prose(blocks[start : anchors[about]]) if not _TOOLS.search(b.text)]
    return [(*before, *after)], free


def _anchors(context: Context, blocks: list[Block]) -> dict[str, int]:
    """Where the report gives the answers to each step that some passage is about."""
    report, found = context.work.report, {}
    wanted = {getattr(item.step, "about", None) for item in context.items if not item.dataset}
    for item in context.items:
        if item.step.id not in wanted or item.step.id in found:
            continue
        for answer in item.step.search(item, context):
            place = answer.where
            if report and place.file == report.path and answer.value is not None:
                held = (
                    at for at, block in enumerate(blocks) if _holds(report.locate(block), place)
                )
                if (at := next(held, None)) is not None:
                    found[item.step.id] = at
    return found


def _holds(block: Location, place: Location) -> bool:
    if block.page != place.page or not block.box or not place.box:
        return block == place
    return enclosing([block.box, place.box]) == block.box


def _under_heading(item: Item, blocks: Sequence[Block], *, to_end: bool) -> Sequence[Block]:
    """What follows a heading that has the step's name."""
    names = {"this": [item.step.id, item.step.heading, *item.step.aliases]}
    for at, block in enumerate(blocks):
        if block.role is Role.HEADING and named(block.text, names):
            rest = blocks[at + 1 :]
            ends = (
                i for i, b in enumerate(rest) if b.role is Role.HEADING and b.level <= block.level
            )
            return rest if to_end else rest[: next(ends, None)]
    return ()


def _prose(blocks: Sequence[Block]) -> tuple[Block, ...]:
    return tuple(block for block in blocks if block.role is Role.PARAGRAPH)


def _place(report: Report, paragraphs: Sequence[Block]) -> Location:
    if not paragraphs:
        return Location(report.path)
    boxes = [block.box for block in paragraphs if block.box and block.page == paragraphs[0].page]
    return report.locate(paragraphs[0], enclosing(boxes) if boxes else None)
