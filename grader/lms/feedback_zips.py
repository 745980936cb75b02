"""Feedback files, named so that Moodle or Canvas gives each to its own student and no other."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from grader.lms.layouts import canvas
from grader.model.people import Intake, Student, Submission


@dataclass
class Addresses:
    """`names` maps a name in the zip to the id of the submission whose feedback it holds."""

    names: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def by_hand(self, one: Submission, why: str) -> None:
        self.notices.append(f"Send {one.student.label} their feedback by hand: {why}.")


def for_moodle(intake: Intake) -> Addresses:
    # Some versions read a group's number as a participant's, so it must be nobody else's.
    owners = defaultdict(set)
    for one in intake.submissions:
        for student in (one.student, *one.student.members):
            owners[student.ids.get("moodle")].add(one.id)
    for student in intake.absent:
        owners[student.ids.get("moodle")].add("")
    found = Addresses()
    for one in intake.submissions:
        own = one.student
        students = [own] if one.layout == "moodle" or not own.members else own.members
        for student in students:
            number = student.ids.get("moodle")
            if not number:
                found.by_hand(one, "Moodle gives no number to address it to")
            elif owners[number] != {one.id}:
                found.by_hand(one, f"the number {number} is also someone else's")
            else:
                folder = f"{_plain(student, ' ')}_{number}_assignsubmission_file_"
                found.names[f"{folder}/feedback.pdf"] = one.id
    return found


def for_canvas(intake: Intake) -> Addresses:
    """Canvas shows the feedback under the name of the student's file that it is addressed to."""
    found = Addresses()
    for one in intake.submissions:
        parsed = (canvas.parse(PurePosixPath(part.name).name) for part in one.parts)
        uploads = [match for match in parsed if match and match["attachment"]]
        if one.layout != "canvas" or not uploads:
            found.by_hand(one, "Canvas takes a file only in reply to an uploaded one")
            continue
        upload = max(uploads, key=lambda match: _suitability(match["file"].lower()))
        suffix = PurePosixPath(upload["file"]).suffix.lower()
        if suffix not in (".pdf", ".zip"):
            found.notices.append(
                f'Canvas will call the feedback for {one.student.label} "{upload["file"]}": '
                "tell them to rename it to .pdf."
            )
        # The first two all-digit parts are the address, so the name must not be one.
        name = f"for{_plain(one.student, '').lower()}" if "canvas" in one.student.ids else "anon"
        file = "feedback.zip" if suffix == ".zip" else "feedback.pdf"
        found.names[f"{name}_{upload['user']}_{upload['attachment']}_{file}"] = one.id
    return found


def _suitability(name: str) -> tuple[bool, ...]:
    return name.endswith(".pdf"), name.endswith(".zip"), "report" in name


def _plain(student: Student, joint: str) -> str:
    """Both importers split a name at its underscores."""
    return joint.join(re.findall(r"[^\W_]+", student.name))[:60].strip() or "Participant"


def write_zip(path: Path, files: Mapping[str, Path]) -> None:
    """One PDF at a time, since a class's feedback may not fit in memory."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
            for name, pdf in files.items():
                if name.endswith(".zip"):
                    archive.writestr(name, _zipped(pdf))
                else:
                    archive.write(pdf, name)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _zipped(pdf: Path) -> bytes:
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w", strict_timestamps=False) as archive:
        archive.write(pdf, "feedback.pdf")
    return inner.getvalue()
