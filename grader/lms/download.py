"""A class's folder or zip: listed without reading, and opened one student at a time."""

import hashlib
import os
import zipfile
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from stat import S_ISDIR
from typing import Protocol

from grader.model import limits
from grader.model.errors import GraderError, Unreadable
from grader.model.people import Part
from grader.readers import archives


@dataclass(frozen=True)
class Entry:
    """A file or folder. `name` finds it in the download; `base` is its last part, made clean."""

    name: str
    is_folder: bool

    @property
    def base(self) -> str:
        return archives.clean_path(self.name.rpartition("/")[2]).replace("/", "_")


class Download(Protocol):
    path: Path

    def entries(self, folder: str = "") -> list[Entry]:
        """What is directly in a folder, litter included."""

    def files(self, name: str) -> list[archives.Entry]:
        """The unread files below a folder, or a file by itself with the path ""."""

    def stamps(self, name: str) -> Iterator[object]:
        """Cheap facts about a file or folder that change whenever its content does."""


def open_download(path: Path) -> Download:
    if path.is_dir():
        return _Folder(path)
    if not path.is_file():
        raise GraderError(f"{path} does not exist: give a folder of hand-ins, or an LMS's zip")
    status = path.stat()
    # A forked process must not share its parent's place in the file.
    return _open_zip(path, os.getpid(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def files_of(download: Download, parts: Sequence[Part]) -> list[archives.Entry]:
    return [
        replace(file, path=archives.clean_path(f"{part.path}/{file.path}"))
        for part in parts
        for file in download.files(part.name)
    ]


def fingerprint(download: Download, parts: Sequence[Part], *more: object) -> str:
    stamps = [(part.path, list(download.stamps(part.name))) for part in parts]
    return hashlib.blake2b(ascii((stamps, more)).encode(), digest_size=16).hexdigest()


def small_text(download: Download, name: str) -> str:
    """An LMS's own note, such as a receipt. Empty if it cannot be read."""
    try:
        data = b"".join(file.read() for file in download.files(name) if file.size < limits.MB)
    except Unreadable:
        return ""
    return data.decode("utf-8-sig", errors="replace")


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def entries(self, folder: str = "") -> list[Entry]:
        prefix = f"{folder}/" if folder else ""
        with os.scandir(self.path / folder) as found:
            entries = [Entry(prefix + one.name, os.path.isdir(one)) for one in found]  # noqa: PTH112
        return sorted(entries, key=lambda entry: entry.name)

    def files(self, name: str) -> list[archives.Entry]:
        path = self.path / name
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises if forbidden)
            return archives.folder_entries(path)
        return [archives.file_entry(path, "")]

    def stamps(self, name: str) -> Iterator[object]:
        # A program can put a file's modified time back, but not its changed time.
        top = str(self.path / name)
        waiting = [top]
        while waiting:
            path = waiting.pop()
            try:
                status = os.stat(path, follow_symlinks=path == top)  # noqa: PTH116  (Path is slow)
                if S_ISDIR(status.st_mode):
                    with os.scandir(path) as found:
                        waiting += sorted(e.path for e in found if not archives.is_litter(e.name))
                else:
                    yield path[len(top) :], status.st_size, status.st_mtime_ns, status.st_ctime_ns
            except OSError as error:
                yield path[len(top) :], error.errno


class _Zip:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise GraderError(
                f"{path} is not a whole zip. Download it again, or unpack it and give the folder. "
                "For one hand-in, use `grader check`."
            ) from error
        members = []
        for info in self._archive.infolist():
            # A folder is kept, with its slash, so that an empty hand-in still gets a result.
            slash = "/" if info.filename.endswith(("/", "\\")) else ""
            if info.filename.strip("./\\"):
                members.append((archives.zip_path(info) + slash, info))
        self._members = sorted(members, key=lambda member: member[0])
        self._names = [name for name, _ in self._members]

    def _between(self, low: str, high: str) -> list[tuple[str, zipfile.ZipInfo]]:
        return self._members[bisect_left(self._names, low) : bisect_left(self._names, high)]

    def _within(self, name: str) -> list[tuple[str, zipfile.ZipInfo]]:
        found = self._between(name, f"{name}\0") + self._between(f"{name}/", f"{name}0")
        return [(path[len(name) + 1 :], info) for path, info in found if not path.endswith("/")]

    def entries(self, folder: str = "") -> list[Entry]:
        prefix = f"{folder}/" if folder else ""
        below = self._between(prefix, f"{folder}0") if folder else self._members
        tops = dict(name[len(prefix) :].partition("/")[:2] for name, _ in below)
        return [Entry(prefix + top, bool(slash)) for top, slash in sorted(tops.items()) if top]

    def files(self, name: str) -> list[archives.Entry]:
        found = self._within(name)
        if not found and not self._between(f"{name}/", f"{name}0"):
            raise Unreadable("it is no longer in the download")
        return archives.without_litter(
            archives.Entry(path, info.file_size, partial(archives.read_zipped, self._archive, info))
            for path, info in found
        )

    def stamps(self, name: str) -> Iterator[object]:
        return ((path, info.file_size, info.CRC) for path, info in self._within(name))


@lru_cache(maxsize=2)
def _open_zip(path: Path, *version: int) -> _Zip:
    """Listing a class takes longer than reading one hand-in, so each process does it once."""
    return _Zip(path)
