"""`<name>_<participant or group number>_assignsubmission_<plugin>[_<file>]`, flat or in folders."""

import re
from collections import defaultdict
from collections.abc import Sequence

from grader.lms.download import Download, Entry
from grader.lms.layouts import Sorted
from grader.model.people import Attempts, Part, Student, Submission

# The default group has no number. Moodle keeps underscores out of the name, but sites add logins.
_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>\d+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?", re.DOTALL
)


def recognises(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if _NAME.fullmatch(entry.base)]


def sort(download: Download, entries: Sequence[Entry], attempts: Attempts) -> Sorted:
    parts = defaultdict(list)
    for entry in entries:
        if found := _NAME.fullmatch(entry.base):
            path = found["file"] or ("" if entry.is_folder else entry.base)
            parts[found["name"], found["number"]].append(Part(entry.name, path))
    return Sorted(
        [
            Submission(
                Student(number or name, name, {"moodle": number} if number else {}),
                parts=tuple(own),
                layout="moodle",
                listed_as=name,
            )
            for (name, number), own in parts.items()
        ]
    )
