"""Notice answers that are right for someone else's data."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from grader.engine.replay import usable
from grader.model.findings import Note, Result, Verdict
from grader.steps.base import Item

if TYPE_CHECKING:
    from grader.engine.evaluator import Evaluator

_FIGURES_NEEDED = 3  # in a large class, one or two numbers fit somebody's data by chance


def flag_other_variants(
    result: Result,
    unexplained: Mapping[Item, Any],
    evaluator_of: Callable[[str | None], "Evaluator"],
    classmates: Iterable[str],
) -> Result:
    """Send such answers to review, since the student may have been given the wrong data.

    `evaluator_of(None)` is for the datasets as a whole.
    """
    telling = {item: given for item, given in unexplained.items() if item.step.telling}
    if not telling and len(unexplained) < _FIGURES_NEEDED:
        return result
    for other in (None, *(name for name in classmates if name != result.id)):
        evaluator = evaluator_of(other)
        fitting = {
            item.id
            for item, given in (telling or unexplained).items()
            if _fits(evaluator, item, given)
        }
        if len(fitting) >= (1 if telling else max(_FIGURES_NEEDED, len(unexplained) / 2)):
            # No wording uses `owner`: it is for the instructor's results, not for feedback.
            note = (
                Note("other_variant", expected={"owner": other}) if other else Note("whole_dataset")
            )
            items = (
                replace(item, verdict=Verdict.REVIEW, marks=None, notes=(note, *item.notes))
                if item.id in fitting
                else item
                for item in result.items
            )
            return replace(result, items=tuple(items))
    return result


def _fits(evaluator: "Evaluator", item: Item, given: Any) -> bool:
    inputs = [evaluator.bases[name] for name in item.inputs]
    for way in item.step.ways():
        value = evaluator.replays.value(evaluator.replays.step(item, way, inputs))
        if usable(value) and (match := item.step.match(given, value)) and not match.flaw:
            return True
    return False
