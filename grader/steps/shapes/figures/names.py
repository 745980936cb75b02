"""Which expected figure a printed number stands for, going by its labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from grader.readers.answers.figures import Labelled
from grader.steps.locating.vocabulary import named, squash
from grader.steps.shapes.figures.values import Figures, Key

# The names of common statistics. Any of them in a label shows that the number is not something
# else: the standard error beside a coefficient is not the coefficient.
GLOSSARY: Mapping[str, tuple[str, ...]] = {
    "count": ("n", "nobs"),
    "mean": ("average", "avg"),
    "median": ("med", "Q2", "50%", "second quartile", "2nd quartile", "50th percentile"),
    "mode": ("modes", "modal value", "most frequent"),
    "min": ("minimum", "smallest", "lowest", "Q0"),
    "max": ("maximum", "largest", "highest", "Q4"),
    "range": ("ptp",),
    "IQR": ("interquartile range",),
    "variance": ("var",),
    "sd": ("std", "stdev", "std dev", "st dev", "standard deviation", "sigma", "σ"),
    "standard error": ("se", "sem", "std error", "std err", "stderr", "standard error of mean"),
    "third moment": ("3rd moment", "moment 3", "m3", "third central moment", "3rd central moment"),
    "fourth moment": ("4th moment", "moment 4", "m4", "fourth central moment",
                      "4th central moment"),
    "skewness": ("skew",),
    "kurtosis": ("kurt", "excess kurtosis"),
    "Q1": ("1st Qu", "25%", "first quartile", "1st quartile", "lower quartile", "lower hinge",
           "25th percentile", "q25", "p25", "quartile 1"),
    "Q3": ("3rd Qu", "75%", "third quartile", "3rd quartile", "upper quartile", "upper hinge",
           "75th percentile", "q75", "p75", "quartile 3"),
    "lower": ("low", "lo", "lwr", "lower limit", "lower bound", "2.5%", "0.025", "conf int 1"),
    "upper": ("high", "hi", "upr", "upper limit", "upper bound", "97.5%", "0.975", "conf int 2"),
    "t": ("t value", "t statistic", "t stat", "statistic", "t score", "test statistic"),
    "z value": (),
    "df": ("degrees of freedom", "dof", "parameter"),
    "p": ("p value", "p val", "Pr(>|t|)", "Pr(>|z|)", "P>|t|", "P>|z|", "P(T<=t)", "sig"),
    "critical value": ("t critical", "critical t"),
    "whisker": ("lower whisker", "upper whisker", "lower fence", "upper fence"),
    "cumulative": (),
}  # fmt: skip
_WEAK = ("mean", "count", "range")  # they yield to any other name, as in "lower limit of the mean"
_NOT_NAMES = ("t test", "statistics", "data")  # phrases that only hide the names inside them
_HEADINGS_ONLY = ("statistic", "parameter")  # as column headings, these say nothing


@dataclass(frozen=True)
class Slot:
    """`rank` is higher, the more exactly the labels name the figure."""

    key: Key
    rank: int


@dataclass(frozen=True)
class _Named:
    """What one text names: our rows and columns, and statistics that are not ours."""

    ours: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    rank: int = 0


class Naming:
    def __init__(
        self,
        keys: Sequence[Key],
        aliases: Mapping[str, Sequence[str]],
        symmetric: bool,
        lone: Sequence[str],
    ) -> None:
        self._keys, self._symmetric = set(keys), symmetric
        self._rows = list(dict.fromkeys(row for row, _ in keys))
        self._columns = list(dict.fromkeys(column for _, column in keys if column))
        self._lone = {"": lone}
        self._spellings = {
            name: (name, *aliases.get(name, ()), *_glossed(name))
            for name in (*self._rows, *self._columns)
        }
        taken = {
            squash(each) for spellings in (*self._spellings.values(), lone) for each in spellings
        }
        self._vocabulary: dict[tuple[bool, str], Sequence[str]] = {
            (False, name): [each for each in (name, *others) if squash(each) not in taken]
            for name, others in {**GLOSSARY, "": _NOT_NAMES}.items()
        } | {(True, name): spellings for name, spellings in self._spellings.items()}
        self._read = lru_cache(maxsize=4096)(self._named_in)

    def slot(self, figure: Labelled) -> Slot | None:
        said = [self._read(label) for label in self._labels(figure)]
        if figure.number.vague or any(set(each.others) - set(_WEAK) for each in said):
            return None
        # Labels run from the column's to the row's, and one label names the row first.
        names = [name for each in reversed(said) for name in each.ours]
        rank = sum(each.rank for each in said if each.ours)
        if not self._columns:
            row = _only(names, self._rows)
            return Slot((row, ""), rank) if row is not None else None
        if set(self._rows) & set(self._columns):
            return self._in_square(figure, names, rank)
        row, column = (self._along(axis, names, figure) for axis in (self._rows, self._columns))
        if names and row is not None and column is not None and (row, column) in self._keys:
            return Slot((row, column), rank)
        return None

    def is_foreign(self, figure: Labelled) -> bool:
        """Whether its labels show it to be a statistic that was not asked for."""
        said = [self._read(label) for label in self._labels(figure)]
        others = {name for each in said for name in each.others} - {"range"}
        # A range given as `1 to 9` is no other statistic, though its ends are lower and upper.
        return bool(others - {"lower", "upper"} if any(each.ours for each in said) else others)

    def row_of(self, figure: Labelled) -> str | None:
        """The row of a number that has no label for its column."""
        names = [name for label in figure.labels for name in self._read(label).ours]
        return self._along(self._rows, names, figure)

    def _labels(self, figure: Labelled) -> Sequence[str]:
        labels = figure.labels
        telling = [label for label in labels if label.casefold() not in _HEADINGS_ONLY]
        return telling if any(self._read(label).ours for label in telling) else labels

    def _in_square(self, figure: Labelled, names: list[str], rank: int) -> Slot | None:
        if len(names) == 2 and (key := (names[0], names[1])) in self._keys:
            return Slot(key, rank)
        if self._symmetric and not names:
            if len(self._rows) == 2 and any(named(text, self._lone) for text in figure.labels):
                return Slot((self._rows[0], self._rows[1]), 0)
            for text in figure.context[:2]:
                if len(pair := self._read(text).ours) == 2:
                    return Slot((pair[0], pair[1]), 0)
        return None

    def _along(self, axis: list[str], names: list[str], figure: Labelled) -> str | None:
        """The row, or the column: from the labels, else from a title, else the only one."""
        if set(names) & set(axis):
            return _only(names, axis)
        for text in figure.context[:3]:
            if set(titled := self._read(text).ours) & set(axis):
                return _only(titled, axis)
        return axis[0] if len(axis) == 1 else None

    def _named_in(self, text: str) -> _Named:
        if text in self._spellings:  # tells apart -1 and 1, or Red and red
            return _Named((text,), rank=2)
        text = re.sub(r"(?i)\bthe\b|(?<![\d.])9\d ?(%|per ?cent)", " ", text)
        found = named(text, self._vocabulary)
        ours = tuple(name for is_ours, name in found if is_ours)
        others = tuple(name for is_ours, name in found if name and not is_ours)
        whole = squash(text)
        exact = [
            2 if whole == squash(name) else whole in map(squash, self._spellings[name])
            for name in ours
        ]
        return _Named(ours, others, max(exact, default=0))


def naming_of(figures: Figures) -> Naming:
    aliases = tuple((name, tuple(others)) for name, others in figures.aliases.items())
    return _naming(tuple(figures.cells), aliases, figures.symmetric, tuple(figures.lone))


@lru_cache(maxsize=256)
def _naming(
    keys: tuple[Key, ...],
    aliases: tuple[tuple[str, tuple[str, ...]], ...],
    symmetric: bool,
    lone: tuple[str, ...],
) -> Naming:
    return Naming(keys, dict(aliases), symmetric, lone)


def _glossed(name: str) -> tuple[str, ...]:
    for usual, others in GLOSSARY.items():
        if name == usual or name.casefold() in others[:1]:
            return (usual, *others)
    return ()


def _only(names: Iterable[str], axis: Sequence[str]) -> str | None:
    found = {name for name in names if name in axis}
    found = found - set(_WEAK) or found
    return found.pop() if len(found) == 1 else None
