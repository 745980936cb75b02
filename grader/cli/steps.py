"""`grader steps`."""

import json
from pathlib import Path

import click


@click.command()
@click.argument("kinds", metavar="[KIND]...", nargs=-1)
@click.option(
    "--assignment",
    "folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Include this assignment's own kinds.",
)
@click.option("--markdown", is_flag=True, help="Print the whole reference, as in the docs.")
@click.option("--schema", is_flag=True, help="Print the JSON Schema of assignment.toml.")
def command(kinds: tuple[str, ...], folder: Path | None, markdown: bool, schema: bool) -> None:
    """List the step kinds with their parameters, or describe each KIND in full."""
    from rich.console import Console
    from rich.markdown import Markdown

    from grader.assignment import catalogue
    from grader.assignment.complaints import suggestion
    from grader.model.errors import GraderError
    from grader.steps.base import Step

    known = catalogue.all_kinds(folder)
    if schema:
        click.echo(json.dumps(catalogue.json_schema(folder), indent=1))
    elif markdown:
        click.echo(catalogue.reference_as_markdown(), nl=False)
    elif kinds:
        for name in kinds:
            if name not in known:
                raise GraderError(f'There is no kind "{name}". {suggestion(name, known)}')
            Console().print(Markdown(catalogue.kind_as_markdown(name, known[name])))
    else:
        for name, kind in known.items():
            own = [
                f.alias or key
                for key, f in kind.model_fields.items()
                if key not in Step.model_fields
            ]
            click.echo(f"{click.style(name, bold=True)}: {catalogue.summary(kind)}")
            if own:
                click.echo(f"    {', '.join(own)}")
        click.echo("\n`grader steps KIND` gives a kind's parameters, conventions and mistakes.")
