"""Damaged files give sheets or Unreadable, and nothing else. FUZZ_ROUNDS sets a longer run."""

import gzip
import io
import os
import random
import zipfile
from contextlib import suppress

import pandas as pd
import pytest

from grader.model.errors import Unreadable
from grader.model.handin import File
from grader.readers.tables import bulk
from grader.readers.tables.sheets import read_sheets
from support.packing import gather, ods, tarred, xlsx, zipped

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
PIECES = [
    *(bytes([byte]) for byte in b",;|\t \n\r\"'#%{}[]()\\?-.:0e\xff\x00"),
    *(
        text.encode()
        for text in ["", "NA", "1e999", "inf", "−", "²", "٣", "\u2028", "\xa0", "1,234"]
    ),
    *(b"@data\n", b"sep=", b"|--|\n", b"\n\n", b",,,\n", b"Total", b"9" * 30, b"\n# ", b"\\ud800"),
]
TEXTS = [
    b"Title\n\na,b,class\n0.5,1,x\n0.25,2,y\n1,3,x\n?,4,y\n",
    b'"a" "b"\n"1" 0,5 1\n"2" 0,25 0\n',
    b"# a;b\n1.234,5;2\n(3,5);4\n",
    b"| a | b |\n|---|---|\n| x | 69.8% |\n",
    b",0\n0,1\n1,5\n",
    b"x\n1\n",
    b"a\tb\nx\ty\nx\tz\n",
    b'{"a": {"b": [1, 2]}, "c": [{"d": 0.5}]}',
    b"@relation r\n@attribute a real\n@attribute 'b c' {x,y}\n@data\n1,x\n{0 2,1 'y'}\n?,y\n",
    b"@relation r\n@attribute a real\n@attribute b {x,y}\n@data\n1,x\n2,y\n",
]


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 4, 12])):
        start = chance.randrange(len(data) + 1)
        piece = chance.choice([*PIECES, chance.randbytes(1)])
        data[start : start + chance.choice([0, 1, len(piece), len(piece), 9])] = piece
    return bytes(data)


def check_sheets(data):
    with suppress(Unreadable):
        for sheet in read_sheets(File("file", data)):
            assert sheet.header is None or len(sheet.header) == sheet.frame.shape[1], data
            assert all(kind in ("float64", "str") for kind in map(str, sheet.frame.dtypes)), data
            assert all(isinstance(cell, str) for row in sheet.grid for cell in row), data


@pytest.mark.parametrize("seed", range(len(TEXTS)))
def test_text(seed):
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        check_sheets(damaged(TEXTS[seed], chance))


@pytest.mark.parametrize("row", ["{},0.{},x\n", "{} 0.{} 1\n", "{};0,{};1\r\n", "  {}  0.{}  x\n"])
def test_the_fast_reader_never_differs_from_the_general_one(row, monkeypatch):
    monkeypatch.setattr(bulk, "_WORTHWHILE_BYTES", 0)
    chance, table = random.Random(row), "".join(row.format(i, 7 * i) for i in range(60)).encode()
    compared = 0
    for _ in range(ROUNDS):
        data = damaged(table, chance)
        if fast := bulk.read_regular("file", data):
            with monkeypatch.context() as patch:
                patch.setattr(bulk, "read_regular", lambda *_: None)
                (general,) = read_sheets(File("file", data))
            pd.testing.assert_frame_equal(fast.frame, general.frame, check_exact=True, obj=data)
            compared += 1
    assert compared


def test_workbooks():
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    books = [xlsx(a=[["a", "b"], [1, "x"]]), ods(f"<table:table-row>{cell}</table:table-row>")]
    chance = random.Random(0)
    for _ in range(ROUNDS):
        book = chance.choice(books)
        check_sheets(damaged(book, chance))
        with zipfile.ZipFile(io.BytesIO(book)) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice([name for name in parts if "sheet2" in name or "content" in name])
        check_sheets(zipped(parts | {name: damaged(parts[name], chance)}, zipfile.ZIP_STORED))


def test_archives():
    files = {"a/é.csv": b"1,2\n" * 9, "b.gz": gzip.compress(b"1", mtime=0)}
    methods = (zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
    archives = [zipped(files, method) for method in methods]
    archives += [tarred(files)[:4096], gzip.compress(tarred(files), mtime=0)]
    chance = random.Random(0)
    for _ in range(5 * ROUNDS):
        hand_in = gather("s01", [File("work", damaged(chance.choice(archives), chance))])
        for file in hand_in.files:
            assert not {"", ".."} & set(file.path.split("/"))
        assert all(problem.cause for problem in hand_in.problems)
