"""Verify a printed decision tree: every split a best one, and every leaf the commonest class."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import xxhash
from cachetools import LRUCache

from grader.model.findings import Note
from grader.readers.answers.printed_trees import Node, Test, Tool
from grader.steps.locating.vocabulary import squash
from grader.steps.modelling import Classes, decode
from grader_reference.columns import Codes, Column
from grader_reference.trees import Learner, Split, best_splits, errors, pessimistic_errors

PRUNERS = ("rpart", "j48")
_POSITIONAL = re.compile(r"(?:feature_|[xX]\[?)(\d{1,6})\]?")
_MOST_RETRIES, _MOST_RAISES = 300, 50
_RPART_MIN_SPLIT, _RPART_CP = 20, 0.01


@dataclass(frozen=True, eq=False)
class Training:
    """The rows that a tree is grown on, and the limits that the brief sets."""

    columns: Sequence[Column]
    classes: Classes
    max_depth: int | None
    _best: LRUCache[Hashable, list[Split]] = field(default_factory=lambda: LRUCache(10_000))

    def best(self, rows: Codes, learner: Learner) -> list[Split]:
        key = learner, xxhash.xxh3_128_digest(rows.tobytes())  # students share most nodes
        if key not in self._best:
            self._best[key] = best_splits(self.columns, self.classes.codes, rows, learner)
        return self._best[key]

    def describe(self, split: Split) -> str:
        name = self.columns[split.column].name
        return name if split.groups else f"{name} at {(split.low + split.high) / 2:.6g}"


Named = Sequence[tuple[int, int | None]]  # fields, each with a level if it is an indicator


@dataclass(frozen=True)
class Check:
    """What a walk down a tree found. `fault` is the first thing against it."""

    fault: Note | None = None
    stopped_early: Note | None = None
    verified: int = 0  # splits
    depth: int = 0
    cut_off: bool = False  # part of the tree was left out of the print
    leaves: tuple[tuple[str, Codes, str], ...] = ()  # label, class counts, place

    @property
    def rank(self) -> tuple[bool, bool, int]:
        """The lower, the nearer to right."""
        return bool(self.fault), bool(self.stopped_early), -self.verified

    def __add__(self, other: "Check") -> "Check":
        return Check(
            self.fault or other.fault,
            self.stopped_early or other.stopped_early,
            self.verified + other.verified,
            max(self.depth, other.depth),
            self.cut_off or other.cut_off,
            self.leaves + other.leaves,
        )


@dataclass
class Checker:
    """Walks down a tree under one learner's rules."""

    training: Training
    learner: Learner
    tool: Tool
    _retries: int = _MOST_RETRIES

    def check(self, root: Node) -> Check:
        everything = np.arange(len(self.training.classes.codes))
        found = self._walk(root, everything, everything, ())
        return found if found.fault else replace(found, fault=self._wrong_leaf(found))

    def _walk(self, node: Node, rows: Codes, grown: Codes, path: tuple[str, ...]) -> Check:
        """`grown` are the rows that chose this node's split. They are fewer than the `rows` that
        reach it where J48's pruning has raised a branch into its parent's place."""
        place, classes = " and ".join(path), self.training.classes
        if not len(rows) or not node.children:
            if not len(rows) or node.label is None:
                return Check(cut_off=bool(len(rows)))
            counts = np.bincount(classes.codes[rows], minlength=len(classes.names))
            early = len(rows) == len(grown) and self._could_grow(rows, len(path))
            note = Note("stopped_early", {"place": place}) if early else None
            return Check(None, note, depth=len(path), leaves=((node.label, counts, place),))
        tests = [child.test for child in node.children if child.test]
        if not (named := list(self._fields_named(tests[0].field))):
            return Check(Note("unknown_field", {"name": tests[0].field}))
        splits, grown = self._find(tests, named, grown)
        if not splits:
            best = self.training.best(rows, self.learner)
            facts = {"place": place, "test": str(tests[0]), "depth": len(path)}
            expected = {"best": self.training.describe(best[0]) if best else ""}
            return Check(Note("not_best_split", facts, expected))
        tried = []
        for split in splits:  # a rounded threshold may stand for several that tie
            found = Check(verified=1)
            parts = [self._route(tests, named, split, some) for some in (rows, grown)]
            for child, own, chose in zip(node.children, *parts, strict=True):
                if not found.fault:
                    found += self._walk(child, own, chose, (*path, str(child.test)))
            tried.append(found)
            self._retries -= len(splits) > 1
            if self._retries <= 0:
                break
        return min(tried, key=lambda check: (check.rank, len(tried) > 1 and self._surprises(check)))

    def _surprises(self, check: Check) -> int:
        """How many leaves are wrong, if classes go by their names or are numbered in order."""
        names = self.training.classes.names
        return sum(
            not any(label in (names[code], str(code)) for code in np.flatnonzero(n == n.max()))
            for label, n, _ in check.leaves
        )

    def _find(self, tests: Sequence[Test], named: Named, rows: Codes) -> tuple[list[Split], Codes]:
        """The best splits that the tests may be, and the rows that they are best for."""
        waiting = [rows]
        for rows in waiting:
            best = self.training.best(rows, self.learner)
            if fitting := [split for split in best if self._is(tests, named, split)]:
                return fitting, rows
            if self.learner.c45 and best and len(waiting) < _MOST_RAISES:
                parts = best[0].divide(self.training.columns, rows)
                waiting += [part for part in parts if len(part) == max(map(len, parts))]
        return [], rows

    def _is(self, tests: Sequence[Test], named: Named, split: Split) -> bool:
        levels = [level for column, level in named if column == split.column]
        if not levels:
            return False
        if split.groups:
            present = {level for group in split.groups for level in group}
            theirs = [self._levels(test, split.column, levels[0]) & present for test in tests]
            return sorted(map(sorted, filter(None, theirs))) == sorted(map(sorted, split.groups))
        number, signs = tests[0].number, sorted(test.sign[0] for test in tests)
        if number is None or signs != ["<", ">"]:
            return False
        # Only scikit-learn rounds a threshold enough to move it past a value of the data.
        rounding = number.unit / 2 if self.tool == "scikit-learn" else 0
        slack = rounding + 1e-6 * max(abs(number.value), 1)
        if any(test.sign == "<=" for test in tests) and not rounding:
            return split.low - slack <= number.value < split.high
        return split.low - slack <= number.value <= split.high + slack

    def _route(
        self,
        tests: Sequence[Test],
        named: Named,
        split: Split,
        rows: Codes,
    ) -> list[Codes]:
        values = self.training.columns[split.column].values[rows]
        if split.groups:
            level = next(level for column, level in named if column == split.column)
            chosen = (list(self._levels(test, split.column, level)) for test in tests)
            return [rows[np.isin(values, levels)] for levels in chosen]
        below = values <= (split.low + split.high) / 2
        return [rows[below if test.sign[0] == "<" else ~below] for test in tests]

    def _levels(self, test: Test, column: int, indicator: int | None) -> set[int]:
        """The levels of a nominal field that pass a test of its name, number or indicator."""
        levels = self.training.columns[column].levels
        if test.sign == "=":
            listed = {_plain(part) for part in (test.value, *test.value.split(","))}
            return {code for code, level in enumerate(levels) if _plain(level) in listed}
        if test.number is None:
            return set()
        codes = range(len(levels))
        coded = [code if indicator is None else code == indicator for code in codes]
        return {c for c in codes if (coded[c] <= test.number.value) == (test.sign[0] == "<")}

    def _fields_named(self, name: str) -> Iterator[tuple[int, int | None]]:
        """Each field that a name may mean, with its level if it names an indicator."""
        columns, wanted = self.training.columns, squash(name)
        found = [(i, None) for i, column in enumerate(columns) if squash(column.name) == wanted]
        yield from found
        for index, column in enumerate(columns if not found else ()):
            for code, level in enumerate(column.levels):
                if wanted.endswith(squash(column.name + " " + level)):
                    yield index, code
        if not found and (position := _POSITIONAL.fullmatch(name)):
            # Unnamed columns are in the order that `get_dummies` leaves: numbers, then indicators.
            spread = self.learner.grouping.startswith("indicators")
            first = int(self.learner.grouping == "indicators_but_first")
            order: list[tuple[int, int | None]] = [
                (index, None) for index, c in enumerate(columns) if not (spread and c.levels)
            ]
            for index, column in enumerate(columns if spread else ()):
                order += [(index, code) for code in range(first, len(column.levels))]
            yield from order[int(position[1]) :][:1]

    def _could_grow(self, rows: Codes, depth: int) -> bool:
        """Whether the tool, with its default pruning, would certainly have split this leaf."""
        y = self.training.classes.codes
        if depth >= (self.training.max_depth or np.inf):
            return False
        if not (best := self.training.best(rows, self.learner)) or best[0].gain < 1e-9:
            return False
        if self.tool not in PRUNERS:
            return True
        parts = [y[part] for part in best[0].divide(self.training.columns, rows)]
        if self.tool == "j48":
            return sum(map(pessimistic_errors, parts)) + 1 < pessimistic_errors(y[rows])
        saved = errors(y[rows]) - sum(map(errors, parts))
        return len(rows) >= _RPART_MIN_SPLIT and saved > _RPART_CP * errors(y) + 1

    def _wrong_leaf(self, check: Check) -> Note | None:
        if not check.leaves:
            return None
        names, counts = self.training.classes.names, np.array([n for _, n, _ in check.leaves])
        commonest = counts == counts.max(axis=1, keepdims=True)
        codes = decode([label for label, _, _ in check.leaves], names, commonest)
        if codes is None:
            return Note("unknown_classes")
        for leaf, (label, _, place) in enumerate(check.leaves):
            if not commonest[leaf, codes[leaf]]:
                right = names[counts[leaf].argmax()]
                return Note("wrong_leaf", {"place": place, "label": label}, {"right": right})
        return None


def _plain(level: str) -> str:
    return level.strip("'\" ").casefold()
