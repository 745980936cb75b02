"""Decide which sheet was meant for which item, by name and by content."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import PurePosixPath

import numpy as np

from grader.engine.naming import EXACT, OTHER_DATASET, Names
from grader.model.handin import Problem, Sheet
from grader.readers.work import Work
from grader.steps.base import Item

Likeness = Callable[[Item, Sheet], float]

_SAME, _SURE, _POSSIBLE, _FAINT = 0.98, 0.85, 0.3, 0.05  # likenesses
_CLEARLY = 0.005  # more alike
_SUGGESTED = 0.45  # a name that gives the dataset and half of the step


@dataclass(frozen=True)
class Pick:
    sheet: Sheet
    guessed: bool = False


class Filing:
    """Clear cases are settled at once, all together. The rest wait for `picks`, when the
    student's earlier mistakes are known and can be looked for in the content."""

    def __init__(
        self,
        items: Sequence[Item],
        names: Names,
        work: Work,
        likeness: Likeness,
        chosen: Mapping[str, str],
        source_files: Sequence[str],
    ) -> None:
        self._items, self._names, self._work = list(items), names, work
        self._sheets = work.sheets
        self._columns = {item.id: column for column, item in enumerate(items)}
        shape = len(self._sheets), len(items)
        scores = [names.scores(sheet.path, sheet.tab, items) for sheet in self._sheets]
        self._named = np.array(scores).reshape(shape)
        self._alike = np.array([[likeness(i, s) for i in items] for s in self._sheets]).reshape(
            shape
        )
        # A download that was left in the folder stands in only where a step changes nothing.
        self._is_source = [PurePosixPath(s.path).name in source_files for s in self._sheets]
        self._taken: dict[int, int] = {}  # item -> sheet
        self._guessed: set[int] = set()  # items
        self._chosen = {n for n, item in enumerate(items) if item.id in chosen}
        for column in self._chosen:
            rows = [r for r, s in enumerate(self._sheets) if s.path == chosen[items[column].id]]
            if rows:
                self._taken[column] = max(rows, key=lambda row: self._weights[row, column])
        self._settle_clear_cases()
        self._undo_swapped_names()

    @property
    def _weights(self) -> np.ndarray:
        return np.asarray(3 * np.maximum(self._named, 0) + 4 * self._alike)

    def sheets_for(self, item: Item) -> list[Sheet]:
        column = self._columns.get(item.id)
        return [self._sheets[row] for taker, row in self._taken.items() if taker == column]

    def picks(self, item: Item, likeness: Likeness) -> list[Pick]:
        """The sheet for an item, then any rivals. `likeness` allows for the student's slips."""
        column = self._columns[item.id]
        if column in self._chosen:
            return [Pick(sheet) for sheet in self.sheets_for(item)]
        if column in self._taken:
            row = self._taken[column]
            rows = row, *self._rivals(row, column)
            return [Pick(self._sheets[row], column in self._guessed) for row in rows]
        alike = {row: likeness(item, self._sheets[row]) for row in self._free(column)}
        weight = {row: 3 * self._named[row, column] + 4 * alike[row] for row in alike}
        waiting = [c for c in range(column + 1, len(self._items)) if c not in self._taken]
        spare = [
            row
            for row in sorted(alike, key=lambda row: -weight[row])
            if not (self._weights[row, waiting] > weight[row] + 1e-9).any()
        ]
        for row in spare:
            suggested = self._named[row, column] >= _SUGGESTED and alike[row] > 0
            if alike[row] >= _POSSIBLE or suggested:
                self._taken[column] = row
                if alike[row] < _SURE:
                    self._guessed.add(column)
                return [Pick(self._sheets[row], column in self._guessed)]
        # One unnamed file may serve two items whose answers are the same.
        twins = (self._alike[:, column] > 0.9999) & (self._named.max(axis=1, initial=0) < 0.25)
        # A faint likeness takes no sheet from a later item, but the answer may not be missing.
        promised = {
            max(self._free(c), key=lambda r: self._weights[r, c], default=-1) for c in waiting
        }
        faint = [
            row for row in alike if alike[row] >= _FAINT and (row in spare or row not in promised)
        ]
        return [
            Pick(self._sheets[row], guessed=True) for row in [*np.flatnonzero(twins), *faint][:1]
        ]

    def problem_for(self, item: Item) -> Problem | None:
        """An unreadable file that may have held the item's answer."""
        everything = self._names.items
        column = everything.index(item)
        best, best_score = None, OTHER_DATASET
        for problem in self._work.problems:
            scores = self._names.scores(problem.path, "", everything)
            silent = max(scores) <= 0.2 or problem.container
            fits = scores[column] >= 0 if silent else scores[column] >= max(scores)
            if fits and scores[column] > best_score:
                best, best_score = problem, scores[column]
        return best

    def _settle_clear_cases(self) -> None:
        clear = ((self._named == EXACT) | (self._alike >= _SAME)).astype(bool)
        clear[self._is_source] &= self._alike[self._is_source] > 0.9999
        clear[list(self._taken.values())] = False
        clear[:, list(self._chosen)] = False
        if not clear.any():
            return
        # Exact content counts for more than near content, and most for the earliest item.
        weights = self._weights + (self._alike > 0.9999) * np.linspace(0.2, 0.1, len(self._items))
        weights[self._is_source] /= 10
        named = self._named == EXACT
        confirmed = named & (self._alike >= np.minimum(self._alike.max(axis=1), _SAME)[:, None])
        if (confirmed.any(axis=1) == clear.any(axis=1)).all() and _one_to_one(confirmed & clear):
            rows, columns = np.nonzero(confirmed & clear)
        else:
            from scipy.optimize import linear_sum_assignment

            rows, columns = linear_sum_assignment(np.where(clear, weights, 0), maximize=True)
        self._taken |= {int(c): int(r) for r, c in zip(rows, columns, strict=True) if clear[r, c]}

    def _undo_swapped_names(self) -> None:
        """Two sheets change places if one is plainly the other's item, and both then fit better."""
        taken, alike = self._taken, self._alike
        for one, other in permutations(sorted(taken.keys() - self._chosen), 2):
            mine, theirs = alike[taken[one]], alike[taken[other]]
            gain = min(theirs[one] - mine[one], mine[other] - theirs[other])
            if theirs[one] >= _SAME and gain > _CLEARLY:
                taken[one], taken[other] = taken[other], taken[one]

    def _free(self, column: int) -> list[int]:
        return [
            row
            for row in range(len(self._sheets))
            if row not in self._taken.values() and not self._is_source[row]
            if self._named[row, column] != OTHER_DATASET
        ]

    def _rivals(self, row: int, column: int) -> list[int]:
        """Other sheets with as good a claim, which no item still without a sheet wants more."""
        named, alike = self._named[:, column], self._alike[:, column]
        waiting = [c for c in range(len(self._items)) if c not in self._taken]
        rivals = []
        for other in self._free(column):
            if self._sheets[other].digest == self._sheets[row].digest:
                continue
            sizes = len(self._sheets[other].frame), len(self._sheets[row].frame)
            if named[other] == EXACT:
                elsewhere = alike[other] == 0 and self._alike[other, waiting].any()
                rival = alike[other] >= _POSSIBLE or (20 * sizes[0] >= sizes[1] and not elsewhere)
            elif any(self._alike[other, c] >= _POSSIBLE for c in waiting):
                rival = False
            else:
                as_good = named[other] >= named[row] and alike[other] >= _SAME
                rival = as_good or alike[other] > max(alike[row] + 1e-6, _SAME)
                rival = rival and self._weights[other].argmax() == column
            if rival:
                rivals.append(other)
        return rivals


def _one_to_one(pairs: np.ndarray) -> bool:
    return bool(pairs.sum(axis=0).max() <= 1 and pairs.sum(axis=1).max() <= 1)
