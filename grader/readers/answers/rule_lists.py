"""Itemsets and association rules as Weka, R's arules and mlxtend write them, or typed by hand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from grader.model.errors import Unreadable
from grader.model.handin import Sheet
from grader.readers.answers.figures import NUMBER, Printed, printed

_LONGEST_LINE = 2000
_ARROW = re.compile(r"(?<=[\s})\]])(?:==>|=>)|--?>|[→⇒⟹]|=+>(?=[\s{])")
_NUMBERING = re.compile(r'\s*(?:\[(\d+)\]|"(\d+)"|(\d+)[.)]?(?=\s))?\s*')
_SET = re.compile(r"(?:frozenset\()?\{[^{}]*\}\)?|\([^()]*\)|\[[^\[\]]*\]")
_WEKA_RULE = re.compile(r"\s*\d+\. (.+?):? (\d+) ==> (.+?):? (\d+) +<? ?conf:(.*)")
_WEKA_ITEMSET = re.compile(r"(.+=.+?) +(\d+)")
_NAMED_NUMBER = re.compile(rf"\b([A-Za-z]{{1,10}}) ?[:=]? ?\(?({NUMBER} ?%?)")
_HEADING = re.compile(r"(?:antecedent|consequent) support|[^\s,;\"]+")
_MEASURES = {
    "support": ("support", "supp", "sup", "s", "relativesupport"),
    "count": ("count", "supportcount", "frequency", "freq", "n", "absolutesupport", "baskets"),
    "confidence": ("confidence", "conf", "c"),
    "lift": ("lift",),
    "leverage": ("leverage", "lev"),
}
_SIDES = {
    "left": ("antecedents", "antecedent", "lhs", "left", "if", "premise", "premises", "body"),
    "right": ("consequents", "consequent", "rhs", "right", "then", "conclusion", "head"),
    "whole": ("rules", "rule", "itemsets", "itemset", "items"),
}
_ROLES = {name: role for role, names in {**_MEASURES, **_SIDES}.items() for name in names}


@dataclass
class Entry:
    """An itemset, or with `right` a rule. The sides are as written: only the data can tell where
    one item's name ends."""

    left: str
    right: str | None = None
    measures: dict[str, Printed] = field(default_factory=dict)


def read_entries(sheet: Sheet) -> list[Entry]:
    lines = [line for line in sheet.text.splitlines() if len(line) <= _LONGEST_LINE]
    if any(" ... " in line or "...}" in line or "...)" in line for line in lines):
        raise Unreadable("its table was printed with parts left out (...): save it as CSV")
    entries = list(_weka(lines)) or list(_table(sheet)) or _listing(lines)
    if not entries:
        raise Unreadable("no itemsets or rules were recognised in it")
    if sum("=>" in line for line in lines) > sum(entry.right is not None for entry in entries):
        raise Unreadable("some of its rules are laid out in a way that was not recognised")
    return entries


def _weka(lines: Sequence[str]) -> Iterator[Entry]:
    in_itemsets = False
    for line in lines:
        if "==>" in line and (rule := _WEKA_RULE.fullmatch(line)):
            yield Entry(rule[1], rule[3], _named(f"count {rule[4]} conf:{rule[5]}"))
        elif line.startswith("Large Itemsets L("):
            in_itemsets = True
        elif in_itemsets and (itemset := _WEKA_ITEMSET.fullmatch(line.rstrip())):
            yield Entry(itemset[1], None, _named(f"count {itemset[2]}"))


def _table(sheet: Sheet) -> Iterator[Entry]:
    """A table with a column for each side, or one for both."""
    heading = next(filter(_names_sides, sheet.text.splitlines()), ",")
    if not re.search(r"[,;\t|]", heading):
        return  # columns that are lined up with spaces are split at their brackets instead
    rows = sheet.grid or [sheet.header or (), *sheet.frame.astype(str).to_numpy().tolist()]
    roles: list[str] = []
    for row in rows:
        heads = [_role(str(cell)) for cell in row]
        if "whole" in heads or {"left", "right"} <= set(heads):
            roles = heads
            continue
        unheaded = len(row) == len(roles) + 1  # R gives its row names no heading
        pairs = list(zip(roles, map(str, row[unheaded:]), strict=False))
        starts = [n for n, role in enumerate(roles) if role == "whole"]  # lists side by side
        for start, end in pairwise([0, *starts[1:], len(pairs)]):
            if entry := _entry(dict(pairs[start:end])):
                yield entry


def _entry(cells: dict[str, str]) -> Entry | None:
    measures = {m: n for m in _MEASURES if (n := printed(cells.get(m, "")))}
    if "left" in cells and "right" in cells:
        return Entry(cells["left"], cells["right"], measures)
    left, *right = _ARROW.split(cells.get("whole", ""), maxsplit=1)
    return Entry(left, right[0] if right else None, measures) if left else None


def _listing(lines: Sequence[str]) -> list[Entry]:
    """Lines as a console shows them. A table that is too wide continues in further blocks."""
    entries: list[Entry] = []
    numbered: dict[str, Entry] = {}
    measures: list[str] = []
    for line in _rejoined(lines):
        start = _NUMBERING.match(line)
        assert start is not None
        label, body = "".join(filter(None, start.groups())), line[start.end() :]
        sides, rest = _sides(body)
        if sides:
            entry = numbered[label] = Entry(sides[0], sides[1] if len(sides) > 1 else None)
            entries.append(entry)
        elif label and label in numbered:
            entry = numbered[label]
        else:
            roles = [_role(word) for word in _HEADING.findall(line.rstrip(" \\"))]
            if any(roles) or line.startswith(" "):
                measures = [role for role in roles if role not in _SIDES]
            continue
        numbers = [printed(cell.rstrip(",")) for cell in re.split(r"[\s;]+", rest.strip(' ":,;'))]
        bare = {m: n for m, n in zip(measures, numbers, strict=False) if m and n}
        if not measures and entry.right is None and len(numbers) == 1 and numbers[0]:
            bare = {"support": numbers[0]}
        entry.measures |= _named(rest) or bare
    return entries


def _sides(body: str) -> tuple[list[str], str]:
    """The one or two itemsets on a line, and the rest of it."""
    left, *right = _ARROW.split(body, maxsplit=1)
    if right:
        text = right[0].strip()
        bracketed = _SET.match(text)
        figures = re.search(r"\s[-(\[]?\.?\d|[\s,;:(\[]+(?:supp?|conf|lift|count|[sc] ?=)", text)
        end = bracketed.end() if bracketed else figures.start() if figures else len(text)
        return [left, text[:end]], text[end:]
    sets = [found for found in _SET.findall(body) if not _named(found)]
    if not sets or (body.startswith(("[", ">", "#")) and " rows x " in body):
        return [], body
    for found in sets[:2]:
        body = body.replace(found, " ", 1)
    return sets[:2], body


def _rejoined(lines: Sequence[str]) -> Iterator[str]:
    """`inspect` puts each item of a wide set on a line of its own."""
    held = ""
    for line in lines:
        held += line.removeprefix("## ")
        if held.count("{") <= held.count("}") or len(held) > _LONGEST_LINE:
            yield held
            held = ""
        else:
            held = held.rstrip()


def _names_sides(line: str) -> bool:
    return any(_role(word) in _SIDES for word in _HEADING.findall(line))


def _role(heading: str) -> str:
    return _ROLES.get(re.sub(r"[\W_]", "", heading.casefold()), "")


def _named(text: str) -> dict[str, Printed]:
    found = ((_role(name), printed(n.rstrip(" ,"))) for name, n in _NAMED_NUMBER.findall(text))
    return {role: number for role, number in found if number and role in _MEASURES}
