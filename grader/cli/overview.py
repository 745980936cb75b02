"""`grader overview`."""

from pathlib import Path

import click

from grader.assignment.loading import load
from grader.batch import check_current
from grader.overview.page import overview_html
from grader.render.output import write_atomically
from grader.render.pdf import html_to_pdf
from grader.store import open_marks


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--no-pdf", is_flag=True, help="Write the page only.")
def command(out: Path, no_pdf: bool) -> None:
    """Summarise the class that `grader mark` wrote to OUT, as overview.html and overview.pdf.

    Shows the spread of marks, the hardest items, the commonest mistakes, wrong answers on which
    many agree, and pairs with similar work. It names students: do not give it to the class.
    """
    with open_marks(out) as marks:
        check_current(marks)
        assignment, intake = load(marks.assignment_folder), marks.intake
        records = list(marks.records())
    results = {record.id: record.result for record in records}
    automatic = {record.id: record.automatic for record in records}
    page = overview_html(assignment, intake, results, automatic)
    write_atomically(out / "overview.html", page)
    click.echo(f"Wrote {out / 'overview.html'}")
    (out / "overview.pdf").unlink(missing_ok=True)  # an old one would contradict the page
    if not no_pdf:
        write_atomically(out / "overview.pdf", html_to_pdf(page))
        click.echo(f"Wrote {out / 'overview.pdf'}")
