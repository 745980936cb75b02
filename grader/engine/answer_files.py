"""The files of a hand-in, written from step values."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pandas as pd

from grader.steps.base import Item

if TYPE_CHECKING:
    from grader.engine.evaluator import Evaluator


def answer_files(evaluator: "Evaluator") -> dict[str, str]:
    """Every file that the model answer hands in, by name."""
    return files_for((item, evaluator.reference(item.id)) for item in evaluator.assignment.marked)


def blank_files(evaluator: "Evaluator") -> dict[str, str]:
    """The answer tables that a kit hands out to be filled in."""
    items = evaluator.assignment.marked
    return _files((item, item.step.blank(item, evaluator.reference(item.id))) for item in items)


def files_for(values: Iterable[tuple[Item, Any]]) -> dict[str, str]:
    return _files((item, item.step.write(item, value)) for item, value in values)


def _files(contents: Iterable[tuple[Item, pd.DataFrame | str | None]]) -> dict[str, str]:
    parts: dict[str, list[pd.DataFrame | str]] = {}
    for item, written in contents:
        if written is not None:
            parts.setdefault(item.stem, []).append(written)
    files = {}
    for stem, pieces in parts.items():
        if frames := [piece for piece in pieces if isinstance(piece, pd.DataFrame)]:
            files[f"{stem}.csv"] = _as_csv(_joined(frames))
        if text := "\n".join(piece for piece in pieces if isinstance(piece, str)):
            files[f"{stem}.{'arff' if text.lower().startswith('@relation') else 'txt'}"] = text
    return files


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Frames with a named index are merged on it, as one dataset's versions are. Others stack."""
    if frames[0].index.name is None:
        return pd.concat(frames) if len(frames) > 1 else frames[0]
    return pd.concat(frames).groupby(level=0, sort=False).first().reset_index()


def _as_csv(frame: pd.DataFrame) -> str:
    """pandas takes seconds over large tables of floats, where Arrow takes a tenth of one."""
    if frame.size < 10_000 or frame.columns.has_duplicates:
        return frame.to_csv(index=False, lineterminator="\n")
    import pyarrow
    import pyarrow.csv

    text = pyarrow.BufferOutputStream()
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(frame, preserve_index=False), text)
    return str(text.getvalue().to_pybytes().decode())
