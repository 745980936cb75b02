"""Lay the demo's folder out. What is already there is kept, so it is safe to run again."""

from contextlib import suppress
from pathlib import Path

from grader.assignment.examples import start
from grader.assignment.loading import load
from grader.batch.folder import FEEDBACK, GRADES, RESULTS
from grader.demo.students import CLASS, Student, saved, worked
from grader.engine.evaluator import Evaluator
from grader.model.errors import GraderError
from grader.render.model_answer import REPORT, report_sections, write_answer
from grader.render.output import write_atomically
from grader.render.pdf import NoPango, require_pango
from grader.render.report_layout import write_report
from grader.store.database import FILE_NAME

ASSIGNMENT, SUBMISSIONS, ANSWER = "assignment", "submissions", "model-answer"
_MARKER = ".grader-demo"


def prepare(out: Path) -> None:
    """Write the assignment, the class's hand-ins and the model answer under `out`."""
    if not (out / _MARKER).exists():
        ours = (ASSIGNMENT, SUBMISSIONS, ANSWER, FEEDBACK, RESULTS, GRADES, FILE_NAME)
        for path in (out, *(out / name for name in ours)):
            if path.is_file() or (path.exists() and path != out):
                raise GraderError(f"{path} is in the way. Give the demo a new folder with -o.")
        write_atomically(out / _MARKER, "Made by `grader demo`, which may be run here again.\n")
    if not (out / ASSIGNMENT / "assignment.toml").exists():
        start(out / ASSIGNMENT, "starter")
    evaluator = Evaluator(load(out / ASSIGNMENT))
    for student in CLASS:
        _hand_in(student, evaluator, out / SUBMISSIONS / student.id)
    if not (out / ANSWER / REPORT).exists():
        with suppress(NoPango):  # marking says how to install it
            write_answer(evaluator, out / ANSWER)


def _hand_in(student: Student, evaluator: Evaluator, folder: Path) -> None:
    needs_report = student.report and not (folder / REPORT).exists()
    if folder.exists() and not needs_report:
        return
    values = worked(student, evaluator)
    if not folder.exists():
        # Built aside and then moved, so that an interrupted run leaves no half of a hand-in.
        staged = folder.parent.with_name(f".{student.id}.partial")
        for name, text in saved(student, evaluator, values).items():
            write_atomically(staged / name, text)
        folder.parent.mkdir(exist_ok=True)
        staged.rename(folder)
    if needs_report:
        with suppress(NoPango):
            require_pango()
            sections = report_sections(evaluator.assignment, values.__getitem__)
            author = f"Synthetic student {student.id}"
            write_report(evaluator.assignment, sections, folder / REPORT, author=author)
