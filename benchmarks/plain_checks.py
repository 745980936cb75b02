"""The checks that the peers run, and bare parsing, each given every advantage.

They are told which file is which and how it is laid out, and the expected values are worked out
beforehand. None of that is timed.
"""

import csv
import json
import sys
import time
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Plan = dict[str, dict[str, Any]]


def plan(students: list[dict[str, Any]], submissions: Path, answer: Path) -> Plan:
    """For each student, how to read each file, and the file that holds its expected values."""
    for path in answer.glob("*.csv"):
        np.save(path.with_suffix(".npy"), numbers(pd.read_csv(path)))
    found: Plan = {}
    for student in students:
        checks = found[student["id"]] = {}
        for item in student["items"]:
            dataset, step = item["id"].split(".")
            stem = step.rpartition("_")[0] if "accuracy" in step else f"{dataset}_{step}"
            if item["where"] and (expected := answer / f"{stem}.npy").exists():
                path = submissions / student["id"] / item["where"][0]["file"]
                checks[stem] = {"path": str(path), "how": layout(path), "expected": str(expected)}
    return found


def layout(path: Path) -> dict[str, Any]:
    if path.suffix == ".xlsx":
        return {}
    lines = path.read_text("utf-8-sig").splitlines()
    if "@data" in lines:
        return {"skiprows": lines.index("@data") + 1, "header": None}
    separator = next(mark for mark in ";, " if mark in lines[0])
    first = next(csv.reader(lines, delimiter=separator))
    return {
        "sep": separator,
        "decimal": "," if separator == ";" else ".",
        "header": None if separator == " " else 0,
        "index_col": 0 if first[0] == "" else None,
    }


def read(check: dict[str, Any]) -> pd.DataFrame:
    if check["path"].endswith(".xlsx"):
        return pd.read_excel(check["path"], engine="calamine")
    return pd.read_csv(check["path"], **check["how"])


def numbers(frame: pd.DataFrame) -> np.ndarray:
    if frame.columns[0] == "dataset":
        figures = frame.iloc[:, 1:].map(lambda cell: float(str(cell).strip(" %"))).to_numpy()
        return np.where(figures > 1, figures / 100, figures)
    return frame.select_dtypes("number").to_numpy(float)


def passes(checks: dict[str, Any], stem: str) -> bool:
    given, expected = numbers(read(checks[stem])), np.load(checks[stem]["expected"])
    return given.shape == expected.shape and np.allclose(given, expected, rtol=1e-3, atol=1e-3)


def seconds_to_parse(everything: Plan) -> float:
    start = time.perf_counter()
    for checks in everything.values():
        for check in checks.values():
            read(check)
    return time.perf_counter() - start


if __name__ == "__main__":  # PLAN WORKERS: how well this machine's cores share the simplest job
    students = json.loads(Path(sys.argv[1]).read_text())
    with Pool(int(sys.argv[2])) as pool:
        pool.map(seconds_to_parse, [{name: checks} for name, checks in students.items()], 1)
