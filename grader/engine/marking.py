"""Mark one hand-in, item by item."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from decimal import ROUND_DOWN, Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

from grader.engine.collecting import Collector, unreadable_note
from grader.engine.judging import Judge, Judgement
from grader.engine.lineage import Lineage
from grader.engine.reconciling import MOST_ANSWERS, digest_of, disagreement, reconcile
from grader.engine.replay import Basis, digest, usable
from grader.model.errors import CannotApply, debugging
from grader.model.findings import Correction, Finding, Note, Result, Verdict
from grader.readers.work import Work
from grader.steps.base import Answer, Item

if TYPE_CHECKING:
    from grader.engine.evaluator import Evaluator


class Marking:
    def __init__(
        self, evaluator: "Evaluator", work: Work, corrections: Mapping[str, Correction]
    ) -> None:
        self._assignment, self._replays = evaluator.assignment, evaluator.replays
        self._replays.next_student()
        self._lineage = Lineage(self._replays, evaluator.sources)
        self.collector = Collector(evaluator, work, self._lineage, corrections)
        self.unexplained: dict[Item, Any] = {}  # wrong answers that no known mistake gives

    def result(self) -> Result:
        findings = []
        for item in self._assignment.items:
            if not item.step.marks:
                self._lineage.record(item, [], explained=False, unread=False)
                continue
            try:
                findings.append(self._mark(item))
            except MemoryError:
                raise
            except Exception as error:  # our failure is not the student's
                if debugging():
                    raise
                self._lineage.record(item, [], explained=False, unread=True)
                note = Note("marking_failed", {"cause": f"an internal {type(error).__name__}"})
                findings.append(self._finding(item, Judgement(Verdict.REVIEW, (note,))))
        work = self.collector.work
        used = {where.file for finding in findings for where in finding.where}
        unused = tuple(file.path for file in work.hand_in.files if file.path not in used)
        problems = list(work.problems)
        if any(item.step.in_report for item in self._assignment.marked) and work.report_problem:
            problems.append(work.report_problem)
        notes = tuple(map(unreadable_note, dict.fromkeys(problems)))
        return Result(work.hand_in.id, tuple(findings), unused, notes)

    def _mark(self, item: Item) -> Finding:
        answers = self.collector.answers_to(item)
        if not answers:
            self._lineage.record(item, [], explained=False, unread=False)
            return self._finding(item, Judgement(Verdict.MISSING, (Note("missing"),)))
        if len(answers) > MOST_ANSWERS:
            answers = [Answer(None, answers[0].where, disagreement(answers))]
        judge = Judge(item, self._replays, self._lineage, self._sibling(item))
        judged = [(answer, judge.judge(answer)) for answer in answers]
        shown = [basis for pair in judged for basis in self._bases(item, *pair)]
        explained = all(judgement.matched for _, judgement in judged)
        answer, judgement = reconcile(judged)
        if judgement.verdict is Verdict.WRONG and not judgement.mistakes:
            self.unexplained[item] = answer.value
        finding = self._described(item, answer, judgement)
        unread = any(given.value is None for given in answers)
        rivals = [Basis(digest(item.id, rival), partial(copy, rival)) for rival in answer.rivals]
        self._lineage.record(item, shown, explained=explained, unread=unread, rivals=rivals)
        return replace(finding, where=tuple(dict.fromkeys(a.where for a in (answer, *answers))))

    def _sibling(self, item: Item) -> tuple[Item, Answer[Any] | None] | None:
        others = [
            other
            for other in self._assignment.items
            if other.step is item.step and other is not item
        ]
        if len(others) != 1 or item.step.telling:
            return None
        return others[0], next(iter(self.collector.answers_to(others[0])), None)

    def _bases(self, item: Item, answer: Answer[Any], judgement: Judgement) -> list[Basis]:
        """The answer as an input to later steps: as it was matched, and as it was saved."""
        model = judgement.matched or judgement.expected
        if model is None:
            return []
        errors = model.own_errors if judgement.verdict.credited else frozenset([item.id])
        matched = judgement.matched is not None

        def adopt() -> Any:
            own = item.step.adopt(answer.value, self._replays.value(model), matched)
            if own is None and not matched:
                raise CannotApply("nothing can be made of the answer")
            return own

        own = Basis(
            digest("own", digest_of(answer), model.key, matched), adopt, errors, personal=True
        )
        return [replace(model, own_errors=errors), own] if matched and not item.step.free else [own]

    def _described(self, item: Item, answer: Answer[Any], judgement: Judgement) -> Finding:
        notes = [*judgement.notes, *answer.notes]
        finding = self._finding(item, judgement)
        if answer.value is None:
            return replace(finding, notes=tuple(notes))
        for inputs in self._lineage.inputs(item)[:1]:
            if all(map(usable, values := [self._replays.value(basis) for basis in inputs])):
                with suppress(CannotApply):  # the student's own table may not allow it
                    notes += item.step.remarks(answer.value, values)
        expected = judgement.expected and self._replays.value(judgement.expected)
        if not judgement.verdict.credited and usable(expected):
            theirs, ours = item.step.contrast(item, answer.value, expected)
            finding = replace(finding, given=tuple(theirs), expected=tuple(ours))
        return replace(finding, notes=tuple(notes), evidence=digest_of(answer))

    def _finding(self, item: Item, judgement: Judgement) -> Finding:
        step = item.step
        share = {
            Verdict.CORRECT: 1.0,
            Verdict.FOLLOW_THROUGH: self._assignment.spec.follow_through,
            Verdict.WRONG: min((step.part_marks.get(m, 0) for m in judgement.mistakes), default=0),
            Verdict.MISSING: 0.0,
            Verdict.REVIEW: None,
        }[judgement.verdict]
        return Finding(
            item.id,
            step.kind,
            judgement.verdict,
            None if share is None else _share_of(step.marks, share),
            step.marks,
            judgement.mistakes if judgement.verdict is Verdict.WRONG else (),
            dict(judgement.conventions),
            judgement.notes,
        )


def _share_of(marks: float, share: float) -> float:
    if share == 1:
        return marks
    return float(
        (Decimal(str(marks)) * Decimal(str(share))).quantize(Decimal("0.0001"), ROUND_DOWN)
    )
