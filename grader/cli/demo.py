"""`grader demo`: the whole job on a synthetic class."""

import os
import shlex
from pathlib import Path

import click

from grader.batch import mark_class
from grader.batch.options import ONE_THREAD
from grader.cli.class_summary import print_summary, progress_bar


@click.command()
@click.option(
    "-o",
    "--out",
    default="grader-demo",
    show_default=True,
    metavar="OUT",
    type=click.Path(path_type=Path),
    help="A new folder, or the one from an earlier run.",
)
def command(out: Path) -> None:
    """Mark a synthetic class and write the model answer. Nothing is downloaded."""
    os.environ.update(ONE_THREAD)
    from grader.demo.run import ANSWER, ASSIGNMENT, SUBMISSIONS, prepare
    from grader.demo.students import CLASS

    click.echo("A synthetic class does the starter assignment:")
    for student in CLASS:
        click.echo(f"  {student.id} {student.story}")
    click.echo("\nWriting their hand-ins and the model answer ...")
    prepare(out)
    with progress_bar("Marking") as progress:
        summary = mark_class(out / ASSIGNMENT, out / SUBMISSIONS, out, progress=progress)
    print_summary(summary, out)

    def page(stem: Path) -> Path:
        pdf = stem.with_suffix(".pdf")
        return pdf if pdf.exists() else stem.with_suffix(".html")

    def quoted(*paths: Path) -> str:
        return shlex.join(map(str, paths))

    opens = {
        page(out / "feedback" / "s03"): "one mistake, named and charged once",
        page(out / "feedback" / "s04"): "a histogram beside the expected one",
        page(out / ANSWER / "report"): "the model answer",
        out / ASSIGNMENT / "assignment.toml": "the whole assignment",
    }
    width = max(len(str(path)) for path in opens)
    click.secho("\nOpen:", bold=True)
    for path, what in opens.items():
        click.echo(f"  {path!s:{width}}  {what}")
    click.secho("\nAlso try:", bold=True)
    click.echo(f"  grader check {quoted(out / ASSIGNMENT, out / SUBMISSIONS / 's06')}")
    click.echo("  grader new my-coursework --from starter")
