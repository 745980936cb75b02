"""Percentages given in sentences, with the dataset and the version that each is of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.model.findings import Location, Note
from grader.readers.answers.figures import Labelled, Printed, printed
from grader.steps.locating.report_parts import Names, sentences
from grader.steps.locating.vocabulary import first_named, mentions, named, squash, with_synonyms

UNSURE_SENTENCE = Note("sentence_unclear")

_FIGURE = re.compile(
    r"(?<![\w.,])(\d{1,3}(?:[.,]\d+)?\s?(?:%|per ?cent\b(?!age))|\d{0,3}\.\d+(?!\w|\.\d))"
)
_OTHER_BEFORE = re.compile(
    r"(?i)\b(table|figure|fig\.|section|step|python|version)\s*$"
    r"|(\b(by|over|above|below|under|than|within|between"
    r"|[kp] ?[=<])|±|\+/-|\b(baseline|guess\w*|majority|error|gain|increase|improvement"
    r"|drop|difference|threshold|mean|median|range|correlation|scores?)( \w+){0,2} (of|is|was))"
    r"\s*(about|only|just|nearly|almost|roughly|~)?\s*\(?$"
)
_OTHER_AFTER = re.compile(
    r"(?i)\s*(of (?!the (time|\w+ correctly))|(percentage )?points?|pp\b|more|less"
    r"|higher|lower|better|worse|gain|increase|improvement|drop|baseline|error"
    r"|hours?|minutes?|seconds?|times|s\b)"
)
_MEASURE = {"accuracy": (*with_synonyms("accuracy"), "accurate", "correctly")}
_FROM_TO = re.compile(r"\s*(\([^)]*\)\s*)?(up |down )?(to|→|->)\s*(about |only |just )?")


@dataclass(frozen=True)
class _Figure:
    at: int  # letters and digits before it in the sentence, as `mentions` counts
    number: Printed
    span: tuple[int, int]


def figures_in_passage(
    text: str, where: Location, context: Sequence[str], datasets: Names, versions: Names
) -> Iterator[Labelled]:
    """A figure is sure only if its sentence is about accuracy and pairs it with a version."""
    dataset = first_named(context, datasets)
    earlier: list[str] = []
    for sentence in sentences(text):
        figures = list(_figures(sentence))
        is_measure = any(map(_is_on_accuracy, (sentence, *earlier, *context)))
        said = mentions(sentence, datasets)
        for owner, group in _by_mention(figures, said) if said else [(dataset, figures)]:
            labels, is_sure = _versions_of(group, figures, sentence, versions)
            if labels == [""] and versions:  # as in a list under "Without normalisation:"
                labels = [first_named(context[:1], versions) or ""]
            for figure, version in zip(group, labels, strict=True):
                is_plain = is_sure and is_measure and (bool(said) or _is_on_accuracy(sentence))
                yield Labelled(
                    figure.number,
                    tuple(filter(None, [owner, version])),
                    (sentence, *earlier, *context),
                    where,
                    "",
                    None if is_plain else UNSURE_SENTENCE,
                )
        dataset = said[-1][1] if said else dataset
        if not figures:
            earlier.insert(0, sentence)


def _is_on_accuracy(text: str) -> bool:
    return bool(named(text, _MEASURE))


def _figures(sentence: str) -> Iterator[_Figure]:
    for found in _FIGURE.finditer(sentence):
        before, after = sentence[: found.start()], sentence[found.end() :]
        if _OTHER_BEFORE.search(before[-60:]) or _OTHER_AFTER.match(after):
            continue
        if (number := printed(found[1])) and 0 < number.value <= 100:
            yield _Figure(len(squash(before)), number, found.span())


def _by_mention(
    figures: list[_Figure], said: list[tuple[int, str]]
) -> Iterator[tuple[str | None, list[_Figure]]]:
    """Share figures among the names in a sentence, which all come before them or all after."""
    names = list(dict.fromkeys(name for _, name in said))
    if not figures or len(names) == 1:
        yield names[0], figures
    elif said[-1][0] < figures[0].at or figures[-1].at < said[0][0]:  # "... respectively"
        if len(figures) == len(names):
            yield from ((name, [figure]) for name, figure in zip(names, figures, strict=True))
        else:
            yield None, figures
    else:
        leads = said[0][0] < figures[0].at
        groups: dict[str | None, list[_Figure]] = {}
        for figure in figures:
            before = [name for at, name in said if at < figure.at]
            near = before[-1:] if leads else [name for _, name in said[len(before) :]]
            groups.setdefault(next(iter(near), None), []).append(figure)
        yield from groups.items()


def _versions_of(
    group: list[_Figure], figures: list[_Figure], sentence: str, versions: Names
) -> tuple[list[str], bool]:
    """The version of each of one dataset's figures, and whether the wording settles it."""
    said, order = mentions(sentence, versions), list(versions)
    if not versions or not group:
        return [""] * len(group), True
    if len(group) == len(order) == 2:
        between = sentence[group[0].span[1] : group[1].span[0]]
        # "Normalising took it from 69.8% to 70.4%" says which is which without naming both.
        if _FROM_TO.fullmatch(between) and {name for _, name in said} == {order[1]}:
            return order, not re.search(r"(?i)\b(without|skip|omit|undo|remov)", sentence)
    names = [name for at, (_, name) in enumerate(said) if not at or said[at - 1][1] != name]
    if len(names) == len(figures):
        return [names[figures.index(figure)] for figure in group], True
    if len(names) == len(group) == len(set(names)):
        return names, True
    if len(names) == 1 and len(group) == len(order) == 2:
        nearest = min(group, key=lambda figure: abs(figure.at - said[0][0]))
        (other,) = set(order) - set(names)
        return [names[0] if figure is nearest else other for figure in group], False
    return (order if len(group) == len(order) else [""] * len(group)), False
