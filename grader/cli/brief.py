"""`grader brief`: the student handout."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--out",
    default="brief.pdf",
    show_default=True,
    metavar="OUT",
    type=click.Path(path_type=Path),
    help="The PDF to write, or a folder for brief.pdf.",
)
@click.option("--student", metavar="ID", help="Use this student's data, where each has their own.")
def command(folder: Path, out: Path, student: str | None) -> None:
    """Write the student handout: tasks, file names, marks and accepted conventions.

    DIR holds assignment.toml. Hidden steps and marker's notes are left out.
    """
    from grader.assignment.loading import load
    from grader.engine.evaluator import Evaluator
    from grader.render.brief import write_brief

    path = out if out.suffix.lower() == ".pdf" else out / "brief.pdf"
    assignment = load(folder)
    write_brief(Evaluator(assignment.for_student(student) if student else assignment), path)
    click.echo(f"Wrote {path}.")
