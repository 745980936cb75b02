"""One student's share of a run: mark the hand-in, then write the feedback."""

import errno
import io
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from cachetools import LRUCache, cached
from threadpoolctl import threadpool_limits

from grader.assignment.loading import Assignment, load
from grader.batch import folder
from grader.batch.source import Source
from grader.engine.evaluator import Evaluator
from grader.lms.grades import grade
from grader.lms.intake import open_submission
from grader.model.errors import GraderError, Unreadable, debugging
from grader.model.findings import Correction, Finding, Hints, Note, Result
from grader.model.handin import HandIn
from grader.model.people import Intake, Student, Submission
from grader.readers.report import read_report
from grader.render.feedback import feedback_html, write_feedback
from grader.render.output import write_atomically
from grader.render.results import student_json
from grader.render.text import one_line
from grader.render.wording import Wording
from grader.store.codec import digest, from_json, to_json
from grader.store.marks import Decided, Record

CHECKPOINT = "marks"
STEM = "feedback"


@dataclass(frozen=True)
class Inputs:
    """Everything that a student's automatic marks depend on."""

    source: Source
    submission: Submission
    corrections: Mapping[str, Correction]
    classmates: tuple[str, ...]

    @property
    def key(self) -> str:
        fingerprints = (self.source.fingerprint, self.submission.fingerprint)
        return digest(fingerprints, sorted(self.corrections.items()), self.classmates)


@dataclass(frozen=True)
class Job:
    inputs: Inputs
    decided: Decided
    stored: Record | None  # if the automatic marks still stand
    out: Path
    pdf: bool

    @property
    def scratch(self) -> Path:
        return self.out / folder.SCRATCH / digest(self.inputs.submission.id)


@dataclass(frozen=True)
class Outcome:
    """The feedback files are in the job's scratch folder."""

    record: Record
    entry: str  # the student's part of results.json
    unwritten: str = ""  # why some of the feedback is lacking


@cached(LRUCache(1))
def assignment_of(source: Source) -> Assignment:
    return load(source.folder)


@cached(LRUCache(1))
def evaluator_for(source: Source) -> Evaluator:
    with threadpool_limits(1):  # as in a worker, which inherits the reference
        return Evaluator(assignment_of(source))


@cached(LRUCache(1))
def full_wording(source: Source) -> Wording:
    """For the instructor, whatever the students are shown."""
    return Wording(assignment_of(source), Hints.EVERYTHING)


def classmates_in(source: Source, intake: Intake) -> tuple[str, ...]:
    """Who else is in the class matters only where each student has their own data."""
    varies = assignment_of(source).has_variants
    return tuple(each.id for each in intake.submissions) if varies else ()


def warm_up(source: Source, *, pdf: bool) -> None:
    """Do once, before forking, what every worker would otherwise do for its first hand-in."""
    blank = Record(Submission(Student("")), Result("", ()))
    feedback_html(from_json(Record, to_json(blank)).result, Wording(assignment_of(source)))
    if pdf:
        # Only the import: setting up fonts starts a thread. Feedback reports a missing Pango.
        with suppress(OSError), redirect_stdout(io.StringIO()):
            import_module("weasyprint")


def do(job: Job) -> Outcome:
    job.scratch.mkdir(parents=True, exist_ok=True)
    record, hand_in = job.stored, None
    try:
        if record is None or not record.failure:
            hand_in = open_submission(job.inputs.submission)
        if record is None and hand_in:
            record = mark(job.inputs, hand_in)
    except MemoryError:
        raise
    except Exception as error:
        record = record or failed(job, cause_of(error))
    if job.stored is None:
        # Should the feedback hang or crash, the marks survive. Reading them back also makes this
        # feedback the same as any that is written from the store later.
        write_atomically(job.scratch / CHECKPOINT, to_json(record))
        if record and hand_in:
            _keep_pages(job, record, hand_in)
    record = reached(job)
    assert record is not None
    if hand_in and content_of(hand_in) != record.content:
        hand_in = None  # it has changed since it was marked, so the marks must not be drawn on it
    return Outcome(record, entry(job.inputs.source, record), _write_feedback(job, record, hand_in))


def mark(inputs: Inputs, hand_in: HandIn) -> Record:
    paths = dict.fromkeys([each.path for each in hand_in.files + hand_in.problems])
    result = evaluator_for(inputs.source).mark(hand_in, inputs.corrections, inputs.classmates)
    return Record(inputs.submission, result, paths=tuple(paths), content=content_of(hand_in))


def content_of(hand_in: HandIn) -> str:
    return digest(hand_in.id, [(f.path, f.digest) for f in hand_in.files], hand_in.problems)


def reached(job: Job) -> Record | None:
    """The student's marks, if the job got that far."""
    saved = job.scratch / CHECKPOINT
    record = job.stored or (from_json(Record, saved.read_text()) if saved.exists() else None)
    return record and record.under(job.decided)


def failed(job: Job, cause: str) -> Record:
    note = Note("marking_failed", {"cause": cause})
    result = evaluator_for(job.inputs.source).all_for_review(job.inputs.submission.id, note)
    content = digest(job.inputs.submission.id, job.inputs.submission.fingerprint)
    return Record(job.inputs.submission, result, failure=cause, content=content)


def entry(source: Source, record: Record) -> str:
    result = record.result
    student = student_json(result, full_wording(source))
    automatic = {finding.id: finding for finding in record.automatic.items}
    for item in student["items"]:
        if owner := variant_owner(automatic[item["id"]]):
            item["fits_data_of"] = owner
        if ruling := record.rulings.get(item["id"]):
            item["manual"] = {
                "automatic_verdict": automatic[item["id"]].verdict,
                "automatic_marks": automatic[item["id"]].marks,
                "comments": ruling.comments,
                "evidence_changed": ruling.flagged,
            }
    deadline = assignment_of(source).spec.deadline
    student |= grade(result, record.submission, deadline).as_json()
    if record.failure:
        student["failure"] = record.failure
    return to_json(student)


def variant_owner(finding: Finding) -> str | None:
    """The classmate whose data an answer fits. No wording names them, so no feedback can."""
    return next((n.expected["owner"] for n in finding.notes if n.code == "other_variant"), None)


def word_report(record: Record) -> str | None:
    """The path of the report, if it is a Word file that was laid out."""
    places = (place for item in record.automatic.items for place in item.where)
    return next((p.file for p in places if p.page and p.file.lower().endswith(".docx")), None)


def _keep_pages(job: Job, record: Record, hand_in: HandIn) -> None:
    path = word_report(record)
    kept = folder.pages_of(job.out, record.id)
    kept.unlink(missing_ok=True)
    for file in hand_in.files:
        # The reader still remembers the report, so this lays nothing out again.
        if file.path == path and (pdf := read_report(file).pdf):
            write_atomically(kept, pdf)


def _write_feedback(job: Job, record: Record, hand_in: HandIn | None) -> str:
    assignment = assignment_of(job.inputs.source)
    late = grade(record.result, record.submission, assignment.spec.deadline)
    try:
        write_feedback(
            assignment,
            late.result,
            hand_in,
            job.scratch / STEM,
            pdf=job.pdf,
            name=record.submission.student.label,
            penalty=late.penalty,
            remark=late.remark,
        )
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return cause_of(error)
    return ""


def cause_of(error: Exception) -> str:
    if isinstance(error, GraderError | Unreadable | OSError):
        return one_line(str(error))
    if debugging():
        raise error
    return one_line(f"grader failed on it ({type(error).__name__}: {error})")
