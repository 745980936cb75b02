"""`grader kit`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--out",
    required=True,
    metavar="KIT",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new folder for the kit.",
)
@click.option("--student", metavar="ID", help="Whose kit this is, where each has their own data.")
@click.option(
    "--ids",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="In place of --student: write KIT/<id> for each id in this file, one a line.",
)
def command(folder: Path, out: Path, student: str | None, ids: Path | None) -> None:
    """Write what students get: the brief, the data, empty answer tables and the public checks."""
    from grader.assignment.loading import load
    from grader.model.errors import GraderError
    from grader.readers.tables.text import to_text
    from grader.student.kit import hints_before_marking, write_kit

    assignment = load(folder)
    if ids:
        students = list(
            dict.fromkeys(filter(None, map(str.strip, to_text(ids.read_bytes()).splitlines())))
        )
        if bad := next(
            (each for each in students if Path(each).name != each or each == ".."), None
        ):
            raise GraderError(f"{ids}: {bad!r} cannot be the name of a folder.")
        for each in students:
            write_kit(assignment.for_student(each), out / each)
        click.echo(f"Wrote {len(students)} kits in {out}. Give each student only their own.")
    else:
        write_kit(assignment.for_student(student) if student else assignment, out)
        click.echo(f"Wrote {out}. Students start with its README.md.")
    hidden = list(dict.fromkeys(item.step.id for item in assignment.marked if item.step.hidden))
    click.echo(
        f"Hints: {hints_before_marking(assignment)}. Hidden: {', '.join(hidden) or 'nothing'}."
    )
    click.echo("Anyone with the kit can recompute its steps with `grader answer`.")
