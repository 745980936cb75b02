"""An assignment, ready to give its reference values and to mark hand-ins."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from cachetools import LRUCache

from grader.assignment.loading import Assignment
from grader.engine.answer_files import blank_files
from grader.engine.marking import Marking
from grader.engine.naming import Names
from grader.engine.other_variants import flag_other_variants
from grader.engine.replay import Basis, Failed, Replays
from grader.model.errors import CannotApply, GraderError, debugging
from grader.model.findings import Correction, Finding, Note, Result, Verdict
from grader.model.handin import File, HandIn
from grader.readers.work import read_work
from grader.steps.locating.report_parts import is_about


class Evaluator:
    """Keep one for a whole class: it remembers the reference and every replay.

    With `check`, every step is run at once, so that one that cannot apply is reported now.
    """

    def __init__(self, assignment: Assignment, *, check: bool = True) -> None:
        self.assignment = assignment
        self.replays = Replays()
        self.likenesses: LRUCache[tuple[str, str, str], float] = LRUCache(50_000)
        self.sources = {
            f"{name}.data": Basis(name, partial(assignment.tables.get, name))
            for name in assignment.tables
        }
        self.bases = dict(self.sources)
        self._values: dict[str, Any] = {}
        self._variants: LRUCache[str, Evaluator] = LRUCache(2)
        for item in assignment.items:
            inputs = [self.bases[name] for name in item.inputs]
            self.bases[item.id] = self.replays.step(item, next(iter(item.step.ways())), inputs)
            if check:
                self.reference(item.id)

    @cached_property
    def names(self) -> Names:
        return Names(self.assignment.items)

    def reference(self, item_id: str) -> Any:
        """The model answer's value for an item, or for `<dataset>.data`."""
        if item_id not in self._values:
            if isinstance(value := self.replays.value(self.bases[item_id]), Failed):
                raise self._failure(item_id, value)
            self._values[item_id] = value
        return self._values[item_id]

    def for_student(self, student_id: str) -> "Evaluator":
        """The evaluator for one student's own data: this one, unless there are variants."""
        if not self.assignment.has_variants:
            return self
        if student_id not in self._variants:
            self._variants[student_id] = Evaluator(self.assignment.for_student(student_id))
        return self._variants[student_id]

    def mark(
        self,
        hand_in: HandIn,
        corrections: Mapping[str, Correction] | None = None,
        classmates: Iterable[str] = (),
    ) -> Result:
        """`classmates` are the ids whose variants an unexplained answer is also tried against."""
        marking = self.marking(hand_in, corrections)
        result = marking.result()
        if self.assignment.has_variants:
            result = flag_other_variants(result, marking.unexplained, self._unchecked, classmates)
        if (kit := self.assignment.spec.kit) and kit.hidden_marks:
            hidden = Note("hidden_items", {"marks": kit.hidden_marks})
            result = replace(result, notes=(*result.notes, hidden))
        return result

    def marking(
        self, hand_in: HandIn, corrections: Mapping[str, Correction] | None = None
    ) -> Marking:
        names = {name: dataset.names for name, dataset in self.assignment.datasets.items()}
        filled = tuple(file for file in hand_in.files if not self.is_blank(file))
        work = read_work(replace(hand_in, files=filled), partial(is_about, names=names))
        return Marking(self.for_student(hand_in.id), work, corrections or {})

    def is_blank(self, file: File) -> bool:
        """Whether this is one of a kit's answer tables, not yet filled in."""
        return len(file.data) < 100_000 and b"".join(file.data.split()) in self._blanks

    @cached_property
    def _blanks(self) -> set[bytes]:
        return {b"".join(text.encode().split()) for text in blank_files(self).values()}

    def all_for_review(self, student_id: str, note: Note) -> Result:
        """The result for a hand-in that could not be marked at all."""
        findings = (
            Finding(item.id, item.step.kind, Verdict.REVIEW, None, item.step.marks, notes=(note,))
            for item in self.assignment.marked
        )
        return Result(student_id, tuple(findings), notes=(note,))

    def _unchecked(self, student_id: str | None) -> "Evaluator":
        return (
            Evaluator(self.assignment.for_student(student_id), check=False) if student_id else self
        )

    def _failure(self, item_id: str, failed: Failed) -> GraderError:
        unforeseen = failed.kind is not CannotApply
        if unforeseen and debugging():
            self.bases[item_id].make()
        item = self.assignment.item(item_id)
        where = f" cannot apply to {item.dataset.id}" if item.dataset else ""
        cause = f"{failed.kind.__name__}: " * unforeseen + failed.message.rstrip(".")
        return GraderError(f"assignment.toml: steps.{item.step.id}{where}: {cause}.")
