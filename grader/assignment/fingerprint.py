"""A digest of all that a mark depends on but the hand-in: assignment, data and grader itself."""

import json
import shutil
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import xxhash

from grader.assignment.source import read_values

_PACKAGES = ("grader", "grader_reference", "grader_templates")
_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn", "pypdfium2")
_PROGRAMS = ("soffice", "tesseract")  # installing one changes what can be read


def fingerprint(folder: Path) -> str:
    values = read_values(folder)
    values.pop("deadline", None)  # penalties are applied to totals, after marking
    paths = [folder / "wording.toml", *folder.glob("kinds/*.py"), *folder.glob("templates/**/*")]
    datasets = values.get("datasets")
    for dataset in datasets.values() if isinstance(datasets, dict) else ():
        named = (dataset.get("file"), dataset.get("columns")) if isinstance(dataset, dict) else ()
        paths += [folder / name for name in named if isinstance(name, str)]
    settings = json.dumps(values, default=str)
    return xxhash.xxh3_128_hexdigest(f"{settings}{_of_files(paths)}{_of_program()}".encode())


def _of_files(paths: Iterable[Path]) -> str:
    digest = xxhash.xxh3_128()
    for path in sorted(paths):
        if path.is_file():
            digest.update(path.name.encode(errors="replace") + b"\0" + path.read_bytes() + b"\0")
    return digest.hexdigest()


@cache
def _of_program() -> str:
    own = [p for name in _PACKAGES for p in _home(name).rglob("*") if "__pycache__" not in p.parts]
    # Installing another version of a library gives its files a new time.
    libraries = [(_home(name) / "__init__.py").stat().st_mtime_ns for name in _LIBRARIES]
    return f"{_of_files(own)}{libraries}{[bool(shutil.which(name)) for name in _PROGRAMS]}"


def _home(package: str) -> Path:
    found = find_spec(package)
    assert found is not None and found.origin is not None
    return Path(found.origin).parent
