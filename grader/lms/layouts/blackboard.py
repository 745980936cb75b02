"""`<title>_<username>_attempt_<time>_<file>`, with a receipt, `<the same stem>.txt`."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from grader.lms.download import Download, Entry, small_text
from grader.lms.layouts import Sorted
from grader.model.people import Attempts, Part, SetAside, Student, Submission

_NAME = re.compile(
    r"(?P<stem>.+?)_attempt_(?P<stamp>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.DOTALL
)
_WHO = re.compile(r"[^:\n]*: *(?P<name>[^\n]*?)(?: \((?P<username>[^()\n]+)\))?")
_ZONE = re.compile(r"^.*\d:\d\d.* (?!AM$|PM$)([A-Z]{2,5})$", re.MULTILINE)
_FILE = re.compile(r"^[ \t]+Original filename: (.+)\n[ \t]+Filename: (.+)$", re.MULTILINE)
_STOCK = ("There is no student submission text", "There are no student comments")


@dataclass
class _Attempt:
    stamp: str
    files: list[tuple[Entry, str]] = field(default_factory=list)
    receipt: str = ""
    receipt_name: str = ""

    @property
    def who(self) -> tuple[str, str]:
        """The name and username on the receipt's first line, in any language."""
        found = _WHO.fullmatch(self.receipt.partition("\n")[0][:500].strip())
        return (found["name"], found["username"] or "") if found else ("", "")

    @property
    def time(self) -> datetime | None:
        try:
            return datetime.strptime(self.stamp, "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            return None

    @property
    def listed(self) -> dict[str, str]:
        """The student's own name for each stored file. Stored names can be garbled."""
        # A comment can imitate the list, which comes last.
        files = self.receipt.rpartition("\nFiles:")[2]
        return {stored.strip(): own.strip() for own, stored in _FILE.findall(files)}

    @property
    def parts(self) -> list[Part]:
        listed = self.listed
        return [Part(entry.name, listed.get(entry.base, name)) for entry, name in self.files]

    @property
    def lost(self) -> list[str]:
        listed, here = self.listed, {entry.base for entry, _ in self.files}
        if len(here) >= len(listed):
            return []
        return [own for stored, own in listed.items() if stored not in here]

    @property
    def has_typed_text(self) -> bool:
        return "Submission Field:" in self.receipt and not all(s in self.receipt for s in _STOCK)


def recognises(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if _NAME.fullmatch(entry.base)]


def sort(download: Download, entries: Sequence[Entry], attempts: Attempts) -> Sorted:
    by_stem: dict[str, dict[str, _Attempt]] = defaultdict(dict)
    for entry in entries:
        if found := _NAME.fullmatch(entry.base):
            attempt = by_stem[found["stem"]].setdefault(found["stamp"], _Attempt(found["stamp"]))
            if found["file"]:
                attempt.files.append((entry, found["file"]))
            else:
                attempt.receipt = small_text(download, entry.name).replace("\r\n", "\n")
                attempt.receipt_name = entry.name
    title = _title(by_stem)
    result = Sorted()
    for stem, own in by_stem.items():
        history = [own[stamp] for stamp in sorted(own)]
        username = _username(stem, history) or stem.removeprefix(title)
        _add(result, username, history, attempts)
    return result


def _username(stem: str, history: Collection[_Attempt]) -> str:
    return next((a.who[1] for a in history if a.who[1] and stem.endswith(f"_{a.who[1]}")), "")


def _title(by_stem: dict[str, dict[str, _Attempt]]) -> str:
    """Titles and usernames can both hold underscores, so a receipt is the better evidence."""
    for stem, own in by_stem.items():
        if username := _username(stem, own.values()):
            return stem.removesuffix(username)
    shared = os.path.commonprefix(list(by_stem))  # noqa: RUF071  (these are not paths)
    return shared[: shared.rfind("_") + 1]


def _add(result: Sorted, username: str, history: list[_Attempt], attempts: Attempts) -> None:
    # An attempt that is only a comment does not replace one with work in it.
    candidates = [attempt for attempt in history if attempt.files or attempt.lost] or history
    used = {"last": candidates[-1:], "first": candidates[:1], "all": candidates}[attempts]
    chosen = used[-1]
    number = history.index(chosen) + 1
    parts: list[Part] = []
    for attempt in used:
        newer = {part.path for part in attempt.parts}
        parts = [part for part in parts if part.path not in newer] + attempt.parts
    paths = {part.path for part in parts}
    for attempt in history:
        for part in attempt.parts:
            if part not in parts:
                reason = f"attempt {number} of {len(history)} is marked instead"
                if part.path not in paths:
                    reason += ", and has no file of this name (--attempts all would use it)"
                result.set_aside.append(SetAside(part.name, reason))
        if attempt.has_typed_text:
            reason = "the receipt holds text that the student typed: read it"
            result.set_aside.append(SetAside(attempt.receipt_name, reason))
    zone = _ZONE.search(chosen.receipt[:1000].partition("\n\n")[0])
    result.submissions.append(
        Submission(
            Student(username, chosen.who[0], {"username": username}),
            parts=tuple(parts),
            layout="blackboard",
            listed_as=chosen.who[0],
            attempt=number,
            attempts=len(history),
            time=chosen.time,
            zone=zone[1] if zone else "",
            lost=tuple(name for attempt in used for name in attempt.lost if name not in paths),
        )
    )
