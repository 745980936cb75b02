"""List and read what a folder or an archive holds, one level deep, without writing to disk.

Whatever goes wrong, in listing or in reading, is raised as Unreadable.
"""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, NoReturn, cast

from grader.model import limits
from grader.model.errors import Unreadable

_ARCHIVE_SUFFIX = re.compile(r"(\.(zip|tar|t?gz|t?bz2|t?xz|t?zst|rar|7z)){1,4}\Z", re.IGNORECASE)
# Zip or gzip inside, but a document to whoever saved it.
_PACKED_DOCUMENT = re.compile(
    r"\.((doc|xls|ppt)[xmb]|od[tspg]|pages|numbers|key|jar|whl|npz|mlx|rdata|rda|rds|svgz)\Z",
    re.IGNORECASE,
)
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_UNSUPPORTED = {b"Rar!\x1a\x07": "RAR", b"7z\xbc\xaf\x27\x1c": "7z", b"\x28\xb5\x2f\xfd": "zstd"}
_LITTER = re.compile(
    r"(?:\A|/)(?:\.[^/]*|~\$[^/]*|[^/]*~|__MACOSX|__pycache__|site-packages|node_modules|renv"
    r"|Thumbs\.db|desktop\.ini|Icon\ufffd)(?:/|\Z)",
    re.IGNORECASE,
)
_DAMAGED = "it is damaged or cut short"
_LINK = "it is a link to a file that was not handed in"


@dataclass(frozen=True)
class Entry:
    """A file in a folder or an archive. `path` is clean, relative and joined with slashes.

    `size` is as declared, and `read` never returns more. `container` marks a folder that could not
    be listed. Read a tar's entry before asking for the next: going back unpacks it all again.
    """

    path: str
    size: int
    read: Callable[[], bytes]
    container: bool = False


def clean_path(path: str) -> str:
    """A path that stays inside its hand-in, is safe to print, and is alike on every system."""
    printable = re.sub("[\x00-\x1f\x7f\ud800-\udfff]", "\ufffd", path[-limits.NAME_LENGTH :])
    parts = unicodedata.normalize("NFC", printable).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..")) or "unnamed"


def is_litter(path: str) -> bool:
    """Whether a system or a tool left this here: hidden files, locks, caches and backups."""
    return bool(_LITTER.search(path))


def without_archive_suffix(name: str) -> str:
    return _ARCHIVE_SUFFIX.sub("", name) or name


def has_archive_suffix(name: str) -> bool:
    return bool(_ARCHIVE_SUFFIX.search(name))


def archive_kind(name: str, stream: IO[bytes]) -> str | None:
    """One of "zip", "tar" and "compressed" (a single file), or None. The content decides."""
    if _PACKED_DOCUMENT.search(name):
        return None
    with _explained():
        stream.seek(0)
        head = stream.read(tarfile.BLOCKSIZE)
        for magic, kind in _UNSUPPORTED.items():
            if head.startswith(magic):
                raise Unreadable(f"it is a {kind} archive, and only zip and tar can be opened")
        if head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")):
            names = set(_open_zip(stream).namelist())
            is_office = "[Content_Types].xml" in names or {"mimetype", "content.xml"} <= names
            return None if is_office else "zip"
        plain = _decompressed(stream)
        if plain.read(tarfile.BLOCKSIZE)[257:263] in (b"ustar\x00", b"ustar "):
            return "tar"
    if plain is not stream:
        return "compressed"
    if re.search(r"(?i)\.(zip|tar(\.\w+)?|tgz|rar|7z)\Z", name):
        raise Unreadable(_DAMAGED if head else "it is empty")
    return None


def decompress(stream: IO[bytes], limit: int = limits.FILE_BYTES) -> bytes:
    """The one file in a gzip, bzip2 or xz stream."""
    with _explained():
        return _read_up_to(_decompressed(stream), limit)


def zip_entries(stream: IO[bytes]) -> list[Entry]:
    """The files in a zip, litter left out. Keep `stream` open while reading them."""
    with _explained():
        archive = _open_zip(stream)
    return without_litter(
        Entry(zip_path(info), info.file_size, partial(read_zipped, archive, info))
        for info in archive.infolist()
        if not info.filename.endswith(("/", "\\"))
    )


def tar_entries(stream: IO[bytes], limit: int = limits.UNPACKED_BYTES) -> Iterator[Entry]:
    """The files in a tar, compressed or not, that unpacks to at most `limit` bytes."""
    with _explained():
        metered = _Metered(_decompressed(stream), limit)
        with tarfile.open(fileobj=cast(IO[bytes], metered), mode="r:") as archive:
            for count, member in enumerate(archive, 1):
                limits.check(count, limits.ENTRIES, "entries")
                limits.check_size(member.offset_data + member.size, limit)
                path = clean_path(member.name)
                if not member.isdir() and not is_litter(path):
                    yield Entry(path, member.size, partial(_read_tarred, archive, member))
        metered.check_end()


def folder_entries(folder: Path) -> list[Entry]:
    """The files in a folder and below, litter left out. No link is followed out of it."""
    root = folder.resolve()
    entries: list[Entry] = []
    waiting = [root]
    seen = 0
    while waiting:
        current = waiting.pop()
        try:
            with _explained():
                children = sorted(current.iterdir())
        except Unreadable as error:
            if current == root:
                raise
            name = clean_path(str(current.relative_to(root)))
            entries.append(Entry(name, 0, partial(_refuse, str(error)), container=True))
            continue
        seen += len(children)
        limits.check(seen, limits.ENTRIES, "entries")
        for child in children:
            name = clean_path(str(child.relative_to(root)))
            if is_litter(name):
                continue
            target = Path(os.path.realpath(child))
            is_folder = os.path.isdir(target)  # noqa: PTH112  (Path.is_dir raises if forbidden)
            if not target.is_relative_to(root):
                entries.append(Entry(name, 0, partial(_refuse, _LINK), container=is_folder))
            elif not is_folder:
                entries.append(file_entry(target, name))
            elif target == child:  # a linked folder is listed under its real name
                waiting.append(child)
    return without_litter(sorted(entries, key=lambda entry: entry.path))


def file_entry(path: Path, name: str) -> Entry:
    """A file on disk. Pipes and devices, which could be read for ever, are never opened."""
    try:
        with _explained():
            status = path.stat()
    except Unreadable as error:
        return Entry(name, 0, partial(_refuse, str(error)))
    if not stat.S_ISREG(status.st_mode):
        return Entry(name, 0, partial(_refuse, "it is not an ordinary file"))

    def read() -> bytes:
        with _explained(), path.open("rb") as stream:
            return stream.read(status.st_size)

    return Entry(name, status.st_size, read)


def environment_prefixes(paths: Iterable[str]) -> tuple[str, ...]:
    """What the paths of Python environments start with. Their folders may have any name."""
    marker = "pyvenv.cfg"
    folders = [path.removesuffix(marker) for path in paths if path.endswith(f"/{marker}")]
    parts = ("bin/", "Scripts/", "lib/", "Lib/", "lib64", "include/", "share/", "etc/", marker)
    return tuple(folder + part for folder in folders[:20] for part in parts)


def without_litter(entries: Iterable[Entry]) -> list[Entry]:
    kept = [entry for entry in entries if not is_litter(entry.path)]
    environments = environment_prefixes(entry.path for entry in kept)
    return [entry for entry in kept if not entry.path.startswith(environments)]


def _refuse(cause: str) -> NoReturn:
    raise Unreadable(cause)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise Unreadable("it is compressed by a method that cannot be opened") from error
    except OSError as error:
        cause = f"it cannot be opened: {error.strerror.lower()}" if error.strerror else _DAMAGED
        raise Unreadable(cause) from error
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        struct.error,
        EOFError,
        ValueError,
        IndexError,
        OverflowError,
        RecursionError,
    ) as error:
        raise Unreadable(_DAMAGED) from error


def _decompressed(stream: IO[bytes]) -> IO[bytes]:
    stream.seek(0)
    head = stream.read(10)
    stream.seek(0)
    for magic, opener in _DECOMPRESSORS.items():
        if head.startswith(magic):
            return cast(IO[bytes], opener(stream))
    return stream


def _read_up_to(stream: IO[bytes], limit: int, step: int = limits.MB) -> bytes:
    buffer = io.BytesIO()
    while chunk := stream.read(step):
        buffer.write(chunk)
        limits.check_size(buffer.tell(), limit)
    return buffer.getvalue()


def _open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    if isinstance(stream, io.BytesIO):  # listing takes ten times the memory that the list fills
        limits.check(stream.getvalue().count(b"PK\x01\x02"), limits.ENTRIES, "entries")
    return zipfile.ZipFile(stream)


def zip_path(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & 0x800:  # macOS and Linux write UTF-8 names without setting this flag
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return clean_path(name)


def read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & 0x41:
        raise Unreadable("it is encrypted")
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Unreadable(_LINK)
    with _explained(), archive.open(info) as stream:
        if info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return _read_up_to(stream, info.file_size)
        # zipfile puts no bound on what a piece of bzip2 or LZMA expands to, so feed it crumbs.
        cast(Any, stream).MIN_READ_SIZE = 64
        return _read_up_to(stream, info.file_size, step=64)


def _read_tarred(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    if not member.isreg():
        is_link = member.issym() or member.islnk()
        raise Unreadable("it is a link, not a file" if is_link else "it is not an ordinary file")
    with _explained():
        return cast(IO[bytes], archive.extractfile(member)).read()


class _Metered:
    """A tar's bytes, bounded. tarfile trusts the sizes in headers, and ends quietly at damage."""

    def __init__(self, stream: IO[bytes], limit: int) -> None:
        self.stream, self.limit = stream, limit
        self.seek, self.tell = stream.seek, stream.tell
        self.last = b""

    def seekable(self) -> bool:
        return True

    def read(self, size: int) -> bytes:
        if size < 0:
            raise Unreadable(_DAMAGED)
        limits.check_size(size, limits.FILE_BYTES)
        limits.check_size(self.tell() + size, self.limit)
        self.last = self.stream.read(size)
        return self.last

    def check_end(self) -> None:
        """A whole tar ends in zeros. Reading on to the end has gzip verify its checksum."""
        if self.last != bytes(tarfile.BLOCKSIZE):
            raise Unreadable(_DAMAGED)
        _read_up_to(self.stream, limits.FILE_BYTES)
