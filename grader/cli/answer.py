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
def command(folder: Path, out: Path) -> None:
    """Write the model answer and every expected file. DIR holds assignment.toml.

    What is written is itself a hand-in, which `grader check` accepts.
    """
    from grader.assignment.loading import load
    from grader.engine.evaluator import Evaluator
    from grader.render.model_answer import REPORT, write_answer
    from grader.render.text import counted, one_line

    if out.resolve().is_relative_to(folder.resolve()):
        raise GraderError(f"{out} is inside the assignment's folder: choose another for answers")
    written = write_answer(Evaluator(load(folder)), out)
    click.echo(f"Wrote {out / REPORT} ({counted(written.pages, 'page')}) and the expected files.")
    for warning in written.warnings:
        click.secho(one_line(warning), fg="yellow", err=True)
