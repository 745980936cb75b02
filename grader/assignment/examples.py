"""Start an assignment from a bundled one."""

import shutil
import tempfile
from importlib.resources import as_file, files
from pathlib import Path

from grader.assignment.complaints import suggestion
from grader.assignment.downloads import copy_from
from grader.assignment.loading import parse
from grader.assignment.source import FILE_NAME, read_values
from grader.model.errors import GraderError

_BUNDLED = files("grader_templates") / "assignments"


def example_names() -> list[str]:
    return sorted(entry.name for entry in _BUNDLED.iterdir() if (entry / FILE_NAME).is_file())


def start(folder: Path, example: str, data: Path | None = None) -> None:
    """Copy an example to `folder`, with its data files from `data` if that is given."""
    if example not in (names := example_names()):
        raise GraderError(f'There is no example "{example}". {suggestion(example, names)}')
    with tempfile.TemporaryDirectory() as scratch, as_file(_BUNDLED / example) as source:
        # Staged, so that a failure leaves nothing in the way of a second try.
        staged = shutil.copytree(source, Path(scratch, example), copy_function=shutil.copyfile)
        if data is not None:
            copy_from(data, staged, parse(read_values(staged)).datasets.values())
        for path in filter(Path.is_file, staged.rglob("*")):
            target = folder / path.relative_to(staged)
            if target.exists() and target.read_bytes() != path.read_bytes():
                raise GraderError(f"{target} already exists. Choose another folder.")
        shutil.copytree(staged, folder, dirs_exist_ok=True)
