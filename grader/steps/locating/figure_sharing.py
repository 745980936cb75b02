"""Share figures out among steps of one kind, such as full and reduced accuracy."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

from grader.model.findings import Note
from grader.readers.answers.figures import Labelled
from grader.steps.base import Context, Item
from grader.steps.locating.figure_labels import Placed, grouped, is_measure
from grader.steps.locating.vocabulary import NEGATIONS, first_named, with_synonyms

_MOST_FOR_ONE_ITEM = 4  # a table with more numbers under one set of labels is data, not answers
_TABLE_UNCLEAR = Note("table_unclear")

Tables = list[list[Labelled]]
Settle = Callable[[Tables, Sequence[Item], Sequence[Item], list[Placed], Context], Tables | None]


def share_out(item: Item, placed: list[Placed], context: Context, settle: Settle) -> list[Labelled]:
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
    for table in grouped(figures, lambda figure: figure.table):
        if len(table) > _MOST_FOR_ONE_ITEM:
            continue
        table = [f for f in table if is_measure(item, f.labels)] or table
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
    if settled is None or (is_lopsided and settle is by_order):
        return _doubted([figure for table in (*said.values(), *silent) for figure in table])
    return shares[peers.index(item)]


def by_nearness(
    tables: Tables,
    peers: Sequence[Item],
    waiting: Sequence[Item],
    placed: list[Placed],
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


def by_order(
    tables: Tables,
    peers: Sequence[Item],
    waiting: Sequence[Item],
    placed: list[Placed],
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


def _id_words(item: Item) -> set[str]:
    return set(re.split(r"[_-]", item.step.id))


def _gap(value: float, percentage: float) -> float:
    return min(abs(value - percentage), abs(100 * value - percentage))
