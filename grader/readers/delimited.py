"""Split text into rows and cells, whatever separates them."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from grader.model import limits
from grader.readers.layout import Rows, usual_width

SPACES = " "
_GAPS = "  "  # columns set apart by two spaces or more, so that a cell may hold one
# Of two that split the text equally well, the earlier wins.
_SEPARATORS = ("\t", ";", "|", ": ", ",", SPACES, _GAPS)
_SAMPLE = 30
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*$', re.IGNORECASE)
_RULE = re.compile(r"[-+|=:─┼ \t]*")
_GAP = re.compile(r"[ \t]{2,}|\t")


def split_text(text: str) -> Rows:
    """The rows of text whose lines end in a line feed."""
    limits.check(text.count("\n"), limits.ROWS, "rows")
    lines = text.split("\n")
    declared = _DECLARED.match(lines[0])
    if declared and declared[1] != '"':
        lines[0] = ""
    else:
        declared = None
    rules = [i for i, line in enumerate(lines) if _is_rule(line)]
    is_markdown = any("|" in lines[i] for i in rules)
    for i in rules:
        lines[i] = ""
    if _are_lists(lines):
        lines = [line.strip().rstrip(",").strip("[]()").replace("'", '"') for line in lines]
    separator = declared[1] if declared else "|" if is_markdown else _best_separator(lines)
    if is_markdown:
        lines = [_without_markup(line) for line in lines]
    if separator == SPACES and _has_empty_cells(lines):
        return Rows.of(((n, line.split(" ")) for n, line in enumerate(lines, 1)), separator)
    try:
        rows = Rows.of(_split(lines, separator, whole=True), separator)
    except csv.Error:  # a stray quote must not swallow the lines after it
        rows = Rows.of(_split(lines, separator, whole=False), separator)
    if separator == SPACES:
        _rejoin_names(rows, lines)
    return rows


def _is_rule(line: str) -> bool:
    """A line drawn across a table, such as Markdown's |---|---|."""
    return bool(_RULE.fullmatch(line)) and any(
        dash in line for dash in ("--", "==", "──", ":-", "|-")
    )


def _are_lists(lines: list[str]) -> bool:
    """Whether each line is a row as Python prints it: [0.5, 0.3, 'CYT']."""
    filled = (line.strip().rstrip(",") for line in lines if line.strip())
    return all(line[:1] + line[-1:] in ("[]", "()") for line in filled)


def _without_markup(line: str) -> str:
    return line.strip().removeprefix("|").removesuffix("|").replace("**", "").replace("`", "")


def _best_separator(lines: list[str]) -> str:
    """The separator that gives the most rows of one width, and the most numbers in them."""
    filled = [line for line in lines if line.strip()]
    sample = [line for line in filled[:: len(filled) // _SAMPLE + 1] if len(line) < limits.MB]
    best, best_score = "\t" if sample else ",", 0.0
    for separator in _SEPARATORS:
        if any(separator in line for line in sample):
            width, score = usual_width(_split_line(line, separator) for line in sample)
            if width > 1 and score > best_score + 1e-9:
                best, best_score = separator, score
    return best


def _has_empty_cells(lines: list[str]) -> bool:
    """pandas, told to separate by a space, writes a missing value as two spaces in a row."""
    filled = [line for line in lines if line]
    if len({line.count(" ") for line in filled}) > 1 or any('"' in line for line in filled):
        return False
    return len({len(line.split()) for line in filled}) > 1


def _split(lines: list[str], separator: str, *, whole: bool) -> Iterator[tuple[int, list[str]]]:
    """Number and split the lines. With `whole`, a quoted cell may run over several."""
    if not whole or len(separator) > 1 or separator == SPACES or not any('"' in s for s in lines):
        yield from ((n, _split_line(line, separator)) for n, line in enumerate(lines, 1))
        return
    for line in lines:
        if len(line) > limits.COLUMNS:
            limits.check(line.count(separator), 2 * limits.COLUMNS, "separators on one line")
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    for row in reader:
        yield reader.line_num, [cell.strip() for cell in row]


def _split_line(line: str, separator: str) -> list[str]:
    most = limits.COLUMNS  # splitting one more than this is enough to have the row refused
    if separator == _GAPS:
        return _GAP.split(line.strip(), most)
    if '"' in line and len(separator) == 1 and len(line) < csv.field_size_limit():
        line = " ".join(line.split()) if separator == SPACES else line
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    elif separator == SPACES:
        return line.split(None, most)
    else:
        cells = line.split(separator, most)
    return list(map(str.strip, cells))


def _rejoin_names(rows: Rows, lines: list[str]) -> None:
    """Split a header such as `field 1   field 2` at its wide gaps, if that makes it fit."""
    width, _ = usual_width(rows.cells[:_SAMPLE])
    for i, row in enumerate(islice(rows.cells, _SAMPLE)):
        if len(row) == width:
            break
        line = lines[rows.lines[i] - 1]
        for names in (_split_line(line, _GAPS), _split_line(line, ",")):
            if len(row) > len(names) >= max(width - 1, 2) or len(names) == width:
                rows.cells[i] = names
