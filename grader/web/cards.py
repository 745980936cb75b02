"""One student's answer to one item, beside what was expected, as the page shows it."""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import Any

from grader.batch.worker import variant_owner
from grader.engine.evaluator import Evaluator
from grader.model.exhibits import Exhibit, Passage
from grader.model.findings import Correction, Finding, Location
from grader.render.exhibits import to_html
from grader.render.model_answer import joined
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
    model: Callable[[], str],
    mask: Mask | None,
) -> dict[str, Any]:
    found = finding_of(record, item.id)
    finding = mask.finding(found) if mask else found
    notes = map(mask.note, record.automatic.notes) if mask else record.automatic.notes
    shown = mask.text if mask else str
    crops = [n for n, place in enumerate(found.where) if can_show(place, hidden=bool(mask))]
    corrected = correction.file if correction else None
    explanations = list(map(str, wording.explain(finding)))
    if not mask and (owner := variant_owner(found)):
        explanations.append(f"It fits the data given to {owner}.")
    return {
        "explanations": explanations,
        "conventions": [
            f"{wording.convention(finding.kind, name)}: {choice}"
            for name, choice in finding.conventions.items()
        ],
        "notes": [str(wording.note(note)) for note in notes],
        "places": list(dict.fromkeys(map(_described, finding.where))),
        "crops": crops[:MOST_CROPS],
        "given": html(finding.given),
        "expected": html(finding.expected) or model(),
        "model": not finding.expected,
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


def model_answer(evaluator: Evaluator, item: Item) -> Sequence[Exhibit]:
    """For a passage, the model paragraph and then the results that it is about."""
    assignment, values = evaluator.assignment, evaluator.reference
    about = [
        other
        for other in assignment.items
        if other.step.id == getattr(item.step, "about", None)
        and item.dataset in (None, other.dataset)
    ]
    shown = [one for each in (item, *about) for one in each.step.exhibit(each, values(each.id))]
    text = paragraph(assignment, values, item)
    return [*([Passage(text, caption="Model paragraph")] if text else []), *joined(shown)]


def _described(place: Location) -> str:
    parts = (place.file, place.detail, f"page {place.page}" if place.page else "")
    return printable(", ".join(filter(None, parts)))


def _position(record: Record, path: str | None) -> int | None:
    return record.paths.index(path) if path in record.paths else None
