"""Steps whose answer is a set: of a table's rows, or of names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

import pandas as pd

from grader.model.exhibits import Exhibit, Grid, Passage
from grader.model.findings import Location, Note
from grader.model.handin import Sheet
from grader.readers.answers.figures import printed
from grader.readers.answers.listings import (
    Listing,
    listing_in_text,
    listings_in_lines,
    listings_in_sheet,
)
from grader.readers.answers.report_figures import blocks_in_context
from grader.steps.base import Answer, Context, Item, Match, Step
from grader.steps.columns import category_name
from grader.steps.shapes.figures.answers import named_but_unread
from grader.steps.shapes.figures.claims import mentions_in, names_of, small_sheets
from grader.steps.shapes.selection_set import FIRST_ROW, Reading, Selection, readings

__all__ = ["Listings", "Selection", "SelectionStep"]

Listings = tuple[Listing, ...]

_ENTRIES_NAMED, _ROWS_SHOWN, _COLUMNS_SHOWN = 3, 12, 8
_NEW_PART = re.compile(r"#+ |[^\W\d][^:=]{0,60}[:=]")


class SelectionStep(Step[Selection, Listings]):
    """A kind adds `compute`, which returns a `Selection`.

    Rows may be given by number, by their content or as a column of flags, in a file of their own,
    on a line of a shared answers file or in the report.
    """

    in_report = True
    presentations: ClassVar = {"numbering": tuple(FIRST_ROW)}

    # Finding the answer

    def read(self, item: Item, sheet: Sheet, context: Context) -> Listings:
        return listings_in_sheet(sheet)

    def search(self, item: Item, context: Context) -> Sequence[Answer[Listings]]:
        mentions, expected = mentions_in(context), context.reference(item.id)
        small = small_sheets(context)
        answers, unnamed = [], []
        for sheet in context.work.sheets:
            names = names_of(sheet)
            if not mentions.allow(item, names):
                continue
            said = mentions.narrow(mentions.of(names[0]), names)
            if said == {item}:
                answers.append(Answer(self.read(item, sheet, context), sheet.location))
            elif sheet in small:
                text = sheet.text or "\n".join(",".join(filter(None, row)) for row in sheet.grid)
                answers += _in_lines(item, context, text, sheet.location, names)
                unnamed += [sheet] if item in said or not said else []
        answers += _in_report(item, context)
        for sheet in unnamed if expected.chosen and not answers else ():
            if self.match(given := self.read(item, sheet, context), expected):
                return [Answer(given, sheet.location, Note("file_guessed", {"name": sheet.path}))]
        return answers or named_but_unread(item, context)

    def chosen(self, given: Listings, expected: Selection) -> list[frozenset[int]]:
        """Every way to take the answer, as positions, for a kind that verifies it itself."""
        return list(dict.fromkeys(each.positions for each in self._readings(given, expected)))

    def _readings(self, given: Listings, expected: Selection) -> Iterator[Reading]:
        accepted = ("", *self.accept.get("numbering", FIRST_ROW))
        for listing in given:
            yield from (each for each in readings(listing, expected) if each.numbering in accepted)

    def _closest(self, given: Listings, expected: Selection) -> Reading | None:
        found = self._readings(given, expected)
        return min(found, key=lambda each: len(each.positions ^ expected.chosen), default=None)

    # Judging it

    def match(self, given: Listings, expected: Selection) -> Match | None:
        for each in self._readings(given, expected):
            if each.positions == expected.chosen:
                return Match({"numbering": each.numbering} if each.numbering else {})
        return None

    def doubt(self, given: Listings, expected: Selection) -> Note | None:
        theirs = self._closest(given, expected)
        # Values that are in no row suggest a layout that we do not know.
        if theirs is None or (min(theirs.positions, default=0) < 0 and not theirs.numbering):
            return Note("answer_not_read")
        numbered = [each for each in self._readings(given, expected) if each.numbering]
        for each in numbered if expected.chosen else ():
            numbers = {position + FIRST_ROW[each.numbering] for position in each.positions}
            if numbers == {len(expected.chosen)} or each.positions - expected.chosen == {
                len(expected.chosen) - FIRST_ROW[each.numbering]
            }:
                return Note("count_in_list")
            if expected.table is not None and _is_renumbered(each.positions, expected.chosen):
                return Note("rows_renumbered")
        return None

    def differences(self, given: Listings, expected: Selection) -> Sequence[Note]:
        if (theirs := self._closest(given, expected)) is None:
            return ()

        def described(positions: frozenset[int]) -> list[str]:
            known = [p for p in sorted(positions) if p >= 0][:_ENTRIES_NAMED]
            if expected.table is None:
                return [f"“{expected.among[p]}”" for p in known if p < len(expected.among)]
            return [f"row {p + FIRST_ROW.get(theirs.numbering, 1)}" for p in known]

        notes = []
        if extra := theirs.positions - expected.chosen:
            notes.append(Note("entries_extra", {"count": len(extra)}, {"some": described(extra)}))
        if missed := expected.chosen - theirs.positions:
            facts = {"count": len(missed), "some": described(missed)}
            notes.append(Note("entries_missed", expected=facts))
        return notes

    def adopt(self, given: Listings, expected: Selection, matched: bool) -> Selection | None:
        theirs = None if matched else self._closest(given, expected)
        size = len(expected.among if expected.table is None else expected.table.fields)
        if theirs is None or not all(0 <= position < size for position in theirs.positions):
            return None
        return replace(expected, chosen=theirs.positions)

    # Showing it

    def write(self, item: Item, value: Selection) -> pd.DataFrame | str:
        if not value.chosen:
            return "none\n"
        if value.table is None:
            return pd.DataFrame({self.id: value.names})
        first = FIRST_ROW[self.accept.get("numbering", list(FIRST_ROW))[0]]
        return pd.DataFrame({"row number": [row + first for row in sorted(value.chosen)]})

    def exhibit(self, item: Item, value: Selection) -> Sequence[Exhibit]:
        if value.table is None or not value.chosen:
            return [Passage(", ".join(value.names) or "None.", caption=item.title)]
        frame, rows = value.table.frame, sorted(value.chosen)
        columns = sorted(frame.columns, key=lambda name: name != value.field)[:_COLUMNS_SHOWN]
        cells = frame.iloc[rows[:_ROWS_SHOWN]][columns].itertuples(index=False)
        shown = tuple(
            (str(row + 1), *("?" if pd.isna(cell) else category_name(cell) for cell in content))
            for row, content in zip(rows, cells, strict=False)
        )
        extent = f": the first {len(shown)} of {len(rows):,}" if len(shown) < len(rows) else ""
        return [Grid(("row", *map(str, columns)), shown, item.title + extent)]


def _is_renumbered(theirs: frozenset[int], ours: frozenset[int]) -> bool:
    """R and pandas keep a row's old number when rows above it are dropped."""
    if len(theirs) != len(ours):
        return False
    shifts = [one - other for one, other in zip(sorted(theirs), sorted(ours), strict=True)]
    return shifts == sorted(shifts) and shifts[0] >= 0 and shifts[-1] <= max(ours) / 2


def _in_lines(
    item: Item, context: Context, text: str, where: Location, names: Sequence[str]
) -> Iterator[Answer[Listings]]:
    """The list after `outliers:` in a shared file, or on the lines under that heading."""
    mentions, lines = mentions_in(context), text.split("\n")
    for number, line in enumerate(lines):
        label, *rest = re.split(r"[:=,\t]", line[:10_000], maxsplit=1)
        if mentions.narrow(mentions.of(label), (label, *names)) != {item}:
            continue
        if not mentions.allow(item, (label, *names)):
            continue
        below = [part for part in rest if part.strip()]
        for later in lines[number + 1 : number + 500]:
            if (below and not later.strip()) or _NEW_PART.match(later) or mentions.of(later):
                break
            below += [later] if later.strip() else []
        place = replace(where, detail=f"line {number + 1}")
        is_plain = len(below) == 1 and len(label.split()) < 8
        if below:
            listings = listings_in_lines("\n".join(below))
            yield Answer(listings, place, None if is_plain else Note("list_in_prose"))
        elif len(label.split()) > 2 and not label.startswith("#"):
            yield Answer((listing_in_text(line),), place, Note("list_in_prose"))


def _in_report(item: Item, context: Context) -> Iterator[Answer[Listings]]:
    report, mentions = context.work.report, mentions_in(context)
    for block, titles in blocks_in_context(report) if report else ():
        texts = [*(cell.text for row in block.rows[:1] for cell in row), block.text, *titles]
        if (
            report
            and any(item in mentions.of(text) for text in texts)
            and mentions.allow(item, texts)
        ):
            if block.rows:
                rows = [[cell.text for cell in row] for row in block.rows]
                header = [""] * len(rows[0]) if any(map(printed, rows[0])) else rows.pop(0)
                listings = [Listing(tuple(zip(*rows, strict=True)), tuple(header))] if rows else []
            else:
                listings = [listing_in_text(s) for s in re.split(r"(?<=\.)\s", block.text) if s]
            yield Answer(tuple(listings), report.locate(block), Note("list_in_prose"))
