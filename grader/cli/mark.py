"""`grader mark`."""

import os
from pathlib import Path
from typing import get_args

import click

from grader.batch import Limits, mark_class
from grader.batch.options import ONE_THREAD
from grader.cli.class_summary import print_summary, progress_bar
from grader.model.people import Attempts, Layout


@click.command()
@click.argument("assignment", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--out",
    required=True,
    metavar="OUT",
    type=click.Path(path_type=Path),
    help="The folder for marks and feedback.",
)
@click.option("--no-pdf", is_flag=True, help="Write feedback as HTML only, which is quicker.")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A class list or the LMS's grading sheet: gives names, times and who is absent.",
)
@click.option(
    "--attempts",
    type=click.Choice(get_args(Attempts)),
    default="last",
    show_default=True,
    help="Which of a student's attempts to mark.",
)
@click.option(
    "--layout",
    type=click.Choice(get_args(Layout)),
    help="How the download is arranged, if it is not recognised.",
)
@click.option("--again", is_flag=True, help="Mark every hand-in, even if it has not changed.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Hand-ins to mark at once.  [default: one for each core]",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=Limits.seconds,
    show_default=True,
    metavar="SECONDS",
    help="A hand-in that takes longer goes to review.",
)
@click.option(
    "--memory",
    type=click.IntRange(min=500),
    default=Limits.megabytes,
    show_default=True,
    metavar="MB",
    help="A hand-in that needs more goes to review.",
)
def command(
    assignment: Path,
    submissions: Path,
    out: Path,
    no_pdf: bool,
    roster: Path | None,
    attempts: Attempts,
    layout: Layout | None,
    again: bool,
    jobs: int | None,
    timeout: int,
    memory: int,
) -> None:
    """Mark a class: a folder of hand-ins, or a Moodle, Canvas or Blackboard download.

    Writes results.json, grades.csv and feedback/ in OUT. Run it again whenever the hand-ins or the
    assignment in DIR change: it redoes only what changed, and keeps every manual mark.
    """
    os.environ.update(ONE_THREAD)
    with progress_bar("Marking") as progress:
        summary = mark_class(
            assignment,
            submissions,
            out,
            pdf=not no_pdf,
            roster=roster,
            attempts=attempts,
            layout=layout,
            again=again,
            limits=Limits(jobs, timeout, memory),
            progress=progress,
        )
    print_summary(summary, out)
