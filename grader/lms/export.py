"""Everything that goes back to the LMS, checked before any of it is written."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.lms import feedback_zips
from grader.lms.enrolment import enrol
from grader.lms.gradebook import fill
from grader.lms.grades import Grade, grade, grades_csv, grades_xlsx
from grader.lms.lateness import CANVAS_MAY_DEDUCT, lateness, strangers
from grader.lms.matching import Matching
from grader.lms.roster import Roster, Row
from grader.model.deadline import Deadline
from grader.model.errors import GraderError
from grader.model.findings import Result
from grader.model.people import Intake
from grader.render.output import write_atomically
from grader.render.text import counted, listed

_PROVISIONAL = "provisional-"
_SHOWN = 25


@dataclass(frozen=True)
class MarkedClass:
    """`flagged` holds the items whose manual mark was given on evidence that has changed."""

    title: str
    deadline: Deadline | None
    intake: Intake
    results: Mapping[str, Result]
    flagged: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def grades(self) -> list[Grade]:
        return [grade(self.results[one.id], one, self.deadline) for one in self.intake.submissions]


@dataclass
class Export:
    """Files by name: bytes, or for a feedback zip the submission id behind each member."""

    files: dict[str, bytes | Mapping[str, str]] = field(default_factory=dict)
    summaries: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    provisional: bool = False

    @property
    def needs_feedback(self) -> bool:
        return not all(isinstance(content, bytes) for content in self.files.values())

    def add(self, name: str, content: bytes | Mapping[str, str], summary: str) -> None:
        name = _PROVISIONAL + name if self.provisional else name
        self.files[name], self.summaries[name] = content, summary


def waiting(marked: MarkedClass, *, to_canvas: bool) -> list[str]:
    """A line for each thing that stands between these marks and final ones."""
    lines, grades = [], marked.grades
    for one in grades:
        reasons = [f"{_some(one.unmarked)} to review"] if one.unmarked else []
        if changed := marked.flagged.get(one.result.id):
            reasons.append(f"the work changed after {_some(changed)} had been marked")
        if one.lateness.doubt:
            reasons.append(one.lateness.doubt)
        if reasons:
            lines.append(f"{one.student.label}: {'; '.join(reasons)}")
    everyone = [*(one.student for one in grades), *marked.intake.absent]
    if marked.deadline and any(one.penalty for one in grades):
        if to_canvas and marked.deadline.lms_deducts is None:
            lines.append(CANVAS_MAY_DEDUCT)
        lines += [
            f'[deadline] names "{key}", who is not in this class'
            for key in strangers(marked.deadline, everyone)
        ]
    return lines


def _some(items: Sequence[str]) -> str:
    return listed([*items[:3], f"{len(items) - 3} more"] if len(items) > 4 else items)


def prepare(
    marked: MarkedClass,
    roster: Roster | None,
    details: Callable[[Grade], Sequence[str]] = lambda _: (),
    *,
    column: str | None = None,
    provisional: bool = False,
    zero_absent: bool = False,
    feedback: bool = True,
) -> Export:
    if roster:
        marked = _with_sheet(marked, roster)
    lines = waiting(marked, to_canvas=roster is not None and roster.kind == "canvas")
    if lines and not provisional:
        more = [f"and {len(lines) - _SHOWN} more: see grades.csv"] if len(lines) > _SHOWN else []
        raise GraderError(
            "nothing was exported, because some marks are not final:\n  "
            + "\n  ".join(lines[:_SHOWN] + more)
            + "\nSettle items with `grader review`, or export with --provisional."
        )
    intake, grades = marked.intake, marked.grades
    export = Export(notices=list(intake.notices), provisional=bool(lines))
    if lines:
        export.notices.append(
            f"Provisional: {counted(len(lines), 'mark is', 'marks are')} not final."
        )
    if roster:
        _add_sheet(export, marked, roster, details, column, zero_absent)
    elif intake.layout != "plain":
        export.notices.append(f"To fill in {intake.layout.title()}'s grade sheet, give --sheet.")
    if feedback:
        _add_feedback(export, intake, roster)
    export.add("grades.csv", grades_csv(grades, intake.absent), "every mark, item by item")
    export.add("grades.xlsx", grades_xlsx(grades, intake.absent), "the same, as a workbook")
    return export


def _with_sheet(marked: MarkedClass, roster: Roster) -> MarkedClass:
    """The sheet may be newer than the roster used in marking, but the feedback must agree."""
    before = marked.intake
    after = enrol(replace(before, notices=()), roster)
    submissions = []
    for old, new in zip(before.submissions, after.submissions, strict=True):
        was, now = lateness(old, marked.deadline), lateness(new, marked.deadline)
        resubmitted = old.time and new.time and old.time != new.time
        if resubmitted or (not now.doubt and was.cost != now.cost):
            raise GraderError(
                f"{roster.sheet.path.name} gives {new.student.label} a time or an extension that "
                "marking did not see. Run `grader mark` again with it as --roster, and with a "
                "fresh download if the work has changed."
            )
        submissions.append(replace(old, student=new.student))
    return replace(marked, intake=replace(after, submissions=tuple(submissions)))


def _add_sheet(
    export: Export,
    marked: MarkedClass,
    roster: Roster,
    details: Callable[[Grade], Sequence[str]],
    column: str | None,
    zero_absent: bool,
) -> None:
    matching = Matching(marked.intake.submissions, roster)
    graded: list[tuple[Row, Grade | None]] = [
        (row, one) for one in marked.grades for row in matching.rows.get(one.result.id, ())
    ]
    absent = matching.unmatched
    if zero_absent:
        # An unmatched hand-in, or a group with unknown members, may be an "absent" student's.
        if len(matching.rows) < len(marked.results) or matching.doubts:
            raise GraderError(
                "--zero-absent needs every hand-in matched to its rows first:\n  "
                + "\n  ".join(marked.intake.notices[:_SHOWN])
            )
        graded += [(row, None) for row in absent if not row["status"].startswith("Submitted")]
    elif absent:
        export.notices.append(
            f"Left as they were: {counted(len(absent), 'row')} with no hand-in (--zero-absent "
            "gives them 0)."
        )
    filled = fill(roster, graded, details, title=marked.title, column=column)
    stem = "roster" if roster.kind == "plain" else roster.kind
    summary = f'{counted(filled.count, "grade")} under "{filled.heading}"'
    export.add(f"{stem}-grades{roster.sheet.suffix}", filled.data, summary)
    export.notices += filled.notices


def _add_feedback(export: Export, intake: Intake, roster: Roster | None) -> None:
    if intake.layout == "canvas":
        name, found = "canvas", feedback_zips.for_canvas(intake)
    elif intake.layout == "moodle" or (roster and roster.kind == "moodle"):
        name, found = "moodle", feedback_zips.for_moodle(intake)
        if roster and roster.kind == "moodle":
            found.notices.append(
                "Upload the worksheet before the zip. Moodle skips rows that it has changed since "
                "the worksheet was downloaded, so use a fresh one for a second upload."
            )
        else:
            found.notices.append("If this was group work, export with Moodle's worksheet instead.")
    else:
        return
    if found.names:
        export.add(f"{name}-feedback.zip", found.names, counted(len(found.names), "feedback file"))
    export.notices += found.notices


def write(export: Export, folder: Path, feedback: Path, sheet: Path | None = None) -> None:
    """`feedback` is the folder of `<id>.pdf`. The instructor's `sheet` is never written over."""
    pdfs: dict[str, dict[str, Path]] = {}
    for name, content in export.files.items():
        if sheet and (folder / name).exists() and (folder / name).samefile(sheet):
            raise GraderError(f"this would write over {sheet}. Choose another folder with -o.")
        if not isinstance(content, bytes):
            pdfs[name] = {member: feedback / f"{key}.pdf" for member, key in content.items()}
            if lacking := [pdf.stem for pdf in pdfs[name].values() if not pdf.is_file()]:
                raise GraderError(
                    f"there is no feedback PDF for {_some(lacking)}. Run `grader mark` again, or "
                    "export with --no-feedback."
                )
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in export.files.items():
        if isinstance(content, bytes):
            write_atomically(folder / name, content)
        else:
            feedback_zips.write_zip(folder / name, pdfs[name])
        superseded = folder / f"{_PROVISIONAL}{name}"
        if superseded.exists() and not (sheet and superseded.samefile(sheet)):
            superseded.unlink()
