"""Steps whose answer is the cut points of some fields."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from grader.model.errors import Unreadable
from grader.model.exhibits import Exhibit, Grid
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.readers.answers.cut_lists import CutList, cuts_in_text, numbers_in_label
from grader.steps.base import Answer, Context, Item, Match, Step
from grader.steps.columns import category_names, with_gaps
from grader.steps.locating.vocabulary import named
from grader.steps.shapes.binned import Binned, binned
from grader.steps.shapes.figures.answers import named_but_unread
from grader.steps.shapes.sections import Section, section_of, sections_for
from grader_reference.columns import Floats
from grader_reference.supervised_binning import Cuts

Readings = tuple[CutList, ...]

_FIELDS_NAMED, _BINS_SHOWN = 3, 24
_CUT_TITLE = re.compile(r"^(?:cut|threshold|split)[\W_]?(?:point)?s?[\W_]?\d*$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Splits(Binned):
    """`is_right` takes a field, and for each cut the number of its `distinct` values below it."""

    distinct: Mapping[str, Floats] = field(default_factory=dict)
    is_right: Callable[[str, Cuts], bool] = lambda name, cuts: False
    unsettled: frozenset[str] = frozenset()  # fields where `is_right` may miss a right answer


class CutsStep(Step[Splits, Readings]):
    """A cut may be anywhere between the same two values.

    The answer is a list for each field, a tool's printed intervals or rule, or the binned table.
    """

    in_report = True
    flaws = ("cuts_left_out",)

    # Finding the answer

    def read(self, item: Item, sheet: Sheet, context: Context) -> Readings:
        if not (readings := _readings(section_of(sheet), item, context)):
            raise Unreadable("it gives no cut points")
        return readings

    def search(self, item: Item, context: Context) -> Sequence[Answer[Readings]]:
        answers: list[Answer[Readings]] = []
        for section in sections_for(item, context):
            if readings := _readings(section, item, context):
                is_unsure = readings[0].wordy or len(readings) > 1
                doubt = section.doubt or (Note("cuts_unclear") if is_unsure else None)
                answers.append(Answer(readings, section.where, doubt))
            elif section.doubt is None:
                answers.append(Answer(None, section.where, Note("answer_not_read")))
        return _joined(answers) or named_but_unread(item, context)

    # Judging it

    def match(self, given: Readings, expected: Splits) -> Match | None:
        for reading in given:
            if not _wrong(reading, expected):
                stated = dict(reading.numbers)
                absent = [n for n, cuts in expected.cuts.items() if len(cuts) and n not in stated]
                if not absent:
                    return Match()
                return Match(
                    notes=(Note("cuts_left_out", {"names": absent}),), flaw="cuts_left_out"
                )
        return None

    def doubt(self, given: Readings, expected: Splits) -> Note | None:
        wrong = _wrong(given[0], expected)
        if wrong and expected.unsettled.issuperset(wrong):
            return Note("cuts_tied", {"names": wrong})
        stated = dict(given[0].numbers)
        if wrong and all(_is_rounded(stated[name], expected.cuts[name]) for name in wrong):
            return Note("cuts_rounded", {"names": wrong})
        return None

    def differences(self, given: Readings, expected: Splits) -> Sequence[Note]:
        stated = dict(given[0].numbers)
        return [
            Note(
                "cuts_differ",
                {"name": name, "cuts": _listed(stated[name][:12])},
                {"right": _listed(expected.cuts[name][:12])},
            )
            for name in _wrong(given[0], expected)[:_FIELDS_NAMED]
        ]

    def adopt(self, given: Readings, expected: Splits, matched: bool) -> Splits | None:
        stated = next((r for r in given if not _wrong(r, expected)), given[0]).numbers
        cuts = {**expected.cuts, **{name: np.array(numbers) for name, numbers in stated}}
        return replace(expected, fields=binned(expected.source, cuts).fields, cuts=cuts)

    # Showing it

    def write(self, item: Item, value: Splits) -> str:
        return "".join(f"{name}: {_listed(cuts)}\n" for name, cuts in value.cuts.items())

    def exhibit(self, item: Item, value: Splits) -> Sequence[Exhibit]:
        classes, rows = category_names(value.classes), []
        shown = sorted(classes.unique())[:6]
        for name, cuts in value.cuts.items():
            edges = ["−∞", *(f"{cut:.6g}" for cut in cuts), "∞"]
            labels = [
                f"({low}, {high}{')' if high == '∞' else ']'}" for low, high in pairwise(edges)
            ]
            labels = labels if len(cuts) else ["no cut"]
            for number, label in enumerate(labels, 1):
                counts = classes[value.fields[name] == number].value_counts()
                rows.append((name * (number == 1), label, *(str(counts.get(c, 0)) for c in shown)))
        caption = f"{item.title}: the rows of each class in each bin"
        caption += ", in part" * (len(rows) > _BINS_SHOWN)
        return [Grid(("Field", "Bin", *shown), tuple(rows[:_BINS_SHOWN]), caption)]


def _listed(cuts: Sequence[float] | Floats) -> str:
    return ", ".join(f"{cut:.12g}" for cut in cuts) or "no cut"


def _wrong(reading: CutList, expected: Splits) -> list[str]:
    return [
        name
        for name, numbers in reading.numbers
        if name in expected.cuts
        if not any(expected.is_right(name, cuts) for cuts in _as_cuts(numbers, name, expected))
    ]


def _as_cuts(numbers: Sequence[float], name: str, expected: Splits) -> set[Cuts]:
    """A number that equals a value may cut below or above it, and the ends may be listed too."""
    distinct, found = expected.distinct[name], set()
    ours = distinct.searchsorted(expected.cuts[name], "right")
    nudge = 1e-9 * float(np.abs(distinct).max())
    for points in (np.array(numbers), np.array([n for n in numbers if n > distinct[0] + nudge])):
        below, above = distinct.searchsorted(points - nudge), distinct.searchsorted(points + nudge)
        for places in (below, above, np.where(np.isin(below, ours), below, above)):
            found.add(tuple(sorted({int(p) for p in places if 0 < p < len(distinct)})))
    return found


def _is_rounded(numbers: Sequence[float], cuts: Floats) -> bool:
    """Whether these are the right cuts, rounded so far that they pass a value."""
    return len(numbers) == len(cuts) and all(
        any(abs(number - float(f"{cut:.{digits}g}")) < 1e-9 for digits in range(2, 9))
        for number, cut in zip(numbers, cuts, strict=True)
    )


def _joined(answers: list[Answer[Readings]]) -> list[Answer[Readings]]:
    """Parts that each give other fields are one answer."""
    numbers = [pair for answer in answers for pair in (answer.value or [CutList(())])[0].numbers]
    if len(answers) < 2 or len(dict(numbers)) < len(numbers) or not numbers:
        return answers
    doubt = next((answer.doubt for answer in answers if answer.doubt and answer.value), None)
    return [Answer((CutList(tuple(numbers)),), answers[0].where, doubt)]


def _readings(section: Section, item: Item, context: Context) -> Readings:
    expected: Splits = context.reference(item.id)
    fields, text, sheet = list(expected.cuts), section.text, section.sheet
    others = {name: [name] for name in map(str, expected.source.frame) if name not in fields}
    if sheet and sheet.header and not sheet.frame.empty and not _is_list(sheet.header, fields):
        if in_columns := tuple(_in_columns(sheet, item, context)):
            return (CutList(in_columns),)
        wanted = [n for n, title in enumerate(sheet.header) if _is_wanted(sheet, n, title)]
        if len(wanted) < len(sheet.header):
            text = sheet.frame[wanted].to_csv(sep="\t", index=False, header=False)
    texts = [text]
    if "." not in text and re.search(r"\d,\d", text):  # decimal commas, or a list without spaces
        texts.append(re.sub(r"(?<=\d),(?=\d)", ".", text))
    found = (cuts_in_text(t, fields, lambda line: bool(named(line[:300], others))) for t in texts)
    return tuple(reading for reading in found if reading.numbers)


def _is_list(header: Sequence[str], fields: Sequence[str]) -> bool:
    """Whether what was taken for a header is the first line of a list, such as `age: 30.5`."""
    return any(re.search(r"[:=]|(?<!\w)\d", title) for title in header if title not in fields)


def _is_wanted(sheet: Sheet, column: int, title: str) -> bool:
    """In a table with a column of cuts, other columns of numbers are an index or a score."""
    if not pd.api.types.is_numeric_dtype(sheet.frame[column]):
        return True
    has_cuts = any(map(_CUT_TITLE.search, sheet.header or ()))
    return bool(_CUT_TITLE.search(title) if has_cuts else title)


def _in_columns(
    sheet: Sheet, item: Item, context: Context
) -> Iterator[tuple[str, tuple[float, ...]]]:
    """A column for each field, which holds its cuts or, in the binned table, its bins."""
    expected: Splits = context.reference(item.id)
    table = next(context.values_of(item.inputs[0]), expected.source)
    columns: dict[str, pd.Series] = {}
    for place, title in enumerate(sheet.header or ()):
        for name in named(title, {name: [name] for name in expected.source.names}):
            column = sheet.frame[place]
            if name not in columns or column.nunique() < columns[name].nunique():
                columns[name] = column
    for name in (name for name in expected.cuts if name in columns):
        column = columns[name]
        labels = [str(label) for label in column.dropna().unique()[:1000]]
        is_table = len(column) == len(table.fields) and name in table.names
        if is_table and not any(re.search(r"inf|All", label) for label in labels):
            ends = pd.Series(with_gaps(table, name)).groupby(column).agg(["min", "max"])
            ends = ends.sort_values("min")
            if (ends["max"].to_numpy()[:-1] < ends["min"].to_numpy()[1:]).all():
                yield name, tuple((ends["max"] + ends["min"].shift(-1)).dropna() / 2)
                continue
            if pd.api.types.is_numeric_dtype(column):
                continue  # bin numbers say nothing once the rows are moved
        yield name, tuple(sorted({n for label in labels for n in numbers_in_label(label)}))
