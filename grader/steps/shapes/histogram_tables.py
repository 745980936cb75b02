"""Read histograms from a table that is wide, long or transposed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from grader.model.errors import Unreadable
from grader.readers.figures import Grid, Printed, printed
from grader.steps.vocabulary import named

_ROLES = {
    "field": ("field", "feature", "attribute", "attr", "column", "variable", "name"),
    "class": ("class", "label", "target", "group"),
    "bin": ("bin", "bucket", "interval", "range"),
    "edge": ("edge", "edges", "low", "high", "lower", "upper", "left", "right",
             "from", "to", "min", "max", "start", "end", "mid", "centre", "center"),
    "height": ("count", "counts", "frequency", "freq", "n", "share", "proportion",
               "density", "height", "value", "percent"),
    "dataset": ("dataset", "data set"),
}  # fmt: skip
_CLASS_IN_LABEL = re.compile(r"(?:class|label|(?<![a-z])c)[\s_=:.-]*(\w+)", re.IGNORECASE)


@dataclass(frozen=True)
class Bars:
    """One histogram as it was given, with whatever it was labelled."""

    field: str
    label: str
    heights: tuple[Printed, ...]


def read_histograms(grid: Grid) -> tuple[Bars, ...]:
    width = max(map(len, grid), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in grid if sum(map(bool, row)) > 1]
    for layout in (rows, [list(column) for column in zip(*rows, strict=True)]):
        if layout and (found := _by_rows(layout)):
            return found
    raise Unreadable("it does not show which field and class each histogram is of")


def _by_rows(rows: Sequence[Sequence[str]]) -> tuple[Bars, ...]:
    header, *body = rows
    roles = [_role(name) for name in header]
    if not body or "bin" in [_role(row[0]) for row in body[:3]]:
        return ()
    if all(printed(cell) for cell in header[1:]) and roles[0] not in ("field", "bin") and header[0]:
        body = list(rows)  # no header: the field, the class, then the bins
        roles = ["field", "class"] if printed(header[0]) else ["field"]
        roles += [None] * (len(header) - len(roles))
    worded = [c for c in range(len(header)) if any(row[c] and not printed(row[c]) for row in body)]
    field = roles.index("field") if "field" in roles else next(iter(worded), None)
    if field is None or roles[field] in ("bin", "edge", "dataset"):
        return ()
    label = roles.index("class") if "class" in roles else None
    columns = [
        c
        for c, role in enumerate(roles)
        if role in (None, "height") and c not in worded and (header[c] or c > field)
    ]
    found: dict[tuple[str, str], list[Printed]] = {}
    name = ""
    for row in body:
        name = row[field] or name
        for column in columns:
            if (height := printed(row[column])) is None:
                continue
            key = (name, row[label]) if label is not None else _split(name, header[column])
            found.setdefault(key, []).append(height)
    if not found or not all(label for _, label in found):
        return ()
    return tuple(Bars(field, label, tuple(heights)) for (field, label), heights in found.items())


def _role(heading: str) -> str | None:
    """What a column holds. "bin 3" and "class 1" head heights, where "bin" and "class" do not."""
    if re.search(r"\d", heading):
        return "edge" if named(heading, {"edge": ("edge",)}) else None
    roles = named(heading, _ROLES)
    return next(
        (role for role in ("edge", "height", "dataset", "class") if role in roles), None
    ) or (roles[0] if roles else None)


def _split(name: str, heading: str) -> tuple[str, str]:
    """The field and class, from "field 1, class 0", or from "field 1" under "class 0"."""
    if found := _CLASS_IN_LABEL.search(name):
        return (name[: found.start()] + name[found.end() :]).strip(" ,_-"), found[1]
    found = _CLASS_IN_LABEL.search(heading)
    return name, found[1] if found else ""
