"""Hand-ins as they are packed, and what stops a bad one."""

import bz2
import gzip
import io
import lzma
import os
import stat
import tarfile
import zipfile

import pytest

from grader.model import limits
from grader.model.errors import GraderError
from grader.model.handin import File
from grader.readers.handins import open_hand_in
from support.packing import gather, tarred, zipped

WORK = {"accuracy.csv": b"a,b\n1,2\n", "yeast/Größe данные.csv": b"3,4\n"}
LITTER = dict.fromkeys(
    [
        "__MACOSX/._accuracy.csv",
        ".DS_Store",
        "~$book.xlsx",
        ".~lock.book.ods#",
        "Thumbs.db",
        ".git/config",
        "yeast/.ipynb_checkpoints/a-checkpoint.csv",
        "myenv/pyvenv.cfg",
        "myenv/bin/activate",
        "myenv/lib/python3.11/site-packages/sklearn/iris.csv",
    ],
    b"x",
)
PACKERS = {
    "zip": zipped,
    "ZIP": lambda files: zipped(files, zipfile.ZIP_BZIP2),
    "tar": tarred,
    "tar.gz": lambda files: gzip.compress(tarred(files)),
    "tgz": lambda files: gzip.compress(tarred(files)),
    "tar.bz2": lambda files: bz2.compress(tarred(files)),
    "tar.xz": lambda files: lzma.compress(tarred(files)),
}


def contents(hand_in):
    return {file.path: file.data for file in hand_in.files}


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def cause(name, data):
    (problem,) = gather("s01", [File(name, data)]).problems
    assert problem.container
    return problem.cause


def test_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "s.01", WORK | LITTER))
    hand_in = open_hand_in(tmp_path.relative_to(tmp_path))
    assert (hand_in.id, contents(hand_in), hand_in.problems) == ("s.01", WORK, ())


@pytest.mark.parametrize("wrapper", ["", "./", "Cw1 Final/"])
@pytest.mark.parametrize("suffix", PACKERS)
def test_an_archive(suffix, wrapper, tmp_path):
    files = {wrapper + name: data for name, data in WORK.items()} | {".DS_Store": b""}
    write(tmp_path, {f"s.01.{suffix}": PACKERS[suffix](files)})
    hand_in = open_hand_in(tmp_path / f"s.01.{suffix}")
    assert (hand_in.id, contents(hand_in), hand_in.problems) == ("s.01", WORK, ())


@pytest.mark.parametrize("suffix", ["zip", "tar"])
def test_litter_in_an_archive(suffix):
    hand_in = gather("s01", [File(f"w.{suffix}", PACKERS[suffix](WORK | LITTER))])
    assert contents(hand_in) == {f"w.{suffix}/{name}": data for name, data in WORK.items()}


@pytest.mark.parametrize(("name", "pack"), [("s01.csv", bytes), ("s01.csv.gz", gzip.compress)])
def test_one_file(name, pack, tmp_path):
    hand_in = open_hand_in(write(tmp_path, {name: pack(b"1,2")}) / name)
    assert (hand_in.id, contents(hand_in)) == ("s01", {"s01.csv": b"1,2"})


def test_a_path_that_does_not_exist(tmp_path):
    with pytest.raises(GraderError, match="does not exist"):
        open_hand_in(tmp_path / "s01")


def test_a_lone_folder_that_may_name_a_dataset_is_kept():
    assert list(contents(gather("s01", [File("yeast/a.csv", b"1")]))) == ["yeast/a.csv"]
    assert list(contents(gather("s01", [File("s01/a.csv", b"1")]))) == ["a.csv"]


def test_archives_within_archives():
    inner = gzip.compress(tarred({"a.csv.gz": gzip.compress(b"1")}))
    hand_in = gather("s01", [File("work", zipped({"in.tgz": inner})), File("b.csv", b"2")])
    assert contents(hand_in) == {"work/in.tgz/a.csv": b"1", "b.csv": b"2"}


def test_office_files_stay_whole():
    office = zipped({"[Content_Types].xml": b"", "xl/workbook.xml": b""})
    files = {"a.xlsx": office, "no extension": office, "b.ods": zipped({"a": b""})}
    assert contents(gather("s01", [File(*pair) for pair in files.items()])) == files


def test_names_are_composed_and_read_as_utf8_without_the_flag():
    name = "e\u0301.csv".encode()
    data = zipped({"X" * len(name): b"1"}).replace(b"X" * len(name), name)
    assert list(contents(gather("s01", [File("w.zip", data)]))) == ["w.zip/é.csv"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_entries_stay_inside_and_repeats_survive(pack):
    files = {"../../a.csv": b"1", "/a.csv": b"2", "a (2).csv": b"3", "sub\\b\x1b.csv": b"4"}
    assert contents(gather("s01", [File("w.zip", pack(files))])) == {
        "w.zip/a.csv": b"1",
        "w.zip/a (3).csv": b"2",
        "w.zip/a (2).csv": b"3",
        "w.zip/sub/b\ufffd.csv": b"4",
    }


def test_links_and_pipes_in_a_folder(tmp_path):
    other = write(tmp_path / "s02", {"a.csv": b"theirs"})
    mine = write(tmp_path / "s01", {"a.csv": b"mine"})
    links = {"b.csv": mine / "a.csv", "c.csv": other / "a.csv", "d": other, "e": mine, "f": "f"}
    for name, target in links.items():
        (mine / name).symlink_to(target)
    os.mkfifo(mine / "pipe")
    hand_in = open_hand_in(mine)
    assert contents(hand_in) == {"a.csv": b"mine", "b.csv": b"mine"}
    problems = {problem.path: problem.container for problem in hand_in.problems}
    assert problems == {"c.csv": False, "d": True, "f": False, "pipe": False}


def test_links_in_archives():
    link = zipfile.ZipInfo("a.csv")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    member, stream = tarfile.TarInfo("a.csv"), io.BytesIO()
    member.type, member.linkname = tarfile.SYMTYPE, "../s02/a.csv"
    with tarfile.open(fileobj=stream, mode="w") as archive:
        archive.addfile(member)
    files = [File("w.zip", zipped({link: b"../s02/a.csv"})), File("w.tar", stream.getvalue())]
    hand_in = gather("s01", files)
    assert hand_in.files == ()
    assert ["link" in problem.cause for problem in hand_in.problems] == [True, True]


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("share", [0.01, 0.1, 0.3])
def test_a_truncated_archive(suffix, share):
    data = PACKERS[suffix](WORK)
    assert "cut short" in cause(f"w.{suffix}", data[: int(len(data) * share) + 1])


def test_a_tar_cut_between_two_files():
    assert "cut short" in cause("w.tar", tarred(WORK)[:1024])


def test_an_encrypted_zip():
    data = bytearray(zipped({"a.csv": b"1"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert cause("w.zip", bytes(data)) == "it is encrypted"


def test_archives_that_cannot_be_opened():
    assert "RAR" in cause("w.rar", b"Rar!\x1a\x07\x01\x00")
    assert "7z" in cause("w", b"7z\xbc\xaf\x27\x1c")


@pytest.mark.parametrize("suffix", ["zip", "ZIP", "tgz"])
def test_limits_on_a_whole_hand_in(suffix, monkeypatch):
    data = PACKERS[suffix]({f"{i}.csv": bytes(10_000) for i in range(20)})
    with monkeypatch.context() as patch:
        patch.setattr(limits, "FILES", 10)
        assert "more than 10 files" in cause(f"w.{suffix}", data)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    assert "more than 0.1 MB" in cause(f"w.{suffix}", data)


def test_one_file_too_large_leaves_the_rest(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    files = {"a.csv": bytes(20_000), "b.csv.gz": gzip.compress(bytes(20_000)), "c.csv": b"1"}
    hand_in = gather("s01", [File("w.zip", zipped(files))])
    assert list(contents(hand_in)) == ["w.zip/c.csv"]
    assert ["0.01 MB" in problem.cause for problem in hand_in.problems] == [True, True]


def test_nesting_has_a_limit():
    data = b"1"
    for _ in range(limits.NESTING + 1):
        data = zipped({"w.zip": data})
    assert "levels of archives" in cause("w.zip", data)
