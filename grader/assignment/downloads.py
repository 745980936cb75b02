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


def taken_from(source: Path, datasets: Iterable[DatasetSpec]) -> dict[str, bytes]:
    """The datasets' files from a folder, in place of downloading them, by their `file`."""
    wanted = {source / Path(dataset.file).name: dataset for dataset in datasets if dataset.file}
    if lacking := [path.name for path in wanted if not path.is_file()]:
        raise GraderError(f"{source} should hold {', '.join(lacking)}.")
    contents = {}
    for path, dataset in wanted.items():
        data = contents[str(dataset.file)] = path.read_bytes()
        require_checksum(path, data, dataset)
    return contents


def download_absent(folder: Path, datasets: Iterable[DatasetSpec]) -> None:
    absent = {folder / d.file: d for d in datasets if d.file and not (folder / d.file).is_file()}
    cause = ""
    for target, dataset in list(absent.items()):
        # An assignment from elsewhere must not be able to put files outside its own folder.
        if dataset.url and target.resolve().is_relative_to(folder.resolve()):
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
