"""Lists of row numbers, values or names, as people type them and as R and pandas print them."""

import re
from dataclasses import dataclass

from grader.model.errors import Unreadable
from grader.model.handin import File, Sheet
from grader.readers.answers.statements import unwrapped
from grader.readers.tables.cells import as_text
from grader.readers.tables.sheets import read_sheets

Column = tuple[str, ...]

_NOISE = re.compile(
    r"^ *(?:#[#>] )? *\[\d+\](?= +\S)|,? ?(?:dtype|length|name)[=:] ?\S+|Levels:.*|<\w*Array>"
    r"|\w*Index(?=\()|array(?=\()|^ *(?:[-*•]|\d+[.)]) (?=\S)|\([^()\d]*\d+ rows?\)",
    re.MULTILINE | re.IGNORECASE,
)
_ARROW = re.compile(r"\s*(?:-+>|=>|→|should be|instead of|=|:)\s*")
_ENTRY = re.compile(r"\"([^\"\n]*)\"|(?<!\w)'([^'\n]*)'|([^,;\n\t\[\](){}\"]+)")
_NOTHING = re.compile(
    r"\W*(none|no \w+( \w+)?|there are no.*|(named )?(integer|character|numeric)\(0\))?\W*", re.I
)


@dataclass(frozen=True)
class Listing:
    """`columns` are the ways to read it as a list. They are a table's, if it has a `header`."""

    columns: tuple[Column, ...]
    header: tuple[str, ...] = ()
    empty: bool = False  # it says that there are none


def listings_in_sheet(sheet: Sheet) -> tuple[Listing, ...]:
    """As a table, if it is one, and as text."""
    found = []
    if len(sheet.frame) > 1 or (sheet.header and len(sheet.frame)):  # a lone row is a list
        columns = tuple(tuple(map(_cell, sheet.frame[n])) for n in sheet.frame)
        found.append(Listing(columns, sheet.header or ("",) * len(columns)))
        if sheet.header and len(sheet.frame) < 500:  # a list of words has no sign of a header
            pairs = zip(sheet.header, columns, strict=True)
            found.append(Listing(tuple((name, *column) for name, column in pairs)))
    is_table = len(sheet.frame) > 1 and sheet.frame.shape[1] > 1 and "[" not in sheet.text
    if not is_table or _ARROW.search(sheet.text) or (sheet.text and not sheet.header):
        found.append(listing_in_text(sheet.text or "\n".join(map(",".join, sheet.grid))))
    return tuple(found)


def listings_in_lines(text: str) -> tuple[Listing, ...]:
    """The same for a few lines of a longer text."""
    try:
        return listings_in_sheet(read_sheets(File("lines.txt", text.encode()))[0])
    except (Unreadable, IndexError):
        return (listing_in_text(text),)


def listing_in_text(text: str) -> Listing:
    if _NOTHING.fullmatch(text.strip()[:200]) or re.search(r"Index\(\[\]|Empty DataFrame", text):
        return Listing((), empty=True)
    text = _NOISE.sub(" ", unwrapped(text))
    # In `rde -> red` or `3 outliers: 26, 60, 122`, the list is on one side or the other.
    parts = re.split(r"[\n;]|,(?=[^,]*(?:>|→|:))", text)
    sides = [side for part in parts if len(side := _ARROW.split(part, maxsplit=1)) == 2]
    if not sides:
        return Listing((_entries(text),))
    left, right = ("\n".join(side) for side in zip(*sides, strict=True))
    after = _ARROW.split(text, maxsplit=1)[1]
    mapping = [_entries(left), _entries(right)] if len(sides) > 1 else [_entries(left)]
    return Listing((_entries(after), *mapping))


def _entries(text: str) -> Column:
    found = ("".join(groups).strip(" .'") for groups in _ENTRY.findall(text.replace(" and ", ",")))
    return tuple(filter(None, found))


def _cell(value: object) -> str:
    return "" if value != value else as_text(value)  # type: ignore[arg-type]
