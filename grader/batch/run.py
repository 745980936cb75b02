"""A run over a class, and the short cut for one with nothing to do."""

import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.batch import folder
from grader.batch.options import Limits, Progress
from grader.batch.source import Source
from grader.batch.summary import Summary
from grader.lms.intake import read_class
from grader.model.errors import GraderError
from grader.model.people import Attempts, Layout
from grader.store import Marks, open_marks
from grader.store.codec import digest

if TYPE_CHECKING:
    from grader.assignment.loading import Assignment

DEFAULT_LIMITS = Limits()


def mark_class(
    assignment: Path,
    submissions: Path,
    out: Path,
    *,
    pdf: bool = True,
    roster: Path | None = None,
    attempts: Attempts = "last",
    layout: Layout | None = None,
    again: bool = False,
    limits: Limits = DEFAULT_LIMITS,
    progress: Progress | None = None,
) -> Summary:
    """Mark what has changed since the last run into `out`, keeping every manual mark.

    With `again`, every hand-in is marked whether or not it has changed.
    """
    assignment, out = assignment.resolve(), out.resolve()
    folder.check_apart(out, submissions)
    source = Source.at(assignment)
    if out.parent == submissions.resolve():
        out.mkdir(exist_ok=True)  # so that the first run lists the folder as later ones will
    intake = read_class(submissions, roster, attempts=attempts, layout=layout, ignore=[out])

    with folder.locked(out), open_marks(out, create=True) as marks:
        if not again and (summary := _if_up_to_date(marks, source, intake, pdf=pdf, marking=True)):
            return summary
        from grader.batch.worker import assignment_of

        loaded = assignment_of(source)
        source = replace(
            source, fingerprint=loaded.fingerprint
        )  # loading may have fetched the data
        _check_same_assignment(marks, loaded)
        with marks.transaction():
            marks.enrol(intake, afresh=again)
            marks.remember(
                assignment=assignment,
                assignment_from_here=_path_between(out, assignment),
                title=loaded.title,
                items=[item.id for item in loaded.marked],
                command=_command(assignment, submissions, out, roster, attempts, layout),
                pdf=pdf,
                fingerprint=None,  # until everyone is marked
            )
        return _update(marks, source, limits, progress, pdf=pdf, marking=True)


def refresh(
    out: Path,
    *,
    pdf: bool | None = None,
    limits: Limits = DEFAULT_LIMITS,
    progress: Progress | None = None,
) -> Summary:
    """Bring results.json, grades.csv and the feedback up to date with review and the deadline.

    No hand-in is marked. By default PDFs are written if the last run wrote them.
    """
    out = out.resolve()
    with open_marks(out) as marks, folder.locked(out):
        source = check_current(marks)
        pdf = bool(marks.setting("pdf")) if pdf is None else pdf
        intake = marks.setting("intake")
        return _if_up_to_date(marks, source, intake, pdf=pdf, marking=False) or _update(
            marks, source, limits, progress, pdf=pdf, marking=False
        )


def check_current(marks: Marks) -> Source:
    """The assignment, provided that the stored marks are a finished run of it as it is now."""
    assignment = marks.assignment_folder
    if not assignment.is_dir():
        problem = f"The assignment is no longer at {assignment}"
    elif marks.setting("fingerprint") is None:
        problem = "The last marking run has not finished"
    elif marks.setting("fingerprint") != (source := Source.at(assignment)).fingerprint:
        problem = "The assignment, or grader itself, has changed since the class was marked"
    else:
        return source
    raise GraderError(
        f"{problem}. Mark again, which keeps every manual mark:\n  {marks.setting('command')}"
    )


def _update(
    marks: Marks,
    source: Source,
    limits: Limits,
    progress: Progress | None,
    *,
    pdf: bool,
    marking: bool,
) -> Summary:
    from grader.batch.update import Update  # brings in pandas and the steps

    last_change = marks.last_change  # taken first: review may be going on
    marks.remember(finished=None)
    summary = Update(marks, source, pdf=pdf, marking=marking).run(limits, progress)
    finished = {
        "state": _state(marks.out, source, marks.setting("intake"), last_change),
        "pdf": pdf,
        "summary": replace(summary, marked=0, moved=(), kept_grades=""),
    }
    marks.remember(finished=finished, fingerprint=source.fingerprint)
    return summary


def _state(out: Path, source: Source, intake: object, last_change: int) -> str:
    written = (folder.content_digest(out / name) for name in (folder.RESULTS, folder.GRADES))
    return digest(source, intake, last_change, *written)


def _if_up_to_date(
    marks: Marks, source: Source, intake: object, *, pdf: bool, marking: bool
) -> Summary | None:
    finished: dict[str, Any] | None = marks.setting("finished")
    if not finished or finished["state"] != _state(marks.out, source, intake, marks.last_change):
        return None
    summary = Summary(**finished["summary"] | {"moved": ()})
    if summary.unwritten or (marking and summary.failures) or (pdf and not finished["pdf"]):
        return None
    return summary if folder.has_feedback(marks.out, marks.feedback_files()) else None


def _check_same_assignment(marks: Marks, assignment: "Assignment") -> None:
    """An assignment may be edited, retitled or moved, but not all at once."""
    items = marks.setting("items")
    if items is None:
        return
    known = marks.setting("title") == assignment.title or (
        marks.assignment_folder == assignment.folder.resolve()
    )
    if not known or set(items).isdisjoint(item.id for item in assignment.marked):
        raise GraderError(
            f'{marks.out} holds the marks of another assignment, "{marks.setting("title")}" from '
            f"{marks.setting('assignment')}. Choose another output folder."
        )


def _path_between(start: Path, end: Path) -> str:
    return os.path.relpath(end, start) if start.drive == end.drive else str(end)


def _command(
    assignment: Path,
    submissions: Path,
    out: Path,
    roster: Path | None,
    attempts: Attempts,
    layout: Layout | None,
) -> str:
    words = ["grader", "mark", assignment, submissions.resolve(), "-o", out]
    words += ["--roster", roster.resolve()] if roster else []
    words += ["--attempts", attempts] if attempts != "last" else []
    words += ["--layout", layout] if layout else []
    return shlex.join(map(str, words))
