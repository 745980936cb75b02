"""Run steps on any inputs in any way, once for the whole class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import xxhash
from cachetools import LRUCache

from grader.model.handin import Sheet
from grader.model.table import Table
from grader.steps.base import Item, Match, Step, Way

_CACHED_CELLS = 8_000_000


def digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(repr(parts).encode(errors="replace"))


@dataclass(frozen=True)
class Slip:
    """A mistake in an earlier step."""

    item_id: str
    code: str


@dataclass(frozen=True)
class Basis:
    """A value that a student may have had for an item. Equal keys mean equal values."""

    key: str
    make: Callable[[], Any]
    own_errors: frozenset[str] = frozenset()  # the wrong items that it rests on
    slips: frozenset[Slip] = frozenset()  # mistakes in it that no file of the student's showed
    personal: bool = False  # made from one student's answer, so of no use to the next


class Failed:
    """In place of a value that could not be made. It keeps no traceback, nor the frames in one."""

    def __init__(self, error: Exception) -> None:
        self.kind, self.message = type(error), str(error)


class Replays:
    def __init__(self) -> None:
        self._values: LRUCache[str, Any] = LRUCache(_CACHED_CELLS, getsizeof=_cells)
        self._personal: LRUCache[str, Any] = LRUCache(_CACHED_CELLS, getsizeof=_cells)
        self._matches: LRUCache[str, Match | None] = LRUCache(20_000)

    def next_student(self) -> None:
        self._personal.clear()

    def step(self, item: Item, way: Way, inputs: Sequence[Basis]) -> Basis:
        def make() -> Any:
            values = [self.value(basis) for basis in inputs]
            blocked = [value for value in values if value is None or isinstance(value, Failed)]
            return blocked[0] if blocked else item.step.compute(*values, **way)

        return Basis(
            digest(item.id, sorted(way.items()), [basis.key for basis in inputs]),
            make,
            frozenset().union(*(basis.own_errors for basis in inputs)),
            frozenset().union(*(basis.slips for basis in inputs)),
            any(basis.personal for basis in inputs),
        )

    def match(self, step: Step[Any, Any], given: Any, basis: Basis) -> Match | None:
        """Whether an answer is this value. Many files in a class are the same, and large."""
        key = None
        if isinstance(given, Sheet) and given.digest and not basis.personal:
            key = digest(given.digest, basis.key, step.accept)
            if key in self._matches:
                return self._matches[key]
        match = step.match(given, value) if usable(value := self.value(basis)) else None
        if key:
            self._matches[key] = match
        return match

    def value(self, basis: Basis) -> Any:
        """The value, or `Failed`, or None for a basis that adds nothing to the others."""
        known = self._personal if basis.personal else self._values
        if basis.key in known:
            return known[basis.key]
        try:
            value = basis.make()
        except MemoryError:
            raise
        except Exception as error:  # a student's own table can break any step
            value = Failed(error)
        known[basis.key] = value
        return value


def usable(value: object) -> bool:
    return value is not None and not isinstance(value, Failed)


def _cells(value: object) -> int:
    """What a value weighs in the cache. However large, a few always fit."""
    return min(value.fields.size + 2000, _CACHED_CELLS // 8) if isinstance(value, Table) else 2000
