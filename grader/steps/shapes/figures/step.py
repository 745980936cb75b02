"""Steps whose answer is named numbers, or a labelled matrix of them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd
from pydantic import Field

from grader.model.errors import Unreadable
from grader.model.exhibits import Exhibit, Grid
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.readers.answers.figures import Printed, printed
from grader.steps.base import Answer, Context, Item, Match, Step
from grader.steps.shapes.figures.agreement import Agreement, Precision
from grader.steps.shapes.figures.answers import Placing, Stated, answers_to
from grader.steps.shapes.figures.claims import categories_of, figures_in_sheet, numbers_in
from grader.steps.shapes.figures.values import Figure, Figures, Key

__all__ = ["Figure", "Figures", "FiguresStep", "Stated"]

_FIGURES_SHOWN = 3
_MOST_ROWS, _MOST_COLUMNS = 40, 9  # in an exhibit


class FiguresStep(Step[Figures, Stated]):
    """A kind adds `compute`, which returns `Figures`.

    The answer may be in a file of its own in any layout, in a shared answers file, in a tool's
    pasted output or in the report.
    """

    in_report = True
    flaws = ("rounded_too_coarsely", "figures_left_out")

    digits: int = Field(default=3, ge=1, le=6)
    """The fewest significant figures that a number may be rounded to, unless it has `decimals`."""
    decimals: int = Field(default=2, ge=0, le=6)
    """The fewest decimals that a number may be rounded to, unless it has `digits`."""

    # Finding the answer

    def read(self, item: Item, sheet: Sheet, context: Context) -> Stated:
        if not (found := figures_in_sheet(sheet, categories_of(context.reference(item.id)))):
            raise Unreadable("it gives no numbers")
        return Stated(tuple(found))

    def search(self, item: Item, context: Context) -> Sequence[Answer[Stated]]:
        expected: Figures = context.reference(item.id)
        labels = {"", "name", "value", *expected.rows, *expected.columns}
        unfilled = [
            sheet.path
            for sheet in context.work.sheets
            if sheet.grid and all(cell in labels for row in sheet.grid for cell in row)
            if not any(printed(cell) for row in sheet.grid[1:] for cell in row[1:])
        ]
        answers = [each for each in answers_to(item, context) if each.where.file not in unfilled]
        return answers or self._unlabelled(item, context)

    def _unlabelled(self, item: Item, context: Context) -> list[Answer[Stated]]:
        """Right figures under words that we do not know are not missing: a person should look."""
        expected: Figures = context.reference(item.id)
        wanted = [expected.cells[key] for key in expected.required[:12]]
        seen: dict[str, set[int]] = {}
        sizes = [abs(cell.value) * scale for cell in wanted for scale in (1, 100)]
        for figure in numbers_in(context, expected):
            if not any(abs(abs(figure.number.value) - size) <= size / 5 for size in sizes):
                continue
            for n, cell in enumerate(wanted):
                if self._is_plainly(figure.number, cell, expected):
                    seen.setdefault(figure.table, set()).add(n)
                    if 2 * len(seen[figure.table]) > len(wanted):
                        return [Answer(None, figure.where, Note("figures_unlabelled"))]
        return []

    def look_up(self, given: Stated, expected: Figures) -> Mapping[Key, Sequence[Printed]]:
        """The numbers given for each figure, for a kind that verifies them itself."""
        return given.placed(expected).best

    # Judging it

    def match(self, given: Stated, expected: Figures) -> Match | None:
        placing = given.placed(expected)
        if not placing.best or (placing.absent and not placing.certain):
            return None
        used: dict[str, dict[str, None]] = {}
        coarse = False
        for key, numbers in placing.best.items():
            figure = expected.cells[key]
            judged = [self._judge(number, figure, expected) for number in numbers]
            if min(judged)[0] < Agreement.COARSE:
                return None
            agreement, choice = max(judged, key=lambda pair: pair[0])
            coarse |= agreement is Agreement.COARSE and not figure.optional
            if figure.convention:
                used.setdefault(figure.convention, {})[choice] = None
        if placing.absent:
            left_out = Note("figures_left_out", {"names": list(map(_name, placing.absent))})
            return Match(notes=(left_out,), flaw=left_out.code)
        if coarse:
            return Match(flaw="rounded_too_coarsely")
        return Match({name: " and ".join(choices) for name, choices in used.items()})

    def doubt(self, given: Stated, expected: Figures) -> Note | None:
        placing = given.placed(expected)
        if not placing.best or (placing.absent and not placing.certain):
            return Note("figures_not_found", {"names": list(map(_name, placing.absent))})
        if placing.by_order:
            return Note("figures_unlabelled")
        closest = {
            key: max(self._judge(n, expected.cells[key], expected)[0] for n in placing.every[key])
            for key in self._differing(placing, expected)
        }
        for key, agreement in closest.items():
            numbers = placing.every[key]
            if agreement >= Agreement.COARSE or len({n.value for n in placing.best[key]}) > 2:
                facts = {"name": _name(key), "values": [n.text for n in numbers[:5]]}
                return Note("figures_conflict", facts)
        for key in closest:  # the right figure is there, under labels that we may have misread
            if any(self._is_plainly(n, expected.cells[key], expected) for n in placing.unplaced):
                return Note("figures_unlabelled")
        if closest and min(closest.values()) is Agreement.NEARLY:
            return replace(self.differences(given, expected)[0], code="figure_nearly")
        return None

    def differences(self, given: Stated, expected: Figures) -> Sequence[Note]:
        placing = given.placed(expected)
        keys = self._differing(placing, expected)
        notes = [
            Note(
                "figure_wrong",
                {"name": _name(key), "value": placing.best[key][0].text},
                {"right": _described(expected.cells[key])},
            )
            for key in keys[:_FIGURES_SHOWN]
        ]
        if len(keys) > _FIGURES_SHOWN:
            notes.append(Note("more_figures_wrong", {"count": len(keys) - _FIGURES_SHOWN}))
        return notes

    def adopt(self, given: Stated, expected: Figures, matched: bool) -> Figures | None:
        placing = given.placed(expected)
        if placing.absent:
            return None
        cells = dict(expected.cells)
        for key, (number, *_) in placing.best.items():
            per_cent = number.percent or (cells[key].share and abs(number.value) > 1)
            cells[key] = Figure(number.value / (100 if per_cent else 1))
        return replace(expected, cells=cells)

    def _differing(self, placing: Placing, expected: Figures) -> list[Key]:
        return [
            key
            for key, numbers in placing.best.items()
            if min(self._judge(n, expected.cells[key], expected) for n in numbers)[0]
            < Agreement.COARSE
        ]

    def _is_plainly(self, given: Printed, figure: Figure, expected: Figures) -> bool:
        """Whether a number is the figure, to enough digits that this is hardly chance."""
        if not figure.exact and given.unit > abs(given.value) / 50:
            return False
        return self._judge(given, figure, expected)[0] is Agreement.FULL

    def _judge(self, given: Printed, figure: Figure, expected: Figures) -> tuple[Agreement, str]:
        """How well a number agrees, and under which of the figure's own conventions."""
        # Where every figure is tiny, two decimals would let 0.00 stand for them all.
        tiny = expected.largest < 5 * 10.0**-self.decimals and not figure.p_value
        precision = Precision(self.digits, 30 if tiny else self.decimals, self.tolerance)
        judged = [(precision.agreement(given, each), name) for name, each in self._choices(figure)]
        return max(judged, key=lambda pair: pair[0])

    def _choices(self, figure: Figure) -> Iterable[tuple[str, Figure]]:
        if not figure.choices:
            return [("", figure)]
        return [(name, figure.choices[name]) for name in self.accepted(figure.convention)]

    # Showing it

    def write(self, item: Item, value: Figures) -> pd.DataFrame:
        header, *rows = self._table(value, digits=7)
        return pd.DataFrame(rows, columns=list(header))

    def blank(self, item: Item, value: Figures) -> pd.DataFrame | None:
        """A kind whose row names give the answer away returns None instead."""
        columns = ["name", *(value.columns or ["value"])]
        return pd.DataFrame(
            [[row] + [""] * (len(columns) - 1) for row in value.rows], None, columns
        )

    def exhibit(self, item: Item, value: Figures) -> Sequence[Exhibit]:
        table = self._table(value, digits=self.digits + 1)
        if not value.columns and len(table) <= _MOST_COLUMNS:
            table = [row[1:] for row in zip(*table, strict=True)]
        elif len(table[0]) > max(_MOST_COLUMNS, len(table)):
            table = list(zip(*table, strict=True))
        if value.columns:
            table[0] = ("", *table[0][1:])
        header, *rows = (row[: _MOST_COLUMNS + 1] for row in table[: _MOST_ROWS + 1])
        cut = len(table) > _MOST_ROWS + 1 or len(table[0]) > len(header)
        return [Grid(header, tuple(rows), item.title + (", in part" if cut else ""))]

    def contrast(
        self, item: Item, given: Stated, expected: Figures
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        placing = given.placed(expected)
        if not (keys := self._differing(placing, expected)[:8]):
            return (), ()
        theirs = tuple((_name(key), placing.best[key][0].text) for key in keys)
        ours = tuple((_name(key), _described(expected.cells[key])) for key in keys)
        return [Grid(("figure", "value"), theirs)], [Grid(("figure", "value"), ours)]

    def _table(self, value: Figures, digits: int) -> list[tuple[str, ...]]:
        def cell(key: Key) -> str:
            if key not in value.cells:
                return ""
            return _shown(next(iter(self._choices(value.cells[key])))[1], digits, self.decimals)

        columns = value.columns or ("",)
        rows = [(row, *(cell((row, column)) for column in columns)) for row in value.rows]
        return [("name", *(value.columns or ("value",))), *rows]


def _name(key: Key) -> str:
    return f"{key[1]} ({key[0]})" if key[1] else key[0]


def _described(figure: Figure) -> str:
    if figure.span:
        return " to ".join(_shown(Figure(end)) for end in figure.span)
    return _shown(figure)


def _shown(figure: Figure, digits: int = 5, decimals: int = 2) -> str:
    value = figure.value
    if figure.exact or value == 0 or not math.isfinite(value):
        return f"{value:.15g}"
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:.{digits - 1}e}"
    places = digits - 1 - math.floor(math.log10(abs(value)))
    return (
        f"{value:.{max(min(places, max(digits, 4)) if abs(value) > 0.01 else places, decimals)}f}"
    )
