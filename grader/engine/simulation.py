"""Synthetic students: hand-ins made by running the steps with chosen habits and mistakes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from grader.engine.answer_files import files_for
from grader.engine.evaluator import Evaluator
from grader.model.findings import Finding, Result
from grader.model.handin import File, HandIn
from grader.steps.base import Item, Way


@dataclass(frozen=True)
class Trial:
    """What became of one convention or mistake, planted in every version of a step."""

    items: tuple[Item, ...]
    way: Way
    mistake: str | None
    hand_in: HandIn
    result: Result

    @property
    def findings(self) -> list[Finding]:
        planted = {item.id for item in self.items}
        return [finding for finding in self.result.items if finding.id in planted]


def work_through(evaluator: Evaluator, plan: Mapping[str, Way]) -> dict[str, Any]:
    """Each item's value, when the items in `plan` are done that way and later ones follow on.

    An item is left out if an earlier mistake makes it impossible.
    """
    values = {name: evaluator.reference(name) for name in evaluator.sources}
    changed: set[str] = set()
    for item in evaluator.assignment.items:
        if not all(name in values for name in item.inputs):
            continue
        if item.id in plan or changed.intersection(item.inputs):
            way = plan.get(item.id, next(iter(item.step.ways())))
            with suppress(ValueError):
                values[item.id] = item.step.compute(*(values[name] for name in item.inputs), **way)
            changed.add(item.id)
        else:
            values[item.id] = evaluator.reference(item.id)
    return values


def as_hand_in(student_id: str, files: Mapping[str, str]) -> HandIn:
    return HandIn(student_id, tuple(File(name, text.encode()) for name, text in files.items()))


def trials(
    evaluator: Evaluator, kind: str | None = None, *, thorough: bool = True
) -> Iterator[Trial]:
    """Plant each accepted convention and each known mistake in turn, and mark the hand-in.

    Only the dataset in question is handed in. A mistake that this data cannot show is left out.
    Unless `thorough`, so are costly conventions and rare mistakes.
    """
    marked = evaluator.assignment.marked
    steps: dict[int, list[Item]] = {}
    for item in marked:
        written = item.step.write(item, evaluator.reference(item.id))
        if written is not None and kind in (None, item.step.kind):
            steps.setdefault(id(item.step), []).append(item)

    @cache
    def model_files(items: tuple[Item, ...]) -> dict[str, str]:
        return files_for((item, evaluator.reference(item.id)) for item in items)

    for items in steps.values():
        step = items[0].step
        ways = [*step.ways(), *(step.costly_ways() if thorough else ())]
        planted: list[tuple[Way, str | None]] = [(way, None) for way in ways]
        planted += [
            ({**ways[0], **slip.way}, slip.code)
            for slip in step.slips()
            if thorough or not slip.rare
        ]
        for way, mistake in planted:
            values = work_through(evaluator, {item.id: way for item in items})
            if items[0].id not in values:
                continue
            related = [i for i in marked if i.dataset == items[0].dataset and i.id in values]
            files: dict[str, str] = {}
            for stem in dict.fromkeys(item.stem for item in related):
                sharing = tuple(item for item in related if item.stem == stem)
                as_model = all(values[i.id] is evaluator.reference(i.id) for i in sharing)
                files |= (
                    model_files(sharing)
                    if as_model
                    else files_for((i, values[i.id]) for i in sharing)
                )
            hand_in = as_hand_in("synthetic", files)
            yield Trial(tuple(items), way, mistake, hand_in, evaluator.mark(hand_in))
