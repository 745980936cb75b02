"""What Weka's attribute selection prints, picked out from the rest of its output."""

import re

from grader.readers.answers.figures import Printed, printed

_RANKED = re.compile(r" *(-?[\d.,]{1,20}) +\d{1,5} (\S.{0,200}?)\s*")
_SELECTED = re.compile(r"Selected attributes: *([\d,]*) *: *\d+[ \r]*\n?((?: {4,}\S.*\n?)*)")


def ranked_attributes(text: str) -> list[tuple[str, Printed]]:
    """Each attribute's name and score."""
    lines = text.rpartition("Ranked attributes:")[2] if "Ranked attributes:" in text else ""
    rows = filter(None, map(_RANKED.fullmatch, lines.split("\n")))
    return [(row[2], score) for row in rows if (score := printed(row[1]))]


def selected_attributes(text: str) -> list[tuple[str, ...]]:
    """Each selection in the text: by name where the names are printed, and else by number."""
    ranked = tuple(name for name, _ in ranked_attributes(text))
    return [
        tuple(filter(None, map(str.strip, names.split("\n"))))
        or ranked
        or tuple(numbers.split(","))
        for numbers, names in _SELECTED.findall(text)
    ]
