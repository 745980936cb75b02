"""Gather the numbers claimed for an item into answers, and put each number in its place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import xxhash

from grader.model.findings import Note
from grader.readers.answers.figures import Labelled, Printed
from grader.readers.answers.report_figures import PASTED
from grader.steps.base import Answer, Context, Item
from grader.steps.shapes.figures.claims import Claim, claims, mentions_in, names_of, small_sheets
from grader.steps.shapes.figures.names import Naming, naming_of
from grader.steps.shapes.figures.values import Figures, Key

_UNCLAIMED = Note("figures_unclaimed")
_MOST_GUESSES = 8


@dataclass(frozen=True)
class Placing:
    """`every` number given for each figure, and those of them whose labels name it `best`."""

    best: dict[Key, list[Printed]]
    every: dict[Key, list[Printed]]
    absent: list[Key]
    unplaced: list[Printed]
    certain: bool  # no number is left over that might be an absent figure
    by_order: bool  # some numbers were placed by their order, for want of labels


@dataclass(frozen=True)
class Stated:
    """The numbers that a student gave for an item. In a `report`, others may have gone unread."""

    figures: tuple[Labelled, ...]
    report: bool = False
    _placings: dict[Naming, Placing] = field(default_factory=dict, repr=False, compare=False)

    def placed(self, expected: Figures) -> Placing:
        naming = naming_of(expected)
        if naming not in self._placings:
            self._placings[naming] = self._place(expected, naming)
        return self._placings[naming]

    def _place(self, expected: Figures, naming: Naming) -> Placing:
        ranked: dict[Key, list[tuple[int, Printed]]] = {}
        spare = []
        for figure in self.figures:
            if slot := naming.slot(figure):
                ranked.setdefault(expected.canonical(slot.key), []).append(
                    (slot.rank, figure.number)
                )
            elif not naming.is_foreign(figure):
                spare.append(figure)
        ordered = (
            {}
            if ranked or any(figure.number.vague for figure in spare)
            else _in_order(spare, expected, naming)
        )
        ranked |= {key: [(0, number)] for key, number in ordered.items()}
        keys = [key for key in expected.cells if key in ranked]
        top = {key: max(rank for rank, _ in ranked[key]) for key in keys}
        return Placing(
            {key: [number for rank, number in ranked[key] if rank == top[key]] for key in keys},
            {key: [number for _, number in ranked[key]] for key in keys},
            [key for key in expected.required if key not in ranked],
            [figure.number for figure in self.figures if not naming.slot(figure)],
            certain=not spare and not self.report,
            by_order=len(ordered) > 1,
        )


def _in_order(spare: Sequence[Labelled], expected: Figures, naming: Naming) -> dict[Key, Printed]:
    """Unlabelled numbers, as from R's `fivenum`, if there are just as many as there are figures."""
    if expected.columns and not expected.symmetric:
        by_row = {
            row: [f.number for f in spare if naming.row_of(f) == row] for row in expected.rows
        }
        if all(len(numbers) == len(expected.columns) for numbers in by_row.values()):
            return {
                (row, column): number
                for row, numbers in by_row.items()
                for column, number in zip(expected.columns, numbers, strict=True)
                if (row, column) in expected.cells
            }
    for keys in (expected.required, list(expected.cells)):
        if len(spare) == len(keys):
            return {key: figure.number for key, figure in zip(keys, spare, strict=True)}
    return {}


def answers_to(item: Item, context: Context) -> list[Answer[Stated]]:
    """Each file's whole answer or, failing that, the likeliest pieces of one."""
    expected: Figures = context.reference(item.id)
    claimed = claims(item, context)
    sure = [claim for claim in claimed if claim.sure]
    is_titled = any(claim.titled for claim in sure)

    by_file = [_whole_part(group, expected) for group in _grouped(sure, by_table=False)]
    if whole := list(filter(None, by_file)):
        # The second reading of pasted output stops a misread table from losing the mark.
        pasted = _grouped(
            (c for c in claimed if c.figure.doubt == PASTED and c.titled), by_table=True
        )
        whole += [group for group in pasted if _is_whole(group, expected)]
        return [_answer(group, expected) for group in whole]
    if _is_whole(sure, expected):
        return [_answer(sure, expected, Note("figures_scattered"))]

    # What is sure stands, and each doubtful table in turn may supply the rest.
    naming, known = naming_of(expected), _stated(sure).placed(expected).best
    unsure = [
        claim
        for claim in claimed
        if not claim.sure and ((slot := naming.slot(claim.figure)) is None or slot.key not in known)
    ]
    tables = _grouped(unsure, by_table=True)
    for groups in (
        _grouped((c for c in claimed if not c.sure and (c.titled or not is_titled)), by_table=True),
        [[*sure, *table] for table in tables],
        [[*sure, *unsure]],
    ):
        if whole := [group for group in groups if _is_whole(group, expected)]:
            return [_answer(group, expected, _UNCLAIMED) for group in whole[:_MOST_GUESSES]]
    if is_titled:
        return [_answer(sure, expected, _UNCLAIMED if any(c.titled for c in unsure) else None)]
    placed = len(_stated(claimed).placed(expected).best)
    if any(claim.titled for claim in claimed) or placed > len(expected.required) / 2:
        return [_answer(claimed, expected, _UNCLAIMED)]
    return named_but_unread(item, context)


def _whole_part(group: list[Claim], expected: Figures) -> list[Claim] | None:
    """The numbers under the item's name, if they make a whole answer, or else all of them."""
    titled = [claim for claim in group if claim.titled]
    return next((part for part in (titled, group) if _is_whole(part, expected)), None)


def _is_whole(group: Sequence[Claim], expected: Figures) -> bool:
    placing = _stated(group).placed(expected)
    # Rows of data have the right labels too, but many numbers for each.
    crowded = sum(map(len, placing.best.values())) > 4 * len(expected.cells)
    is_titled = any(claim.titled for claim in group)
    return bool(placing.best) and not placing.absent and (is_titled or not crowded)


def named_but_unread(item: Item, context: Context) -> list[Answer[Any]]:
    """A file or report heading that names the item, or a text too long to have been searched."""
    mentions, searched = mentions_in(context), small_sheets(context)
    for sheet in context.work.sheets:
        names = names_of(sheet)
        is_named = item in mentions.of(names[0]) and mentions.allow(item, names)
        if is_named or (sheet.frame.empty and sheet not in searched):
            return [Answer(None, sheet.location, Note("answer_not_read"))]
    report = context.work.report
    for block in report.blocks if report else ():
        if report and len(block.text) < 200 and item in mentions.of(block.text):
            return [Answer(None, report.locate(block), Note("answer_not_read"))]
    return []


def _grouped(claimed: Iterable[Claim], *, by_table: bool) -> list[list[Claim]]:
    groups: dict[str, list[Claim]] = {}
    for claim in claimed:
        key = claim.figure.table if by_table else claim.figure.where.file
        groups.setdefault(key, []).append(claim)
    return list(groups.values())


def _stated(group: Sequence[Claim]) -> Stated:
    figures = tuple(claim.figure for claim in group)
    return Stated(figures, any(f.where.file.lower().endswith((".pdf", ".docx")) for f in figures))


def _answer(group: Sequence[Claim], expected: Figures, doubt: Note | None = None) -> Answer[Stated]:
    stated = _stated(group)
    first = next((claim for claim in group if claim.placed), group[0]).figure
    digest = repr([(figure.labels, figure.number.text) for figure in stated.figures])
    if not (placing := stated.placed(expected)).absent:
        digest = repr([[number.value for number in numbers] for numbers in placing.every.values()])
    own_doubt = next((figure.doubt for figure in stated.figures if figure.doubt), None)
    return Answer(
        stated, first.where, own_doubt or doubt, digest=xxhash.xxh3_128_hexdigest(digest.encode())
    )
