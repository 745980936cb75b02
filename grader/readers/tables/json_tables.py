"""JSON, laid out as the rows of a table."""

import json
from collections.abc import Iterator
from typing import Any

from grader.model import limits
from grader.readers.tables.rows import Rows

_FEW = 30  # keys, above which they number rows and do not name figures


def json_rows(text: str) -> Rows | None:
    """None if the text is not a JSON object or list. Numbers keep their digits as typed."""
    if text[:100].lstrip()[:1] not in ("{", "["):
        return None
    limits.check(text.count(","), limits.CELLS, "cells")
    limits.check(text.count("[") + text.count("{"), limits.ROWS, "rows")
    try:
        value = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
        return Rows.of(enumerate(_table(value), 1))
    except (ValueError, RecursionError):
        return None


def _table(value: Any) -> Iterator[list[str]]:
    limits.check(len(value), limits.ROWS, "rows")
    members = _members(value)
    records = [member for _, member in members]
    if records and all(isinstance(record, dict) and _is_flat(record) for record in records):
        names = list(dict.fromkeys(name for record in records for name in record))
        limits.check(len(records) * len(names), limits.CELLS, "cells")
        if isinstance(value, dict) and len(names) > max(len(records), _FEW) and names[-1].isdigit():
            # pandas writes a table column by column, with the row numbers as keys.
            yield ["", *map(_text, value)]
            yield from ([_text(name), *(_text(r.get(name)) for r in records)] for name in names)
            return
        yield [""] * isinstance(value, dict) + list(map(_text, names))
        for key, record in members:
            yield key + [_text(record.get(name)) for name in names]
    else:
        yield from _paths([], value)


def _paths(keys: list[str], value: Any) -> Iterator[list[str]]:
    """A row for each value or plain list of values, led by the keys above it."""
    if not isinstance(value, dict | list):
        yield [*keys, _text(value)]
    elif isinstance(value, list) and _is_flat(value):
        yield [*keys, *map(_text, value)]
    else:
        for key, member in _members(value):
            yield from _paths(keys + key, member)


def _members(value: Any) -> list[tuple[list[str], Any]]:
    if isinstance(value, dict):
        return [([_text(key)], member) for key, member in value.items()]
    return [([], member) for member in value]


def _is_flat(value: Any) -> bool:
    members = value.values() if isinstance(value, dict) else value
    return not any(isinstance(member, dict | list) for member in members)


def _text(value: Any) -> str:
    # JSON may spell half of a surrogate pair, which is not text.
    return "" if value is None else str(value).encode(errors="replace").decode()
