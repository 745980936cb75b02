"""Labelled numbers in free text: `name: value` lines, and output pasted from R, pandas or SciPy."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from grader.model.errors import Unreadable
from grader.model.findings import Location, Note
from grader.readers.answers.figure_tables import figures_in_table, quantile_names
from grader.readers.answers.figures import Grid, Labelled
from grader.readers.answers.statements import (
    LONGEST_LINE,
    Statement,
    bare_values,
    statements,
    unwrapped,
    vague_value,
    value,
)
from grader.readers.tables.aligned import aligned_grid, row_of
from grader.readers.tables.delimited import split_text

IN_PROSE = Note("figures_in_prose")

_HEADING = re.compile(
    r"#+ ?\S|(task|question|part|exercise|step) ?\d|\d+[.)] +[^\W\d]|[=*-]{2,} ?\w", re.I
)
_RULE = re.compile(r"[-=_*+|: ]{3,}|```\w*")
_R_PREFIX = re.compile(r"^(?:#[#>] )? *\[\d+\](?= )|^#[#>] (?=\s|\w[^=]{0,20} = )")
_CHATTER = re.compile(r"alternative hypothesis|sample estimates|signif\. codes|dtype:", re.I)
_R_LEVEL = re.compile(r'attr\(,"conf.level"\)\n.*')
# R gives an interval with every test, but only a one-sample test's is that of a mean.
_R_OTHER_INTERVAL = re.compile(r"(true (?:difference|mean difference|corr).*)\n.*interval:\n.*")
_R_INTERVAL = re.compile(r"\d+ percent confidence interval:")
_WEKA_EQUATION = re.compile(r"^\S+ =\n\n(?:.* \+\n){1,60}.*", re.MULTILINE)
_SERIES_NAME = re.compile(r"Name: (.*), dtype: \w+")
_OPENING = re.compile(r"[^:=(]*[^\W\d][^:=(]*(?::\s*(?=[^\W\d][^:=]*[:=])|\((?=\w+=))")


def figures_in_text(
    text: str, where: Location, context: Sequence[str] = (), categories: Set[float] = frozenset()
) -> list[Labelled]:
    """Every number with a label. For `categories`, see `figures_in_table`."""
    reader = _Reader(where, tuple(context), categories)
    lines = "\n".join(line[:LONGEST_LINE].rstrip() for line in text.split("\n"))
    lines = _R_OTHER_INTERVAL.sub(r"\1\n\n", _R_LEVEL.sub("\n", lines))
    lines = _WEKA_EQUATION.sub(lambda found: _on_one_line(found[0]), lines)
    for number, line in enumerate(lines.split("\n"), 1):
        if not _RULE.fullmatch(line.strip()):
            reader.read(number, unwrapped(_R_PREFIX.sub("", line)))
    reader.end_table()
    return reader.found


@dataclass
class _Reader:
    """A heading holds until the next heading. Titles hold until one follows some numbers."""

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

    def read(self, number: int, line: str) -> None:
        bare = line.strip()
        if series := _SERIES_NAME.fullmatch(bare):  # pandas names a column below its values
            self.end_table(series[1])
        elif not bare or _CHATTER.match(bare):
            self.end_table()
        elif not bare.startswith(("> ", ">>> ")) and (_is_row(line) or self._continues(bare)):
            self.line = self.line if self.rows else number
            self.rows.append(line)
        else:
            self.end_table()
            self.line = number
            self._read_words(line)

    def _continues(self, line: str) -> bool:
        """`1,5,0.25` is a list on its own, but a row under `class,rows,share`."""
        return bool(self.rows) and 0 < line.count(",") == self.rows[-1].count(",")

    def _read_words(self, line: str) -> None:
        bare = line.strip()
        is_command = bare.startswith(("> ", ">>> "))
        stated = [] if is_command else statements(bare) or self._loose(bare)
        if _HEADING.match(bare):
            self.heading, self.titles, self.section = "" if stated else bare, [], self.line
        elif not stated:
            if self.titles_used and not _R_INTERVAL.fullmatch(bare):
                self.titles, self.titles_used, self.section = [], False, self.line
            self.titles = [*self.titles[-4:], line]
        if stated:
            self._add(stated, bare)

    def _loose(self, line: str) -> list[Statement]:
        """`[1.4, 2.2]` under its title, `mean 4.2, sd 1.3` or `sd: about 1.3`."""
        if "%" in line and quantile_names(line.split()):
            return []
        if bare := bare_values(line, self.titles[-1].strip() if self.titles else ""):
            return bare
        pairs = [row_of(part) for part in re.split(r"[,;] ", line.rstrip("."))]
        if len(pairs) > 1 and all(len(pair) == 2 and not value(pair[0]) for pair in pairs):
            return [each for label, text in pairs for each in bare_values(text, label)]
        label, *rest = re.split("[:=]", line, maxsplit=1)
        return vague_value(rest[0].strip(), label) if rest else []

    def _add(self, stated: Sequence[Statement], line: str) -> None:
        above: Sequence[str] = ()
        if self.titles and len({each.label for each in stated}) == 1 < len(stated):
            above = self.titles[-1].split()  # R's summary of a data frame: `Min. :1  Min. :2`
        # In `weight: mean = 1, sd = 2` the opening words go with every number.
        opening = found[0] if (found := _OPENING.match(line)) else ""
        for position, each in enumerate(stated):
            column = above[position] if len(above) == len(stated) else ""
            labels = tuple(filter(None, [each.label.removeprefix(opening), column, opening]))
            doubt = IN_PROSE if each.in_prose else None
            self.found.append(
                Labelled(each.number, labels, self._titles(), self._here(), self._table(), doubt)
            )
        self.titles_used = True

    def end_table(self, name: str = "") -> None:
        rows, self.rows = self.rows, []
        if not rows:
            return
        title = self.titles[-1].strip() if self.titles else ""
        if len(rows) == 1 and title.endswith(":") and (listed := bare_values(rows[0], title)):
            shared = [replace(each, label=each.label.removeprefix(title)) for each in listed]
            self._add(shared if _R_INTERVAL.fullmatch(title) else listed, "")
            return
        grid = self._grid(rows)
        context = (name, *self._titles()) if name else self._titles()
        for figure in figures_in_table(grid, self.where, context, self.categories):
            self.found.append(replace(figure, where=self._here(), table=self._table()))
        self.titles_used = True

    def _grid(self, rows: list[str]) -> Grid:
        if all(map(row_of, rows)):
            grid, header = aligned_grid(rows, self.titles[-2:])
            if header and "  " in header:  # otherwise it may as well be a title
                self.titles.remove(header)
            return grid
        try:
            return split_text("\n".join(rows)).grid()
        except Unreadable:
            return ()

    def _titles(self) -> tuple[str, ...]:
        nearest = (title.strip() for title in reversed(self.titles))
        return tuple(filter(None, (*nearest, self.heading, *self.context)))

    def _here(self) -> Location:
        return self.where if self.where.page else replace(self.where, detail=f"line {self.line}")

    def _table(self) -> str:
        return f"{self.where}:{self.section}"


def _on_one_line(text: str) -> str:
    """Blank lines follow, so that later lines keep their numbers."""
    return " ".join(text.split()) + "\n" * text.count("\n")


def _is_row(line: str) -> bool:
    """Whether a line is part of a table, set out with spaces or with a separator."""
    bare = line.strip()
    if _HEADING.match(bare):
        return False
    if row_of(line) or re.sub(r"\|[tz]\|", "", bare).count("|") > 1:
        return True
    return bool(re.search(r"\t|\S[,;]\S", bare)) and not (statements(bare) or bare_values(bare))
