"""Find step kinds: the built-in ones, and those in an assignment's `kinds` folder."""

import importlib
import importlib.util
import inspect
import pkgutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.model.errors import GraderError
from grader.steps import kinds
from grader.steps.base import Step


def kind_names(folder: Path | None = None) -> list[str]:
    own = [path.stem for path in folder.glob("kinds/*.py")] if folder else []
    built_in = [module.name for module in pkgutil.iter_modules(kinds.__path__)]
    return sorted({name for name in (*built_in, *own) if not name.startswith("_")})


def load_kind(name: str, folder: Path | None = None) -> type[Step[Any, Any]]:
    """The kind of that name. One in `folder` is run as Python, and replaces a built-in one."""
    path = folder / "kinds" / f"{name}.py" if folder else None
    module = (
        _run(path)
        if path and path.is_file()
        else importlib.import_module(f"{kinds.__name__}.{name}")
    )
    defined = [
        found
        for _, found in inspect.getmembers(module, inspect.isclass)
        if issubclass(found, Step) and found.__module__ == module.__name__
        if "[" not in found.__name__  # pydantic leaves specialised generics in the module
    ]
    if len(defined) != 1:
        raise GraderError(f"{module.__file__} should define one step class, not {len(defined)}.")
    return defined[0]


def _run(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"assignment_kind_{path.stem}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        # From the source, since cached bytecode can outlive an edit within the same second.
        exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    except Exception as error:
        raise GraderError(f"{path} does not run: {type(error).__name__}: {error}") from error
    return module
