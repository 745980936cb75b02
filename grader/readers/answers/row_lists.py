"""One value for each row of a dataset, such as its cluster, its fold or its predicted class."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grader.model.handin import Sheet

_WEKA_PREDICTION = re.compile(
    r"^ *\d+[ ,]+\d+:[^:\n]{1,200}[ ,](\d+):([^\s,]+)[ ,+]+([\d.,*]*)", re.MULTILINE
)
_R_POSITION = re.compile(r"^(?:## )? *\[\d+\]|^Levels:.*|^array\(|, *dtype=[^)]*", re.MULTILINE)
_TOKEN = re.compile(r"""\"[^"\n]*"|'[^'\n]*'|[^\s,;\[\]()]+""")


@dataclass(frozen=True, eq=False)
class Listed:
    """A column, or a run of values. `name` is its heading, if it has one."""

    name: str
    values: "pd.Series[Any]"

    @property
    def numbers(self) -> NDArray[np.float64] | None:
        if self.values.dtype != np.float64 or self.values.isna().any():
            return None
        return self.values.to_numpy(np.float64)


def lists_in(sheet: Sheet, length: int | None = None) -> list[Listed]:
    """Every list in a sheet. Where a first row may be a heading or a value, `length` decides."""
    if found := _WEKA_PREDICTION.findall(sheet.text):
        return list(_weka(found))
    run = _run(sheet, length)
    columns = list(_columns(sheet, length))
    if run and not any(len(column.values) == length for column in columns):
        return [run]
    return columns


def _weka(found: list[tuple[str, str, str]]) -> Iterator[Listed]:
    """Weka gives the probability of each class, or by default of the predicted one alone."""
    frame = pd.DataFrame(found, columns=["position", "label", "chances"])
    yield Listed("predicted", frame["label"])
    chances = frame["chances"].str.replace("*", "").str.split(",", n=20, expand=True)
    chances = chances.apply(pd.to_numeric, errors="coerce").astype(np.float64)
    if chances.shape[1] == 1:
        first = chances[0].where(frame["position"] == "1", 1 - chances[0]).round(9)
        chances = pd.DataFrame({0: first, 1: (1 - first).round(9)})
    for _, column in chances.items():
        yield Listed("", column)


def _columns(sheet: Sheet, length: int | None) -> Iterator[Listed]:
    frame = sheet.frame
    names = list(sheet.header or [""] * frame.shape[1])
    if length == len(frame) + 1 and sheet.header and frame.shape[1] == 1:
        if frame[0].eq(names[0]).any():
            frame, names = pd.DataFrame({0: [names[0], *frame[0]]}), [""]
    elif length == len(frame) - 1 and not sheet.header and _is_heading(frame):
        names, frame = [f"{name}".removesuffix(".0") for name in frame.iloc[0]], frame.iloc[1:]
    if frame.shape[1] > 1 and _numbers_rows(frame[0]) and len(frame) > 12:
        frame, names = frame.iloc[frame[0].argsort(), 1:], names[1:]
    for name, (_, values) in zip(names, frame.items(), strict=True):
        yield Listed(name, _typed(values))


def _is_heading(frame: pd.DataFrame) -> bool:
    """pandas heads unnamed columns 0, 1, ...; a word above other words occurs only there."""
    first = frame.iloc[0].dropna().tolist()
    if first == list(range(len(first))):
        return True
    return (
        all(isinstance(cell, str) for cell in first) and not frame.iloc[1:].isin(first).any().any()
    )


def _numbers_rows(column: "pd.Series[Any]") -> bool:
    if column.dtype != np.float64 or column.empty:
        return False
    return bool((np.diff(np.sort(column.to_numpy())) == 1).all())


def _run(sheet: Sheet, length: int | None) -> Listed | None:
    """Values as R or NumPy print a vector, or all on one line."""
    if length is None:
        return None
    if len(sheet.frame) == 1 and sheet.frame.shape[1] == length:
        return Listed("", _typed(sheet.frame.iloc[0]))
    if len(sheet.frame) >= length or not sheet.text:
        return None
    tokens = [token.strip("\"'") for token in _TOKEN.findall(_R_POSITION.sub("", sheet.text))]
    return Listed("", _typed(pd.Series(tokens))) if len(tokens) == length else None


def _typed(values: "pd.Series[Any]") -> "pd.Series[Any]":
    values = values.reset_index(drop=True)
    if values.dtype == np.float64:
        return values
    numbers = pd.to_numeric(values, errors="coerce")
    return numbers.astype(np.float64) if numbers.notna().all() else values
