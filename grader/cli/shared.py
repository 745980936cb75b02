"""Arguments that the students' commands have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grader.model.errors import GraderError

if TYPE_CHECKING:
    from grader.model.handin import HandIn

Command = TypeVar("Command", bound=Callable[..., Any])


def kit_and_work(function: Command) -> Command:
    parameters = (
        click.argument("folder", metavar="DIR", type=click.Path(path_type=Path)),
        click.argument("work", metavar="SUBMISSION", type=click.Path(path_type=Path)),
        click.option("--run-code", is_flag=True, help="Allow the Python step kinds in DIR to run."),
        click.option(
            "--student",
            metavar="ID",
            help="Whose work this is, where each student has their own data.  [default: its name]",
        ),
    )
    for parameter in reversed(parameters):
        function = parameter(function)
    return function


def require_outside(out: Path, work: Path) -> None:
    if out.resolve().is_relative_to(work.resolve()):
        raise GraderError(
            f"{out} is inside the hand-in, which is never changed: choose another -o."
        )


def remind(work: Path, hand_in: "HandIn") -> None:
    from grader.render.text import one_line
    from grader.student.report_files import reminder

    if text := reminder(work, hand_in):
        click.secho(one_line(text), fg="yellow")
