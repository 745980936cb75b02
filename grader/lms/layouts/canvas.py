"""`<name>[_LATE]_<user id>_<attachment id>_<file>`, with `anon_<id>` for anonymous marking."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from grader.lms.download import Download, Entry
from grader.lms.layouts import Sorted
from grader.model.people import Attempts, Part, Student, Submission

_FILE = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(r"(?P<name>)(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]+)" + _FILE)
_NAMED = re.compile(r"(?P<name>[^\sA-Z.,-]*?)(?P<late>_LATE|_late)?_(?P<user>[1-9]\d*)" + _FILE)
# In `team_1_5512_908811_a.csv`, so small a number belongs to the group's name.
_NUMBERED = re.compile(
    r"(?P<name>[^\W\dA-Z]+_\d{1,2})(?P<late>_LATE)?_(?P<user>[1-9]\d{2,})(?=_\d{4})" + _FILE
)
# What Canvas adds to a name that the student has uploaded before, in any assignment.
_REPEAT = re.compile(r"(?<=.)-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)+$)")


def parse(name: str) -> re.Match[str] | None:
    return _ANONYMOUS.fullmatch(name) or _NUMBERED.fullmatch(name) or _NAMED.fullmatch(name)


def recognises(entries: Sequence[Entry]) -> list[Entry]:
    """Names such as `smith_2024_1_report.pdf` fit the pattern too, so the ids must act as ids."""
    found = {entry: match for entry in entries if (match := parse(entry.base))}
    files = [match for entry, match in found.items() if not entry.is_folder]
    users = {match["user"] for match in files}
    uploads = [match for match in files if match["attachment"]]
    if (
        2 * len(found) <= len(entries)
        or not files
        or len({(match["user"], match["name"]) for match in files}) > len(users)
        or len({(match["user"], match["file"]) for match in uploads}) < len(uploads)
        or len({(match["user"], match["attachment"]) for match in uploads})
        > len({match["attachment"] for match in uploads})
    ):
        return []
    return list(found)


def sort(download: Download, entries: Sequence[Entry], attempts: Attempts) -> Sorted:
    by_user = defaultdict(list)
    for entry in entries:
        if match := parse(entry.base):
            by_user[match["name"], match["user"]].append((entry, match))
    result = Sorted()
    for (name, user), own in by_user.items():
        paths = _as_uploaded([match["file"] or match["typed"] for _, match in own])
        anonymous = own[0][1].re is _ANONYMOUS
        result.submissions.append(
            Submission(
                Student(user, name, {} if anonymous else {"canvas": user}),
                parts=tuple(Part(e.name, path) for (e, _), path in zip(own, paths, strict=True)),
                layout="canvas",
                listed_as=name,
                late=any(match["late"] for _, match in own),
            )
        )
    return result


def _as_uploaded(names: list[str]) -> list[str]:
    """Undo the renaming of repeats, unless the number is what tells two files apart."""
    bare = [_REPEAT.sub("", name, count=1) for name in names]
    uses = Counter(bare)
    return [short if uses[short] == 1 else name for name, short in zip(names, bare, strict=True)]
