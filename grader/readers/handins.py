"""Open a hand-in, however it was packed, into a flat list of files held in memory."""

import io
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from grader.model import limits
from grader.model.errors import GraderError, Unreadable
from grader.model.handin import File, HandIn, Problem
from grader.readers import archives
from grader.readers.archives import Entry

# A folder with no more files than this may hold one dataset's work, and be named after it.
_FEW_FILES = 12


def open_hand_in(path: Path, student_id: str | None = None) -> HandIn:
    """Read a folder, an archive or one file. What cannot be read is listed, not raised."""
    if not os.path.exists(path):  # noqa: PTH110  (Path.exists raises if forbidden)
        raise GraderError(f"{path} does not exist: give a folder, an archive or a file")
    name = archives.clean_path(Path(os.path.abspath(path)).name)  # noqa: PTH100  (keeps links)
    unpacker = _Unpacker(name)
    if path.is_dir():
        try:
            unpacker.add_all(archives.folder_entries(path), "", 0)
        except Unreadable as error:
            unpacker.problems.append(Problem(name, str(error), container=True))
        return unpacker.finish(student_id or name)
    unpacker.add(archives.file_entry(path, name), name, 0, is_hand_in=True)
    stem = archives.without_archive_suffix(name)
    if stem == name or [file.path for file in unpacker.files] == [stem]:
        stem = PurePosixPath(stem).stem
    return unpacker.finish(student_id or stem)


def gather_entries(student_id: str, entries: Iterable[Entry]) -> HandIn:
    """Unpack the archives and drop the litter. A file is read only if it is within the limits."""
    unpacker = _Unpacker(student_id)
    try:
        unpacker.add_all(entries, "", 0)
    except Unreadable as error:
        unpacker.problems.append(Problem(student_id, str(error), container=True))
    return unpacker.finish(student_id)


class _Unpacker:
    """Collects files, against one allowance for the whole hand-in."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.files: list[File] = []
        self.problems: list[Problem] = []
        self.size = 0
        self.count = 0

    def add_all(self, entries: Iterable[Entry], prefix: str, depth: int) -> None:
        if isinstance(entries, list):  # the sizes are known, so refuse before unpacking any
            self._check(len(entries), sum(e.size for e in entries if e.size <= _size_limit(e)))
        for entry in entries:
            self._check(1, entry.size if entry.size <= _size_limit(entry) else 0)
            self.add(entry, prefix + entry.path, depth)

    def add(self, entry: Entry, path: str, depth: int, *, is_hand_in: bool = False) -> None:
        container = entry.container or archives.has_archive_suffix(path)
        self.count += 1
        try:
            limits.check_size(entry.size, _size_limit(entry))
            self.size += entry.size
            container |= depth > 0  # an archive that is locked or damaged may hold anything
            data = entry.read()
            container = True
            self._unpack(File(path, data), "" if is_hand_in else f"{path}/", depth)
        except Unreadable as error:
            self.problems.append(Problem(path, str(error), container))

    def _check(self, more_files: int, more_bytes: int) -> None:
        limits.check(self.count + more_files, limits.FILES, "files")
        limits.check_size(self.size + more_bytes, limits.UNPACKED_BYTES)

    def _unpack(self, file: File, prefix: str, depth: int) -> None:
        stream = io.BytesIO(file.data)
        kind = archives.archive_kind(file.path, stream)
        if kind is None:
            limits.check_size(len(file.data), limits.FILE_BYTES)
            self.files.append(file)
            return
        limits.check(depth + 1, limits.NESTING, "levels of archives")
        if kind == "zip":
            self.add_all(archives.zip_entries(stream), prefix, depth + 1)
        elif kind == "tar":
            try:
                entries = archives.tar_entries(stream, limits.UNPACKED_BYTES)
                self.add_all(entries, prefix, depth + 1)
            except Unreadable:
                # A compressed tar has one checksum, so none of its files can be trusted.
                self.files = [kept for kept in self.files if not kept.path.startswith(prefix)]
                raise
        else:
            self.size += limits.FILE_BYTES  # what a refusal costs, so that many bombs end soon
            data = archives.decompress(stream, limits.FILE_BYTES)
            self.size += len(data) - limits.FILE_BYTES
            self._check(0, 0)
            name = re.sub(r"(?i)(?<=[^/])\.(gz|bz2|xz)\Z", "", file.path)
            self._unpack(File(name, data), prefix, depth + 1)

    def finish(self, student_id: str) -> HandIn:
        # A tar cannot be listed ahead, so an environment in one is known only now.
        environments = archives.environment_prefixes(file.path for file in self.files)
        self.files = [file for file in self.files if not file.path.startswith(environments)]
        self.problems = [p for p in self.problems if not p.path.startswith(environments)]
        paths = [file.path for file in self.files] + [problem.path for problem in self.problems]
        wrapper = _wrapper(paths, {student_id, archives.without_archive_suffix(self.name)})
        names = _distinct([file.path.removeprefix(wrapper) for file in self.files])
        return HandIn(
            student_id,
            tuple(File(name, file.data) for name, file in zip(names, self.files, strict=True)),
            tuple(replace(p, path=p.path.removeprefix(wrapper)) for p in self.problems),
        )


def _size_limit(entry: Entry) -> int:
    return limits.UNPACKED_BYTES if archives.has_archive_suffix(entry.path) else limits.FILE_BYTES


def _wrapper(paths: list[str], own_names: set[str]) -> str:
    """The folder around everything, with its slash, if its name says nothing about the files."""
    tops = {path.partition("/")[:2] for path in paths}
    if len(tops) != 1:
        return ""
    top, slash = tops.pop()
    if not slash or archives.has_archive_suffix(top):
        return ""
    has_folders = any(path.count("/") > 1 for path in paths)
    return f"{top}/" if top in own_names or (len(paths) > _FEW_FILES or has_folders) else ""


def _distinct(paths: list[str]) -> list[str]:
    """Number the repeats, as an archive may hold two files of one name: `a.csv`, `a (2).csv`."""
    taken, seen = set(paths), Counter[str]()
    names = []
    for path in paths:
        name, suffix = path, PurePosixPath(path).suffix
        seen[path] += 1
        while seen[path] > 1 and name in taken:
            name = f"{path.removesuffix(suffix)} ({seen[path]}){suffix}"
            seen[path] += name in taken
        taken.add(name)
        names.append(name)
    return names
