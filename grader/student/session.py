"""Open a kit or an assignment to check work against it."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

import platformdirs

from grader.assignment.loading import load
from grader.engine.evaluator import Evaluator
from grader.model.errors import GraderError
from grader.model.findings import Result
from grader.model.handin import HandIn
from grader.readers.handins import open_hand_in
from grader.render.output import write_atomically
from grader.render.wording import Wording
from grader.store.codec import digest, from_json, to_json


class Session:
    """Results from here have passed the hint level, so they can be shown or stored anywhere."""

    def __init__(self, folder: Path, *, run_code: bool = False, student: str | None = None) -> None:
        self.assignment = load(folder, run_code=run_code)
        self.wording = Wording(self.assignment)
        self.student = student or self.assignment.student

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.assignment)

    def open(self, work: Path) -> HandIn:
        if not work.exists():
            raise GraderError(f"There is no {work}: give the folder, archive or file to check.")
        if work.resolve() == self.assignment.folder.resolve():
            raise GraderError(f"{work} is the kit itself: give the folder with your answers.")
        return open_hand_in(work, self.student)

    def check(self, hand_in: HandIn) -> Result:
        return self.wording.visible(self.evaluator.mark(hand_in))

    def recheck(self, hand_in: HandIn) -> Result:
        """As `check`, but the last result is kept, and reused if nothing has changed."""
        files = [(file.path, file.digest) for file in hand_in.files]
        key = digest(self.assignment.fingerprint, hand_in.id, files, hand_in.problems)
        name = digest(str(self.assignment.folder.resolve()))
        kept = platformdirs.user_cache_path("grader") / "checks" / name
        with suppress(OSError, ValueError):
            stored_key, _, stored = kept.read_text("utf-8").partition("\n")
            if stored_key == key:
                return from_json(Result, stored)
        result = self.check(hand_in)
        with suppress(OSError):
            kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(kept, f"{key}\n{to_json(result)}")
        return result
