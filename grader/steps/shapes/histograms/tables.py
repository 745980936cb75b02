"""Read histograms from a table that is wide, long, transposed or in blocks, or from a printout."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from grader.model.handin import Sheet
from grader.readers.answers.figures import Grid, Printed, printed
from grader.steps.locating.vocabulary import named

_ROLES = {  # a heading with several of these takes the first
    "other": ("total", "sum", "width", "size", "cumulative", "unnamed"),
    "edge": (
        "edge", "edges", "low", "high", "lo", "hi", "lower", "upper", "left", "right", "from", "to",
        "min", "max", "start", "end", "mid", "mids", "centre", "center", "breaks",
    ),
    "height": (
        "count", "counts", "frequency", "freq", "n", "rows", "share", "proportion", "fraction",
        "density", "height", "value", "percent",
    ),
    "dataset": ("dataset", "data set", "data"),
    "class": ("class", "cls", "label", "target", "group"),
    "field": ("field", "feature", "attribute", "attr", "column", "col", "variable", "name"),
    "bin": ("bin", "bins", "bucket", "interval", "range"),
}  # fmt: skip
_CLASS = re.compile(r"(?i)(?:class|label|(?<![a-z])c(?=_?\d))[\s_=:.-]*([^\W_]+)")
_FIELD = re.compile(r"(?i)(?:field|feature|attribute|attr|column|(?<![a-z])f)[\s_=:#-]*(\d+)")
_BIN = re.compile(r"(?i)(?:bin|bucket|(?<![a-z])b)[\s_]*\d+")
_INTERVAL = re.compile(r"[\[(]?\s*-?[\d.]+\s*(?:,|-|–|to|\.\.)\s*-?[\d.]+\s*[\])]?")
_PLACE = re.compile(r"(?:(?<![\w.])-)?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,\s]\d{3})")
_LIST = re.compile(r"[\[(]([-+\d.,eE%\s]+)[\])]")

Key = tuple[tuple[str, ...], str, str]  # the words around a histogram, its field and its class
Entry = tuple[int, int, Printed]  # row, column, height


@dataclass(frozen=True)
class Typed:
    """One histogram as it was given. `about` are the words that may name its dataset."""

    field: str
    label: str
    heights: tuple[Printed, ...]
    about: tuple[str, ...] = ()


def read_histograms(sheet: Sheet, bins: int) -> tuple[Typed, ...]:
    """The histograms in a sheet, read in whichever way gives the most with this many bins."""
    return _read(sheet.grid, sheet.text, (sheet.tab, PurePosixPath(sheet.path).stem), bins)


@lru_cache(maxsize=64)
def _read(grid: Grid, text: str, names: tuple[str, str], bins: int) -> tuple[Typed, ...]:
    by_blocks = []
    for titles, rows in _blocks(grid):
        turned = [list(column) for column in zip(*rows, strict=True)]
        layouts = [_by_rows(layout, titles, names) for layout in (rows, turned)]
        by_blocks += max(layouts, key=lambda found: _merit(found, bins))
    return tuple(max(list(_by_lines(text)), by_blocks, key=lambda found: _merit(found, bins)))


def _merit(found: Sequence[Typed], bins: int) -> tuple[int, bool]:
    return sum(len(one.heights) == bins for one in found), bool(found)


def _blocks(grid: Grid) -> Iterator[tuple[tuple[str, ...], list[list[str]]]]:
    """The tables in a grid, each with the titles above it, the nearest first."""
    titles: list[str] = []
    rows: list[list[str]] = []
    for cells in [*grid, ["end"]]:
        filled = [cell for cell in cells if cell.strip()]
        is_title = len(filled) == 1 and not printed(filled[0])
        if rows and (is_title or list(cells) == rows[0]):
            width = max(map(len, rows))
            yield tuple(titles[:20]), [row + [""] * (width - len(row)) for row in rows]
            rows = []
        if is_title:
            titles.insert(0, filled[0])
        elif len(filled) > 1:
            rows.append(list(cells))


def _by_lines(text: str) -> Iterator[Typed]:
    """Lines such as `Field 1, class 0: [12 40 7 0 1]`, under any titles."""
    titles: list[str] = []
    for line in text.splitlines()[:2000]:
        listed = _LIST.search(line)
        words, _, rest = (line[: listed.start()], "", listed[1]) if listed else line.rpartition(":")
        if not (heights := _numbers(rest)) or _role(words) == "edge":
            titles = [line, *titles[:20]]
            continue
        if (name := _first(_FIELD, words, *titles)) and (label := _first(_CLASS, words, *titles)):
            yield Typed(name, label, heights, (words, *titles))


def _numbers(text: str) -> tuple[Printed, ...]:
    numbers = [printed(part) for part in re.split(r"[\s,;]+", text.strip(" []()"))]
    return tuple(filter(None, numbers)) if len(numbers) > 1 and all(numbers) else ()


def _by_rows(rows: list[list[str]], titles: tuple[str, ...], names: tuple[str, ...]) -> list[Typed]:
    header, body = _header_and_body(rows)
    roles = [_column_role(header, body, column) for column in range(len(header))]
    keys = [column for column, role in enumerate(roles) if role in ("dataset", "field", "class")]
    worded = [column for column, role in enumerate(roles) if role == "words"]
    if not body or any(_role(row[c]) == "bin" for row in body for c in keys):
        return []

    stubs = []  # for each row: its words, field and class
    above = [""] * len(header)
    for row in body:
        above = [cell or before for cell, before in zip(row, above, strict=True)]  # merged cells
        cell = {roles[column]: above[column] for column in reversed(keys)}
        words = [above[column] for column in worded]
        label = cell.get("class") or _first(_CLASS, cell.get("field", ""), *words)
        name = _without(_CLASS, cell.get("field", "")) or _first(_FIELD, *words)
        name = name or next(filter(None, (_without(_CLASS, word) for word in words[::-1])), "")
        about = (cell.get("dataset", ""), *words, *titles)
        stubs.append((about, name, _first(_CLASS, label) or label.removesuffix(".0")))
    is_long = max(Counter(stubs).values()) > 1

    found: dict[Key, list[Entry]] = {}
    context = (*titles, *names)
    for at, (row, (about, name, label)) in enumerate(zip(body, stubs, strict=True)):
        if any(cell.casefold() in ("total", "sum") for cell in row):
            continue
        for column in (c for c, role in enumerate(roles) if role in ("height", None)):
            heading = header[column]
            own_name = name or _first(_FIELD, heading, *context)
            own_label = label or _first(_CLASS, heading, *context)
            if is_long and roles[column] is None:  # the heading says what nothing else does
                own_name = own_name or (_without(_CLASS, heading) if own_label else names[1])
                own_label = own_label or heading
            single = printed(row[column]) or _ungrouped(row[column])
            for height in [single] if single else _numbers(row[column]):
                key = ((*about, heading if is_long else ""), own_name or names[1], own_label)
                found.setdefault(key, []).append((at, column, height))
    if not all(label for _, _, label in found):
        return []
    typed: dict[Key, Typed] = {}
    for (about, name, label), entries in found.items():
        heights = _heights(
            entries, header, [row[roles.index("bin")] for row in body] if "bin" in roles else []
        )
        # Of counts and shares side by side, the first will do.
        typed.setdefault((about[:-1], name, label), Typed(name, label, heights, about))
    return [one for one in typed.values() if len(one.heights) > 1]


def _header_and_body(rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    header, *body = rows
    corner = _role(header[0])
    words = [cell for cell in header if not printed(cell)]
    if _first(_FIELD, *words) and _first(_CLASS, *words) and len(words) < len(header) - 1:
        return [""] * len(header), rows  # the first row is a histogram like the rest
    if all(map(printed, header[1:])) and header[0] and corner in (None, "height"):
        # There is no header: the field, the class, then the bins.
        keys = ["field", "class"] if not _CLASS.search(header[0]) else [""]
        return (keys + [""] * len(header))[: len(header)], rows
    return header, body


def _column_role(header: list[str], body: list[list[str]], column: int) -> str | None:
    cells = [row[column] for row in body if row[column]]
    role = _role(header[column])
    if role in ("dataset", "field", "class", "bin", "edge", "other"):
        return role
    if (
        cells
        and all(
            _INTERVAL.fullmatch(cell) or _BIN.fullmatch(cell) for cell in cells if not printed(cell)
        )
        and not all(map(printed, cells))
    ):
        return "bin"
    if not all(printed(cell) or _numbers(cell) for cell in cells):
        return "words"
    return "other" if column == 0 and not header[0] else role  # an index


@lru_cache(maxsize=1024)
def _role(heading: str) -> str | None:
    """What a column holds. "bin 3" and "class 1" head heights, where "bin" and "class" do not."""
    if _INTERVAL.fullmatch(heading):
        return None
    roles = named(heading, _ROLES)
    if re.search(r"\d", heading):
        return "edge" if "edge" in roles and not re.search(r"\d\D+\d", heading) else None
    return next((role for role in _ROLES if role in roles), None)


def _heights(entries: list[Entry], header: list[str], bins: list[str]) -> tuple[Printed, ...]:
    if len({row for row, _, _ in entries}) > 1:
        names = [bins[row] if bins else "" for row, _, _ in entries]
    else:
        # A row may hold several runs, such as count 1 to 5 and share 1 to 5, or a lone total.
        stems = [re.sub(r"[^a-z]|to|e", "", header[column].casefold()) for _, column, _ in entries]
        stem, length = Counter(stems).most_common(1)[0]
        entries = [e for e, own in zip(entries, stems, strict=True) if own == stem or length == 1]
        names = [header[column] for _, column, _ in entries]
    heights = [height for _, _, height in entries]
    # Sorted as text, bin 10 comes before bin 2.
    places = [[float(number) for number in _PLACE.findall(name)] for name in names]
    if all(places):
        heights = [heights[at] for at in sorted(range(len(heights)), key=places.__getitem__)]
    if any(height.unit == 1 and height.value > 1 for height in heights):  # they are counts
        heights = [_ungrouped(height.text) or height for height in heights]
    return tuple(heights)


def _ungrouped(text: str) -> Printed | None:
    """A whole number with its thousands set apart."""
    return printed(re.sub(r"\D", "", text)) if _GROUPED.fullmatch(text) else None


def _first(pattern: re.Pattern[str], *texts: str) -> str:
    return next((found[1] for text in texts if (found := pattern.search(text))), "")


def _without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub("", text).strip(" ,:_-()")
