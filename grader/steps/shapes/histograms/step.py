"""Steps whose answer is a set of histograms, one for each field and class."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from grader.model.errors import CannotApply, Unreadable
from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.findings import Note, Verdict
from grader.model.handin import Sheet
from grader.steps.base import Answer, Context, Item, Match, Step
from grader.steps.locating.vocabulary import with_synonyms
from grader.steps.shapes.histograms.counts import Histogram, Histograms, Sample
from grader.steps.shapes.histograms.drawn import Drawn, Outcome
from grader.steps.shapes.histograms.search import figure_answers
from grader.steps.shapes.histograms.sheets import gathered
from grader.steps.shapes.histograms.tables import Typed, read_histograms
from grader.steps.shapes.histograms.typed import (
    are_recounted,
    gap,
    heights_of,
    pairings,
    scale_that_fits,
)

Tabled = tuple[Typed, ...]
Given = Tabled | Drawn

_PANELS_SHOWN = 2
_RECOUNTED = 0.95  # the likeness of the right data in other bins


class HistogramStep(Step[Histograms, Given]):
    filed = True
    in_report = True
    usual_names = with_synonyms("histograms")
    flaws = ("wrong_bin_count", "classes_swapped", "wrong_fields")
    presentations: ClassVar = {"heights": ("counts", "shares", "per cent", "densities")}

    # Finding the answer

    def likeness(self, sheet: Sheet, expected: Histograms, inputs: Sequence[Any]) -> float:
        if not sheet.grid or len(sheet.grid) > 12 * len(expected):
            return 0.0
        pairs = next(pairings(read_histograms(sheet, len(expected[0].counts)), expected), [])
        if not pairs:
            return 0.0
        alike = float(np.exp(-4 * np.mean(list(map(gap, pairs)))))
        return _RECOUNTED if alike < _RECOUNTED and are_recounted(pairs) else alike

    def read(self, item: Item, sheet: Sheet, context: Context) -> Given:
        expected: Histograms = context.reference(item.id)
        found = gathered(item, context, len(expected[0].counts), sheet)
        if sheet not in found:
            raise Unreadable("it does not show which field and class each histogram is of")
        if len(found[sheet]) >= len(expected):
            return tuple(found[sheet])
        return tuple(
            {(t.field, t.label, t.heights): t for ts in found.values() for t in ts}.values()
        )

    def search(self, item: Item, context: Context) -> Sequence[Answer[Given]]:
        expected: Histograms = context.reference(item.id)
        answers: list[Answer[Given]] = []
        if not (in_table := bool(context.sheets_for(item))):
            for sheet in list(gathered(item, context, len(expected[0].counts)))[:1]:
                answers.append(Answer(self.read(item, sheet, context), sheet.location))
        assert expected[0].sample is not None
        figures = figure_answers(
            item, context, expected[0].sample, lambda: self._own_sample(item, context)
        )
        for figure in figures:
            outcome = self._outcome(figure.value, expected) if figure.value else None
            # A figure that cannot be judged does not contradict an answer that can.
            is_unsure = outcome is not None and outcome.verdict is Verdict.REVIEW
            if not (is_unsure and (in_table or answers or figure is not figures[-1])):
                answers.append(Answer(figure.value, figure.where, figure.doubt))
        return answers

    def _own_sample(self, item: Item, context: Context) -> Sample | None:
        with suppress(CannotApply, StopIteration):
            return self.compute(next(context.values_of(item.inputs[0])))[0].sample
        return None

    # Judging it

    def match(self, given: Given, expected: Histograms) -> Match | None:
        if not isinstance(given, Drawn):
            return self._match_table(given, expected)
        outcome = self._outcome(given, expected)
        if outcome and outcome.verdict is Verdict.CORRECT:
            # Few values lie on an edge, so a figure seldom shows which side is closed.
            return Match({"range": outcome.span, "closed": "either"})
        if outcome and outcome.note and outcome.mistake:
            return Match(notes=(outcome.note,), flaw=outcome.mistake)
        return None

    def _outcome(self, drawn: Drawn, expected: Histograms) -> Outcome | None:
        sample = expected[0].sample
        return drawn.judged(sample, self.accepted("range")) if sample else None

    def _match_table(self, given: Tabled, expected: Histograms) -> Match | None:
        sizes = {len(typed.heights) for typed in given}
        for pairs in pairings(given, expected):
            if scale := scale_that_fits(pairs, expected, self.accepted("heights"), self.tolerance):
                crossed = {t.label for t in given} == {h.label for h in expected} and any(
                    typed.label != histogram.label for typed, histogram in pairs
                )
                return Match({"heights": scale}, flaw="classes_swapped" if crossed else None)
            if sizes != {len(expected[0].counts)} and are_recounted(pairs):
                note = Note("wrong_bin_count", {"bins": sorted(sizes - {len(expected[0].counts)})})
                return Match(notes=(note,), flaw="wrong_bin_count")
        return None

    def doubt(self, given: Given, expected: Histograms) -> Note | None:
        if isinstance(given, Drawn):
            outcome = self._outcome(given, expected)
            return outcome.note if outcome and outcome.verdict is Verdict.REVIEW else None
        # Anything but the right form, with heights that rise and fall, may have been misread.
        sizes = sorted({len(typed.heights) for typed in given})
        rising = all((np.diff(heights_of(typed)) >= 0).all() for typed in given)
        is_part = len(given) < len(expected) and self._are_all_right(given, expected)
        is_whole = any(pairings(given, expected)) and sizes == [len(expected[0].counts)]
        if is_part or (is_whole and not rising):
            return None
        return Note("table_unclear", {"count": len(given), "bins": sizes, "wanted": len(expected)})

    def _are_all_right(self, given: Tabled, expected: Histograms) -> bool:
        return len(given) > len(expected) / 2 and all(
            any(are_recounted([(typed, histogram)]) for histogram in expected) for typed in given
        )

    def differences(self, given: Given, expected: Histograms) -> Sequence[Note]:
        if isinstance(given, Drawn):
            outcome = self._outcome(given, expected)
            return [outcome.note] if outcome and outcome.note and not outcome.mistake else []
        if len(given) != len(expected):
            return [Note("histogram_count", {"count": len(given), "wanted": len(expected)})]
        notes = []
        for typed, histogram in _most_unlike(given, expected)[:1]:
            shown = ", ".join(height.text for height in typed.heights[:12])
            facts = {"field": histogram.field, "label": typed.label, "heights": shown}
            right = ", ".join(map(str, histogram.counts))
            notes.append(Note("bars_differ", facts, {"right": right}))
        return notes

    # Showing it

    def write(self, item: Item, value: Histograms) -> pd.DataFrame:
        bins = [f"bin {number + 1}" for number in range(len(value[0].counts))]
        rows = [(histogram.field, histogram.label, *histogram.counts) for histogram in value]
        return pd.DataFrame(rows, columns=["field", "class", *bins])

    def blank(self, item: Item, value: Histograms) -> pd.DataFrame:
        table = self.write(item, value)
        return table.assign(**dict.fromkeys(table.columns[2:], ""))

    def show(self, item: Item, given: Given) -> Sequence[Exhibit]:
        if isinstance(given, Drawn):
            return ()
        panels = []
        for typed in given:
            name = f"Field {typed.field}" if typed.field.isdigit() else typed.field
            title = f"{name}, class {typed.label}"
            panels.append(_bars(title, heights_of(typed).tolist(), "height", typed.label))
        return [Chart(tuple(panels), columns=len({typed.label for typed in given}))]

    def exhibit(self, item: Item, value: Histograms) -> Sequence[Exhibit]:
        return [Chart(tuple(map(_panel, value)), columns=len({h.label for h in value}))]

    def contrast(
        self, item: Item, given: Given, expected: Histograms
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        if isinstance(given, Drawn):
            outcome = self._outcome(given, expected)
            shown = outcome.shown[:_PANELS_SHOWN] if outcome else ()
            ours = [expected[place] for _, place in shown]
            theirs = [
                _bars(
                    "As measured",
                    _percentages(one.heights),
                    "% of the total",
                    expected[place].label,
                )
                for one, place in shown
                if one and one.heights
            ]
        else:
            pairs = _most_unlike(given, expected)[:_PANELS_SHOWN]
            ours = [histogram for _, histogram in pairs]
            theirs = [_bars(_title(h), heights_of(t).tolist(), "height", h.label) for t, h in pairs]
        return _chart(theirs), _chart(list(map(_panel, ours)))


def _most_unlike(given: Tabled, expected: Histograms) -> list[tuple[Typed, Histogram]]:
    return sorted(next(pairings(given, expected), []), key=gap, reverse=True)


def _percentages(heights: Sequence[float]) -> list[float]:
    return [round(100 * height / (sum(heights) or 1)) for height in heights]


def _chart(panels: Sequence[Panel]) -> list[Exhibit]:
    return [Chart(tuple(panels), len(panels))] if panels else []


def _title(histogram: Histogram) -> str:
    return f"Field {histogram.field}, class {histogram.label}"


def _bars(title: str, heights: Sequence[float], unit: str, label: str) -> Panel:
    series = Series("bars", tuple(heights), label=f"class {label}")
    return Panel(title, (series,), "bin", unit, tuple(str(n + 1) for n in range(len(heights))))


def _panel(histogram: Histogram) -> Panel:
    counts, edges = tuple(histogram.counts.tolist()), tuple(histogram.edges.tolist())
    series = Series("bins", counts, edges, f"class {histogram.label}")
    return Panel(_title(histogram), (series,), histogram.name, "rows")
