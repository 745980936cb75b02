"""Dataclasses to JSON and back. Nothing in the store is pickled."""

import json
from collections.abc import Mapping, Set
from dataclasses import is_dataclass
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

import xxhash

T = TypeVar("T")


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain, separators=(",", ":"))


def from_json(kind: type[T], text: str) -> T:
    value: T = _adapter(kind).validate_python(json.loads(text))  # type: ignore[arg-type]
    return value


def digest(*values: object) -> str:
    return xxhash.xxh3_128_hexdigest(to_json(values).encode())


def _plain(value: Any) -> object:
    """A note's facts are whatever a step put there, NumPy's numbers included."""
    if is_dataclass(value):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value, key=str)
    if isinstance(value, range):
        return list(value)
    return str(value)


@cache
def _adapter(kind: type) -> Any:
    from pydantic import TypeAdapter  # slow to import, and a run with nothing to do never decodes

    return TypeAdapter(kind)
