"""`grader new`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--from",
    "example",
    metavar="EXAMPLE",
    help="What to copy: starter (the default), coursework1, coursework1-report, exploring, "
    "preparing or models.",
)
@click.option(
    "--data",
    type=click.Path(exists=True, path_type=Path),
    help="A table of your own to draft an assignment on; or, with --from, a folder that holds "
    "the example's data files, in place of downloading them.",
)
@click.option("--class", "target", metavar="COLUMN", help="Your own table's class column.")
def command(
    folder: Path | None, example: str | None, data: Path | None, target: str | None
) -> None:
    """Start an assignment in DIR, which by default is named after the example or the table."""
    from grader.assignment.examples import start, start_from_table
    from grader.assignment.loading import load
    from grader.engine.evaluator import Evaluator

    if data and data.is_file():
        if example:
            raise click.UsageError("with --from, --data is a folder; drop --from to use a table")
        folder = folder or Path(f"{data.stem}-assignment")
        for guess in start_from_table(folder, data, target):
            click.echo(guess)
    else:
        folder = folder or Path(example or "starter")
        start(folder, example or "starter", data)
    assignment = Evaluator(load(folder)).assignment
    click.echo(f"Wrote {folder / 'assignment.toml'}, with {len(assignment.marked)} items.")
    click.echo(f"Edit it, then run `grader audit {folder}` and `grader answer {folder} -o answer`.")
