"""The shape of a step whose answer is a set of itemsets or of rules, in any order."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import pandas as pd
from pydantic import Field

from grader.compare.numbers import within
from grader.model.errors import CannotApply, Unreadable
from grader.model.exhibits import Exhibit, Grid
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.readers.answers.figures import Printed
from grader.readers.answers.rule_lists import Entry, read_entries
from grader.steps.base import Answer, Context, Item, Match, Mistake, Step
from grader.steps.modelling import once
from grader.steps.shapes.baskets import Baskets, baskets_of
from grader.steps.shapes.elsewhere import found_elsewhere
from grader_reference.association import Itemset, TooMany, frequent_itemsets

MOST_ENTRIES = 5000
_SHOWN = 20
_ABSENCE = re.compile(r"[=_](?:0|f|false|n|no)\b", re.IGNORECASE)
_SHARES = ("support", "confidence")

Key = tuple[Itemset, Itemset]  # a rule's sides; an itemset has nothing on the right
Measure = Literal["support", "confidence", "lift", "leverage"]


@dataclass(frozen=True, eq=False)
class RuleSet:
    """The entries that an answer must list, with their measures, and those that it may."""

    baskets: Baskets
    required: Mapping[Key, Mapping[str, float]]
    optional: Mapping[Key, Mapping[str, float]] = field(default_factory=dict)
    fewest: int = 0
    shown: int = 0  # how many the model answer lists, if more than the required ones

    def name(self, key: Key) -> str:
        return " => ".join(map(self.baskets.name, key if key[1] else key[:1]))


@dataclass
class _Comparison:
    unknown: list[str] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    wrong: list[Note] = field(default_factory=list)
    unstated: set[str] = field(default_factory=set)


class RuleSetStep(Step[RuleSet, list[Entry]]):
    """A kind adds `compute`, which builds a `RuleSet` on `mine`."""

    filed = True
    telling = True
    rules: ClassVar[bool] = False
    conventions: ClassVar[Mapping[str, tuple[Any, ...]]] = {"least_count": ("up", "down")}
    mistakes: ClassVar[tuple[Mistake, ...]] = (
        Mistake("strict_support", least_count="above"),
        Mistake("absences_as_items", absences=True),
        Mistake("pairs_only", max_size=2),
    )
    flaws = ("measure_left_out",)

    support: float = Field(gt=0, le=1)
    """The least support, as a share of the rows."""
    max_size: int | None = Field(default=None, ge=1)
    """The most items in an itemset or a rule."""

    def wanted(self) -> Sequence[str]:
        """The measures that an answer must give."""
        return ("support",)

    def slips(self) -> Iterable[Mistake]:
        return [m for m in self.mistakes if m.code != "pairs_only" or (self.max_size or 3) > 2]

    def mine(
        self, table: Table, least_count: str, absences: bool, max_size: int | None
    ) -> tuple[Baskets, dict[Itemset, int]]:
        """Weka rounds the least count to the nearest row, where other tools round it up."""
        baskets = once(table, ("baskets", absences), lambda: baskets_of(table, absences=absences))
        exact, size = round(self.support * len(baskets.present), 9), max_size or self.max_size
        rounded = {"up": math.ceil(exact), "down": math.ceil(exact - 0.5)}
        least = rounded.get(least_count, int(exact) + 1)

        def counted() -> dict[Itemset, int] | str:
            try:
                return frequent_itemsets(baskets.present, least, MOST_ENTRIES, size)
            except TooMany as excess:
                return str(excess)

        if isinstance(counts := once(table, ("itemsets", absences, least, size), counted), str):
            raise self.explosion(counts)
        return baskets, counts

    def explosion(self, what: str) -> CannotApply:
        return CannotApply(
            f"a support of {self.support:g} gives {what}: raise `support` or set `max_size`"
        )

    def read(self, item: Item, sheet: Sheet, context: Context) -> list[Entry]:
        return self._entries(sheet)

    def _entries(self, sheet: Sheet) -> list[Entry]:
        if len(sheet.frame) > 10 * MOST_ENTRIES:
            raise Unreadable(f"it has over {10 * MOST_ENTRIES:,} rows")
        entries = [
            entry for entry in read_entries(sheet) if (entry.right is not None) == self.rules
        ]
        if not entries:
            raise Unreadable(f"no {'rules' if self.rules else 'itemsets'} were recognised in it")
        return entries

    def search(self, item: Item, context: Context) -> Sequence[Answer[list[Entry]]]:
        expected = context.reference(item.id)
        return found_elsewhere(item, context, lambda entries: _are_about(entries, expected))

    def likeness(self, sheet: Sheet, expected: RuleSet, inputs: Sequence[Any]) -> float:
        """A file with more in it than the list is left for the other items to use too."""
        entries = self._entries(sheet)
        alone = len(entries) + 3 >= len(sheet.grid)
        return 0.9 if alone and _are_about(entries, expected) else 0.0

    def match(self, given: list[Entry], expected: RuleSet) -> Match | None:
        if len(given) < len(expected.required):
            return None
        found = self._compare(given, expected)
        if found.unknown or found.extra or found.absent or found.wrong:
            return None
        if any(name in entry.measures for name in found.unstated for entry in given):
            return None  # given for some entries only, which may be a misreading
        if found.unstated:
            note = Note("measure_left_out", {"names": sorted(found.unstated)})
            return Match(notes=(note,), flaw=note.code)
        return Match()

    def doubt(self, given: list[Entry], expected: RuleSet) -> Note | None:
        found = self._compare(given, expected)
        for text in found.unknown:
            if not _ABSENCE.search(text):  # that is a known mistake, and no misreading
                return Note("unknown_items", {"text": text[:80]})
        if found.unknown or found.extra or found.absent or found.wrong:
            return None
        return Note("measure_left_out", {"names": sorted(found.unstated)})

    def differences(self, given: list[Entry], expected: RuleSet) -> Sequence[Note]:
        found, notes = self._compare(given, self._as_far_as_asked(given, expected)), []
        if extra := [*found.extra, *found.unknown]:
            notes.append(Note("entries_extra", {"count": len(extra)}, {"some": extra[:3]}))
        if found.absent:
            missed = {"count": len(found.absent), "some": found.absent[:3]}
            notes.append(Note("entries_missed", expected=missed))
        return notes or found.wrong[:3]

    def _as_far_as_asked(self, given: list[Entry], expected: RuleSet) -> RuleSet:
        """Someone who lists only rules with one item on the right is not told of the others."""
        sides = (expected.baskets.itemset(entry.right or "") or () for entry in given)
        if (
            not self.rules
            or "one item" not in self.accepted("right_side")
            or max(map(len, sides)) > 1
        ):
            return expected
        return replace(
            expected, required={k: v for k, v in expected.required.items() if len(k[1]) < 2}
        )

    def _compare(self, given: list[Entry], expected: RuleSet) -> _Comparison:
        found, listed = _Comparison(), set()
        rows = len(expected.baskets.present)
        for entry in given:
            left, right = (expected.baskets.itemset(s or "") for s in (entry.left, entry.right))
            if left is None or right is None:
                found.unknown.append(" => ".join(filter(None, (entry.left, entry.right))))
                continue
            if not left:  # arules also lists rules with nothing on the left
                continue
            listed.add(key := (left, right))
            if not (measures := expected.required.get(key) or expected.optional.get(key)):
                found.extra.append(expected.name(key))
                continue
            for name, number in entry.measures.items():
                right_value = measures.get("support" if name == "count" else name)
                if right_value is not None and not self._agrees(name, number, right_value, rows):
                    facts = {"entry": expected.name(key), "name": name, "value": number.text}
                    shown = right_value * rows if name == "count" else right_value
                    found.wrong.append(Note("measure_wrong", facts, {"right": shown}))
            stated = {"support" if name == "count" else name for name in entry.measures}
            found.unstated |= set(self.wanted()) - stated
        short = len(listed) < expected.fewest
        needed = [*expected.required, *(expected.optional if short else ())]
        found.absent = [expected.name(key) for key in needed if key not in listed]
        return found

    def _agrees(self, name: str, number: Printed, right: float, rows: int) -> bool:
        """Weka prints two decimals and drops the zeros at the end, so 1 means 1.00."""
        if name in ("support", "count") and not number.percent and number.value % 1 == 0:
            if number.value == round(right * rows):
                return True
            if name == "count":
                return False
        scales = [100] if number.percent else [1, 100] if name in _SHARES else [1]
        return any(
            within(number.value / s, right, right, min(number.unit / s, 0.01) / 2 + self.tolerance)
            for s in scales
        )

    def _frame(self, value: RuleSet) -> pd.DataFrame:
        ties = list(value.optional.items())[: max(value.shown - len(value.required), 0)]
        heading = "rule" if self.rules else "itemset"
        entries = [*value.required.items(), *ties]
        return pd.DataFrame([{heading: value.name(key), **row} for key, row in entries])

    def write(self, item: Item, value: RuleSet) -> pd.DataFrame:
        return self._frame(value).round(6)

    def exhibit(self, item: Item, value: RuleSet) -> Sequence[Exhibit]:
        frame = self._frame(value)
        rows = [
            (name.replace("=>", "→"), *(f"{number:.3f}" for number in numbers))
            for name, *numbers in frame.head(_SHOWN * (1 if self.rules else 3)).itertuples(False)
        ]
        header = tuple(str(name).capitalize() for name in frame)
        count = (
            f"All {len(frame)}"
            if len(rows) == len(frame)
            else f"The first {len(rows)} of {len(frame)}"
        )
        caption = f"{count} {'rules' if self.rules else 'frequent itemsets'}."
        if not self.rules and len(rows) > 8 and max(len(row[0]) for row in rows) < 28:
            height = math.ceil(len(rows) / 3)  # short names fit three across the page
            rows += [("", "")] * (3 * height - len(rows))
            header, rows = header * 3, [sum(rows[line::height], ()) for line in range(height)]
        return [Grid(header, tuple(rows), caption)]


def _are_about(entries: Sequence[Entry], expected: RuleSet) -> bool:
    sample = entries[:50]
    return 2 * sum(bool(expected.baskets.itemset(entry.left)) for entry in sample) >= len(sample)
