"""Put an assignment's data files in place, from a folder or by download, and check them."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from grader.assignment.spec import DatasetSpec
from grader.model.errors import GraderError


def checksum(data: bytes) -> str:
    return hashlib.sha256(_with_plain_line_ends(data)).hexdigest()


def require_checksum(path: Path, data: bytes, dataset: DatasetSpec) -> None:
    if dataset.sha256 and (found := checksum(data)) != dataset.sha256:
        raise GraderError(
            f"{path} is not the file that the assignment expects: its sha256 is {found}. "
            f"Replace it{f' from {dataset.url}' if dataset.url else ''}, or change `sha256`."
        )


def copy_from(source: Path, folder: Path, datasets: Iterable[DatasetSpec]) -> None:
    """Take the files that the assignment lacks from `source`, in place of downloading them."""
    absent = _absent(folder, datasets)
    if lacking := [target.name for target in absent if not (source / target.name).is_file()]:
        raise GraderError(f"{source} should hold {', '.join(lacking)}.")
    for target, dataset in absent.items():
        data = (source / target.name).read_bytes()
        require_checksum(source / target.name, data, dataset)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)


def download_absent(folder: Path, datasets: Iterable[DatasetSpec]) -> None:
    absent = _absent(folder, datasets)
    cause = ""
    for target, dataset in list(absent.items()):
        if dataset.url:
            try:
                _download(dataset, target)
            except (OSError, ValueError) as error:
                wrong_file = isinstance(error, ValueError) and "hash" in str(error)
                reason = "the file is not the expected one" if wrong_file else "no connection"
                cause = f" Downloading failed: {reason} ({type(error).__name__})."
                break
            del absent[target]
    if absent:
        lines = [f"  {to}" + (f"  from {d.url}" if d.url else "") for to, d in absent.items()]
        raise GraderError(f"Data is missing.{cause} Put these files in place:\n" + "\n".join(lines))


def _absent(folder: Path, datasets: Iterable[DatasetSpec]) -> dict[Path, DatasetSpec]:
    return {folder / d.file: d for d in datasets if d.file and not (folder / d.file).is_file()}


def _download(dataset: DatasetSpec, target: Path) -> None:
    import pooch

    def fetch(url: str, temporary: str, registry: object) -> None:
        pooch.HTTPDownloader(timeout=30)(url, temporary, registry)
        if dataset.sha256:  # pooch checks the bytes, and the checksum is of plain line ends
            Path(temporary).write_bytes(_with_plain_line_ends(Path(temporary).read_bytes()))

    pooch.get_logger().setLevel("WARNING")
    pooch.retrieve(dataset.url, dataset.sha256, target.name, target.parent, downloader=fetch)


def _with_plain_line_ends(data: bytes) -> bytes:
    """Mirrors of one file differ in line ends and in blank lines at the end. Binary files stay."""
    return data if b"\0" in data else re.sub(rb"\r+\n?", b"\n", data).rstrip(b"\n") + b"\n"
