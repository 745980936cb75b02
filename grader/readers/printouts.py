"""Labelled numbers in free text: `name: value` lines, and output pasted from R, pandas or SciPy."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from grader.model.errors import Unreadable
from grader.model.findings import Location, Note
from grader.readers.delimited import split_text
from grader.readers.figure_tables import figures_in_table, quantile_names
from grader.readers.figures import Grid, Labelled
from grader.readers.statements import (
    LONGEST_LINE,
    Statement,
    bare_values,
    statements,
    unwrapped,
    value,
)

IN_PROSE = Note("figures_in_prose")

_HEADING = re.compile(
    r"#+ ?\S|(task|question|q|part|exercise|step) ?\d|\d+[.)] +[^\W\d]|[=*-]{2,} ?\w", re.I
)
_RULE = re.compile(r"[-=_*+|: ]{3,}|```\w*")
_PREFIX = re.compile(r'^(?:(?:##|#>) (?=\s|\[|\w[^=]{0,20} = )|\s*\[\d+\] (?=[\s"\d.-]))')
_CHATTER = re.compile(r"alternative hypothesis|sample estimates|attr\(|signif\. codes|dtype:", re.I)
_NOT_OF_A_MEAN = re.compile(r"alternative hypothesis: true (difference|mean difference|corr)")
_SERIES_NAME = re.compile(r"Name: (.*), dtype: \w+")
_TOKEN = re.compile(
    r"(?:1st|3rd) Qu\.|Std\. (?:Error|Dev\.)|std err|[tz] value|mean of [xy]|mean in group \S+"
    r"|< \S+|\S+"
)
_STARS = re.compile(r"\s+(\*{1,3}|\.)\s*$")


def figures_in_text(
    text: str, where: Location, context: Sequence[str] = (), categories: Set[float] = frozenset()
) -> list[Labelled]:
    """Every number with a label. For `categories`, see `figures_in_table`."""
    reader = _Reader(where, tuple(context), categories)
    for number, line in enumerate(text.split("\n"), 1):
        reader.read(number, line[:LONGEST_LINE].rstrip())
    reader.end_table()
    return reader.found


@dataclass
class _Reader:
    """A heading holds until the next heading. A title holds until the next title."""

    where: Location
    context: tuple[str, ...]
    categories: Set[float]
    found: list[Labelled] = field(default_factory=list)
    heading: str = ""
    titles: list[str] = field(default_factory=list)  # the nearest last
    titles_used: bool = False
    section: int = 0
    rows: list[str] = field(default_factory=list)  # of the table being read
    line: int = 0
    not_of_a_mean: bool = False

    def read(self, number: int, line: str) -> None:
        line = unwrapped(_PREFIX.sub("", line)) if not _RULE.fullmatch(line) else line
        bare = line.strip()
        if _RULE.fullmatch(bare):
            return
        if series := _SERIES_NAME.fullmatch(bare):  # pandas names a column below its values
            self.end_table(series[1])
        elif not bare or _CHATTER.match(bare):
            self.end_table()
            self.not_of_a_mean |= bool(_NOT_OF_A_MEAN.match(bare))
        else:
            self._read_content(number, line, bare)

    def _read_content(self, number: int, line: str, bare: str) -> None:
        command = bare.startswith(("> ", ">>> "))
        separated = bare.count("|") > 1 and "Pr(" not in bare and "P>" not in bare
        stated = [] if command or separated or _row_of(line) else statements(bare)
        if not stated and not _HEADING.match(bare) and not command:
            if separated or _row_of(line) or _is_delimited(bare):
                self.line = self.line if self.rows else number
                self.rows.append(line)
                return
            stated = self._loose(bare)
        self.end_table()
        self.line = number
        if _HEADING.match(bare):
            self.heading, self.titles, self.section = "" if stated else bare, [], number
        if stated:
            self._add(stated, bare)
        elif not _HEADING.match(bare):
            if self.titles_used:
                self.titles, self.titles_used, self.section = [], False, number
            self.titles = [*self.titles[-3:], line]

    def _loose(self, line: str) -> list[Statement]:
        """`[1.4, 2.2]` under its title, or `mean 4.2, sd 1.3`."""
        if bare := bare_values(line, self.titles[-1].strip() if self.titles else ""):
            return bare
        pairs = [_row_of(part) for part in re.split(r"[,;] ", line.rstrip("."))]
        if len(pairs) > 1 and all(len(pair) == 2 and not value(pair[0]) for pair in pairs):
            return [each for label, text in pairs for each in bare_values(text, label)]
        return []

    def _add(self, stated: Sequence[Statement], line: str) -> None:
        above: Sequence[str] = ()
        if self.titles and len({each.label for each in stated}) == 1 < len(stated):
            above = self.titles[-1].split()  # R's summary of a data frame: `Min. :1  Min. :2`
        # In `weight: mean = 1, sd = 2` the first words go with every number.
        opening = re.match(r"[^:=]*[^\W\d][^:=]*(?=:\s*[^\W\d]|\(\w+=)", line)
        titles = self._titles()
        for position, each in enumerate(stated):
            labels = [each.label, *([above[position]] if len(above) == len(stated) else [])]
            context = (opening[0], *titles) if opening else titles
            doubt = IN_PROSE if each.in_prose else None
            self.found.append(
                Labelled(each.number, tuple(labels), context, self._here(), self._table(), doubt)
            )
        self.titles_used = True

    def end_table(self, name: str = "") -> None:
        rows, self.rows = self.rows, []
        if not rows:
            return
        title = self.titles[-1].strip() if self.titles else ""
        if len(rows) == 1 and title.endswith(":") and (pair := bare_values(rows[0], title)):
            if not self.not_of_a_mean:
                self._add(pair, "")
            self.not_of_a_mean, self.titles_used = False, True
            return
        grid = self._grid(rows)
        context = (name, *self._titles()) if name else self._titles()
        for figure in figures_in_table(grid, self.where, context, self.categories):
            self.found.append(replace(figure, where=self._here(), table=self._table()))
        self.titles_used = True

    def _grid(self, rows: list[str]) -> Grid:
        if not all(map(_row_of, rows)):
            try:
                return split_text("\n".join(rows)).grid()
            except Unreadable:
                return ()
        body = [_row_of(row) for row in rows]
        width = max(map(len, body))
        if value(body[0][0]):  # numbers as headings, with nothing over the row names
            body[0] = [""] * (width - len(body[0])) + body[0]
        for back, title in enumerate(self.titles[:-3:-1], 1):
            widest = max(rows, key=lambda row: len(_row_of(row)))
            if header := _header(title, widest):
                del self.titles[-back]
                return [[""] * (width - len(header)) + header, *body]
            if len(title.split()) > 1:  # pandas puts the index's name under the header
                break
        return body

    def _titles(self) -> tuple[str, ...]:
        nearest = (title.strip() for title in reversed(self.titles))
        return tuple(filter(None, (*nearest, self.heading, *self.context)))

    def _here(self) -> Location:
        return self.where if self.where.page else replace(self.where, detail=f"line {self.line}")

    def _table(self) -> str:
        return f"{self.where}:{self.section}"


def _row_of(line: str) -> list[str]:
    """The cells of a name followed by numbers, set apart by spaces. Otherwise none."""
    tokens = _TOKEN.findall(
        _STARS.sub("", line).strip().strip("[]")
        if "[" in line and ",]" not in line
        else _STARS.sub("", line)
    )
    if len(tokens) > 2 and quantile_names(tokens) and "%" in line:
        return []
    count = 0
    while count < len(tokens) and (
        value(tokens[-1 - count]) or tokens[-1 - count] in ("NA", "NaN")
    ):
        count += 1
    name = " ".join(tokens[: len(tokens) - count])
    is_sentence = re.search(r"[:=,;] |[:=]$|\d (to|and|[-–±])$|\b(is|was|are|were)\b|->", name)
    is_title = count == 1 and re.fullmatch(r"(?i)class|field|task|question|group|part|#+", name)
    if (
        not count
        or is_sentence
        or is_title
        or (count == 1 and tokens[-1].startswith("<") and "=" in name)
    ):
        return []
    return [*([name] if name else []), *tokens[len(tokens) - count :]]


def _is_delimited(line: str) -> bool:
    return not bare_values(line) and bool(re.search(r"\t|\S[,;]\S", line)) and "(" not in line[:1]


def _header(line: str, row: str) -> list[str]:
    """A line as headings for a row's numbers, or none if it is only a title."""
    cells = _row_of(row)
    count = sum(bool(value(cell)) or cell in ("NA", "NaN") for cell in cells)
    tokens = list(_TOKEN.finditer(line))
    gapped = re.split(r"\s{2,}|\t", line.strip())
    for names in (gapped, [token[0] for token in tokens]):
        if len(names) in (len(cells), len(cells) - 1, count) and len(names) > 1:
            return names
    # R and pandas end each heading where its numbers end.
    ends = [token.end() for token in _TOKEN.finditer(_STARS.sub("", row))][-count:]
    if len(ends) > 1 and set(ends) <= {token.end() for token in tokens}:
        return [line[start:end].strip() for start, end in zip([0, *ends], ends, strict=False)]
    return []
