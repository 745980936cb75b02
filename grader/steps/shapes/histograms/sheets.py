"""Gather one dataset's histograms from tables, which may hold several datasets or one field."""

from pathlib import PurePosixPath

from grader.model.handin import Sheet
from grader.steps.base import Context, Item
from grader.steps.locating.report_parts import dataset_names
from grader.steps.locating.vocabulary import first_named, named, with_synonyms
from grader.steps.shapes.histograms.tables import Typed, read_histograms

_WORDS = {"histograms": (*with_synonyms("histograms"), "bin")}


def nearest_names(path: str) -> list[str]:
    return list(reversed(PurePosixPath(path).parts))


def gathered(
    item: Item, context: Context, bins: int, filed: Sheet | None = None
) -> dict[Sheet, list[Typed]]:
    """The item's histograms in each sheet that has any. `filed` is taken to be for this item."""
    names = dataset_names(context)
    own = item.dataset.id if item.dataset else None
    alone = sum(other.step.id == item.step.id for other in context.items) == 1
    rivals = [
        other for other in context.items if other.dataset == item.dataset and other is not item
    ]
    taken = {sheet for other in rivals for sheet in context.sheets_for(other)}
    sheets = [s for s in context.work.sheets if s not in taken and _mentions_histograms(s)]
    found = {}
    for sheet in sorted({*sheets, *filter(None, [filed])}, key=lambda s: (s.path, s.tab)):
        by_name = first_named([sheet.tab, *nearest_names(sheet.path)], names, run_together=True)
        default = own if sheet is filed or alone else by_name
        typed = read_histograms(sheet, bins)
        if kept := [t for t in typed if (first_named(t.about, names) or default) == own]:
            found[sheet] = kept
    return found


def _mentions_histograms(sheet: Sheet) -> bool:
    top = [cell for row in sheet.grid[:3] for cell in row[:12]]
    return bool(sheet.grid or sheet.text) and bool(
        named(" / ".join([sheet.path, sheet.tab, *top]), _WORDS)
    )
