"""A Gradescope autograder: the zip that the instructor uploads."""

import io
import tempfile
import zipfile
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path

import tomlkit

from grader import __version__
from grader.assignment.loading import Assignment
from grader.assignment.source import FILE_NAME, read_values
from grader.render.output import write_atomically
from grader.render.pages import render
from grader.student.kit import hints_before_marking

_PACKAGES = ("grader", "grader_reference", "grader_templates")
_WHEEL = "Wheel-Version: 1.0\nGenerator: grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_autograder(assignment: Assignment, out: Path, id_from: str) -> None:
    """`id_from` is the key in Gradescope's metadata that gives a student's id."""
    wheel = f"grader-{__version__}-py3-none-any.whl"
    scripts = {
        name: render(None, f"gradescope_{Path(name).stem}.txt", wheel=wheel, id_from=id_from)
        for name in ("setup.sh", "run_autograder")
    }
    contents = {wheel: _own_wheel(wheel), "constraints.txt": _pins(), **dict(_folder(assignment))}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in {**scripts, **contents}.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode is ignored
            entry.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_atomically(out, packed.getvalue())


def _folder(assignment: Assignment) -> Iterator[tuple[str, str | bytes]]:
    """The whole assignment but the deadline, which Gradescope applies and which names students."""
    values, folder = read_values(assignment.folder), assignment.folder
    values.pop("deadline", None)
    values["hints"] = hints_before_marking(assignment).value
    for name, dataset in values["datasets"].items():
        for key in ("file", "columns"):
            if isinstance(source := dataset.get(key), str):
                dataset[key] = f"data/{name}/{Path(source).name}"
                yield f"assignment/{dataset[key]}", (folder / source).read_bytes()
    yield f"assignment/{FILE_NAME}", tomlkit.dumps(values)
    for path in (folder / "wording.toml", *folder.glob("kinds/*.py")):
        if path.is_file():
            yield f"assignment/{path.relative_to(folder).as_posix()}", path.read_bytes()


def _own_wheel(name: str) -> bytes:
    """This very copy of grader, which may have been installed without its source tree."""
    from wheel.wheelfile import WheelFile

    installed = metadata.distribution("grader")
    with tempfile.TemporaryDirectory() as scratch:
        with WheelFile(Path(scratch, name), "w") as wheel:
            for package in _PACKAGES:
                home = Path(str(resources.files(package)))
                for path in sorted(home.rglob("*")):
                    if path.is_file() and "__pycache__" not in path.parts:
                        wheel.writestr(path.relative_to(home.parent).as_posix(), path.read_bytes())
            for part in ("METADATA", "entry_points.txt"):
                wheel.writestr(f"{wheel.dist_info_path}/{part}", installed.read_text(part) or "")
            wheel.writestr(f"{wheel.dist_info_path}/WHEEL", _WHEEL)
        return Path(scratch, name).read_bytes()


def _pins() -> str:
    """The libraries that marks depend on, so that Gradescope marks as the instructor does."""
    libraries = ("numpy", "pandas", "scipy", "scikit-learn", "pyarrow", "pypdfium2")
    return "".join(f"{name}=={metadata.version(name)}\n" for name in libraries)
