"""`grader gradescope`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--out",
    default="autograder.zip",
    show_default=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The zip to write.",
)
@click.option(
    "--id-from",
    type=click.Choice(["email", "sid", "id"]),
    default="email",
    show_default=True,
    help="Where each student has their own data: which Gradescope field is their id.",
)
def command(folder: Path, out: Path, id_from: str) -> None:
    """Write a Gradescope autograder. It holds the hidden steps, so do not give it to students."""
    from grader.assignment.loading import load
    from grader.engine.evaluator import Evaluator
    from grader.model.findings import add_marks
    from grader.student.gradescope import write_autograder

    assignment = Evaluator(load(folder)).assignment
    write_autograder(assignment, out, id_from)
    total = add_marks(item.step.marks for item in assignment.marked)
    click.echo(f"Wrote {out}. The assignment is out of {total:g}.")
    click.echo("Turn on manual grading in Gradescope: items for review are listed there unscored.")
