from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from grader.model.exhibits import Chart, Exhibit, Panel, Series
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.readers.answers.figures import Labelled
from grader.readers.answers.weka_selection import ranked_attributes
from grader.steps.base import Answer, Context, Item, Mistake, Way
from grader.steps.merits import CONVENTIONS, FieldScore, Scored, ways_for
from grader.steps.shapes.figures.step import Figure, Figures, FiguresStep, Stated
from grader.steps.shapes.sections import Section, section_of, sections_for

_BARS_SHOWN = 12
_OF_GAIN = (
    Mistake("natural_logarithm", slip="nats"),
    Mistake("entropy_left", slip="left"),
    Mistake("gain_ratio", slip="ratio"),
    Mistake("numbers_not_binned", slip="unbinned"),
)
_OF_RELIEF = (
    Mistake("hits_and_misses_swapped", slip="sign"),
    Mistake("not_averaged", slip="sum"),
    Mistake("not_scaled", slip="raw"),
    Mistake("wrong_k", slip="k"),
)


class AttributeScores(Scored, FiguresStep):
    """Score each field by its information gain in bits, or by its ReliefF weight over all rows."""

    conventions: ClassVar = {**CONVENTIONS["information-gain"], **CONVENTIONS["relief"]}
    mistakes = (*_OF_GAIN, *_OF_RELIEF)
    usual_names = ("scores", "ranking", "ranked attributes")

    score: FieldScore = "information-gain"
    """How to score a field."""

    def ways(self) -> Iterable[Way]:
        return ways_for([self.score], super().ways())

    def slips(self) -> Iterable[Mistake]:
        return _OF_RELIEF if self.score == "relief" else _OF_GAIN

    def compute(self, table: Table, **way: Any) -> Figures:
        found = (self.weights if self.score == "relief" else self.gains)(table, **way)
        figures = {
            name: Figure(value, span=(low, high) if high - low > 1e-12 else None)
            for name, (value, low, high) in zip(
                self.chosen_fields(table).names, found.tolist(), strict=True
            )
        }
        return Figures.named(figures)

    def cautions(self, value: Figures, inputs: Sequence[Any]) -> Sequence[str]:
        if any(cell.span and cell.span[1] - cell.span[0] > 0.05 for cell in value.cells.values()):
            return ["Tied neighbours allow a wide range of weights. Use more numeric fields."]
        return ()

    def read(self, item: Item, sheet: Sheet, context: Context) -> Stated:
        return _ranked(section_of(sheet)) or super().read(item, sheet, context)

    def search(self, item: Item, context: Context) -> Sequence[Answer[Stated]]:
        sections = sections_for(item, context)
        answers = [Answer(stated, s.where, s.doubt) for s in sections if (stated := _ranked(s))]
        return answers or super().search(item, context)

    def exhibit(self, item: Item, value: Figures) -> Sequence[Exhibit]:
        best = sorted(value.rows, key=value.__getitem__, reverse=True)[:_BARS_SHOWN]
        bars = Series("bars", tuple(value[name] for name in best))
        label = "Relief weight" if self.score == "relief" else "Gain (bits)"
        chart = Chart(
            (Panel("", (bars,), "", label, tuple(best)),), 1, f"{item.title}: the best first"
        )
        return [*super().exhibit(item, value), chart]


def _ranked(section: Section) -> Stated | None:
    figures = [
        Labelled(n, (name,), (), section.where, "") for name, n in ranked_attributes(section.text)
    ]
    return Stated(tuple(figures)) if figures else None
