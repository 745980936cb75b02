"""`grader export`."""

from pathlib import Path

import click

from grader.assignment.loading import load
from grader.batch import check_current, refresh
from grader.cli.class_summary import progress_bar
from grader.lms import export
from grader.lms.grades import Grade
from grader.lms.roster import read_roster
from grader.model.errors import GraderError
from grader.render.text import marks as mark_text
from grader.render.text import one_line
from grader.render.wording import Wording
from grader.store import open_marks


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--sheet",
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The LMS's grade sheet, or a class list, to fill in.  [default: the roster from marking]",
)
@click.option("--column", metavar="TITLE", help="The sheet's column for this assignment.")
@click.option(
    "-o",
    "--to",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write.  [default: OUT/export]",
)
@click.option("--provisional", is_flag=True, help="Export the marks so far, labelled as such.")
@click.option("--zero-absent", is_flag=True, help="Give 0 to students who handed nothing in.")
@click.option("--no-feedback", is_flag=True, help="Write grades only, with no feedback zip.")
def command(
    out: Path,
    sheet: Path | None,
    column: str | None,
    folder: Path | None,
    provisional: bool,
    zero_absent: bool,
    no_feedback: bool,
) -> None:
    """Write the grades and feedback in OUT as files that the LMS takes back.

    Fills in a copy of your Moodle worksheet, Canvas gradebook or Blackboard sheet, zips the
    feedback for Moodle or Canvas, and writes grades.csv and grades.xlsx. Stops, and says who,
    while any mark is not final.
    """
    folder = folder or out / "export"
    with open_marks(out) as marks:
        check_current(marks)
        last_change, intake = marks.last_change, marks.intake
        assignment = load(marks.assignment_folder)
        records = list(marks.records())
    if sheet is None and intake.roster:
        sheet = Path(intake.roster)
        if not sheet.is_file():
            raise GraderError(f"the roster is no longer at {sheet}. Give it with --sheet.")
    marked = export.MarkedClass(
        assignment.title,
        assignment.spec.deadline,
        intake,
        results={record.id: record.result for record in records},
        flagged={record.id: record.flagged for record in records},
    )
    wording = Wording(assignment)
    prepared = export.prepare(
        marked,
        read_roster(sheet) if sheet else None,
        lambda grade: _details(grade, wording),
        column=column,
        provisional=provisional,
        zero_absent=zero_absent,
        feedback=not no_feedback,
    )
    with progress_bar("Updating feedback") as progress:
        summary = refresh(out, pdf=True if prepared.needs_feedback else None, progress=progress)
    if prepared.needs_feedback and summary.unwritten:
        student, cause = next(iter(summary.unwritten.items()))
        raise GraderError(
            f"the feedback for {student} could not be written ({cause}). Put that right, or "
            "export with --no-feedback."
        )
    with open_marks(out) as marks:
        if (marks.last_change, marks.intake) != (last_change, intake):
            raise GraderError("the marks changed while they were being exported. Export again.")
    export.write(prepared, folder, out / "feedback", sheet)

    click.secho(f"Wrote to {folder}:", bold=True)
    width = max(map(len, prepared.summaries))
    for name, what in prepared.summaries.items():
        click.echo(f"  {name:{width}}  {one_line(what)}")
    for notice in prepared.notices:
        click.echo(one_line(notice))


def _details(grade: Grade, wording: Wording) -> list[str]:
    """The items that lost marks or drew a comment, as the assignment's hint level allows."""
    return [
        f"{wording.title(item.id)} ({mark_text(item.marks)} of {mark_text(item.out_of)}): "
        + wording.message(item)
        for item in wording.visible(grade.result).items
        if item.marks is not None
        and (item.marks < item.out_of or any(note.code == "comment" for note in item.notes))
    ]
