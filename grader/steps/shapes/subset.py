"""Steps whose answer is a set of fields, which is verified by its merit."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from grader.model.exhibits import Exhibit, Grid
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.readers.answers.listings import Listing
from grader.readers.answers.weka_selection import selected_attributes
from grader.steps.base import Answer, Context, Item, Match
from grader.steps.locating.vocabulary import named, words
from grader.steps.shapes.sections import Section, section_of, sections_for
from grader.steps.shapes.selection import Listings, Selection, SelectionStep
from grader_reference.subset_search import Merit, Subset

_CONCLUSION = re.compile(r"(?im)^\W*(?:selected|final|kept|chosen|result)\b[\w ]{0,30}[:=](.*)")
_PLAIN_WORDS = frozenset(
    words(
        "and merit score selected subset best first field fields feature features attribute "
        "attributes name x index dtype object str array cfs"
    )
)


@dataclass(frozen=True)
class Standard:
    """The `source` of a selection. A set that is not right may be `doubtful`, for some reason."""

    merit: Merit
    is_right: Callable[[Subset], bool]
    doubtful: Callable[[Subset], str | None] = lambda subset: None


class SubsetStep(SelectionStep):
    """Fields may be given by name or number, as a mask, as Weka prints them or as a table."""

    presentations: ClassVar = {"numbering": ("from 1", "from 0")}

    def read(self, item: Item, sheet: Sheet, context: Context) -> Listings:
        special = _special(section_of(sheet), context.reference(item.id))
        return special or super().read(item, sheet, context)

    def search(self, item: Item, context: Context) -> Sequence[Answer[Listings]]:
        expected, sections = context.reference(item.id), list(sections_for(item, context))
        answers = [
            Answer(listings, section.where, section.doubt)
            for section in sections
            if (listings := _special(section, expected))
        ]
        if answers:
            return answers
        texts = (section.text.replace(self.id, "") for section in sections)
        unclear = Note("subset_unclear") if any(_is_wordy(t, expected) for t in texts) else None
        return [replace(a, doubt=a.doubt or unclear) for a in super().search(item, context)]

    def _subsets(self, given: Listings, expected: Selection) -> list[Subset]:
        """Names outrank the numbers beside them, which may be an index or a count."""
        readings = list(self._readings(given, expected))
        found = [each.positions for each in readings if not each.numbering]
        found = [each for each in found if not any(each < other for other in found)]
        everything = set(range(len(expected.among)))
        return [s for s in found or self.chosen(given, expected) if s and s <= everything]

    def match(self, given: Listings, expected: Selection) -> Match | None:
        standard: Standard = expected.source
        return Match() if any(map(standard.is_right, self._subsets(given, expected))) else None

    def doubt(self, given: Listings, expected: Selection) -> Note | None:
        if not (subsets := self._subsets(given, expected)):
            return Note("answer_not_read")
        standard: Standard = expected.source
        return next((Note(code) for code in map(standard.doubtful, subsets) if code), None)

    def differences(self, given: Listings, expected: Selection) -> Sequence[Note]:
        if not (subsets := self._subsets(given, expected)):
            return ()
        merit: Merit = expected.source.merit
        theirs = replace(expected, chosen=max(subsets, key=merit))
        facts = {"names": theirs.names, "merit": merit(theirs.chosen)}
        right = {"right": expected.names, "best": merit(expected.chosen)}
        return [Note("subset_differs", facts, right)]

    def adopt(self, given: Listings, expected: Selection, matched: bool) -> Selection | None:
        subsets = sorted(self._subsets(given, expected), key=expected.source.is_right)
        return replace(expected, chosen=subsets[-1]) if subsets else None

    def exhibit(self, item: Item, value: Selection) -> Sequence[Exhibit]:
        merit: Merit = value.source.merit
        rows = (
            (", ".join(value.names), f"{merit(value.chosen):.4f}"),
            (f"all {len(value.among)}", f"{merit(frozenset(range(len(value.among)))):.4f}"),
        )
        return [Grid(("Fields", "Merit"), rows, item.title)]


def _is_wordy(text: str, expected: Selection) -> bool:
    """Whether the text is more than one list, so may name fields that were not chosen."""
    names = {word for name in expected.among for word in words(name)}
    found = [word for word in words(text[:10_000]) if not word.isdigit()]
    repeated = len(re.findall(r"[\[{]", text)) > 1 or len(found) > 2 * len(set(found))
    return repeated or bool(set(found) - names - _PLAIN_WORDS)


def _special(section: Section, expected: Selection) -> Listings:
    """Forms that a plain list reader would take wrongly."""
    among, sheet = expected.among, section.sheet
    if len(selections := selected_attributes(section.text)) == 1:
        return (Listing((selections[0],)),)
    if sheet and sheet.header and len(sheet.frame) > len(among):  # the table, cut down to them
        kept = named("; ".join(sheet.header), {name: [name] for name in among})
        if kept:
            return (Listing((tuple(kept),)),)
    for line in _CONCLUSION.findall(section.text[:100_000])[-1:]:
        if (kept := named(line, {name: [name] for name in among})) and not _is_wordy(
            line, expected
        ):
            return (Listing((tuple(kept),)),)
    flags = re.findall(r"\b(true|false)\b", section.text[:100_000], re.IGNORECASE)
    if len(flags) == len(among):
        order = named(section.text[:10_000], {name: [name] for name in among})
        pairs = zip(order if len(order) == len(among) else among, flags, strict=True)
        return (Listing((tuple(name for name, flag in pairs if flag.lower() == "true"),)),)
    return ()
