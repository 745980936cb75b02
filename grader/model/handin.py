"""A hand-in as the readers deliver it: its files, and the sheets in them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

import pandas as pd
import xxhash

from grader.model.findings import Location


@dataclass(frozen=True)
class File:
    """`path` is relative to the hand-in, and runs through any archives: `work.zip/yeast.csv`."""

    path: str
    data: bytes

    @cached_property
    def digest(self) -> str:
        return xxhash.xxh3_128_hexdigest(self.data)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()


@dataclass(frozen=True)
class Problem:
    """A file that could not be read, and why. An archive or folder may have held anything."""

    path: str
    cause: str
    container: bool = False


@dataclass(frozen=True)
class HandIn:
    id: str
    files: tuple[File, ...]
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True, eq=False)
class Sheet:
    """One table from a file: a text file's contents, an ARFF relation or a workbook tab.

    `frame` is the body, with columns numbered from 0. A column is float64 if all of it is numbers
    and str otherwise, and a missing value is NaN. `header` is the row above it, one name a
    column, if that row is plainly not data. A row of numbers stays in the body, since only the
    expected shape can tell whether it is a header. An index column stays too.

    Where the digits as typed or the layout matter, small sheets also have `grid`, which is every
    row as text, titles and headers included, and small text files have `text`.
    """

    path: str
    frame: pd.DataFrame
    header: tuple[str, ...] | None = None
    titles: tuple[str, ...] = ()
    tab: str = ""
    grid: tuple[tuple[str, ...], ...] = ()
    text: str = ""
    digest: str = ""

    @property
    def location(self) -> Location:
        return Location(self.path, self.tab)
