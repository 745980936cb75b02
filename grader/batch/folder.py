"""The output folder: its layout, its lock, and whether it is safe to use."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from grader.model.errors import GraderError
from grader.store.database import FILE_NAME

RESULTS = "results.json"
GRADES = "grades.csv"
FEEDBACK = "feedback"
PAGES = ".grader-pages"  # Word reports as they were laid out, which takes too long to do in review
LOCK = ".grader-lock"
LOCK_WAIT = 3.0  # seconds, in which the workers of a killed run notice and go
SCRATCH = ".grader-work"  # on the same disk as the rest, so that finished files move in one step


def check_apart(out: Path, submissions: Path) -> None:
    """Hand-ins are never changed, and what grader writes is never marked."""
    out, submissions = out.resolve(), submissions.resolve()
    if out.exists() and not out.is_dir():
        raise GraderError(f"{out} is a file. Give a folder for the output.")
    if any(submissions.is_relative_to(out / own) for own in (FEEDBACK, SCRATCH)):
        raise GraderError(f"{submissions} is where grader writes. Choose another output folder.")
    if out.is_relative_to(submissions):
        ours = (out / FILE_NAME).exists() or all(each.name == LOCK for each in out.glob("*"))
        if out.parent != submissions or not ours:
            raise GraderError(
                f"{out} is among the hand-ins in {submissions}. Choose an output folder outside it."
            )


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """One run at a time. The system frees the lock however the run ends."""
    out.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(out / LOCK).acquire(timeout=LOCK_WAIT)
    except Timeout:
        raise GraderError(f"Another run is writing to {out}. Wait until it ends.") from None
    with held:
        _sweep(out)
        try:
            yield
        finally:
            _sweep(out)


def pages_of(out: Path, student: str) -> Path:
    return out / PAGES / f"{student}.pdf"


def has_feedback(out: Path, names: Iterable[str]) -> bool:
    return all((out / FEEDBACK / name).is_file() for name in names)


def remove_feedback(out: Path, names: Iterable[str]) -> None:
    for name in names:
        (out / FEEDBACK / name).unlink(missing_ok=True)


def _sweep(out: Path) -> None:
    shutil.rmtree(out / SCRATCH, ignore_errors=True)


def content_digest(path: Path) -> str:
    """Empty if there is no such file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
