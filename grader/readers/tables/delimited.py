"""Split text into rows and cells, whatever separates them."""

import csv
import re
from collections.abc import Iterator
from itertools import accumulate, islice

from grader.model import limits
from grader.model.errors import Unreadable
from grader.readers.tables.cells import quoted
from grader.readers.tables.layout import usual_width
from grader.readers.tables.rows import Rows

SPACES = " "
_GAPS = "  "  # columns set apart by two spaces or more, so that a cell may hold one
# Of two that split the text equally well, the earlier wins.
_SEPARATORS = ("\t", ";", "|", ": ", ",", SPACES, _GAPS)
_SAMPLE = 30
_FEWEST_WRAPPED = 30  # rows; shorter blocks are more likely to be tables of their own
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*$', re.IGNORECASE)
_RULE = re.compile(r"[-+|=:─┼ \t]*")
_ONE_NUMBER = re.compile(r"-?\d+(,\d+)?")
_NUMPY_SCALAR = re.compile(r"np\.\w{1,10}\(([^()]*)\)?")
_GAP = re.compile(r"[ \t]{2,}|\t")


def split_text(text: str) -> Rows:
    """The rows of text whose lines end in a line feed."""
    limits.check(text.count("\n"), limits.ROWS, "rows")
    lines = text.split("\n")
    lines = _unwrapped(lines) or lines
    limits.check(max(map(len, lines)), limits.LINE_LENGTH, "characters on one line")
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
        lines = [line.strip().rstrip(",").strip("[]()") for line in lines]
        lines = [_NUMPY_SCALAR.sub(r"\1", line) for line in lines]
    separator = declared[1] if declared else "|" if is_markdown else _best_separator(lines)
    if separator not in (SPACES, _GAPS):
        limits.check(text.count(separator), limits.CELLS, "cells")
    elif len(text) > 2 * limits.CELLS:
        for count in accumulate(len(line.split()) for line in lines):
            limits.check(count, limits.CELLS, "cells")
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


def _unwrapped(lines: list[str]) -> list[str] | None:
    """R and pandas print a wide table in blocks, each with its own header and all the row names."""
    if not lines[0].startswith(" "):
        return None
    filled = [line.rstrip(" \\") for line in lines if line.strip()]
    names = [line.split(None, 1)[0] for line in filled if line]
    if len(names) != len(filled) or len(names) < 3 or names[1] not in names[2:]:
        return None
    size = names.index(names[1], 2) - 1
    starts = range(size, len(filled), size)
    if size <= _FEWEST_WRAPPED or any(
        names[start + 1 : start + size] != names[1:size] or filled[start] == filled[0]
        for start in starts
    ):
        return None
    rows = (
        [filled[row], *(filled[s + row].lstrip().removeprefix(names[row]) for s in starts)]
        for row in range(1, size)
    )
    return ["  ".join(filled[::size]), *map("  ".join, rows)]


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
    filled = [line for line in lines if line.strip(" \t,;")]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    best, to_beat = "\t", 0.0
    for separator in _SEPARATORS:
        marks = (separator, "\t") if separator.isspace() else (separator,)
        if any(mark in line for line in sample for mark in marks):
            width, score = usual_width(split_line(line, separator) for line in sample)
            if width > 1 and score > to_beat:
                # Prose has commas and spaces too, so a title must not tip the balance to them.
                best, to_beat = (
                    separator,
                    score + (max(1, score / 8) if separator in "\t;|" else 1e-9),
                )
    return "\t" if best == "," and _is_one_column(filled) else best


def _is_one_column(lines: list[str]) -> bool:
    """Whether lines such as 0,25 are single numbers. Only 0,05 or -0,5 settles it."""
    heading, *below = (line.strip() for line in lines)
    if not below or not all(map(_ONE_NUMBER.fullmatch, below)):
        return False
    if any(re.search(r",0\d|^-0,", line) for line in below):
        return "," not in heading or bool(_ONE_NUMBER.fullmatch(heading))
    wholes = [line.partition(",")[0] for line in below]
    if re.fullmatch(r"[^\s,]+", heading) and len(set(wholes)) < len(wholes):
        value = next(line for line in below if "," in line)
        raise Unreadable(
            f"{quoted(value)} could be one number or two, as {quoted(heading)} names one column: "
            "save the numbers with decimal points, or name both columns"
        )
    return False


def _has_empty_cells(lines: list[str]) -> bool:
    """pandas, told to separate by a space, writes a missing value as two spaces in a row."""
    filled = [line for line in lines if line]
    if not any("  " in f" {line} " for line in filled):
        return False
    if len({line.count(" ") for line in filled}) > 1 or any('"' in line for line in filled):
        return False
    full = sum(len(line.split()) == line.count(" ") + 1 for line in filled)
    return 1 < full < len(filled)


def _split(lines: list[str], separator: str, *, whole: bool) -> Iterator[tuple[int, list[str]]]:
    """Number and split the lines. With `whole`, a quoted cell may run over several."""
    if not whole or len(separator) > 1 or separator == SPACES or not any('"' in s for s in lines):
        yield from ((n, split_line(line, separator)) for n, line in enumerate(lines, 1))
        return
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    for row in reader:
        yield reader.line_num, [cell.strip() for cell in row]


def split_line(line: str, separator: str) -> list[str]:
    most = limits.COLUMNS  # splitting one more than this is enough to have the row refused
    if separator == _GAPS:
        return _GAP.split(line.strip(), most)
    # Weka puts single quotes round a value with a space in it.
    quote = (
        '"' if '"' in line else "'" if "'" in line and _is_single_quoted(line, separator) else ""
    )
    if quote and len(separator) == 1 and len(line) < csv.field_size_limit():
        line = " ".join(line.split()) if separator == SPACES else line
        reader = csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True)
        cells = next(reader)
    elif separator == SPACES:
        return line.split(None, most)
    else:
        cells = line.split(separator, most)
    return list(map(str.strip, cells))


def _is_single_quoted(line: str, separator: str) -> bool:
    edged = f"{separator}{line.strip()}{separator}".replace(f"{separator} ", separator)
    return edged.count(f"{separator}'") == edged.count(f"'{separator}") > 0


def _rejoin_names(rows: Rows, lines: list[str]) -> None:
    """Split a header such as `field 1   field 2` at its wide gaps, if that makes it fit."""
    width, _ = usual_width(rows.cells[:_SAMPLE])
    for i, row in enumerate(islice(rows.cells, _SAMPLE)):
        if len(row) == width:
            break
        line = lines[rows.lines[i] - 1]
        for names in (split_line(line, _GAPS), split_line(line, ",")):
            if len(row) > len(names) >= max(width - 1, 2) or len(names) == width:
                rows.cells[i] = names
