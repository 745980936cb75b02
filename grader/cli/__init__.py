"""The `grader` command. Each subcommand is a module here that defines `command`."""

import atexit
import gc
import sys
from importlib import import_module

import click

from grader import __version__
from grader.model.errors import GraderError, debugging

# Listed here so that `--help` imports none of them.
COMMANDS = {
    "demo": "Mark a synthetic class and write the model answer, offline",
    "new": "Start an assignment from a bundled one, or from your own table",
    "steps": "List the step kinds and their parameters",
    "audit": "Find what an assignment cannot tell apart, before you release it",
    "brief": "Write the student handout as a PDF",
    "answer": "Write the model answer and every expected file",
    "kit": "Write the kit with which students check their own work",
    "gradescope": "Write a Gradescope autograder zip",
    "check": "Check one hand-in",
    "report": "Lay out your own results and paragraphs as the report",
    "pack": "Zip your work for handing in, and list what is missing",
    "mark": "Mark a class",
    "review": "Settle what needs a person, on a local web page",
    "overview": "Summarise a marked class",
    "export": "Write grades and feedback for the LMS",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"grader.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        gc.set_threshold(500_000)  # collecting is a quarter of the time spent on imports
        atexit.register(gc.freeze)  # and most of that spent on exit
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (KeyboardInterrupt, click.Abort):
            message = "stopped before finishing"
        except Exception as error:
            if debugging():
                raise
            message = _explain(error)
        from grader.render.text import printable

        print(f"grader: {printable(message)}", file=sys.stderr)
        raise click.exceptions.Exit(2)


def _explain(error: Exception) -> str:
    if isinstance(error, GraderError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"internal error ({type(error).__name__}: {error}). GRADER_DEBUG=1 shows where."


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="grader")
def main() -> None:
    """Mark data-mining coursework and write its reports. Start with `grader demo`."""
