"""A result as the contract's student object, and its total in words."""

from typing import Any

from grader.model.findings import Finding, Hints, Result, Verdict, add_marks
from grader.render.text import counted, marks
from grader.render.wording import Wording

# A note on a result: facts["marks"] more marks are for steps that this copy does not hold.
HIDDEN = "hidden_items"


def student_json(result: Result, wording: Wording) -> dict[str, Any]:
    result = wording.visible(result)
    return {
        "id": result.id,
        "total": result.total,
        "out_of": result.out_of,
        "unmarked": len(result.unmarked),
        "summary": " ".join(filter(None, summary(result, wording))),
        "items": [_item_json(finding, wording) for finding in result.items],
        "unused": list(result.unused),
        "notes": [str(wording.note(note)) for note in result.notes],
    }


def summary(result: Result, wording: Wording, penalty: float = 0) -> tuple[str, str]:
    """The total, and what it leaves out: it never reads as final while marks are undecided."""
    result = wording.visible(result)
    if wording.hints is Hints.FORMAT:
        found = sum(finding.verdict is not Verdict.MISSING for finding in result.items)
        return (
            f"{found} of {counted(len(result.items), 'item')} found.",
            "Only the form of your answers is reported here, not whether they are right.",
        )
    hidden = add_marks(note.facts.get("marks", 0) for note in result.notes if note.code == HIDDEN)
    caveats = []
    if result.unmarked:
        worth = counted(add_marks(finding.out_of for finding in result.unmarked), "mark")
        count = counted(len(result.unmarked), "item")
        caveats.append(f"Still to be marked by a person: {count}, worth {worth}.")
    if hidden:
        caveats.append(f"Checked only after you hand in: {counted(hidden, 'mark')}.")
    kept = max(add_marks((result.total, -penalty)), 0)
    total = f"{marks(kept)} out of {marks(add_marks((result.out_of, hidden)))}"
    return f"{total}{' so far' if caveats else ''}.", " ".join(caveats)


def _item_json(finding: Finding, wording: Wording) -> dict[str, Any]:
    return {
        "id": finding.id,
        "verdict": finding.verdict.value,
        "marks": finding.marks,
        "out_of": finding.out_of,
        "mistake": finding.mistakes[0] if finding.mistakes else None,
        "message": wording.message(finding),
        "mistakes": list(finding.mistakes),
        "conventions": {name: str(choice) for name, choice in finding.conventions.items()},
        "where": [
            {"file": place.file, "detail": place.detail, "page": place.page}
            for place in finding.where
        ],
    }
