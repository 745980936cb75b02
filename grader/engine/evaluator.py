"""An assignment, ready to give its reference values and to mark hand-ins."""

import os
from collections.abc import Mapping
from typing import Any

from cachetools import LRUCache

from grader.assignment.loading import Assignment
from grader.engine.marking import Marking
from grader.engine.naming import Names
from grader.engine.replay import Basis, Failed, Replays
from grader.model.errors import CannotApply, GraderError
from grader.model.findings import Correction, Finding, Note, Result, Verdict
from grader.model.handin import HandIn
from grader.readers.work import read_work


class Evaluator:
    """Keep one for a whole class: it remembers the reference and every replay."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.replays = Replays()
        self.names = Names(assignment.items)
        self.sources = {
            f"{name}.data": Basis(name, lambda table=table: table)  # type: ignore[misc]
            for name, table in assignment.tables.items()
        }
        self.likenesses: LRUCache[tuple[str, str], float] = LRUCache(50_000)
        self._references = dict(self.sources)
        self._values: dict[str, Any] = {name: basis.make() for name, basis in self.sources.items()}
        for item in assignment.items:
            inputs = [self._references[name] for name in item.inputs]
            basis = self.replays.step(item, next(iter(item.step.ways())), inputs)
            if isinstance(value := self.replays.value(basis), Failed):
                if os.environ.get("GRADER_DEBUG") and value.kind is not CannotApply:
                    basis.make()
                where = f" cannot apply to {item.dataset.id}" if item.dataset else ""
                cause = "" if value.kind is CannotApply else f"{value.kind.__name__}: "
                raise GraderError(
                    f"assignment.toml: steps.{item.step.id}{where}: {cause}{value.message}."
                )
            self._references[item.id], self._values[item.id] = basis, value

    def reference(self, item_id: str) -> Any:
        """The model answer's value for an item, or for `<dataset>.data`."""
        return self._values[item_id]

    def for_student(self, student_id: str) -> "Evaluator":
        return self

    def mark(self, hand_in: HandIn, corrections: Mapping[str, Correction] | None = None) -> Result:
        return Marking(self, read_work(hand_in), corrections or {}).result()

    def all_for_review(self, student_id: str, note: Note) -> Result:
        """The result for a hand-in that could not be marked at all."""
        findings = (
            Finding(item.id, item.step.kind, Verdict.REVIEW, None, item.step.marks, notes=(note,))
            for item in self.assignment.marked
        )
        return Result(student_id, tuple(findings), notes=(note,))
