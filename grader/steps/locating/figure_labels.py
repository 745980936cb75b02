"""The dataset and the version that a figure is of, from the words around it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from grader.model.findings import Note
from grader.readers.answers.figures import Labelled
from grader.steps.base import Context, Item
from grader.steps.locating.report_parts import Names, dataset_names
from grader.steps.locating.vocabulary import first_named, named, with_synonyms

Thing = TypeVar("Thing")

_LABEL_UNCLEAR = Note("label_unclear")
_COMPARISON = re.compile(r"(?i)\b(diff|change|gain|improve|delta|baseline|majority)|[Δ∆]")
_BASELINE = re.compile(r"(?i)baseline( accuracy)?( \(%\))?")
_OTHER_QUANTITY = re.compile(
    r"(?i)\b(time|runtime|seconds|range|mean|median|variance|sd|std|deviation|error|precision"
    r"|recall|f1|auc|count|number|size|ties|tied|bin|minimum|maximum"
    r"|class [01]|positive|proportion|incorrect(ly)?|misclassified)s?\b"
    r"|^(min|max)$"
)
_OTHER_TABLE = re.compile(r"(?i)\b(run\w* ?times?|timings?|ranges|statistics|error rates?)\b")
_OTHER_COUNT = re.compile(
    r"(?i)\W*((chosen|selected) )?(rows|instances|samples|fields|features|attributes|correct|n|k)"
    r"( (chosen|selected|used|kept))?\W*"
)


@dataclass(frozen=True)
class Placed:
    """A figure with the dataset and version that the words around it give."""

    figure: Labelled
    dataset: str | None
    version: str | None


def place(item: Item, context: Context, table: list[Labelled], *, is_text: bool) -> list[Placed]:
    datasets = dataset_names(context)
    own = {other.dataset for other in context.items if other.step.id == item.step.id}
    only = item.dataset.id if item.dataset and len(own) == 1 else None
    versions = {version: with_synonyms(version) for version in item.step.versions}
    if not is_text:
        table = _without_other_quantities(item, table, versions)

    def read(names: Mapping[str, Sequence[str]]) -> list[str | None]:
        # "Without" under "Normalisation" means something only when the two are read together.
        found = [first_named((" ".join(f.labels), *f.labels), names) for f in table]
        # A caption speaks for the whole table only if the table does not speak for itself.
        if is_text or any(found):
            return found
        return [key or first_named(f.context, names) for key, f in zip(found, table, strict=True)]

    placed = [
        Placed(figure, dataset or only, version if versions else "")
        for figure, dataset, version in zip(table, read(datasets), read(versions), strict=True)
    ]
    if len(versions) != 2:
        return placed
    return [one for row in grouped(placed, lambda p: p.dataset) for one in _paired(row, versions)]


def _paired(row: list[Placed], versions: Iterable[str]) -> list[Placed]:
    """Of two figures side by side, one without a version has the one that its neighbour lacks."""
    paired: list[Placed] = []
    for pair in zip(row[::2], row[1::2], strict=True) if len(row) in (2, 4) else ():
        spare = [version for version in versions if version not in {p.version for p in pair}]
        if all(one.version for one in pair):
            paired += pair
            continue
        for one in pair:
            figure = replace(one.figure, doubt=one.figure.doubt or _LABEL_UNCLEAR)
            paired.append(Placed(figure, one.dataset, one.version or spare.pop(0)))
    return paired or row


def is_measure(item: Item, texts: Iterable[str]) -> bool:
    return any(named(text, {"this": item.step.usual_names}) for text in texts)


def _without_other_quantities(item: Item, table: list[Labelled], versions: Names) -> list[Labelled]:
    """A "baseline" is the first version, unless the table has that as well."""
    first = next(iter(versions), None)
    if first and not any(first_named(figure.labels, versions) == first for figure in table):
        table = [_baseline_as(first, figure) for figure in table]
    return [figure for figure in table if not _is_other_quantity(item, figure)]


def _baseline_as(version: str, figure: Labelled) -> Labelled:
    labels = tuple(version if _BASELINE.fullmatch(label) else label for label in figure.labels)
    if labels == figure.labels:
        return figure
    return replace(figure, labels=labels, doubt=figure.doubt or _LABEL_UNCLEAR)


def _is_other_quantity(item: Item, figure: Labelled) -> bool:
    """Whether it is something that may stand beside the answer, such as a count of rows."""
    labels = [label.replace("_", " ") for label in figure.labels]
    if any(_COMPARISON.search(label) for label in labels):
        return True
    if not re.search("[.%]", figure.number.text) and any(map(_OTHER_COUNT.fullmatch, labels)):
        return True
    if is_measure(item, labels):
        return False
    if any(_OTHER_QUANTITY.search(label) for label in labels):
        return True
    title = figure.context[0] if figure.context else ""
    return bool(_OTHER_TABLE.search(title)) and not is_measure(item, [title])


def grouped(things: Iterable[Thing], key: Callable[[Thing], object]) -> list[list[Thing]]:
    groups: dict[object, list[Thing]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return list(groups.values())
