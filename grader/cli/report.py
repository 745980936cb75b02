"""`grader report`."""

from pathlib import Path

import click

from grader.cli.shared import kit_and_work
from grader.model.errors import GraderError


@click.command()
@kit_and_work
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The PDF to write.  [default: SUBMISSION/report.pdf]",
)
@click.option("--name", default="", help="Your name or number, for the first page.")
def command(
    folder: Path, work: Path, run_code: bool, student: str | None, out: Path | None, name: str
) -> None:
    """Lay out your own tables, histograms and report.md as the report. No answer is computed.

    DIR is the kit, and SUBMISSION the folder with your work.
    """
    from grader.render.text import counted, one_line
    from grader.student.own_report import write_own_report
    from grader.student.report_files import LAID_OUT, PARAGRAPHS, is_laid_out_here
    from grader.student.session import Session

    session = Session(folder, run_code=run_code, student=student)
    hand_in = session.open(work)
    if out is None:
        if not work.is_dir():
            raise GraderError(f"{work} is not a folder: say where the report should go with -o.")
        out = work / LAID_OUT
        if out.exists() and not is_laid_out_here(out):
            raise GraderError(
                f"{out} was not made by grader. Move it, or replace it with -o {out}."
            )
    report = write_own_report(session.evaluator, hand_in, out, name)
    click.echo(f"Wrote {out} ({counted(report.written.pages, 'page')}).")
    for title, length in report.words.items():
        click.echo(one_line(f"{title}: {length}"))
    warnings = [
        *(
            f'"{heading}" in {PARAGRAPHS} is not a heading of the report, so its text is left out.'
            for heading in report.strays
        ),
        *([f"Not in it yet: {'; '.join(report.lacking)}."] if report.lacking else []),
        *report.written.warnings,
    ]
    for warning in warnings:
        click.secho(one_line(warning), fg="yellow")
