"""Share out a hand-in's labelled numbers among the items whose answers are figures.

A number goes to the item that has a place for its labels. Where several have, the words around it
decide, the nearest first. A claim that nothing confirms can earn the mark but never lose it.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from grader.model.handin import Sheet
from grader.readers.answers.figure_tables import figures_in_table
from grader.readers.answers.figures import Labelled, printed
from grader.readers.answers.printouts import figures_in_text
from grader.readers.answers.report_figures import (
    figures_in_report,
    figures_pasted,
)
from grader.steps.base import Context, Item
from grader.steps.locating.vocabulary import first_named, named, with_synonyms
from grader.steps.shapes.figures.names import naming_of
from grader.steps.shapes.figures.values import Figures

_MOST_CELLS, _MOST_ROWS = 2000, 140  # a larger sheet is data, not answers
_LONGEST_TEXT = 100_000


@dataclass(frozen=True)
class Claim:
    """`titled` if the words around the number name the item, and `sure` if no other has a claim."""

    figure: Labelled
    placed: bool  # whether its labels say which of the item's figures it is
    titled: bool
    sure: bool


def claims(item: Item, context: Context) -> list[Claim]:
    memo, categories = context.work.memo, categories_of(context.reference(item.id))
    if (key := ("numbers", categories)) not in memo:
        memo[key] = list(_everything(context, categories))
    mentions = mentions_in(context)
    rivals = {
        other: naming_of(value)
        for other in context.items
        if other.step.marks and isinstance(value := context.reference(other.id), Figures)
    }

    def claim_on(figure: Labelled) -> Claim | None:
        texts = (*figure.labels, *figure.context)
        placed = rivals[item].slot(figure) is not None
        titled = next(filter(None, map(mentions.of, texts)), frozenset())
        if not (placed or item in titled) or not mentions.allow(item, texts):
            return None
        takers = {o for o in rivals if mentions.allow(o, texts) and rivals[o].slot(figure)}
        left = mentions.narrow(takers if placed else titled, texts)
        if not placed and (item not in left or takers & titled):
            return None
        if item not in left:  # another item has the better claim, but this is our heading
            is_ours = item not in titled and any(item in mentions.of(t) for t in figure.context)
            return Claim(figure, placed, titled=True, sure=False) if is_ours else None
        sure = len(left) == 1 and mentions.confirm(item, figure) and not figure.doubt
        return Claim(figure, placed, item in titled, sure)

    return list(filter(None, map(claim_on, memo[key])))


def numbers_in(context: Context, expected: Figures) -> Sequence[Labelled]:
    """Every number that `claims` looked at."""
    figures: list[Labelled] = context.work.memo["numbers", categories_of(expected)]
    return figures


def categories_of(figures: Figures) -> frozenset[float]:
    """The row and column names that are numbers themselves, as classes often are."""
    numbers = map(printed, (*figures.rows, *figures.columns))
    return frozenset(number.value for number in numbers if number)


class Mentions:
    """The items that a text names: by their own names, by their kind's, or by part of an id."""

    def __init__(self, items: Sequence[Item]) -> None:
        marked = [item for item in items if item.step.marks]
        datasets = {item.dataset.id: item.dataset.names for item in items if item.dataset}
        self._dataset = cache(lambda text: first_named([text], datasets))
        self._own = _finder({i: (i.step.id, i.step.title, *i.step.aliases) for i in marked})
        self._usual = _finder({item: item.step.usual_names for item in marked})
        self._version = _finder({item: with_synonyms(item.version) for item in marked})
        self._part = _finder({item: re.split("[_-]", item.step.id) for item in marked})

    def of(self, text: str) -> frozenset[Item]:
        return self._own(text) or self._usual(text)

    def allow(self, item: Item, texts: Sequence[str]) -> bool:
        """Whether the nearest mention of a dataset, if any, is of the item's."""
        dataset = next(filter(None, map(self._dataset, texts)), None)
        return dataset is None or item.dataset is None or dataset == item.dataset.id

    def narrow(self, items: Set[Item], texts: Sequence[str]) -> Set[Item]:
        for finders in ((self._own, self._usual), (self._version,)):
            for text in texts:
                for finder in finders:
                    items = items & finder(text) or items
        for text in texts if len({item.step.kind for item in items}) == 1 else ():
            items = items & self._part(text) or items
        return items

    def confirm(self, item: Item, figure: Labelled) -> bool:
        """Whether the number stands under this item's name, or at least under no other's.

        The outermost name counts, since a tool titles its output whatever it was used for.
        """
        for text in (*figure.labels, *reversed(figure.context)):
            if items := self._own(text):
                return item in items
        usual = [items for items in map(self._usual, (*figure.labels, *figure.context)) if items]
        return not usual or any(item in items for items in usual)


def mentions_in(context: Context) -> Mentions:
    if "mentions" not in context.work.memo:
        context.work.memo["mentions"] = Mentions(context.items)
    mentions: Mentions = context.work.memo["mentions"]
    return mentions


def _finder(names: Mapping[Item, Sequence[str]]) -> Callable[[str], frozenset[Item]]:
    return cache(lambda text: frozenset(named(text[:300], names)))


def small_sheets(context: Context) -> list[Sheet]:
    """The sheets that may hold answers: not data, and not a table that another item took."""
    taken = [s for item in context.items if item.step.telling for s in context.sheets_for(item)]
    return [sheet for sheet in context.work.sheets if sheet not in taken and _is_small(sheet)]


def _is_small(sheet: Sheet) -> bool:
    rows, columns = sheet.frame.shape
    is_data = rows * columns > _MOST_CELLS or (rows > _MOST_ROWS and columns > 2)
    return not is_data and len(sheet.text) <= _LONGEST_TEXT


def names_of(sheet: Sheet) -> list[str]:
    """What a sheet is called, the nearest name first."""
    path = PurePosixPath(sheet.path)
    return list(filter(None, [sheet.tab, path.stem, *reversed(path.parts[:-1])]))


def figures_in_sheet(sheet: Sheet, categories: Set[float]) -> list[Labelled]:
    suffix = PurePosixPath(sheet.path).suffix.lower()
    is_delimited = suffix in (".csv", ".tsv") and not re.search(r"[={]|: ", sheet.text)
    is_table = (is_delimited or suffix == ".json") and not sheet.frame.empty
    if sheet.text and not is_table:
        return figures_in_text(sheet.text, sheet.location, names_of(sheet), categories)
    return list(figures_in_table(sheet.grid, sheet.location, names_of(sheet), categories))


def _everything(context: Context, categories: Set[float]) -> Iterator[Labelled]:
    datasets = {item.dataset.id for item in context.items if item.dataset}
    fields = {field for name in datasets for field in context.reference(f"{name}.data").names}
    for sheet in small_sheets(context):
        # Many rows under the dataset's own headings are a piece of the data.
        shared = len(fields.intersection(sheet.header or ()))
        if shared < 3 or len(sheet.frame) <= 30 + shared:
            yield from figures_in_sheet(sheet, categories)
    if report := context.work.report:
        yield from figures_in_report(report, categories)
        yield from figures_pasted(report, categories, mentions_in(context).of)
