"""Find the numbers in a hand-in that were given for an item, by the words around them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import PurePosixPath
from typing import Literal, TypeVar

from grader.model.findings import Location, Note
from grader.readers.figures import Labelled, figures_in_grid
from grader.steps.base import Context, Item
from grader.steps.report_figures import ReportFigures
from grader.steps.report_parts import dataset_names
from grader.steps.vocabulary import NEGATIONS, first_named, named, with_synonyms

Thing = TypeVar("Thing")
Source = Literal["in_files", "in_tables", "in_sentences", "in_pictures", "in_any_picture"]

_MOST_ROWS = 150  # a longer sheet is data, not answers
_MOST_FOR_ONE_ITEM = 4  # likewise a table with more numbers under one set of labels
_LABEL_UNCLEAR, _TABLE_UNCLEAR = Note("label_unclear"), Note("table_unclear")
_COMPARISON = re.compile(r"(?i)\b(diff|change|gain|improve|delta|baseline|majority)|[Δ∆]")
_OTHER_QUANTITY = re.compile(
    r"(?i)\b(time|runtime|seconds|range|mean|median|variance|sd|std|deviation|error|precision"
    r"|recall|f1|auc|count|number|size|ties|tied|bin|minimum|maximum)s?\b"
    r"|^(min|max)$"
)
_OTHER_COUNT = re.compile(
    r"(?i)\W*((chosen|selected) )?(rows|instances|samples|fields|features|attributes|correct|n|k)"
    r"( (chosen|selected|used|kept))?\W*"
)


@dataclass(frozen=True)
class _Placed:
    """A figure with the dataset and version that the words around it give."""

    figure: Labelled
    dataset: str | None
    version: str | None


def figures_for(item: Item, context: Context) -> list[Labelled]:
    """The figures for an item of a step whose answer is one number.

    A report's sentences count only if its tables have nothing, and its pictures only after that.
    """
    in_files = _share_out(item, _placed(item, context, "in_files"), context, _by_nearness)
    if (report := ReportFigures.of(context)) is None:
        return in_files

    def among(*sources: Source) -> list[Labelled]:
        placed = [one for source in sources for one in _placed(item, context, source)]
        placed.sort(key=lambda one: report.position(one.figure))
        return _share_out(item, placed, context, _by_order)

    found = among("in_tables")
    if all(figure.doubt for figure in found):
        found = among("in_tables", "in_sentences")
    if not in_files and all(figure.doubt for figure in found):
        found = among("in_tables", "in_pictures") or found
    if not in_files and not found:
        found = among("in_tables", "in_any_picture")
    return [*in_files, *found]


def why_not_missing(item: Item, context: Context) -> tuple[Location, Note] | None:
    """Where a figure that was not found may be all the same, and why it was not read."""
    if (report := ReportFigures.of(context)) is None:
        return None
    if not report.report.confident:
        facts = {"name": report.report.path, "cause": report.report.doubt}
        return Location(report.report.path), Note("unreadable", facts)
    dataset = item.dataset.id if item.dataset else None
    tables = _placed(item, context, "in_tables")
    text = _placed(item, context, "in_sentences")
    for one in (*tables, *text):
        number, labels = one.figure.number, (*one.figure.labels, *one.figure.context)
        is_unplaced = one.dataset is None or (one.dataset == dataset and one.version is None)
        if (
            is_unplaced
            and (number.percent or number.unit < 1)
            and (one.version or _is_measure(item, labels) or (one.dataset and one in tables))
        ):
            return one.figure.where, Note("figure_unlabelled")
    for table in _grouped(tables, lambda one: one.figure.table):
        # Where some labels have more than their share of figures, they were probably misread.
        shares = Counter((one.dataset, one.version) for one in table if one.version)
        if max(shares.values(), default=0) > shares[dataset, item.version] + 1:
            return table[0].figure.where, Note("figure_unlabelled")
    if report.in_pictures:
        return report.in_pictures[0].where, Note("picture_unread")
    if report.unread:
        return report.report.locate(report.unread[0]), Note("picture_unread")
    return None


def _in_files(context: Context) -> Iterator[Labelled]:
    """Every labelled number in the small tables that are not some item's own file."""
    filed = {sheet for item in context.items for sheet in context.sheets_for(item)}
    for sheet in context.work.sheets:
        if 0 < len(sheet.grid) <= _MOST_ROWS and sheet not in filed:
            path = PurePosixPath(sheet.path)
            names = filter(None, [sheet.tab, path.stem, *reversed(path.parts[:-1])])
            yield from figures_in_grid(sheet.grid, sheet.location, list(names), loosely=True)


# Datasets and versions


def _placed(item: Item, context: Context, source: Source) -> list[_Placed]:
    """The figures from one source that may be of the item's kind, for every dataset."""
    key = "figures", source, item.step.id
    if key not in context.work.memo:
        figures = (
            _in_files(context)
            if source == "in_files"
            else getattr(ReportFigures.of(context), source)
        )
        tables = _grouped(figures, lambda figure: figure.table)
        context.work.memo[key] = [
            one
            for table in tables
            for one in _place(item, context, table, is_text=table[0].table.startswith("text"))
        ]
    found: list[_Placed] = context.work.memo[key]
    return found


def _place(item: Item, context: Context, table: list[Labelled], *, is_text: bool) -> list[_Placed]:
    datasets = dataset_names(context)
    own = {other.dataset for other in context.items if other.step.id == item.step.id}
    only = item.dataset.id if item.dataset and len(own) == 1 else None
    versions = {version: with_synonyms(version) for version in item.step.versions}
    if not is_text:
        table = [figure for figure in table if not _is_other_quantity(item, figure)]

    def read(names: Mapping[str, Sequence[str]]) -> list[str | None]:
        # "Without" under "Normalisation" means something only when the two are read together.
        found = [first_named((" ".join(f.labels), *f.labels), names) for f in table]
        # A caption speaks for the whole table only if the table does not speak for itself.
        if is_text or any(found):
            return found
        return [key or first_named(f.context, names) for key, f in zip(found, table, strict=True)]

    placed = [
        _Placed(figure, dataset or only, version if versions else "")
        for figure, dataset, version in zip(table, read(datasets), read(versions), strict=True)
    ]
    if is_text or len(versions) != 2:
        return placed
    return [one for row in _grouped(placed, lambda p: p.dataset) for one in _paired(row, versions)]


def _paired(row: list[_Placed], versions: Iterable[str]) -> list[_Placed]:
    """Of two figures side by side, one without a version has the one that its neighbour lacks."""
    paired: list[_Placed] = []
    for pair in zip(row[::2], row[1::2], strict=True) if len(row) in (2, 4) else ():
        spare = [version for version in versions if version not in {p.version for p in pair}]
        if all(one.version for one in pair):
            paired += pair
            continue
        for one in pair:
            figure = replace(one.figure, doubt=one.figure.doubt or _LABEL_UNCLEAR)
            paired.append(_Placed(figure, one.dataset, one.version or spare.pop(0)))
    return paired or row


def _is_measure(item: Item, texts: Iterable[str]) -> bool:
    return any(named(text, {"this": item.step.usual_names}) for text in texts)


def _is_other_quantity(item: Item, figure: Labelled) -> bool:
    """Whether it is something that may stand beside the answer, such as a count of rows."""
    labels = [label.replace("_", " ") for label in figure.labels]
    if any(_COMPARISON.search(label) for label in labels):
        return True
    if not re.search("[.%]", figure.number.text) and any(map(_OTHER_COUNT.fullmatch, labels)):
        return True
    if _is_measure(item, labels):
        return False
    if any(_OTHER_QUANTITY.search(label) for label in labels):
        return True
    title = figure.context[0] if figure.context else ""
    return bool(_OTHER_QUANTITY.search(title)) and not _is_measure(item, [title])


# Steps of one kind, such as full and reduced accuracy

Tables = list[list[Labelled]]
Settle = Callable[[Tables, Sequence[Item], Sequence[Item], list[_Placed], Context], Tables | None]


def _share_out(
    item: Item, placed: list[_Placed], context: Context, settle: Settle
) -> list[Labelled]:
    """Share figures out by the words that tell the steps apart. `settle` takes the tables that
    have none, and gives each step's figures in turn, or None if the words seem wrong."""
    wanted = item.dataset and item.dataset.id, item.version
    peers = [
        other
        for other in context.items
        if (other.step.kind, other.dataset, other.version)
        == (item.step.kind, item.dataset, item.version)
    ]
    marks = _distinguishing_names(peers)
    said: dict[str, list[Labelled]] = {peer.id: [] for peer in peers}
    silent: Tables = []
    figures = (one.figure for one in placed if (one.dataset, one.version) == wanted)
    for table in _grouped(figures, lambda figure: figure.table):
        if len(table) > _MOST_FOR_ONE_ITEM:
            continue
        table = [f for f in table if _is_measure(item, f.labels)] or table
        steps = [first_named(figure.labels, marks) for figure in table]
        if not any(steps):
            steps = [first_named(figure.context, marks) for figure in table]
        elif len(rest := set(said) - set(steps)) == 1:
            steps = [step or min(rest) for step in steps]
        for step, figure in zip(steps, table, strict=True):
            if step:
                said[step].append(figure)
        if unsaid := [figure for step, figure in zip(steps, table, strict=True) if not step]:
            silent.append(unsaid)
    waiting = [peer for peer in peers if not said[peer.id]]
    settled = settle(silent, peers, waiting, placed, context) if silent else [[] for _ in peers]
    shares = [
        said[peer.id] + more for peer, more in zip(peers, settled or [[]] * len(peers), strict=True)
    ]
    # Words can mislead, as in "to compare with the full data" over the reduced table.
    is_lopsided = not all(shares) and any(len({f.table for f in own}) > 1 for own in said.values())
    if settled is None or (is_lopsided and settle is _by_order):
        return _doubted([figure for table in (*said.values(), *silent) for figure in table])
    return shares[peers.index(item)]


def _by_nearness(
    tables: Tables,
    peers: Sequence[Item],
    waiting: Sequence[Item],
    placed: list[_Placed],
    context: Context,
) -> Tables:
    """Tables in one file are in order. Files have no order, so each goes to the step whose
    references most of its figures are nearest to."""
    if not len(tables) == len(waiting) > 1:
        plain = min(peers, key=lambda peer: len(_id_words(peer)))
        return [[f for table in tables for f in table] if p is plain else [] for p in peers]
    if len({table[0].where.file for table in tables}) > 1:
        first = {
            (other.dataset and other.dataset.id, other.version): other
            for other in context.items
            if other.step.id == waiting[0].step.id
        }

        def hits(table: list[Labelled]) -> int:
            whole = (one for one in placed if one.figure.table == table[0].table)
            return sum(
                _gap(one.figure.number.value, context.reference(other.id).typical) < 1
                for one in whole
                if (other := first.get((one.dataset, one.version or "")))
            )

        tables = sorted(tables, key=hits, reverse=True)
        if hits(tables[0]) - hits(tables[1]) < 2 or len(tables) > 2:
            tables = list(map(_doubted, tables))
    return [tables[waiting.index(peer)] if peer in waiting else [] for peer in peers]


def _by_order(
    tables: Tables,
    peers: Sequence[Item],
    waiting: Sequence[Item],
    placed: list[_Placed],
    context: Context,
) -> Tables | None:
    """A report presents the steps in order. Where that settles nothing, a figure may still earn
    the mark of whichever step it fits."""
    if len(tables) == len(peers) == len(waiting):
        return tables
    alike = (one for one in placed if one.version == peers[0].version)
    order = list(dict.fromkeys(one.figure.table for one in alike))
    if len(order) == len(peers):  # a table for each step, though this dataset may be left out
        due = {peers[order.index(table[0].table)]: table for table in tables}
        return [due.get(peer, []) for peer in peers] if set(due) <= set(waiting) else None
    report = context.work.report
    charts = [b.page for b in report.blocks if b.is_figure and b.page] if report else []
    is_first = charts and (tables[0][0].where.page or 0) < min(charts)
    if len(tables) == 1 and peers[0] in waiting and is_first:
        return [tables[0], *([] for _ in peers[1:])]
    every = _doubted([figure for table in tables for figure in table])
    return [every if peer in waiting else [] for peer in peers]


def _doubted(table: list[Labelled]) -> list[Labelled]:
    return [replace(figure, doubt=figure.doubt or _TABLE_UNCLEAR) for figure in table]


def _distinguishing_names(peers: Sequence[Item]) -> Mapping[str, list[str]]:
    """Each step's own words. With two steps, "not reduced" names the one that is not."""
    common = set.intersection(*map(_id_words, peers))
    own = {
        peer.id: [name for word in _id_words(peer) - common for name in with_synonyms(word)]
        for peer in peers
    }
    names = {peer.id: [*peer.step.aliases, *own[peer.id]] for peer in peers}
    for one, other in permutations(own) if len(own) == 2 else ():
        names[one] += [f"{no} {name}" for no in NEGATIONS for name in own[other]]
    return names


def _grouped(things: Iterable[Thing], key: Callable[[Thing], object]) -> list[list[Thing]]:
    groups: dict[object, list[Thing]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return list(groups.values())


def _id_words(item: Item) -> set[str]:
    return set(re.split(r"[_-]", item.step.id))


def _gap(value: float, percentage: float) -> float:
    return min(abs(value - percentage), abs(100 * value - percentage))
