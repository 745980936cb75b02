"""`grader check`: one hand-in."""

import gc
import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.shared import kit_and_work, remind, require_outside
from grader.model.errors import GraderError

if TYPE_CHECKING:
    from grader.student.session import Session


@click.command()
@kit_and_work
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@click.option("-o", "--out", type=click.Path(path_type=Path), help="Write feedback to this folder.")
@click.option("--watch", is_flag=True, help="Check again each time a file is saved.")
def command(
    folder: Path,
    work: Path,
    run_code: bool,
    student: str | None,
    as_json: bool,
    out: Path | None,
    watch: bool,
) -> None:
    """Check one hand-in: a folder, an archive or one file.

    DIR is an assignment or a kit. The exit status is 1 when an item is wrong or missing.
    """
    from grader.student.session import Session

    if out:
        require_outside(out, work)
    session = Session(folder, run_code=run_code, student=student)
    if watch:
        _watch(session, work, as_json, out)
    elif not _check(session, work, as_json, out):
        raise click.exceptions.Exit(1)


def _check(session: "Session", work: Path, as_json: bool, out: Path | None) -> bool:
    from grader.model.findings import Verdict
    from grader.render.results import student_json
    from grader.render.terminal import terminal_summary

    hand_in = session.open(work)
    result = session.recheck(hand_in)
    verdicts = {finding.verdict for finding in result.items}
    if as_json:
        click.echo(json.dumps(student_json(result, session.wording), indent=2))
    elif verdicts == {Verdict.MISSING} and len(result.unused) > 1:
        click.echo(f"No answers were found in {work}. Is it the folder with your results?")
    else:
        click.echo(terminal_summary(result, session.wording))
        remind(work, hand_in)
    if out:
        from grader.render.feedback import write_feedback
        from grader.render.pdf import NoPango

        stem = out / "feedback"
        try:
            write_feedback(session.assignment, result, hand_in, stem, pdf=True)
            click.echo(f"Feedback is in {stem}.pdf and {stem}.html", err=True)
        except NoPango as error:
            click.echo(f"Feedback is in {stem}.html. {error}", err=True)
    return not verdicts & {Verdict.WRONG, Verdict.MISSING}


def _watch(session: "Session", work: Path, as_json: bool, out: Path | None) -> None:
    import watchfiles

    from grader.render.text import one_line

    session.open(work)  # the wrong folder is an error, not something to wait out
    # An editor may save by replacing the file, so a lone file is watched through its folder.
    root = work.resolve()
    changes = watchfiles.watch(
        root if root.is_dir() else root.parent,
        watch_filter=lambda _, path: Path(path).is_relative_to(root),
        step=300,  # how long things must be quiet, which gives a slow save time to finish
        debounce=10_000,
        recursive=root.is_dir(),
        raise_interrupt=False,
        rust_timeout=50,
        yield_on_timeout=True,  # so the first check starts only once saves are being noticed
    )
    for turn, changed in enumerate(changes):
        if turn and not changed:
            continue
        click.clear()
        try:
            _check(session, work, as_json, out)
        except (GraderError, OSError) as error:
            click.echo(f"{one_line(str(error))} It is checked again at the next save.", err=True)
        click.echo(f"\nWatching {work}. Press Ctrl-C to stop.", err=True)
        gc.collect()  # while nobody is waiting
