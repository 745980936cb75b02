"""`grader answer`: the model answer."""

from pathlib import Path

import click

from grader.model.errors import GraderError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--out",
    required=True,
    metavar="OUT",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for report.pdf and the expected files.",
)
@click.option("--student", metavar="ID", help="Use this student's data, where each has their own.")
def command(folder: Path, out: Path, student: str | None) -> None:
    """Write the model answer and every expected file. DIR holds assignment.toml.

    What is written is itself a hand-in, which `grader check` accepts.
    """
    from grader.assignment.loading import load
    from grader.assignment.source import FILE_NAME
    from grader.engine.evaluator import Evaluator
    from grader.render.model_answer import REPORT, write_answer
    from grader.render.text import counted, one_line

    assignment = load(folder)
    if student:
        assignment = assignment.for_student(student)
    sources = [dataset.file for dataset in assignment.spec.datasets.values() if dataset.file]
    if out.resolve() in {(folder / name).resolve().parent for name in (*sources, FILE_NAME)}:
        raise GraderError(
            f"{out} holds the assignment's own files. Give the answer its own folder."
        )
    written = write_answer(Evaluator(assignment), out)
    click.echo(f"Wrote {out / REPORT} ({counted(written.pages, 'page')}) and the expected files.")
    if assignment.has_variants:
        click.echo("This is for the whole data. Each student has their own: see --student.")
    for warning in written.warnings:
        click.secho(one_line(warning), fg="yellow", err=True)
