from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, get_args

import numpy as np
from pydantic import Field

from grader.model.errors import CannotApply
from grader.model.exhibits import Exhibit, Passage
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.readers.answers.printed_trees import PrintedTree, read_tree
from grader.steps.base import Answer, Context, Item, Match, Mistake, Step, Way
from grader.steps.modelling import (
    SCALINGS,
    TRAINED_ON_TEST,
    Classes,
    Trained,
    classes_of,
    columns_of,
    in_units,
    once,
)
from grader.steps.shapes.elsewhere import found_elsewhere
from grader.steps.shapes.tree_check import PRUNERS, Check, Checker, Training
from grader_reference.columns import Codes, Column
from grader_reference.trees import Criterion, Grouping, Learner, Split, errors

_LINES_SHOWN = 45
_MOST_LEAVES, _DEEPEST = 2000, 100
_USUAL_CRITERION = {"id3": "entropy", "j48": "gain_ratio", "rpart": "gini", "scikit-learn": "gini"}
_UNSURE = ("unknown_field", "unknown_classes")


@dataclass(frozen=True, eq=False)
class Tree:
    """What a tree must be the best for. `text` is one such tree, in Weka's layout."""

    training: Training
    learner: Learner
    on_all_rows: "Tree | None" = None  # with the test rows too, where some are held out

    @cached_property
    def text(self) -> str:
        lines: list[str] = []
        rows = np.arange(len(self.training.classes.codes))
        for line in self._lines(rows, 0, ""):
            lines.append(line)
            if len(lines) > 2 * _MOST_LEAVES:
                raise CannotApply(f"the tree has over {_MOST_LEAVES:,} leaves: set `max_depth`")
        return "\n".join(lines) + "\n"

    def _lines(self, rows: Codes, depth: int, test: str) -> Iterator[str]:
        if depth > _DEEPEST:
            raise CannotApply(f"the tree is over {_DEEPEST} levels deep: set `max_depth`")
        classes = self.training.classes
        best = [] if depth == self.training.max_depth else self.training.best(rows, self.learner)
        if not best or best[0].gain < 1e-9:
            labels = classes.codes[rows]
            counts = f"{len(rows)}/{errors(labels)}".removesuffix("/0")
            yield f"{test}: {classes.names[np.bincount(labels).argmax()]} ({counts})"
            return
        if test:
            yield test
        column = self.training.columns[best[0].column]
        parts = best[0].divide(self.training.columns, rows)
        for branch, part in zip(_branches(best[0], column), parts, strict=True):
            yield from self._lines(part, depth + 1, f"{'|   ' * depth}{column.name} {branch}")

    def check(self, given: PrintedTree) -> Check:
        """The tree under whichever rules, of those that its tool may follow, suit it best."""
        done = []
        for learner in self._learners(given):
            done.append(Checker(self.training, learner, given.tool).check(given.root))
            if not (done[-1].fault or done[-1].stopped_early):
                break
        return min(done, key=lambda check: check.rank)

    def _learners(self, given: PrintedTree) -> Iterator[Learner]:
        ours, asked = self.learner, self.learner.min_leaf > 1
        if given.tool == "rpart":
            # Its least leaf is 7 by default, and students lower it to see any tree of small data.
            for size in [ours.min_leaf] if asked else (7, 1, 2, 3, 5):
                yield replace(ours, grouping="subsets", min_leaf=size)
        elif given.tool == "scikit-learn":
            groupings: tuple[Grouping, ...] = ("indicators", "indicators_but_first", "codes")
            nominal = any(column.levels for column in self.training.columns)
            yield from (replace(ours, grouping=each) for each in groupings[: 3 if nominal else 1])
        else:
            if given.tool == "j48" and ours.criterion == "gain_ratio":
                for size in [ours.min_leaf] if asked else (2, 1):
                    yield replace(ours, min_leaf=size, c45=True)
            yield ours


def _branches(split: Split, column: Column) -> list[str]:
    if split.groups:
        return [f"= {column.levels[level]}" for (level,) in split.groups]
    middle = (split.low + split.high) / 2
    cuts = (f"{middle:.{digits}g}" for digits in range(6, 18))
    cut = next((cut for cut in cuts if split.low <= float(cut) < split.high), repr(split.low))
    return [f"<= {cut}", f"> {cut}"]


class DecisionTree(Trained, Step[Tree, PrintedTree]):
    """A decision tree as Weka, rpart or scikit-learn prints it. Each split must be a best one.

    It is grown in full, or pruned as rpart and J48 do by default.
    """

    filed = True
    telling = True
    in_report = True
    conventions: ClassVar = {"criterion": get_args(Criterion)}
    mistakes = (TRAINED_ON_TEST,)
    flaws = ("stopped_early", "too_deep")
    usual_names = ("tree", "j48", "id3", "rpart", "cart")

    max_depth: int | None = Field(default=None, ge=1, le=_DEEPEST)
    """The most tests on the way to a leaf."""
    min_leaf: int = Field(default=1, ge=1)
    """The fewest rows in a branch. By default, each tool's own limit is accepted."""

    def slips(self) -> Iterable[Mistake]:
        return self.given_split(self.mistakes)

    def costly_ways(self) -> Iterable[Way]:
        """Scaling a field moves its thresholds, and changes nothing else about a tree."""
        return [{**way, "scaling": scaling} for scaling in SCALINGS for way in self.ways()]

    def compute(
        self,
        table: Table,
        *,
        criterion: Criterion = "entropy",
        scaling: str = "",
        all_rows: bool = False,
    ) -> Tree:
        rows = self.training(table, all_rows)
        key = repr(self), scaling, rows.stop
        training = once(table, key, lambda: self._training_on(table, rows, scaling))
        tree = Tree(training, Learner(criterion, min_leaf=self.min_leaf))
        if self.train_rows and not all_rows:
            tree = replace(tree, on_all_rows=self.compute(table, all_rows=True))
        if criterion == self.accepted("criterion")[0] and not (all_rows or scaling):
            _ = tree.text  # so that a tree too large to hand in is refused with the assignment
        return tree

    def _training_on(self, table: Table, rows: slice, scaling: str) -> Training:
        classes = classes_of(table, rows)
        columns = [column.take(rows) for column in columns_of(self.chosen_fields(table))]
        return Training(
            in_units(columns, scaling), Classes(classes.names, classes.codes[rows]), self.max_depth
        )

    def read(self, item: Item, sheet: Sheet, context: Context) -> PrintedTree:
        return read_tree(sheet.text)

    def search(self, item: Item, context: Context) -> Sequence[Answer[PrintedTree]]:
        return found_elsewhere(item, context, _is_tree)

    def likeness(self, sheet: Sheet, expected: Tree, inputs: Sequence[Any]) -> float:
        """A file with more in it than the tree is left for the other items to use too."""
        tree = read_tree(sheet.text)
        return 0.9 if _is_tree(tree) and 2 * len(tree.text) > len(sheet.text) else 0.0

    def match(self, given: PrintedTree, expected: Tree) -> Match | None:
        check = expected.check(given)
        if check.fault or (check.stopped_early and given.tool in PRUNERS):
            return None
        if check.depth > (self.max_depth or _DEEPEST * 2):
            return Match(flaw="too_deep")
        if check.stopped_early:
            return Match(notes=(check.stopped_early,), flaw="stopped_early")
        if check.cut_off and check.verified < 7:
            return None
        return Match(notes=(Note("cut_off"),) if check.cut_off else ())

    def doubt(self, given: PrintedTree, expected: Tree) -> Note | None:
        closest = self._closest(given, expected)
        if closest.fault is None:
            return Note("pruned_further") if closest.stopped_early else Note("cut_off")
        if closest.fault.code in _UNSURE:
            return closest.fault
        # A tool's other settings, such as its least leaf, change only the lower splits.
        if closest.fault.facts.get("depth", 0) < 2:
            return None
        explained = expected.on_all_rows and not self._closest(given, expected.on_all_rows).fault
        return None if explained else replace(closest.fault, code="lower_split")

    def differences(self, given: PrintedTree, expected: Tree) -> Sequence[Note]:
        fault = self._closest(given, expected).fault
        return [fault] if fault else []

    def _closest(self, given: PrintedTree, expected: Tree) -> Check:
        usual = _USUAL_CRITERION[given.tool]  # of criteria that do equally well, name the tool's
        checks = [
            Tree(expected.training, replace(expected.learner, criterion=criterion)).check(given)
            for criterion in sorted(self.accepted("criterion"), key=lambda name: name != usual)
        ]
        return min(checks, key=lambda check: check.rank)

    def write(self, item: Item, value: Tree) -> str:
        return value.text

    def exhibit(self, item: Item, value: Tree) -> Sequence[Exhibit]:
        by = value.learner.criterion.replace("_", " ").replace("entropy", "information gain")
        caption = f"The tree, by {by}. A leaf shows its rows, and after a slash its errors."
        return [_listing(value.text, caption)]

    def contrast(
        self, item: Item, given: PrintedTree, expected: Tree
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        return [_listing(given.text)], [_listing(expected.text, "One right tree of several.")]


def _is_tree(given: PrintedTree) -> bool:
    """Lines such as `k = 3` and `n = 178` look like Weka's layout, but have no leaves."""
    tests = {child.test.field for child in given.root.children if child.test}
    return len(tests) == 1 and all(c.label or c.children for c in given.root.children)


def _listing(text: str, caption: str = "") -> Passage:
    """A tree that is too long to show loses its deepest lines first."""
    lines = text.splitlines()
    depths = sorted(line.count("|") for line in lines)
    if len(lines) > _LINES_SHOWN:
        limit = max(depths[_LINES_SHOWN] - 1, depths[0])
        lines = [line for line in lines if line.count("|") <= limit][:_LINES_SHOWN]
        caption = f"{caption} Only the upper levels are shown.".strip()
    return Passage("\n".join(line[:120] for line in lines), verbatim=True, caption=caption)
