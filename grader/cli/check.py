"""`grader check`: one hand-in."""

import json
from pathlib import Path

import click

from grader.model.errors import GraderError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("submission", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@click.option("-o", "--out", type=click.Path(path_type=Path), help="Write feedback to this folder.")
@click.option(
    "--student",
    metavar="ID",
    help="Whose work this is, where each student has their own data. [default: its name]",
)
def command(
    folder: Path, submission: Path, as_json: bool, out: Path | None, student: str | None
) -> None:
    """Check one hand-in: a folder, an archive or one file.

    DIR holds assignment.toml. The exit status is 1 when an item is wrong or missing.
    """
    from grader.assignment.loading import load
    from grader.engine.evaluator import Evaluator
    from grader.model.findings import Verdict
    from grader.readers.handins import open_hand_in
    from grader.render.feedback import write_feedback
    from grader.render.pdf import NoPango
    from grader.render.results import student_json
    from grader.render.terminal import terminal_summary
    from grader.render.wording import Wording

    if not submission.exists():
        raise GraderError(f"there is no {submission}: give the folder, archive or file to check")
    if out and out.resolve().is_relative_to(submission.resolve()):
        raise GraderError(f"{out} is inside the hand-in, which is never changed: choose another -o")
    assignment = load(folder)
    wording = Wording(assignment)
    hand_in = open_hand_in(submission, student)
    result = Evaluator(assignment).mark(hand_in)

    if as_json:
        click.echo(json.dumps(student_json(result, wording), indent=2))
    else:
        click.echo(terminal_summary(result, wording))
    if out:
        stem = out / "feedback"
        try:
            write_feedback(assignment, result, hand_in, stem, pdf=True)
            click.echo(f"Feedback is in {stem}.pdf and {stem}.html", err=True)
        except NoPango as error:
            click.echo(f"Feedback is in {stem}.html. {error}", err=True)
    verdicts = {finding.verdict for finding in wording.visible(result).items}
    if verdicts & {Verdict.WRONG, Verdict.MISSING}:
        raise click.exceptions.Exit(1)
