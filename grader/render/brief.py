"""The student handout. It is made from the steps that mark, so the two cannot disagree."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from grader.engine.answer_files import files_for
from grader.engine.evaluator import Evaluator
from grader.model.findings import add_marks
from grader.render.model_answer import report_plan
from grader.render.output import write_atomically
from grader.render.pages import render
from grader.render.pdf import html_to_pdf, html_without_pango
from grader.render.text import counted, listed, marks, spoken
from grader.render.wording import Wording
from grader.steps.base import Item


@dataclass(frozen=True)
class Task:
    heading: str
    worth: str
    instructions: list[str]
    inputs: list[str]
    files: list[str]
    in_report: bool


def write_brief(evaluator: Evaluator, path: Path) -> None:
    html = brief_html(evaluator)
    with html_without_pango(html, path):
        write_atomically(path, html_to_pdf(html))


def brief_html(evaluator: Evaluator) -> str:
    assignment = evaluator.assignment
    wording = Wording(assignment)
    public = [item for item in assignment.items if not item.step.hidden]
    steps = [list(items) for _, items in groupby(public, key=lambda item: item.step.id)]
    parts = [
        (title, [items[0].step.heading for items in shown if not items[0].step.hidden])
        for title, shown in report_plan(assignment)
        if assignment.spec.report.sections
    ]
    return render(
        assignment,
        "brief.html",
        spec=assignment.spec,
        datasets=[(each, assignment.tables[each.id]) for each in assignment.datasets.values()],
        tasks=[_task(items, evaluator, wording) for items in steps],
        accepted=_conventions(steps, wording),
        own_data=assignment.has_variants,
        student=assignment.student,
        out_of=add_marks(item.step.marks for item in assignment.marked),
        hidden=add_marks(item.step.marks for item in assignment.marked if item.step.hidden),
        parts=[(title, headings) for title, headings in parts if headings],
    )


def _task(items: list[Item], evaluator: Evaluator, wording: Wording) -> Task:
    assignment = evaluator.assignment
    marked = [item for item in items if item.step.marks]

    def per_dataset(say: Callable[[Item], str]) -> list[str]:
        """What is said of the items: once if it holds for all datasets, else with their names."""
        said: dict[str, dict[str, None]] = {}
        for item in items:
            said.setdefault(say(item), {}).update(
                {item.dataset.title: None} if item.dataset else {}
            )
        everyone = len(assignment.datasets)
        return [
            f"{listed(titles)}: {text}" if 0 < len(titles) < everyone else text
            for text, titles in said.items()
            if text
        ]

    def made_from(item: Item) -> str:
        earlier = (assignment.item(id) for id in item.inputs if not id.endswith(".data"))
        names = listed(
            f"“{wording.heading(each.id)[1]}”" for each in earlier if not each.step.hidden
        )
        return f"{names} for the {item.version} version" if names and item.version else names

    return Task(
        heading=items[0].step.heading,
        worth=_worth(marked),
        instructions=per_dataset(wording.task),
        inputs=per_dataset(made_from),
        files=list(files_for((item, evaluator.reference(item.id)) for item in marked)),
        in_report=any(item.step.in_report for item in marked),
    )


def _worth(marked: list[Item]) -> str:
    if not marked:
        return "not marked"
    each = [item.step.marks for item in marked]
    split = f" ({len(each)} × {marks(each[0])})" if each[1:] and len(set(each)) == 1 else ""
    return counted(add_marks(each), "mark") + split


def _conventions(steps: list[list[Item]], wording: Wording) -> dict[str, list[str]]:
    """Each freedom that honest work has, with the numbers of the tasks that allow it."""
    tasks: dict[str, list[str]] = defaultdict(list)
    for number, items in enumerate(steps, 1):
        allowing: dict[str, list[Item]] = defaultdict(list)
        for item in items:
            for freedom in _accepted(item, wording) if item.step.marks else ():
                allowing[freedom].append(item)
        for freedom, some in allowing.items():
            titles = listed(dict.fromkeys(item.dataset.title for item in some if item.dataset))
            tasks[freedom].append(f"{number} for {titles}" if some != items else str(number))
    return tasks


def _accepted(item: Item, wording: Wording) -> Iterator[str]:
    step = item.step
    # A convention that these parameters make irrelevant appears in none of the step's ways.
    used = {name for way in (*step.ways(), *step.costly_ways()) for name in way}
    for name in (*(name for name in step.conventions if name in used), *step.presentations):
        choices = listed(map(spoken, step.accepted(name)), "or")
        yield f"{wording.convention(step.kind, name)}: {choices}"
    if decimals := getattr(step, "decimals", None):
        yield f"rounding of values: {decimals} decimals or more"
    if step.tolerance:
        yield f"tolerance: {step.tolerance:g}, on top of your rounding"
