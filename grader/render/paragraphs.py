"""The model answer's paragraphs, worded by the templates in `prose/` from the data's facts."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from grader.assignment.loading import Assignment
from grader.model.table import Table
from grader.render import evidence
from grader.render.pages import environment, render
from grader.steps.base import Item
from grader.steps.kinds.prose import Prose
from grader.steps.kinds.word_count import WordCount
from grader_reference.separation import separation

Values = Callable[[str], Any]  # an item's value, by its id


def paragraph(assignment: Assignment, values: Values, item: Item) -> str:
    """Markdown that goes with an item. It is empty if there is nothing to say."""
    if item.id in assignment.spec.report.paragraphs:
        return assignment.spec.report.paragraphs[item.id]
    if not isinstance(step := item.step, Prose) or not (template := _template(assignment, item)):
        return ""
    near = _near(assignment, item)
    facts: dict[str, Any] = {
        "item": item,
        "kinds": {other.step.kind for other in near},
        "datasets": list(assignment.datasets.values()),
    }
    if step.topic in _FACTS:
        facts |= _FACTS[step.topic](assignment, values, _subjects(step, near))
    limits = (o.step.most for o in near if isinstance(o.step, WordCount) and o.step.of == step.id)
    return _within(render(assignment, template, **facts), next(limits, None))


def has_paragraph(assignment: Assignment, item: Item) -> bool:
    return item.id in assignment.spec.report.paragraphs or bool(_template(assignment, item))


def _template(assignment: Assignment, item: Item) -> str | None:
    step = item.step
    if not isinstance(step, Prose):
        return None
    if step.topic in _FACTS and not _subjects(step, _near(assignment, item)):
        return None
    known = environment(assignment).list_templates()
    return next((name for name in (f"{step.id}.txt", f"{step.topic}.txt") if name in known), None)


def _near(assignment: Assignment, item: Item) -> list[Item]:
    return [other for other in assignment.items if item.dataset in (None, other.dataset)]


def _subjects(step: Prose, near: list[Item]) -> list[Item]:
    """The items of the step that a passage is about, or else of the first step on its topic."""
    on_topic = [item for item in near if item.step.kind == step.topic]
    return [item for item in on_topic if item.step.id == (step.about or on_topic[0].step.id)]


def _within(text: str, limit: int | None) -> str:
    """Drop optional lines, which start with "?", from the end until the text is short enough."""
    lines = text.strip().splitlines()
    optional = [place for place, line in enumerate(lines) if line.startswith("?")]
    lines = [line.removeprefix("?").strip() for line in lines]
    while limit and optional and len(" ".join(lines).split()) > limit:
        del lines[optional.pop()]
    return "\n".join(lines)


def _histogram_facts(
    assignment: Assignment, values: Values, about: Sequence[Item]
) -> dict[str, Any]:
    histograms: Any = about[-1].step
    table: Table = values(about[-1].inputs[0])
    plotted = [
        evidence.field_facts(table, table.position(field), histograms.bins)
        for field in histograms.fields
    ]
    facts = {
        "rows": len(table.fields),
        "sizes": evidence.class_sizes(table),
        "plotted": sorted(plotted, key=lambda field: -field.score),
    }
    for item in assignment.items:
        if item.step.kind == "fields" and item.dataset == about[-1].dataset:
            return facts | _choice_facts(item, values, histograms.bins)
    return facts


def _choice_facts(item: Item, values: Values, bins: int) -> dict[str, Any]:
    table: Table = values(item.inputs[0])
    positions = [number - 1 for number in values(item.id)]
    among = getattr(item.step, "among", None)
    pool = map(table.position, among) if among else range(len(table.names))
    scores = separation(table.numbers, table.classes)
    return {
        "chosen": [evidence.field_facts(table, position, bins) for position in positions],
        "restricted": bool(among),
        "unbeaten": all(
            scores[at] <= scores[positions].min() for at in pool if at not in positions
        ),
        "correlation": evidence.correlation(table, *positions) if len(positions) == 2 else None,
    }


def _accuracy_facts(
    assignment: Assignment, values: Values, about: Sequence[Item]
) -> dict[str, Any]:
    def measured(item: Item) -> evidence.Distances:
        return evidence.distances(values(item.inputs[0]), values(item.id).typical)

    results = []
    for dataset, group in groupby(about, key=lambda item: item.dataset):
        items = list(group)
        before = measured(items[0])
        after = measured(items[-1]) if items[1:] else before
        wider = [
            measured(item)
            for item in assignment.items
            if (item.step.kind, item.dataset) == ("accuracy", dataset)
            and len(values(item.inputs[0]).names) > before.fields
        ]
        rescaled = [_made_by("normalise", assignment, item) for item in (items[0], items[-1])]
        results.append(
            {
                "title": dataset.title if dataset else "",
                "before": before,
                "after": after,
                "full": max(wider, key=lambda found: found.accuracy, default=None),
                "rescaled": rescaled == [False, True],
            }
        )
    return {"results": results, "first_wins": about[0].step.accepted("ties")[0] == "first"}


def _made_by(kind: str, assignment: Assignment, item: Item) -> bool:
    """Whether the item's table has been through a step of this kind."""
    source = item.inputs[0] if item.inputs else ".data"
    return item.step.kind == kind or (
        not source.endswith(".data") and _made_by(kind, assignment, assignment.item(source))
    )


_FACTS = {"histograms": _histogram_facts, "accuracy": _accuracy_facts}
