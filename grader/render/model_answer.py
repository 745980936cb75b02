"""The model answer: every expected file, and a report of what the steps give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from grader.assignment.loading import Assignment
from grader.assignment.spec import Section as Rule
from grader.engine.answer_files import answer_files
from grader.engine.evaluator import Evaluator
from grader.model.exhibits import Chart, Exhibit, Grid, Panel, Series
from grader.render.output import write_atomically
from grader.render.paragraphs import Values, has_paragraph, paragraph
from grader.render.report_layout import Block, Section, Written, write_report
from grader.steps.base import Item

REPORT = "report.pdf"


def write_answer(evaluator: Evaluator, out: Path) -> Written:
    """Write the files and the report into `out`, which is then a hand-in."""
    assignment = evaluator.assignment
    for name, text in answer_files(evaluator).items():
        write_atomically(out / name, text)
    sections = report_sections(assignment, evaluator.reference)
    author = f"Model answer for {assignment.student}" if assignment.student else "Model answer"
    written = write_report(assignment, sections, out / REPORT, author=author)
    unwritten = [
        f'There is no model paragraph for "{item.id}": give one under [report.paragraphs].'
        for item in assignment.marked
        if item.step.kind == "prose" and not has_paragraph(assignment, item)
    ]
    return replace(written, warnings=(*written.warnings, *unwritten))


def report_sections(assignment: Assignment, values: Values) -> list[Section]:
    """The report that goes with these values."""
    sections = [
        Section(title, tuple(_blocks(assignment, values, title, steps)))
        for title, steps in report_plan(assignment)
    ]
    return [section for section in sections if section.blocks]


def report_plan(assignment: Assignment) -> Iterator[tuple[str, list[list[Item]]]]:
    """Each section's title, and the items of each step in it. By default, a section a dataset."""

    def shown(ids: Sequence[str], items: Sequence[Item]) -> list[list[Item]]:
        steps = ([item for item in items if item.step.id == id] for id in ids)
        return [step for step in steps if step]

    marked = {item.step.id: item.dataset is not None for item in assignment.marked}
    default = [
        Rule(shows=[id for id in marked if marked[id] == each], each_dataset=each)
        for each in (True, False)
    ]
    for rule in assignment.spec.report.sections or default:
        if not rule.each_dataset:
            yield rule.title, shown(rule.shows, assignment.items)
            continue
        for dataset in assignment.datasets.values():
            own = [item for item in assignment.items if item.dataset == dataset]
            yield ": ".join(filter(None, (dataset.title, rule.title))), shown(rule.shows, own)


def _blocks(
    assignment: Assignment, values: Values, title: str, steps: list[list[Item]]
) -> Iterator[Block]:
    for items in steps:
        heading = items[0].step.heading
        exhibits = [one for item in items for one in item.step.exhibit(item, values(item.id))]
        texts = [paragraph(assignment, values, item) for item in items]
        exhibits = joined(exhibits)
        dataset = items[0].dataset
        if not items[1:] and (
            len(assignment.datasets) == 1 or (dataset and dataset.title in title)
        ):
            exhibits = [_without(items[0].title, exhibit) for exhibit in exhibits]
        if items[0].step.kind == "accuracy" and len(items) > 2:
            exhibits.append(_accuracy_chart(items, values))
        if exhibits or any(texts):
            yield Block(heading, tuple(exhibits), "\n\n".join(texts))


def _without(title: str, exhibit: Exhibit) -> Exhibit:
    """The exhibit with no caption that only repeats the headings above it."""
    if exhibit.caption != title and not exhibit.caption.startswith(f"{title}: "):
        return exhibit
    rest = exhibit.caption[len(title) + 2 :]
    return replace(exhibit, caption=rest[:1].upper() + rest[1:])


def _accuracy_chart(items: list[Item], values: Values) -> Chart:
    """Each dataset's accuracies beside the baseline that they have to beat."""
    heights: dict[str, list[float]] = {}
    baselines: dict[str, float] = {}
    for item in items:
        heights.setdefault(item.version or item.step.heading, []).append(values(item.id).typical)
        shares = values(item.inputs[0]).classes.value_counts(normalize=True)
        baselines[item.dataset.title if item.dataset else ""] = 100 * shares.max()
    heights["majority baseline"] = list(baselines.values())
    series = (Series("bars", tuple(y), label=name.capitalize()) for name, y in heights.items())
    return Chart((Panel("", tuple(series), y_label="per cent right", categories=(*baselines,)),))


def joined(exhibits: list[Exhibit]) -> list[Exhibit]:
    """Grids of one named figure each, as for every dataset and version, become one table."""
    grids = [one for one in exhibits if isinstance(one, Grid)]
    shapes = {(len(g.header), len(g.rows), g.header[:1], g.caption) for g in grids}
    if len(grids) != len(exhibits) or len(shapes) != 1 or next(iter(shapes))[:2] != (2, 1):
        return exhibits
    cells = {(grid.rows[0][0], grid.header[1]): grid.rows[0][1] for grid in grids}
    if len(cells) < len(grids):
        return exhibits
    names, columns = (list(dict.fromkeys(part)) for part in zip(*cells, strict=True))
    rows = tuple((name, *(cells.get((name, column), "") for column in columns)) for name in names)
    return [replace(grids[0], header=(grids[0].header[0], *columns), rows=rows)]
