"""Which parts of a report are about which dataset."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile

from grader.model.report import Block, Report, Role
from grader.steps.base import Context
from grader.steps.locating.vocabulary import first_named, named

Names = Mapping[str, Iterable[str]]

_UNHEADED = 1000  # the level of a section that a caption or a sentence began
_WITHIN_A_SECTION = re.compile(
    r"(?i)histogram|discuss|analysis|observation|comment|interpret|distribution|class|choice|chosen"
    r"|select|field|feature|attribute|finding|figure|plot"
)
_ANOTHER_SECTION = re.compile(r"(?i)accurac|reduc|result|\b[1k]-?NN|neighbo|conclusion|appendix")
_COMPARING = re.compile(
    r"(?i)\b(unlike|like|than|as with|compared|similar\w* to|in contrast)\b[^,]*"
)
_SENTENCE_END = re.compile(r"(?<!\bFig)(?<!\bvs)(?<!\be\.g)(?<!\bi\.e)(?<!\b[Nn]o)[.?!]\s+|\n")


@dataclass
class Section:
    """Blocks that follow one another and are about one dataset, or about none in particular."""

    dataset: str | None
    level: int = _UNHEADED
    blocks: list[Block] = field(default_factory=list)

    @property
    def has_figures(self) -> bool:
        return any(block.is_figure for block in self.blocks)


def dataset_names(context: Context) -> dict[str, tuple[str, ...]]:
    return {item.dataset.id: item.dataset.names for item in context.items if item.dataset}


def sections_in(context: Context) -> list[Section]:
    """The sections of the hand-in's report, which are none if it has no report."""
    memo, report = context.work.memo, context.work.report
    if "sections" not in memo:
        memo["sections"] = sections(report, dataset_names(context)) if report else []
    found: list[Section] = memo["sections"]
    return found


def by_dataset(report: Report, names: Names) -> dict[str, list[Block]]:
    """The blocks about each dataset, in reading order. A figure goes where its caption says,
    since figures float away from their sections."""
    parts: dict[str, list[Block]] = {id: [] for id in names}
    for section in sections(report, names):
        for block in section.blocks:
            if owner := _labelled_as(report, block, names) or section.dataset:
                parts[owner].append(block)
    return parts


def sections(report: Report, names: Names) -> list[Section]:
    """A heading that names one dataset begins its section. Where headings do not, a caption or a
    paragraph's first sentence does."""
    found, settled = [Section(None)], _under_own_figures(report)
    for block in report.blocks:
        current = found[-1]
        if block.role is Role.HEADING:
            datasets = named(block.text, names)
            if len(datasets) == 1:
                if datasets != [current.dataset] or block.level <= current.level:
                    found.append(Section(datasets[0], block.level))
            elif datasets or (current.dataset and _ends_section(block, current)):
                found.append(Section(None))
        elif current.dataset and len(named(results_text(block), names)) > 1:
            found.append(Section(None, blocks=_take_lead_in(current, block)))
        elif current.level == _UNHEADED:
            dataset = _subject(report, block, names)
            # The first paragraph after a dataset's figure is about it, whatever it mentions.
            is_due = (
                block.role is Role.PARAGRAPH
                and current.dataset
                and (_awaits_text(current, block) or (block in settled and current.has_figures))
            )
            if dataset not in (None, current.dataset) and not is_due:
                found.append(Section(dataset, blocks=_take_page(current, block)))
        found[-1].blocks.append(block)
    for before, section in pairwise(found):
        _take_floats(before, section)
    return [section for section in found if section.blocks]


def _take_floats(before: Section, section: Section) -> None:
    """LaTeX floats a figure to the top of its page, above the heading that it belongs under."""
    if not section.dataset or section.level == _UNHEADED:
        return
    page = section.blocks[0].page
    top = [block for block in before.blocks if page and block.page == page]
    is_float = any(b.is_figure for b in top) and all(
        b.is_figure or b.role is Role.CAPTION for b in top
    )
    has_own = any(block.is_figure and block.page == page for block in section.blocks)
    is_spare = not before.dataset or any(b.is_figure for b in before.blocks[: -len(top)])
    if is_float and is_spare and not has_own:
        before.blocks, section.blocks = before.blocks[: -len(top)], [*top, *section.blocks]


def _labelled_as(report: Report, block: Block, names: Names) -> str | None:
    if not block.is_figure and block.role is not Role.CAPTION:
        return None
    caption = report.caption_of(block) if block.is_figure else None
    return first_named([caption.text if caption else "", block.text], names)


def _subject(report: Report, block: Block, names: Names) -> str | None:
    if block.role is not Role.PARAGRAPH:
        return _labelled_as(report, block, names)
    if len(named(block.text, names)) > 2:
        return None
    return first_named([_COMPARING.sub("", text) for text in sentences(block.text)[:1]], names)


def _ends_section(heading: Block, section: Section) -> bool:
    """People often set "Discussion" in the same style as the dataset's name above it."""
    if heading.level > section.level:
        return False
    last = next(
        b for b in reversed(section.blocks) if b.role is not Role.CAPTION or b is section.blocks[0]
    )
    is_unfinished = last.role is not Role.PARAGRAPH and last.page == heading.page
    is_subheading = is_unfinished or _WITHIN_A_SECTION.search(heading.text)
    return not is_subheading or bool(_ANOTHER_SECTION.search(heading.text))


def _awaits_text(section: Section, block: Block) -> bool:
    has_text = any(earlier.role is Role.PARAGRAPH for earlier in section.blocks)
    return not has_text and section.blocks[-1].page == block.page


def _under_own_figures(report: Report) -> set[Block]:
    """Where every page of figures begins with them and ends with text, that text."""
    found: set[Block] = set()
    for page, group in groupby(report.blocks, lambda block: block.page):
        blocks = list(group)
        if page and any(block.is_figure for block in blocks):
            below = takewhile(lambda block: not block.is_figure, reversed(blocks))
            text = {block for block in below if block.role is Role.PARAGRAPH}
            if not text or any(b.role is Role.PARAGRAPH for b in set(blocks) - text):
                return set()
            found |= text
    return found


def _take_lead_in(section: Section, table: Block) -> list[Block]:
    """Take from the end of a section what introduces a table of all the datasets."""
    blocks, start = section.blocks, len(section.blocks)
    for at in range(len(blocks) - 1, 0, -1):
        block = blocks[at]
        if block.is_figure or block.page != table.page:
            break
        if block.role is Role.HEADING:
            start = start if "discuss" in block.text.lower() else at
            break
        introduces = len(block.text) < 400 and re.search(r"(?i)\btable|accurac", block.text)
        if start == at + 1 and (block.role is Role.CAPTION or introduces):
            start = at
    section.blocks = blocks[:start]
    return blocks[start:]


def _take_page(section: Section, block: Block) -> list[Block]:
    """Where a dataset is first named part of the way down its page, take the page's top."""
    on_page = [other for other in section.blocks if block.page and other.page == block.page]
    is_own = section.dataset and len(on_page) == len(section.blocks)
    if is_own or any(other.rows for other in on_page):
        return []
    if on_page and on_page[0].role is Role.PARAGRAPH and on_page[0].text[0].islower():
        on_page = on_page[1:]  # the end of a paragraph from the page before
    section.blocks = section.blocks[: len(section.blocks) - len(on_page)]
    return on_page


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def table_text(block: Block) -> str:
    return " ; ".join(cell.text for row in block.rows for cell in row)


def results_text(block: Block) -> str:
    """The text of a table, or of a program's output."""
    return block.text if block.role is Role.LISTING else table_text(block)


def is_about(report: Report, names: Names) -> bool:
    """Whether a document names at least half of the datasets."""
    texts = (block.text or table_text(block) for block in report.blocks)
    found: set[str] = set()
    for text in texts:
        found.update(named(text, names))
        if 2 * len(found) >= len(names):
            return True
    return False
