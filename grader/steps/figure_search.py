"""Find the numbers in a hand-in that were given for an item, by the words around them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from grader.readers.figures import Labelled, figures_in_grid
from grader.steps.base import Context, Item
from grader.steps.vocabulary import first_named, named, with_synonyms

_MOST_ROWS = 150  # a longer sheet is data, not answers
_MOST_FOR_ONE_ITEM = 4  # likewise a table with more numbers under one set of labels


def all_figures(context: Context) -> list[Labelled]:
    """Every labelled number in the small tables that are not some item's own file."""
    work = context.work
    if "figures" not in work.memo:
        filed = {sheet for item in context.items for sheet in context.sheets_for(item)}
        found: list[Labelled] = []
        for sheet in work.sheets:
            if 0 < len(sheet.grid) <= _MOST_ROWS and sheet not in filed:
                path = PurePosixPath(sheet.path)
                context = filter(None, [sheet.tab, path.stem, *reversed(path.parts[:-1])])
                found += figures_in_grid(sheet.grid, sheet.location, list(context))
        work.memo["figures"] = found
    figures: list[Labelled] = work.memo["figures"]
    return figures


def figures_of_dataset(item: Item, context: Context) -> list[Labelled]:
    """The figures whose nearest mention of a dataset is of the item's. Where a step has one
    dataset only, figures that mention none count too."""
    if "by dataset" not in context.work.memo:
        names = {i.dataset.id: i.dataset.names for i in context.items if i.dataset}
        context.work.memo["by dataset"] = [
            (first_named((*figure.labels, *figure.context), names), figure)
            for figure in all_figures(context)
        ]
    wanted = {item.dataset and item.dataset.id}
    if len({i.dataset for i in context.items if i.step.id == item.step.id}) == 1:
        wanted.add(None)
    return [figure for dataset, figure in context.work.memo["by dataset"] if dataset in wanted]


def figures_for(item: Item, context: Context) -> list[Labelled]:
    """The figures for an item of a step whose answer is one number."""
    versions = {version: with_synonyms(version) for version in item.step.versions}
    figures = [
        figure
        for figure in figures_of_dataset(item, context)
        if not versions or first_named((*figure.labels, *figure.context), versions) == item.version
    ]
    sizes = Counter(figure.table for figure in figures)
    figures = [figure for figure in figures if sizes[figure.table] <= _MOST_FOR_ONE_ITEM]
    peers = [
        other
        for other in context.items
        if (other.step.kind, other.dataset, other.version)
        == (item.step.kind, item.dataset, item.version)
    ]
    return _for_step(item, peers, figures, context)


def _for_step(
    item: Item, peers: Sequence[Item], figures: Sequence[Labelled], context: Context
) -> list[Labelled]:
    """Share figures out among steps of one kind, such as full and reduced accuracy: by the words
    that tell the steps apart, and for tables without any, in order."""
    marks = _distinguishing_names(peers)
    said: dict[str, list[Labelled]] = {peer.id: [] for peer in peers}
    silent: dict[str, list[Labelled]] = {}
    for figure in figures:
        if step := first_named((*figure.labels, *figure.context), marks):
            said[step].append(figure)
        else:
            silent.setdefault(figure.table, []).append(figure)
    tables = list(silent.values())
    waiting = [peer for peer in peers if not said[peer.id]]
    if len(tables) == len(waiting) > 1:
        if len({table[0].where.file for table in tables}) > 1:
            # Files have no order, so the first step takes the one nearest to its reference.
            typical = context.reference(waiting[0].id).typical
            tables.sort(key=lambda table: _gap(table[0].number.value, typical))
        said |= {peer.id: table for peer, table in zip(waiting, tables, strict=True)}
    else:
        plain = min(peers, key=lambda peer: len(_id_words(peer)))
        said[plain.id] += [figure for table in tables for figure in table]
    return _about_this(item, said[item.id])


def _distinguishing_names(peers: Sequence[Item]) -> Mapping[str, list[str]]:
    common = set.intersection(*map(_id_words, peers))
    return {
        peer.id: [
            *peer.step.aliases,
            *(name for word in _id_words(peer) - common for name in with_synonyms(word)),
        ]
        for peer in peers
    }


def _about_this(item: Item, figures: list[Labelled]) -> list[Labelled]:
    """Leave out other quantities that stand beside the answer, such as a count of rows."""
    names = {"this": item.step.usual_names}
    by_table: dict[str, list[Labelled]] = {}
    for figure in figures:
        by_table.setdefault(figure.table, []).append(figure)
    return [
        figure
        for table in by_table.values()
        for figure in [f for f in table if any(named(text, names) for text in f.labels)] or table
    ]


def _id_words(item: Item) -> set[str]:
    return set(re.split(r"[_-]", item.step.id))


def _gap(value: float, percentage: float) -> float:
    return min(abs(value - percentage), abs(100 * value - percentage))
