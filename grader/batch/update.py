"""Bringing the store and the output files up to date, student by student."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import replace

from grader.batch import folder, worker
from grader.batch.options import Limits, Progress
from grader.batch.outputs import write_outputs
from grader.batch.pool import Stopped, Workers, can_fork
from grader.batch.source import Source
from grader.batch.summary import Move, Summary
from grader.batch.worker import Inputs, Job, Outcome
from grader.lms.grades import grade
from grader.model.people import Submission
from grader.store import Marks, Record
from grader.store.codec import digest


class Update:
    """With `marking` off, only what is made from the marks is written again."""

    def __init__(self, marks: Marks, source: Source, *, pdf: bool, marking: bool) -> None:
        self.marks, self.source, self.pdf, self.marking = marks, source, pdf, marking
        self.assignment = worker.assignment_of(source)
        self.deadline = self.assignment.spec.deadline
        self.intake = marks.intake
        self.classmates = worker.classmates_in(source, self.intake)
        self.marked = 0
        self.moved: list[Move] = []
        self.unwritten: dict[str, str] = {}

    def run(self, limits: Limits, progress: Progress | None) -> Summary:
        due = [each for each in self.intake.submissions if self._is_due(each)]
        self.marks.withdraw(each.id for each in due)
        for student in self.marks.departed():
            folder.remove_feedback(self.marks.out, self.marks.published(student).files)
            self.marks.withdraw([student])
        if due:
            self._work_through(due, limits, progress or (lambda done, of: None))
        return replace(
            write_outputs(self.marks, self.assignment),
            marked=self.marked,
            moved=tuple(sorted(self.moved)),
            unwritten=dict(sorted(self.unwritten.items())),
        )

    def _inputs(self, submission: Submission) -> Inputs:
        corrections = self.marks.corrections(submission.id)
        return Inputs(self.source, submission, corrections, self.classmates)

    def _needs_marking(self, submission: Submission) -> bool:
        return (
            self.marking and self.marks.marked_from(submission.id) != self._inputs(submission).key
        )

    def _is_due(self, submission: Submission) -> bool:
        if self._needs_marking(submission):
            return True
        published = self.marks.published(submission.id)
        return (
            published.key != self._publishing_key(self.marks.record(submission.id))
            or not folder.has_feedback(self.marks.out, published.files)
            or (self.pdf and f"{submission.id}.pdf" not in published.files)
        )

    def _publishing_key(self, record: Record) -> str:
        late = grade(record.result, record.submission, self.deadline)
        marked_from = self.marks.marked_from(record.id)
        return digest(marked_from, record.submission, record.rulings, late.as_json(), late.remark)

    def _work_through(self, due: list[Submission], limits: Limits, progress: Progress) -> None:
        progress(0, len(due))
        # Made here, these show a fault in the assignment once, and forked workers inherit them.
        worker.full_wording(self.source)
        if any(map(self._needs_marking, due)):
            worker.evaluator_for(self.source)
        if fork := can_fork():
            worker.warm_up(self.source, pdf=self.pdf)
        done = 0
        with Workers(min(limits.workers, len(due)), limits, fork=fork) as workers:
            jobs: Iterator[Job] | list[Job] = (self._job(each) for each in due)
            while jobs:
                again = []  # hand-ins that stopped a worker still get feedback that says so
                for job, outcome in workers.each(worker.do, jobs):
                    if isinstance(outcome, Stopped):
                        record = worker.reached(job)
                        if record is None:
                            again.append(replace(job, stored=worker.failed(job, str(outcome))))
                            continue
                        outcome = Outcome(record, worker.entry(self.source, record), str(outcome))
                    self._save(job, outcome)
                    done += 1
                    progress(done, len(due))
                jobs = again

    def _job(self, submission: Submission) -> Job:
        student = submission.id
        stale = self._needs_marking(submission)
        stored = None if stale else self.marks.record(student)
        return Job(
            self._inputs(submission), self.marks.decided(student), stored, self.marks.out, self.pdf
        )

    def _save(self, job: Job, outcome: Outcome) -> None:
        record, student = outcome.record, outcome.record.id
        before = self.marks.published(student)
        written = {
            student + file.name.removeprefix(worker.STEM): file
            for file in job.scratch.glob(f"{worker.STEM}*")
        }
        # Old feedback goes even if there is none to replace it: its marks may be wrong by now.
        old = {*before.files, f"{student}.html", f"{student}.pdf"}
        folder.remove_feedback(self.marks.out, old - set(written))
        (self.marks.out / folder.FEEDBACK).mkdir(exist_ok=True)
        for name, file in written.items():
            file.replace(self.marks.out / folder.FEEDBACK / name)
        shutil.rmtree(job.scratch, ignore_errors=True)

        total = json.loads(outcome.entry)["total"]
        with self.marks.transaction():
            if job.stored is None or (self.marking and record.failure):
                # A failure matches no key, so the next run tries the hand-in again.
                self.marks.save_automatic(record, "" if record.failure else job.inputs.key)
                self.marked += 1
            key = "" if outcome.unwritten else self._publishing_key(record)
            self.marks.publish(student, key, sorted(written), total, outcome.entry)
        if before.total is not None and before.total != total:
            self.moved.append(Move(record.submission.student.label, before.total, total))
        if outcome.unwritten:
            self.unwritten[student] = outcome.unwritten
