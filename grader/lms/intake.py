"""Who handed in what: a folder of hand-ins or an LMS download, as a list of submissions."""

import hashlib
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from grader.lms.download import Download, Entry, files_of, fingerprint, open_download
from grader.lms.layouts import Sorted, blackboard, canvas, moodle, plain
from grader.model.errors import GraderError, Unreadable
from grader.model.people import Attempts, Intake, Layout, SetAside, Submission
from grader.readers.archives import is_litter

if TYPE_CHECKING:  # it imports pandas, which listing a class does not need
    from grader.model.handin import HandIn

_SYSTEMS = {"moodle": moodle, "blackboard": blackboard, "canvas": canvas}
_UNSAFE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffd]|^[. ]|[. ]$'
    r"|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))",  # names that Windows keeps for devices
    re.IGNORECASE,
)
_ID_BYTES = 120
_WRAPPERS = 4


def read_class(
    path: Path,
    roster: Path | None = None,
    *,
    attempts: Attempts = "last",
    layout: Layout | None = None,
    ignore: Iterable[Path] = (),
) -> Intake:
    """List a class without reading its work. `ignore` names what is in the folder but not work."""
    ours = {one.resolve() for one in (*ignore, *([roster] if roster else []))}
    set_aside: list[SetAside] = []
    download, entries = _top_level(open_download(path.resolve()), ours, set_aside)
    layout = layout or _layout(entries)
    found = Sorted()
    if layout != "plain":
        known = _SYSTEMS[layout].recognises(entries)
        if not known:
            raise GraderError(f"nothing in {path} is named as in a {layout.title()} download")
        found = _SYSTEMS[layout].sort(download, known, attempts)
        entries = sorted(set(entries) - set(known), key=lambda entry: entry.name)
    notices = []
    for entry in entries:
        if layout != "plain" and _is_a_download(download, entry):
            set_aside.append(SetAside(entry.name, "a whole download, beside the unpacked one"))
        elif layout == "plain" or plain.looks_whole(entry):
            found.submissions.append(plain.submission(entry))
            if layout != "plain":
                notices.append(f"{entry.base} is not from {layout.title()}, but is marked too.")
        else:
            set_aside.append(SetAside(entry.name, f"{layout.title()} gives it to no student"))
    if not found.submissions:
        raise GraderError(f"{path} holds no hand-ins")
    submissions = [
        replace(
            one, source=str(download.path), fingerprint=fingerprint(download, one.parts, one.lost)
        )
        for one in _with_unique_ids(found.submissions, notices)
    ]
    intake = Intake(layout, tuple(submissions), (), (*set_aside, *found.set_aside), tuple(notices))
    if roster is None:
        return intake
    from grader.lms.enrolment import enrol
    from grader.lms.roster import read_roster

    return enrol(intake, read_roster(roster))


def open_submission(submission: Submission) -> "HandIn":
    """Read one student's files, and nobody else's."""
    from grader.model.handin import HandIn, Problem
    from grader.readers.handins import gather_entries, open_hand_in

    download, parts = open_download(Path(submission.source)), submission.parts
    if submission.layout == "plain" and download.path.is_dir():
        return open_hand_in(download.path / parts[0].name, submission.id)
    try:
        hand_in = gather_entries(submission.id, files_of(download, parts))
    except Unreadable as error:
        hand_in = HandIn(submission.id, (), (Problem(submission.id, str(error), container=True),))
    if submission.layout == "plain" and parts[0].path:  # name its files as if it were on disk
        inside = f"{parts[0].path}/"
        files = tuple(replace(f, path=f.path.removeprefix(inside)) for f in hand_in.files)
        return replace(hand_in, files=files)
    cause = "the LMS lists it, but it is not in the download"
    lost = tuple(Problem(name, cause, container=True) for name in submission.lost)
    return replace(hand_in, problems=hand_in.problems + lost)


def _top_level(
    download: Download, ours: set[Path], set_aside: list[SetAside]
) -> tuple[Download, list[Entry]]:
    """The level that has the students on it, inside any folder or zip that only wraps them."""

    def work(download: Download, folder: str, aside: list[SetAside]) -> list[Entry]:
        kept = []
        for entry in download.entries(folder):
            if is_litter(entry.base):
                aside.append(SetAside(entry.name, "a hidden or system file"))
            elif download.path / entry.name in ours:
                aside.append(SetAside(entry.name, "given to grader, and not a hand-in"))
            else:
                kept.append(entry)
        return kept

    entries = work(download, "", set_aside)
    for _ in range(_WRAPPERS):
        if len(entries) != 1 or _layout(entries) != "plain":
            break
        [only], inner, aside = entries, download, list[SetAside]()
        try:
            if only.is_folder:
                below = work(download, only.name, aside)
            elif only.base.endswith(".zip") and zipfile.is_zipfile(download.path / only.name):
                inner = open_download(download.path / only.name)
                below = work(inner, "", aside)
            else:
                break
        except (OSError, GraderError):
            break  # one unreadable hand-in, which gets its own result
        if _layout(below) == "plain" and not _wraps_a_class(download, only, below):
            break
        download, entries = inner, below
        set_aside += aside
    return download, entries


def _is_a_download(download: Download, entry: Entry) -> bool:
    try:
        if entry.is_folder:
            return _layout(download.entries(entry.name)) != "plain"
        return _layout(open_download(download.path / entry.name).entries()) != "plain"
    except (OSError, GraderError):
        return False


def _wraps_a_class(download: Download, only: Entry, below: Sequence[Entry]) -> bool:
    """Zipping a class's folder puts that folder in the zip. On disk, it is a class of one."""
    if download.path.is_dir():
        return False
    whole = sum(map(plain.looks_whole, below))
    return bool(below) and (only.base == download.path.stem or 2 * whole > len(below))


def _layout(entries: Sequence[Entry]) -> Layout:
    layouts: tuple[Layout, ...] = ("moodle", "blackboard", "canvas")
    counts = {layout: len(_SYSTEMS[layout].recognises(entries)) for layout in layouts}
    best = max(layouts, key=counts.__getitem__)
    return best if counts[best] else "plain"


def _with_unique_ids(submissions: Sequence[Submission], notices: list[str]) -> list[Submission]:
    """Entries with one id are marked apart: they may be two people's, or two versions."""
    wanted = [_safe(one.id) for one in submissions]
    uses = Counter(name.casefold() for name in wanted)
    taken = {name for name, count in uses.items() if count == 1}
    unique = []
    for one, name in zip(submissions, wanted, strict=True):
        if uses[name.casefold()] > 1:
            entry = one.parts[0].name.rpartition("/")[2] if one.parts else name
            name = _safe(entry if one.layout == "plain" else f"{one.id} {one.listed_as}")
            while name.casefold() in taken or (uses[name.casefold()] > 1 and name != entry):
                name = f"{name}-{_tag(entry)}"
            taken.add(name.casefold())
            notices.append(f"More than one entry has the id {one.id}: {entry} is marked as {name}.")
        unique.append(replace(one, student=replace(one.student, id=name)))
    return unique


def _safe(name: str) -> str:
    safe = _UNSAFE.sub("_", name.encode(errors="replace").decode()) or "_"
    if len(safe.encode()) > _ID_BYTES:
        return f"{safe.encode()[:_ID_BYTES].decode(errors='ignore')}-{_tag(name)}"
    return safe


def _tag(name: str) -> str:
    return hashlib.blake2b(ascii(name).encode(), digest_size=3).hexdigest()
