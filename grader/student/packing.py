"""The zip to hand in."""

import io
import zipfile
from pathlib import Path

from grader.model.errors import GraderError
from grader.model.findings import Result
from grader.model.handin import HandIn
from grader.readers.handins import open_hand_in
from grader.render.output import write_atomically
from grader.student.report_files import PARAGRAPHS
from grader.student.session import Session


def pack(session: Session, hand_in: HandIn, out: Path) -> tuple[list[str], Result]:
    """The names that went in, and the result of checking the zip itself."""
    if lost := next((problem for problem in hand_in.problems), None):
        raise GraderError(f"{lost.path} cannot be packed: {lost.cause}. Mend or remove it.")
    has_report = any(file.suffix == ".pdf" for file in hand_in.files)
    files = [
        file
        for file in hand_in.files
        if not session.evaluator.is_blank(file) and not (has_report and file.path == PARAGRAPHS)
    ]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.path, file.data)
    write_atomically(out, packed.getvalue())
    return [file.path for file in files], session.check(open_hand_in(out, hand_in.id))
