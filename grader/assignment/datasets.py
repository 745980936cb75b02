"""Load an assignment's datasets as tables."""

from pathlib import Path

import pandas as pd

from grader.assignment.complaints import Invalid, require_choice
from grader.assignment.downloads import require_checksum
from grader.assignment.spec import DatasetSpec
from grader.model.errors import Unreadable
from grader.model.handin import File
from grader.model.table import Table
from grader.readers.tables.sheets import read_sheets


def load_table(folder: Path, name: str, dataset: DatasetSpec) -> Table:
    key = f"datasets.{name}"
    if dataset.sklearn and not dataset.file:
        frame = _shipped(dataset.sklearn)
    elif dataset.file and not dataset.sklearn:
        frame = read_frame(folder / dataset.file, key, dataset)
    else:
        raise Invalid(key, None, "give either `file` or `sklearn`.")
    if dataset.columns is not None:
        names = column_names(folder, dataset.columns)
        if len(names) != frame.shape[1]:
            raise Invalid(
                f"{key}.columns", None, f"{len(names)} names for {frame.shape[1]} columns."
            )
        frame.columns = pd.Index(names)
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise Invalid(key, None, f"two columns are called {twice!r}. Rename one, or set `columns`.")
    if dataset.target is False:
        return Table(frame)
    target = frame.shape[1] if dataset.target is None else dataset.target
    if isinstance(target, int) and 1 <= target <= frame.shape[1]:
        target = frame.columns[target - 1]
    require_choice(f"{key}.class", target, frame.columns, "column")
    return Table(frame.drop(columns=[target]), frame[target])


def read_frame(path: Path, key: str, dataset: DatasetSpec) -> pd.DataFrame:
    data = path.read_bytes()
    require_checksum(path, data, dataset)
    try:
        sheets = read_sheets(File(path.name, data))
    except Unreadable as cause:
        raise Invalid(f"{key}.file", dataset.file, f"cannot be read: {cause}.") from None
    if len(sheets) != 1 or sheets[0].frame.empty:
        raise Invalid(f"{key}.file", dataset.file, "should hold exactly one table.")
    sheet = sheets[0]
    header = sheet.header or [""] * sheet.frame.shape[1]
    return sheet.frame.set_axis([name or f"field {n + 1}" for n, name in enumerate(header)], axis=1)


def column_names(folder: Path, columns: list[str] | str) -> list[str]:
    if isinstance(columns, list):
        return columns
    lines = (folder / columns).read_text(encoding="utf-8-sig").splitlines()
    return [line.strip() for line in lines if line.strip()]


def _shipped(name: str) -> pd.DataFrame:
    from sklearn import datasets

    # By default scikit-learn returns the diabetes data already scaled.
    bunch = getattr(datasets, f"load_{name}")(**({"scaled": False} if name == "diabetes" else {}))
    frame = pd.DataFrame(bunch.data, columns=[str(field) for field in bunch.feature_names])
    if name in ("diabetes", "digits"):
        frame["progression" if name == "diabetes" else "digit"] = bunch.target.astype(float)
    else:
        frame["class"] = bunch.target_names[bunch.target].tolist()
    return frame
