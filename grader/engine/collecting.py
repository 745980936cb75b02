"""Find one hand-in's answers to each item: in files, in the report, or as a marker typed them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from grader.engine.filing import Filing
from grader.engine.judging import FILE_GUESSED
from grader.engine.lineage import Lineage
from grader.engine.replay import usable
from grader.model.errors import Unreadable, debugging
from grader.model.findings import Correction, Location, Note
from grader.model.handin import File, Problem, Sheet
from grader.readers.tables.sheets import read_sheets
from grader.readers.work import Work
from grader.steps.base import Answer, Item, ReportRules

if TYPE_CHECKING:
    from grader.engine.evaluator import Evaluator


class Collector:
    """Steps see this as their `Context`. `lineage` grows as earlier items are marked."""

    def __init__(
        self,
        evaluator: "Evaluator",
        work: Work,
        lineage: Lineage,
        corrections: Mapping[str, Correction],
    ) -> None:
        self.work = work
        self._evaluator, self._lineage, self._corrections = evaluator, lineage, corrections
        self._assignment, self._replays = evaluator.assignment, evaluator.replays
        self._answers: dict[str, list[Answer[Any]]] = {}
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

    # Finding answers

    def answers_to(self, item: Item) -> list[Answer[Any]]:
        if item.id not in self._answers:
            self._answers[item.id] = self._find(item) or self._unread(item)
        return self._answers[item.id]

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
            return Answer(None, sheet.location, unreadable_note(Problem(sheet.path, str(cause))))
        return Answer(
            value, sheet.location, doubt, digest=sheet.digest if item.step.telling else ""
        )

    def _unread(self, item: Item) -> list[Answer[Any]]:
        """An answer that was not found is not missing if it may be in something unreadable."""
        problem = self._filing.problem_for(item)
        if problem is None and item.step.in_report:
            problem = self.work.report_problem
        return [Answer(None, Location(problem.path), unreadable_note(problem))] if problem else []

    def _likeness_to_reference(self, item: Item, sheet: Sheet) -> float:
        known, key = self._evaluator.likenesses, (item.id, sheet.path, sheet.digest)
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


def unreadable_note(problem: Problem) -> Note:
    return Note("unreadable", {"name": problem.path, "cause": problem.cause})


def _likeness(item: Item, sheet: Sheet, expected: Any, inputs: Sequence[Any]) -> float:
    try:
        return item.step.likeness(sheet, expected, inputs)
    except Exception as error:  # one odd sheet must not cost the whole hand-in
        if debugging() and not isinstance(error, Unreadable):
            raise
        return 0.0
