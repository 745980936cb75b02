"""`grader new`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--from", "example", metavar="EXAMPLE", default="starter", help="What to copy.")
@click.option(
    "--data",
    type=click.Path(exists=True, path_type=Path),
    help="A folder that holds the example's data files, in place of downloading them.",
)
def command(folder: Path, example: str, data: Path | None) -> None:
    """Start an assignment in DIR."""
    from grader.assignment.examples import start
    from grader.assignment.loading import load

    start(folder, example, data)
    assignment = load(folder)
    click.echo(f"Wrote {folder / 'assignment.toml'}: {len(assignment.marked)} items.")
    click.echo(f"Edit it, then run: grader answer {folder} -o answer")
