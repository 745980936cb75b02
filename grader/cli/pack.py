"""`grader pack`."""

from pathlib import Path

import click

from grader.cli.shared import kit_and_work, remind, require_outside


@click.command()
@kit_and_work
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The zip to write.  [default: SUBMISSION.zip]",
)
def command(
    folder: Path, work: Path, run_code: bool, student: str | None, out: Path | None
) -> None:
    """Zip the work in SUBMISSION for handing in, and list what is missing. DIR is the kit.

    The zip is always written. The exit status is 1 if something is missing from it.
    """
    from grader.model.findings import Verdict
    from grader.render.results import summary
    from grader.render.text import counted, one_line
    from grader.student.packing import pack
    from grader.student.session import Session

    session = Session(folder, run_code=run_code, student=student)
    hand_in = session.open(work)
    out = out or work.resolve().with_name(f"{work.resolve().name}.zip")
    require_outside(out, work)
    names, result = pack(session, hand_in, out)
    click.echo(f"Wrote {out}, with {counted(len(names), 'file')}.")
    missing = [finding for finding in result.items if finding.verdict is Verdict.MISSING]
    click.secho("Missing:" if missing else "Nothing is missing.", bold=True)
    for finding in missing:
        click.echo(one_line(f"- {session.wording.title(finding.id)}"))
    for note in result.notes:
        click.echo(one_line(str(session.wording.note(note))))
    click.echo(" ".join(summary(result, session.wording)))
    remind(work, hand_in)
    if missing:
        raise click.exceptions.Exit(1)
