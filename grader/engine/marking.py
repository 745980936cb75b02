"""Mark one hand-in, item by item."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_DOWN, Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from grader.engine.filing import Filing
from grader.engine.judging import FILE_GUESSED, Judge, Judgement
from grader.engine.lineage import Lineage
from grader.engine.replay import Basis, digest, usable
from grader.model.errors import CannotApply, Unreadable
from grader.model.findings import Correction, Finding, Location, Note, Result, Verdict
from grader.model.handin import File, Problem, Sheet
from grader.readers.sheets import read_sheets
from grader.readers.work import Work
from grader.steps.base import Answer, Item, ReportRules

if TYPE_CHECKING:
    from grader.engine.evaluator import Evaluator

_MOST_ANSWERS = 8  # to one item; more is not an answer but a pile


class Marking:
    """The state of one hand-in's marking. Steps see it as their `Context`."""

    def __init__(
        self, evaluator: "Evaluator", work: Work, corrections: Mapping[str, Correction]
    ) -> None:
        self.work = work
        self.unexplained: dict[Item, Any] = {}  # wrong answers that no known mistake gives
        self._evaluator, self._corrections = evaluator, corrections
        self._assignment, self._replays = evaluator.assignment, evaluator.replays
        self._replays.next_student()
        self._lineage = Lineage(self._replays, evaluator.sources)
        self.answers: dict[str, list[Answer[Any]]] = {}
        self._filing = Filing(
            [item for item in self._assignment.marked if item.step.filed],
            evaluator.names,
            work,
            self._likeness_to_reference,
            {item_id: fix.file for item_id, fix in corrections.items() if fix.file},
            [d.file.rpartition("/")[2] for d in self._assignment.spec.datasets.values() if d.file],
        )

    # The steps' Context

    @property
    def items(self) -> Sequence[Item]:
        return self._assignment.items

    @property
    def rules(self) -> ReportRules:
        return self._assignment.spec.report

    def sheets_for(self, item: Item) -> Sequence[Sheet]:
        return self._filing.sheets_for(item)

    def values_of(self, item_id: str) -> Iterator[Any]:
        return filter(usable, map(self._replays.value, self._lineage.bases(item_id)))

    def reference(self, item_id: str) -> Any:
        return self._evaluator.reference(item_id)

    # Marking

    def result(self) -> Result:
        findings = []
        for item in self.items:
            if not item.step.marks:
                self._lineage.record(item, [], explained=False, unread=False)
                continue
            try:
                findings.append(self._mark(item))
            except MemoryError:
                raise
            except Exception as error:  # our failure is not the student's
                if os.environ.get("GRADER_DEBUG"):
                    raise
                self._lineage.record(item, [], explained=False, unread=True)
                note = Note("marking_failed", {"cause": f"an internal {type(error).__name__}"})
                findings.append(self._finding(item, Judgement(Verdict.REVIEW, (note,))))
        used = {where.file for finding in findings for where in finding.where}
        unused = tuple(file.path for file in self.work.hand_in.files if file.path not in used)
        problems = list(self.work.problems)
        if (
            any(item.step.in_report for item in self._assignment.marked)
            and self.work.report_problem
        ):
            problems.append(self.work.report_problem)
        notes = tuple(map(_unreadable, dict.fromkeys(problems)))
        return Result(self.work.hand_in.id, tuple(findings), unused, notes)

    def _mark(self, item: Item) -> Finding:
        answers = self._answers_to(item)
        if not answers:
            self._lineage.record(item, [], explained=False, unread=False)
            return self._finding(item, Judgement(Verdict.MISSING, (Note("missing"),)))
        if len(answers) > _MOST_ANSWERS:
            answers = [Answer(None, answers[0].where, _disagreement(answers))]
        judge = Judge(item, self._replays, self._lineage, self._sibling(item))
        judged = [(answer, judge.judge(answer)) for answer in answers]
        shown = [basis for pair in judged for basis in self._bases(item, *pair)]
        explained = all(judgement.matched for _, judgement in judged)
        answer, judgement = _reconcile(judged)
        if judgement.verdict is Verdict.WRONG and not judgement.mistakes:
            self.unexplained[item] = answer.value
        finding = self._described(item, answer, judgement)
        unread = any(given.value is None for given in answers)
        self._lineage.record(item, shown, explained=explained, unread=unread)
        return replace(finding, where=tuple(dict.fromkeys(a.where for a in (answer, *answers))))

    def _sibling(self, item: Item) -> tuple[Item, Answer[Any] | None] | None:
        others = [other for other in self.items if other.step is item.step and other is not item]
        if len(others) != 1 or item.step.telling:
            return None
        return others[0], next(iter(self._answers_to(others[0])), None)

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
            digest("own", _digest_of(answer), model.key, matched), adopt, errors, personal=True
        )
        return [replace(model, own_errors=errors), own] if matched and not item.step.free else [own]

    # Finding answers

    def _answers_to(self, item: Item) -> list[Answer[Any]]:
        if item.id not in self.answers:
            self.answers[item.id] = self._find(item) or self._unread(item)
        return self.answers[item.id]

    def _find(self, item: Item) -> list[Answer[Any]]:
        fix = self._corrections.get(item.id, Correction())
        if fix.typed is not None:
            sheet = read_sheets(File("typed by the marker", fix.typed.encode()))[0]
            return [self._read(item, sheet, None)]
        for later in self._assignment.marked if item.step.free else ():
            if later.step.filed and item.id in later.inputs:  # its file may show the choice
                self._filing.picks(later, self._likeness_to_own)
        answers = []
        for pick in self._filing.picks(item, self._likeness_to_own) if item.step.filed else ():
            guess = Note(FILE_GUESSED, {"name": pick.sheet.path}) if pick.guessed else None
            answers.append(self._read(item, pick.sheet, guess))
        answers += item.step.search(item, self)
        if fix.file is None:
            return answers
        in_file = [self._read(item, s, None) for s in self.work.sheets if s.path == fix.file]
        return [replace(a, doubt=None) for a in answers if a.where.file == fix.file] or in_file

    def _read(self, item: Item, sheet: Sheet, doubt: Note | None) -> Answer[Any]:
        try:
            value = item.step.read(item, sheet, self)
        except Unreadable as cause:
            return Answer(None, sheet.location, _unreadable(Problem(sheet.path, str(cause))))
        return Answer(
            value, sheet.location, doubt, digest=sheet.digest if item.step.telling else ""
        )

    def _unread(self, item: Item) -> list[Answer[Any]]:
        """An answer that was not found is not missing if it may be in something unreadable."""
        problem = self._filing.problem_for(item)
        if problem is None and item.step.in_report:
            problem = self.work.report_problem
        return [Answer(None, Location(problem.path), _unreadable(problem))] if problem else []

    def _likeness_to_reference(self, item: Item, sheet: Sheet) -> float:
        known, key = self._evaluator.likenesses, (item.id, sheet.digest)
        if key not in known:
            inputs = [self.reference(name) for name in item.inputs]
            known[key] = _likeness(item, sheet, self.reference(item.id), inputs)
        return known[key]

    def _likeness_to_own(self, item: Item, sheet: Sheet) -> float:
        best = self._likeness_to_reference(item, sheet)
        honest = next(iter(item.step.ways()))
        inputs = [
            (self._lineage.bases(name) or [self._evaluator.bases[name]])[0] for name in item.inputs
        ]
        values = [self._replays.value(basis) for basis in inputs]
        for way in ({}, *(slip.way for slip in item.step.slips())):
            value = self._replays.value(self._replays.step(item, {**honest, **way}, inputs))
            if usable(value):
                best = max(best, _likeness(item, sheet, value, values))
        return best

    # Findings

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
        return replace(finding, notes=tuple(notes), evidence=_digest_of(answer))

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


def _reconcile(judged: Sequence[tuple[Answer[Any], Judgement]]) -> tuple[Answer[Any], Judgement]:
    """One outcome from several answers to one item. They stand only if they agree."""
    if len(judged) == 1:
        return judged[0]
    # A doubtful reading cannot contradict a sure one, though it may earn the mark.
    counted = [pair for pair in judged if not pair[0].doubt or pair[1].verdict.credited]
    if not counted:
        return next((pair for pair in judged if pair[0].value is not None), judged[0])
    answer, judgement = counted[0]
    if all(other.verdict.credited for _, other in counted):
        return answer, judgement
    alike = all(
        (j.verdict, j.mistakes) == (judgement.verdict, judgement.mistakes) for _, j in counted
    )
    if alike and (judgement.mistakes or len({_digest_of(a) for a, _ in counted}) == 1):
        return answer, judgement
    right = [_place(a) for a, other in counted if other.verdict.credited]
    note = replace(_disagreement([a for a, _ in counted]), expected={"right": right})
    return answer, Judgement(Verdict.REVIEW, (note,), expected=judgement.expected)


def _disagreement(answers: Sequence[Answer[Any]]) -> Note:
    places = list(dict.fromkeys(map(_place, answers)))
    return Note("answers_differ", {"places": places[:_MOST_ANSWERS]})


def _place(answer: Answer[Any]) -> str:
    where = answer.where
    inside = f"page {where.page}" if where.page else where.detail
    return f"{where.file} ({inside})" if inside else where.file


def _likeness(item: Item, sheet: Sheet, expected: Any, inputs: Sequence[Any]) -> float:
    try:
        return item.step.likeness(sheet, expected, inputs)
    except Exception as error:  # one odd sheet must not cost the whole hand-in
        if os.environ.get("GRADER_DEBUG") and not isinstance(error, Unreadable):
            raise
        return 0.0


def _digest_of(answer: Answer[Any]) -> str:
    if answer.digest:
        return answer.digest
    # A repr cuts long arrays and frames short, and two answers must never share a digest.
    whole = pd.option_context(
        "display.max_rows",
        None,
        "display.max_columns",
        None,
        "display.max_colwidth",
        None,
        "display.max_seq_items",
        None,
        "display.precision",
        17,
    )
    with whole, np.printoptions(threshold=sys.maxsize, precision=17):
        return digest(answer.value)


def _unreadable(problem: Problem) -> Note:
    return Note("unreadable", {"name": problem.path, "cause": problem.cause})


def _share_of(marks: float, share: float) -> float:
    if share == 1:
        return marks
    return float(
        (Decimal(str(marks)) * Decimal(str(share))).quantize(Decimal("0.0001"), ROUND_DOWN)
    )
