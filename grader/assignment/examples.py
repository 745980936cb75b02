"""Start an assignment's folder, from a bundled example or from a table."""

from collections.abc import Iterator, Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from tomllib import loads

from grader.assignment.complaints import suggestion
from grader.assignment.downloads import taken_from
from grader.assignment.loading import parse
from grader.assignment.source import FILE_NAME
from grader.model.errors import GraderError

SCHEMA = "assignment.schema.json"

_TEMPLATES = files("grader_templates")
_BUNDLED = _TEMPLATES / "assignments"


def example_names() -> list[str]:
    return sorted(entry.name for entry in _BUNDLED.iterdir() if (entry / FILE_NAME).is_file())


def start(folder: Path, example: str, data: Path | None = None) -> None:
    """Copy an example to `folder`, with its data files from the folder `data` if that is given."""
    if example not in (names := example_names()):
        raise GraderError(f'There is no example "{example}". {suggestion(example, names)}')
    contents = dict(_files_in(_BUNDLED / example))
    if data is not None:
        datasets = parse(loads(contents[FILE_NAME].decode())).datasets.values()
        contents |= taken_from(data, [d for d in datasets if d.file not in contents])
    _create(folder, contents)


def start_from_table(folder: Path, table: Path, target: str | None = None) -> list[str]:
    """Draft an assignment on a table. Returns the guesses that were made."""
    from grader.assignment.drafting import draft

    text, guesses = draft((_BUNDLED / "starter" / FILE_NAME).read_text("utf-8"), table, target)
    _create(folder, {FILE_NAME: text.encode(), f"data/{table.name}": table.read_bytes()})
    return guesses


def _files_in(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_file():
            yield prefix + entry.name, entry.read_bytes()
        elif entry.name != "__pycache__":
            yield from _files_in(entry, f"{prefix}{entry.name}/")


def _create(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Nothing is written if that would replace something different."""
    # Editors that know TOML read this first line, then complete and check the keys.
    linked = f"#:schema ./{SCHEMA}\n".encode() + contents[FILE_NAME]
    contents = {**contents, FILE_NAME: linked}
    for name, data in contents.items():
        if (folder / name).exists() and (folder / name).read_bytes() != data:
            raise GraderError(f"{folder / name} already exists. Choose another folder.")
    for name, data in {**contents, SCHEMA: (_TEMPLATES / SCHEMA).read_bytes()}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
