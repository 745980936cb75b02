"""Draft a working assignment from an instructor's own table."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
import tomlkit

from grader.assignment.datasets import read_frame
from grader.assignment.spec import DatasetSpec
from grader.model.errors import GraderError

_CLASS_NAMES = ("class", "label", "target", "y", "outcome", "diagnosis")
_MOST_CLASSES = 50
_MOSTLY_MISSING = 0.2
_HISTOGRAMS = 5


def draft(template: str, data: Path, target: str | None) -> tuple[str, list[str]]:
    """The text of `assignment.toml`, and the guesses in it for the instructor to confirm.

    `template` is the starter assignment, whose steps are kept. `target` names the class column.
    """
    frame = read_frame(data, "datasets", DatasetSpec(file=data.name))
    target = _class_column(frame, target, data)
    fields = frame.drop(columns=[target])
    dropped = {name: why for name in fields if (why := _unusable(fields[name]))}
    kept = [name for name in fields if name not in dropped]
    if len(kept) < 2:
        raise GraderError(
            f"{data.name} has fewer than two numeric fields, and the draft measures distances. "
            "Start from `--from preparing`, which codes text fields, and set its `file`."
        )
    rows = frame[[*kept, target]].dropna()
    guesses = [f"The class is {target!r}."]
    guesses += [f"{name!r} is dropped: {why}." for name, why in dropped.items()]
    dataset: dict[str, Any] = {
        "title": data.stem.replace("_", " ").capitalize(),
        "file": f"data/{data.name}",
        "class": target,
        "prepared": {"drop": list(dropped)},
        "twoclass": _two_classes(rows[target], guesses),
    }
    if len(rows) < len(frame):
        dataset["prepared"]["drop_missing"] = "rows"
        guesses.append(f"{len(frame) - len(rows)} rows with missing values are dropped.")

    document: Any = tomlkit.parse(template[template.index("format") : template.index("[datasets.")])
    document["title"] = f"{dataset['title']}: normalisation, 1-NN and histograms"
    document["introduction"] = (
        "Prepare and normalise the data, and measure what normalising does to the "
        "nearest-neighbour classifier. Then choose two fields, and measure again with those alone."
    )
    document["report"]["max_pages"] = 3
    document["out_of"] = sum(s["marks"] * len(s.get("versions", "1")) for s in document["steps"])
    for step in document["steps"]:
        for key in {"fields", "among"} & set(step):
            step[key] = list(range(1, min(len(kept), _HISTOGRAMS) + 1))
    name = re.sub(r"\W+", "_", data.stem.casefold()).strip("_")
    document["datasets"] = {name if name not in ("", "report") else "dataset": dataset}
    return tomlkit.dumps(document), guesses


def _class_column(frame: pd.DataFrame, wanted: str | None, data: Path) -> str:
    names = {str(name).casefold(): str(name) for name in frame.columns}
    if wanted is None:
        return next((names[n] for n in _CLASS_NAMES if n in names), str(frame.columns[-1]))
    if wanted.casefold() in names:
        return names[wanted.casefold()]
    if wanted.isdecimal() and 1 <= int(wanted) <= frame.shape[1]:
        return str(frame.columns[int(wanted) - 1])
    raise GraderError(f"{data.name} has no column {wanted!r}. It has: {', '.join(names.values())}.")


def _unusable(column: "pd.Series[Any]") -> str:
    if not pd.api.types.is_numeric_dtype(column):
        return "it holds text"
    if column.isna().mean() > _MOSTLY_MISSING:
        return "much of it is missing"
    counts_rows = (column.diff().dropna() == 1).all()
    called_id = re.search(r"(^|[\W_])id$", str(column.name), re.IGNORECASE)
    return "it is an id" if counts_rows or called_id else ""


def _two_classes(labels: "pd.Series[Any]", guesses: list[str]) -> dict[str, Any]:
    sizes = labels.value_counts()
    if len(sizes) < 2:
        raise GraderError(
            f"The class {labels.name!r} has one value only. Name another with --class."
        )
    if pd.api.types.is_numeric_dtype(labels) and len(sizes) > 2:
        middle = min(labels.quantile(0.5, interpolation="lower"), sorted(sizes.index)[-2])
        guesses.append(f"Class 1 is above {middle:g}, the median.")
        return {"above": float(middle)}
    if len(sizes) > _MOST_CLASSES:
        raise GraderError(f"{labels.name!r} has {len(sizes)} labels. Name the class with --class.")
    positive = max(sizes.index) if len(sizes) == 2 else sizes.index[0]
    guesses.append(f"Class 1 is {positive}.")
    return {"positive": positive if isinstance(positive, str) else float(positive)}
