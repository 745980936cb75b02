"""Weka's ARFF files, dense and sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from grader.model import limits
from grader.model.errors import Unreadable
from grader.model.handin import Sheet
from grader.readers.tables import bulk
from grader.readers.tables.cells import MISSING, Row, assemble, is_number, quoted, to_frame
from grader.readers.tables.rows import Rows

_OPENING = re.compile(r"(?:\s++|%[^\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_DATA = re.compile(r"^[ \t]*+@data\b[^\n]*+\n?", re.IGNORECASE | re.MULTILINE)
# As in Weka, commas and spaces alike end a value, and % outside quotes starts a comment.
_TOKEN = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|%.*|[{}]|[^\s,{}%'"]++|['"].*""")
_SPECIAL = re.compile(r"""['"{}%]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class Attribute:
    name: str
    default: str  # what a sparse row means by leaving it out
    numeric: bool = False
    has_words: bool = False
    levels: tuple[str, ...] = ()  # the values that a nominal attribute declares


def is_arff(text: str) -> bool:
    return _OPENING.match(text) is not None


def read_arff(path: str, text: str) -> Sheet:
    relation, attributes, start = _declarations(text)
    header = tuple(attribute.name for attribute in attributes)
    frame = _read_regular(text[start:], attributes)
    grid: tuple[tuple[str, ...], ...] = ()
    if frame is None or frame.size <= limits.GRID_CELLS:
        rows = Rows.of(_rows(text, start, attributes))
        if not rows.cells:
            raise Unreadable("it has no rows after @data")
        if frame is None:
            frame = to_frame(rows.cells, rows.lines, semicolons=False)
            _check_numbers(frame, text, start, attributes)
        if frame.size <= limits.GRID_CELLS:
            grid = Rows([header, *rows.cells], separator=",").grid()
    return Sheet(path, frame, header, (relation,) if relation else (), grid=grid)


def arff_rows(text: str) -> Rows:
    """The attribute names, then each row."""
    _, attributes, start = _declarations(text)
    return Rows.of([(1, [a.name for a in attributes]), *_rows(text, start, attributes)])


def arff_header(text: str) -> tuple[str, list[Attribute]]:
    """The relation's name and its attributes."""
    return _declarations(text)[:2]


def _declarations(text: str) -> tuple[str, list[Attribute], int]:
    """The relation's name, its attributes, and where in the text its rows start."""
    data = _DATA.search(text)
    if data is None:
        raise Unreadable("it is an ARFF file with no @data line")
    limits.check(text.count("\n", 0, data.start()), limits.ROWS, "rows")
    relation, attributes = "", []
    for number, line in enumerate(text[: data.start()].split("\n"), 1):
        tokens = _tokens(line, number)
        keyword = tokens[0].lower() if tokens else ""
        if keyword == "@relation":
            relation = " ".join(map(_unquoted, tokens[1:]))
        elif keyword == "@attribute":
            attributes.append(_attribute(tokens[1:], number))
            limits.check(len(attributes), limits.COLUMNS, "columns")
    if not attributes:
        raise Unreadable("it is an ARFF file with no @attribute line")
    return relation, attributes, data.end()


def _attribute(tokens: list[str], line: int) -> Attribute:
    if len(tokens) < 2:
        raise Unreadable(f"the attribute on line {line} needs a name and a type")
    name, kind = _unquoted(tokens[0]), tokens[1].lower()
    if kind == "{":
        values = [_unquoted(token) for token in tokens[2:] if token != "}"] or ["?"]
        return Attribute(
            name, values[0], has_words=not all(map(is_number, values)), levels=tuple(values)
        )
    if kind in ("numeric", "real", "integer"):
        return Attribute(name, "0", numeric=True)
    if kind in ("string", "date"):
        return Attribute(name, "?", has_words=True)
    raise Unreadable(f"the attribute on line {line} has type {quoted(kind)}, which cannot be read")


def _read_regular(body: str, attributes: list[Attribute]) -> pd.DataFrame | None:
    """Rows as Weka writes them, at full speed. None if they need the general reader."""
    if not body or any(mark in body for mark in '{%"\\'):
        return None
    words = {j for j, attribute in enumerate(attributes) if attribute.has_words}
    data = memoryview(body.encode())
    batch = bulk.parse(data, len(attributes), words, missing=MISSING - {""}, quote_char="'")
    if batch is None:
        return None
    for j in words:
        values = batch[j].unique().drop_null().to_pylist()
        if all(map(is_number, values)) or any(not v or v != v.strip() or "'" in v for v in values):
            return None
    return assemble(batch)


def _rows(text: str, start: int, attributes: list[Attribute]) -> Iterator[tuple[int, Row]]:
    limits.check(text.count("\n"), limits.ROWS, "rows")
    defaults = [attribute.default for attribute in attributes]
    lines = text[start:].split("\n")
    limits.check_table(sum(line.lstrip()[:1] not in ("", "%") for line in lines), len(defaults))
    for number, line in enumerate(lines, text.count("\n", 0, start) + 1):
        tokens = _tokens(line, number)
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            del tokens[-3:]  # the row's weight, which is not one of its values
        if not tokens:
            continue
        if tokens[0] == "{":
            yield number, _dense(tokens, defaults, number)
        elif len(tokens) == len(defaults):
            yield number, list(map(_unquoted, tokens)) if _SPECIAL.search(line) else tokens
        else:
            raise Unreadable(
                f"line {number} ({quoted(line)}) has {len(tokens)} values "
                f"for {len(defaults)} attributes"
            )


def _dense(tokens: list[str], defaults: list[str], line: int) -> list[str]:
    """A sparse row, {index value, ...}, written out."""
    if tokens[-1] != "}" or len(tokens) % 2:
        raise Unreadable(f"line {line} is not a whole sparse row of the form {{index value, ...}}")
    row, previous = defaults.copy(), -1
    for index, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not (index.isdecimal() and len(index) < 9 and previous < int(index) < len(row)):
            raise Unreadable(f"the index {quoted(index)} on line {line} is out of range or order")
        previous = int(index)
        row[previous] = _unquoted(value)
    return row


def _tokens(line: str, number: int) -> list[str]:
    limits.check(len(line), limits.LINE_LENGTH, "characters on one line")
    if not _SPECIAL.search(line):
        return line.replace(",", " ").split()
    tokens: list[str] = _TOKEN.findall(line)
    if tokens[-1][0] == "%":
        tokens.pop()
    elif tokens[-1][0] in "'\"" and (len(tokens[-1]) == 1 or tokens[-1][-1] != tokens[-1][0]):
        raise Unreadable(f"a quote on line {number} is never closed")
    return tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _check_numbers(frame: pd.DataFrame, text: str, start: int, kinds: list[Attribute]) -> None:
    for j, (attribute, dtype) in enumerate(zip(kinds, frame.dtypes, strict=True)):
        if attribute.numeric and dtype.kind != "f":
            for line, row in _rows(text, start, kinds):
                if row[j] not in MISSING and not is_number(row[j]):
                    raise Unreadable(
                        f"{quoted(row[j])} on line {line} is not a number, "
                        f"but {quoted(attribute.name)} is declared numeric"
                    )
