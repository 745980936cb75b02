"""One student's answer to one item, beside what was expected, as the page shows it."""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import Any

from grader.assignment.loading import Assignment
from grader.batch.worker import variant_owner
from grader.engine.evaluator import Evaluator
from grader.model.exhibits import Exhibit
from grader.model.findings import Correction, Finding, Location
from grader.render.exhibits import to_html
from grader.render.model_answer import joined
from grader.render.pages import markdown
from grader.render.paragraphs import paragraph
from grader.render.text import printable
from grader.render.wording import Wording
from grader.steps.base import Item
from grader.store import Record
from grader.web.anonymity import Mask
from grader.web.jobs import PICTURES

CHART_WIDTH = 360  # points
MOST_CROPS = 12


def card(
    record: Record,
    item: Item,
    correction: Correction | None,
    wording: Wording,
    model: str,
    mask: Mask | None,
) -> dict[str, Any]:
    found = finding_of(record, item.id)
    finding = mask.finding(found) if mask else found
    notes = map(mask.note, record.automatic.notes) if mask else record.automatic.notes
    shown = mask.text if mask else str
    crops = [n for n, place in enumerate(found.where) if can_show(place, hidden=bool(mask))]
    corrected = correction.file if correction else None
    explanations = list(map(str, wording.explain(finding)))
    if correction:
        explanations.append("A marker corrected what was read. Press F to see how.")
    if not mask and (owner := variant_owner(found)):
        explanations.append(f"It fits the data given to {owner}.")
    return {
        "explanations": explanations,
        "conventions": [
            f"{wording.convention(finding.kind, name)}: {choice}"
            for name, choice in finding.conventions.items()
        ],
        "notes": _related(record, item, wording, mask) + [str(wording.note(n)) for n in notes],
        "places": list(dict.fromkeys(map(_described, finding.where))),
        "crops": crops[:MOST_CROPS],
        "given": html(finding.given),
        "expected": html(finding.expected),
        "model": model,
        "files": [printable(shown(path)) for path in record.paths],
        "source": _position(record, found.where[0].file if found.where else None),
        "correction": {
            "file": _position(record, corrected),
            "typed": shown(correction.typed or "") if correction else "",
        },
    }


def finding_of(record: Record, item: str) -> Finding:
    return {finding.id: finding for finding in record.automatic.items}[item]


def can_show(place: Location, *, hidden: bool) -> bool:
    """A whole page or picture may carry a name that is not text, so hiding names withholds it."""
    if place.page is not None and place.box is not None:
        return True
    return not hidden and (place.page is not None or is_picture(place.file))


def is_picture(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in PICTURES


def html(exhibits: Sequence[Exhibit]) -> str:
    return "".join(to_html(exhibit, CHART_WIDTH) for exhibit in exhibits)


def model_answer(evaluator: Evaluator, item: Item) -> str:
    """For a passage, the model paragraph and then the results that it is about."""
    assignment, values = evaluator.assignment, evaluator.reference
    about = _near(item, assignment, lambda step: step.id == getattr(item.step, "about", None))
    shown = [one for each in (item, *about) for one in each.step.exhibit(each, values(each.id))]
    text = markdown(paragraph(assignment, values, item))
    return (f'<figure class="passage">{text}</figure>' if text else "") + html(joined(shown))


def _related(record: Record, item: Item, wording: Wording, mask: Mask | None) -> list[str]:
    """For a passage: its length, and any fault in the student's results that it discusses."""
    assignment, lines = wording.assignment, []
    lengths = _near(item, assignment, lambda step: getattr(step, "of", None) == item.step.id)
    about = _near(item, assignment, lambda step: step.id == getattr(item.step, "about", None))
    for finding in record.result.items:
        other = assignment.item(finding.id)
        if other in lengths or (other in about and not finding.verdict.credited):
            message = wording.message(mask.finding(finding) if mask else finding)
            lines.append(f"{other.title}: {message}")
    return lines


def _near(item: Item, assignment: Assignment, wanted: Callable[[Any], bool]) -> list[Item]:
    """The items of some steps: on this item's dataset, or on all if it has none."""
    near = (other for other in assignment.items if item.dataset in (None, other.dataset))
    return [other for other in near if wanted(other.step)]


def _described(place: Location) -> str:
    parts = (place.file, place.detail, f"page {place.page}" if place.page else "")
    return printable(", ".join(filter(None, parts)))


def _position(record: Record, path: str | None) -> int | None:
    return record.paths.index(path) if path in record.paths else None
