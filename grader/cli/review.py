"""`grader review`."""

import getpass
import os
import signal
import sys
import time
import webbrowser
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from grader.batch import refresh
from grader.batch.options import ONE_THREAD
from grader.cli.class_summary import print_summary, progress_bar


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--marker", metavar="NAME", help="Your name in the history.  [default: your login]")
@click.option("--hide-names", is_flag=True, help="Start with the students' names hidden.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="PORT",
    help="Listen here, on 127.0.0.1.  [default: any free port]",
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
def command(out: Path, marker: str | None, hide_names: bool, port: int, no_browser: bool) -> None:
    """Settle what needs a person, on a local web page.

    OUT is the folder that `grader mark` wrote. Every mark is saved as you give it. Stop with
    Ctrl-C, which brings results.json, grades.csv and the feedback up to date.
    """
    os.environ.update(ONE_THREAD)
    from grader.web.desk import Desk
    from grader.web.server import serving

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        Desk(out, marker or getpass.getuser(), hide_names=hide_names) as desk,
        serving(desk, port) as address,
        suppress(KeyboardInterrupt),
    ):
        click.echo(f"Review at {address}\nMarks are saved as you go. Press Ctrl-C when you finish.")
        if not no_browser and sys.stdout.isatty():
            webbrowser.open(address)
        while True:
            time.sleep(3600)
    click.echo("\nYour marks are saved. Updating the results.")
    with progress_bar("Writing feedback") as progress:
        summary = refresh(out, progress=progress)
    print_summary(replace(summary, moved=()), out)  # the marker has just moved them
