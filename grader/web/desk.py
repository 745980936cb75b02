"""One marker's sitting: reads and changes a class's marks for the review page."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from cachetools import LRUCache, cached

from grader.batch import Limits, check_current, folder
from grader.batch.pool import Stopped, Workers
from grader.batch.source import Source
from grader.batch.worker import (
    Inputs,
    assignment_of,
    cause_of,
    classmates_in,
    evaluator_for,
    full_wording,
)
from grader.model.errors import GraderError
from grader.model.exhibits import Passage
from grader.model.findings import Correction
from grader.steps.base import Item
from grader.store import Marks, Record, changes, open_marks
from grader.store.changes import Stale, Write
from grader.store.codec import from_json
from grader.store.manual import Fix, Kind, Ruling
from grader.web import cards, jobs
from grader.web.actions import Action, rubric_seen
from grader.web.anonymity import Mask
from grader.web.rows import rows_of

Task = TypeVar("Task")
Value = TypeVar("Value")
_THINKING = threading.Lock()  # an evaluator is for one thread at a time


class Helper:
    """A worker process that the server's threads take turns with."""

    def __init__(self, workers: Workers) -> None:
        self._workers, self._turn = workers, threading.Lock()

    def call(self, function: Callable[[Task], Value], task: Task) -> Value:
        try:
            with self._turn:
                return self._workers.call(function, task)
        except Stopped as stopped:
            raise GraderError(f"The hand-in could not be read: {stopped}.") from None
        except Exception as error:
            raise GraderError(cause_of(error)) from error


@cached(LRUCache(500), lock=threading.Lock())
def _model_answer(source: Source, item: str, variant: str) -> str:
    try:
        with _THINKING:
            evaluator = evaluator_for(source)
            evaluator = evaluator.for_student(variant) if variant else evaluator
            return cards.model_answer(evaluator, evaluator.assignment.item(item))
    except Exception as error:  # the student's answer can be marked without it
        return cards.html([Passage(f"It cannot be shown: {cause_of(error)}")])


def _correction(saved: str | None) -> Correction | None:
    return from_json(Fix, saved).correction if saved else None


class Desk:
    def __init__(self, out: Path, who: str, *, hide_names: bool = False) -> None:
        self.out, self.who = out.resolve(), who
        with open_marks(self.out) as marks:
            self.source = check_current(marks)
            self.hidden = hide_names or bool(marks.setting(f"{who} hides names"))
        self._stack = ExitStack()
        self.viewer = Helper(self._stack.enter_context(Workers(1, Limits(seconds=120))))
        self._marker = Helper(self._stack.enter_context(Workers(1, Limits())))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def warm_up(self) -> None:
        with suppress(GraderError):
            self.viewer.call(jobs.ready, None)
            # Paragraphs are the slowest to work out, and the first to be asked for.
            items = assignment_of(self.source).marked
            for item in sorted(items, key=lambda item: item.step.kind != "prose"):
                _model_answer(self.source, item.id, "")

    def follow(self, marks: Marks) -> None:
        """Take up an assignment that has been changed, and marked again, since the page opened."""
        if marks.setting("fingerprint") not in (None, self.source.fingerprint):
            self.source = check_current(marks)

    def hide_names(self, marks: Marks, hidden: bool) -> None:
        self.hidden = hidden
        marks.remember(**{f"{self.who} hides names": hidden})

    # Reading

    def item(self, item_id: str) -> Item:
        for item in assignment_of(self.source).marked:
            if item.id == item_id:
                return item
        raise Stale("The assignment no longer has this item.")

    def record(self, marks: Marks, number: int) -> Record:
        row = marks.sql("SELECT id FROM students WHERE number = ? AND result NOT NULL", (number,))
        if found := row.fetchone():
            return marks.record(found[0])
        raise GraderError("There is no such student.")

    def mask(self, record: Record) -> Mask | None:
        if not self.hidden:
            return None
        items = assignment_of(self.source).items
        return Mask(record, ["report", *(f"{item.id} {item.title}" for item in items)])

    def outline(self, marks: Marks) -> dict[str, Any]:
        assignment, rubric = assignment_of(self.source), marks.rubric()
        items = []
        for item in assignment.marked:
            rows = rows_of(marks, item.id, rubric, everyone=False)
            section, title = full_wording(self.source).heading(item.id)
            items.append(
                {
                    "id": item.id,
                    "section": section or "Whole hand-in",
                    "title": title,
                    "waiting": sum(row.waiting(item.step.marks) for row in rows),
                    "needsPerson": sum(row.needs_person() for row in rows),
                }
            )
        return {
            "title": assignment.title,
            "hidden": self.hidden,
            "items": items,
            "undo": changes.undoable(marks, self.who),
        }

    def queue(self, marks: Marks, item: Item) -> dict[str, Any]:
        rubric, step = marks.rubric(), item.step
        rows = rows_of(marks, item.id, rubric)
        return {
            "id": item.id,
            "title": item.title,
            "outOf": step.marks,
            "task": full_wording(self.source).task(item),
            "markerNotes": step.marker_notes,
            "levels": {
                key: vars(level) | {"marks": Ruling(level.share).marks_out_of(step.marks)}
                for key, level in rubric.levels_of(step.id).items()
            },
            "comments": rubric.comments_of(step.id),
            "rubricSeen": rubric_seen(rubric, step.id),
            "rows": [row.as_json(step.marks, hidden=self.hidden) for row in rows],
        }

    def card(self, marks: Marks, item: Item, number: int) -> dict[str, Any]:
        record = self.record(marks, number)
        variant = record.id if assignment_of(self.source).has_variants else ""
        model = _model_answer(self.source, item.id, variant)
        correction = marks.corrections(record.id).get(item.id)
        wording = full_wording(self.source)
        return cards.card(record, item, correction, wording, model, self.mask(record))

    # Changing

    def act(self, marks: Marks, item: Item, action: Action) -> None:
        what, writes = action.plan(marks, item)
        count = len(getattr(action, "students", ()))
        whom = f" ({count} students)" if count > 1 else ""
        self._commit(marks, f"{item.title}: {what}{whom}", writes)

    def undo(self, marks: Marks, number: int) -> dict[str, Any]:
        """Returns the item and student that the change was made on, where it has them."""
        change = changes.undoable(marks, self.who)
        if change is None or change.number != number:
            raise Stale("There have been newer changes in another tab.")
        writes = changes.writes_of(marks, number)
        self._commit(marks, f"Undone: {change.what}", changes.reverse(writes), undoes=number)
        first = writes[0]
        if first.kind in (Kind.DECISION, Kind.CORRECTION):
            row = marks.sql("SELECT number FROM students WHERE id = ?", (first.scope,)).fetchone()
            return {"item": first.name, "student": row[0]}
        return {"item": first.scope} if first.kind is Kind.METHOD else {}

    def _commit(
        self, marks: Marks, what: str, writes: Sequence[Write], undoes: int | None = None
    ) -> None:
        fixes = (write for write in writes if write.kind is Kind.CORRECTION)
        fix = next((w for w in fixes if _correction(w.before) != _correction(w.after)), None)
        if fix is None:
            changes.commit(marks, self.who, what, writes, undoes)
            return
        # A correction and the marks that follow from it are saved together, or not at all.
        with folder.locked(self.out):
            source, stored = check_current(marks), marks.record(fix.scope)
            corrections = marks.corrections(fix.scope)
            corrections.pop(fix.name, None)
            if correction := _correction(fix.after):
                corrections[fix.name] = correction
            classmates = classmates_in(source, marks.intake)
            inputs = Inputs(source, stored.submission, corrections, classmates)
            record = self._marker.call(jobs.mark_again, inputs)
            if record.content != stored.content and not stored.failure:
                raise GraderError("The hand-in has been moved or changed. Run `grader mark` again.")
            with marks.transaction():
                changes.commit(marks, self.who, what, writes, undoes)
                marks.save_automatic(record, inputs.key)
