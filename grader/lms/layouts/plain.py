"""One folder, archive or file a student, named by their id."""

import re

from grader.lms.download import Entry
from grader.model.people import Part, Student, Submission

_ARCHIVE = r"\.(zip|tar|tgz|7z|rar|(tar\.)?(gz|bz2|xz))"
_EXTENSION = re.compile(rf"(?<=.)({_ARCHIVE}|\.[a-z][a-z0-9]{{0,5}})$", re.IGNORECASE)
_WHOLE_HAND_IN = re.compile(rf"({_ARCHIVE}|\.pdf|\.docx?|\.odt)$", re.IGNORECASE)


def looks_whole(entry: Entry) -> bool:
    """Whether an entry is more likely a hand-in than one file of a hand-in."""
    return entry.is_folder or bool(_WHOLE_HAND_IN.search(entry.base))


def submission(entry: Entry) -> Submission:
    name = entry.base if entry.is_folder else _EXTENSION.sub("", entry.base)
    part = Part(entry.name, "" if entry.is_folder else entry.base)
    return Submission(Student(name, ids={"folder": name}), parts=(part,), listed_as=name)
