"""Whose Python may be run. A kit could pose as any folder, so the folder's word is not enough."""

import hashlib
from contextlib import suppress
from pathlib import Path

import platformdirs

from grader.model.errors import GraderError


def permit_code(folder: Path, *, is_kit: bool, run_code: bool | None) -> None:
    if not (paths := sorted(folder.glob("kinds/*.py"))):
        return
    digest = hashlib.sha256(repr([(path.name, path.read_bytes()) for path in paths]).encode())
    record = platformdirs.user_cache_path("grader") / "trusted" / digest.hexdigest()
    if not run_code and (is_kit or (run_code is False and not record.exists())):
        raise GraderError(
            f"{folder / 'kinds'} holds Python that grader would run. "
            "If you trust where it came from, add --run-code (run_code=True in Python)."
        )
    with suppress(OSError):  # a read-only home only means being asked again
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch()
