"""A student's report, laid out from their own results and paragraphs. It computes no answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.loading import Assignment
from grader.engine.collecting import Collector
from grader.engine.evaluator import Evaluator
from grader.model.exhibits import Exhibit, Grid, Passage
from grader.model.handin import HandIn
from grader.readers.report.text import count_words
from grader.readers.tables.text import to_text
from grader.render.model_answer import joined, report_plan
from grader.render.pages import markdown
from grader.render.report_layout import Block, Section, Written, write_report
from grader.render.wording import Wording
from grader.steps.base import Item
from grader.steps.locating.vocabulary import squash
from grader.student.report_files import PARAGRAPHS, paragraphs_in

_ROWS_SHOWN, _COLUMNS_SHOWN, _LINES_SHOWN = 20, 9, 60


@dataclass(frozen=True)
class OwnReport:
    written: Written
    words: dict[str, str]  # each paragraph's title, and its length against any limit
    lacking: list[str]  # titles of what the report should show but the work does not have
    strays: list[str]  # headings in the paragraphs' file that name no paragraph


def paragraphs_to_fill(assignment: Assignment) -> str:
    """An outline with one heading for each paragraph of the report."""
    wording = Wording(assignment)
    lines = ["<!-- Write each paragraph under its heading, in Markdown. Keep the headings. -->\n"]
    for item in _prose_items(assignment):
        lines.append(f"## {item.title}\n\n<!-- {wording.task(item)} -->\n")
    return "\n".join(lines)


def write_own_report(evaluator: Evaluator, hand_in: HandIn, path: Path, author: str) -> OwnReport:
    assignment = evaluator.assignment
    sources = [file for file in hand_in.files if file.path.casefold().endswith(PARAGRAPHS)]
    texts, strays = _paragraphs(assignment, to_text(sources[0].data) if sources else "")
    # An earlier report is left out, so that old figures cannot come back from it.
    tables = tuple(
        f for f in hand_in.files if f.suffix not in (".pdf", ".docx") and f not in sources
    )
    marking = evaluator.marking(HandIn(hand_in.id, tables))
    marking.result()

    sections, lacking = [], []
    for title, steps in report_plan(assignment):
        blocks = []
        for items in steps:
            shown = {item: list(_exhibits(item, marking.collector)) for item in items}
            lacking += [i.title for i in items if i.step.marks and not (shown[i] or texts.get(i))]
            exhibits = joined([exhibit for own in shown.values() for exhibit in own])
            text = "\n\n".join(filter(None, map(texts.get, items)))
            if exhibits or text:
                blocks.append(Block(items[0].step.heading, tuple(exhibits), text))
        sections.append(Section(title, tuple(blocks)))
    written = write_report(assignment, sections, path, author=author)
    words = {item.title: _length(assignment, item, text) for item, text in texts.items() if text}
    return OwnReport(written, words, lacking, strays)


def _prose_items(assignment: Assignment) -> list[Item]:
    planned = (item for _, steps in report_plan(assignment) for items in steps for item in items)
    return [item for item in planned if item.step.kind == "prose"]


def _paragraphs(assignment: Assignment, source: str) -> tuple[dict[Item, str], list[str]]:
    items = {
        squash(name): item for item in _prose_items(assignment) for name in (item.id, item.title)
    }
    texts: dict[Item, str] = {}
    strays = []
    for heading, text in paragraphs_in(source):
        if item := items.get(squash(heading)):
            texts[item] = f"{texts.get(item, '')}\n\n{text}".strip()
        elif text.strip():
            strays.append(heading.strip())
    return texts, strays


def _exhibits(item: Item, found: Collector) -> Iterator[Exhibit]:
    if not item.step.marks:
        return
    answers = [answer for answer in found.answers_to(item) if answer.value is not None]
    if answers and (own := item.step.show(item, answers[0].value)):
        yield from own
        return
    for sheet in found.sheets_for(item):
        if sheet.frame.empty and sheet.text:
            yield Passage("\n".join(sheet.text.splitlines()[:_LINES_SHOWN]), verbatim=True)
            continue
        head = sheet.frame.head(_ROWS_SHOWN).to_numpy().tolist()
        grid = sheet.grid or [sheet.header or (), *head]
        width = min(max(map(len, grid)), _COLUMNS_SHOWN)
        header, *rows = (
            tuple(map(str, [*row, *[""] * width][:width])) for row in grid[:_ROWS_SHOWN]
        )
        yield Grid(header, tuple(rows), item.title)


def _length(assignment: Assignment, item: Item, text: str) -> str:
    words = count_words(markdown(text).striptags())
    for counter in assignment.items:
        if getattr(counter.step, "of", None) == item.step.id and counter.dataset == item.dataset:
            least, most = getattr(counter.step, "least", 0), getattr(counter.step, "most", None)
            if words < least:
                return f"{words} words, which is under the {least} asked for"
            if most and words > most:
                return f"{words} words, which is over the {most} allowed"
    return f"{words} words"
