"""Read `assignment.toml` as plain values. This module imports nothing heavy."""

import tomllib
from pathlib import Path
from typing import Any

from grader.model.errors import GraderError

FILE_NAME = "assignment.toml"


def read_values(folder: Path) -> dict[str, Any]:
    path = folder / FILE_NAME
    if not path.is_file():
        raise GraderError(
            f"{folder} has no {FILE_NAME}. Give the folder of an assignment or a kit first, "
            "or start one with `grader new`."
        )
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise GraderError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise GraderError(f"{path} is not valid TOML: {error}") from None
