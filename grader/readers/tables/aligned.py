"""Small tables that R, pandas and NumPy print in columns, with headings of several words."""

import re
from collections.abc import Sequence

from grader.readers.answers.figure_tables import quantile_names
from grader.readers.answers.figures import Grid
from grader.readers.answers.statements import value

_TOKEN = re.compile(
    r"(?:1st|3rd) Qu\.|Std\. (?:Error|Dev\.)|std err|[tz] value|mean of [xy]|mean in group \S+"
    r"|< \S+|\S+"
)
_STARS = re.compile(r"\s(\*{1,3}|\.) {0,3}$")  # R's marks of significance
_SENTENCE = re.compile(
    r"[,;] |:|=(?![^\W\d]|\d\S*$)|\s=|->|\d (to|and|[-–±])$|\b(is|was|are|were)\b"
)
_NUMBERED_TITLE = re.compile(r"class|field|group|cluster|table|figure", re.IGNORECASE)
_GAPS = ("NA", "NaN", "nan")


def row_of(line: str) -> list[str]:
    """The cells of a line that is numbers, perhaps after a name. Otherwise none."""
    line = _STARS.sub("", line)
    tokens = _TOKEN.findall(line if ",]" in line else re.sub(r"^ *\[+|\]+$", "", line))
    if "%" in line and quantile_names(tokens):
        return []
    start = len(tokens)
    while start and _is_entry(tokens[start - 1]):
        start -= 1
    name, numbers = " ".join(tokens[:start]), tokens[start:]
    is_title = len(numbers) == 1 and _NUMBERED_TITLE.fullmatch(name)
    if not numbers or is_title or _SENTENCE.search(name):
        return []
    return [name, *numbers] if name else numbers


def aligned_grid(rows: Sequence[str], above: Sequence[str]) -> tuple[Grid, str | None]:
    """The table, and which of the two lines above it is its header, if either."""
    body = [row_of(row) for row in rows]
    widest = max(rows, key=lambda row: len(row_of(row)))
    width = len(row_of(widest))
    if value(body[0][0]):  # numbers as headings, with nothing over the row names
        body[0] = [""] * (width - len(body[0])) + body[0]
    for line in reversed(above):
        if header := _header(line, widest):
            return [[""] * (width - len(header)) + header, *body], line
        if len(line.split()) > 1:  # pandas puts the index's name under the header
            break
    return body, None


def _header(line: str, row: str) -> list[str]:
    cells = row_of(row)
    count = sum(map(_is_entry, cells))
    tokens = list(_TOKEN.finditer(line))
    splits = re.split(r"\s{2,}|\t", line.strip()), [token[0] for token in tokens]
    for size in (count, len(cells), count - 1):
        for names in splits:
            if len(names) == size > 1:
                return names
        # R and pandas end each heading where its numbers end.
        ends = [token.end() for token in _TOKEN.finditer(_STARS.sub("", row))][-size:]
        if size > 1 and set(ends) <= {token.end() for token in tokens}:
            return [line[start:end].strip() for start, end in zip([0, *ends], ends, strict=False)]
    return []


def _is_entry(token: str) -> bool:
    return token in _GAPS or value(token) is not None
