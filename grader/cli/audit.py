"""`grader audit`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Mark synthetic honest and mistaken students, and report what cannot be told apart.

    The exit status is 1 if there is a problem that would give wrong marks.
    """
    from grader.assignment.loading import load
    from grader.engine.audit import audit
    from grader.engine.evaluator import Evaluator

    evaluator = Evaluator(load(folder))
    click.echo("Trying every convention and known mistake...", err=True)
    counts = {True: 0, False: 0}
    for concern in audit(evaluator):
        counts[concern.serious] += 1
        label = click.style("problem", fg="red", bold=True) if concern.serious else "note"
        click.echo(f"{label}  {concern.about}: {concern.text}")
    click.echo(f"Problems: {counts[True]}. Notes: {counts[False]}.")
    if counts[True]:
        raise click.exceptions.Exit(1)
