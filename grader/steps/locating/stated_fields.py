"""Which fields a student says that they chose, by number or by name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from grader.model.findings import Location
from grader.steps.base import Context, Item
from grader.steps.locating.report_parts import dataset_names, sentences
from grader.steps.locating.vocabulary import named, words

_CARDINALS = "zero|one|two|three|four|five|six|seven|eight|nine|ten"
_ORDINALS = "zeroth|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_SPELT = {word: n for row in (_CARDINALS, _ORDINALS) for n, word in enumerate(row.split("|"))}
_NOUN = r"(?:fields?|features?|attributes?|variables?|columns?|cols?\.?|predictors?)"
_ASIDE = r"(?:\s*\([^()]*\))?"
_AND = r"(?:\s*,\s*(?:and\s+)?|\s+and\s+|\s*[&+/]\s*)"
_DIGITS = r"\d{1,4}(?![.,]\d\d|\.\d|\s?%|\d)"
_NUMBER = rf"(?:no\.?\s*|numbers?\s+|#)?(?:{_DIGITS}|(?:{_CARDINALS})\b)"
_ORDINAL = rf"(?:\d{{1,3}}(?:st|nd|rd|th)|{_ORDINALS})"
_MENTION = re.compile(
    rf"(?i)\b{_NOUN}(?:\s+(?:are|is|were|being|namely|chosen|selected|kept))*[\s:,_=(]*"
    rf"(?P<numbers>{_NUMBER}(?:{_ASIDE}{_AND}{_NUMBER})*)(?!\s*(?:to|-|–)\s*\d)"
    rf"|\b(?P<ordinals>{_ORDINAL}(?:{_ASIDE}{_AND}(?:the\s+)?{_ORDINAL})*){_ASIDE}\s+{_NOUN}"
    r"|\b(?-i:[FfVXA])(?P<coded>\d{1,3})\b"
    r"|(?:\b(?:are|were|choose|chose|pick|picked|keep|kept)|:)\s+#?"
    rf"(?P<bare>{_DIGITS}\s+and\s+#?{_DIGITS})"
)
_SPEAKER = r"\b(?:I|we)(?:'\w+)?(?: (?:will|would|shall|have|am|therefore|then|thus|decided?|to))* "
_CHOOSING = re.compile(
    r"(?i)\b(cho(?:o?se|sen|osing)|(?:my|our|final) choices?|select(?:ed|ing)?|pick(?:ed)?"
    r"|(?:are|were|be|to) (?:keep|kept|retain\w*)|reduced (?:data|table|set)\w*)\b"
    rf"|{_SPEAKER}(?:keep\w*|kept|retain\w*|opt\w*|go\w* with|went with|settled?|carr\w+)\b"
    rf"|{_SPEAKER}(?:used?|take|took)(?: the)?(?: two)?(?=\W*$| {_NOUN}| these| them)"
)
_PRAISING = re.compile(
    r"(?i)\b(most (?:\w+ and )?(?:important|useful|telling|informative|discriminat\w+|predictive"
    r"|relevant|promising|helpful|significant|distinctive|valuable|clearly|powerful)"
    r"|(?<!at )best|strongest|clearest|top (?:two|2)|stand out|matters? most"
    r"|than the (?:rest|others)"
    rf"|the (?:two )?(?:important|key) {_NOUN}"
    r"|(?:greatest|largest|biggest) (?:differen|separat)\w+)\b"
)
_DENYING = re.compile(
    r"(?i)\b(not|never|neither|least|less|worst|worse|poor\w*|weak\w*|bad|drop\w*|discard\w*"
    r"|reject\w*|avoid\w*|if|consider(?:ed|ing)|initially|at first|tried|tempt\w+"
    r"|bins?|scale|axis|plot\w*)\b|n't"
)
_CLAUSE_END = re.compile(
    r"(?i);|\b(?:but|while|whereas|although|though|because|since|so|(?:rather )?than(?! the [ro])"
    r"|instead of|over|unlike|ahead of|followed by|and not|as (?=they|both|these|fields?\b))\b"
    r"|, (?:not|which|whose)\b"
)
_OPENING = re.compile(r"(?i)^(?:if|compared|unlike|in contrast|of|among|out of)\b[^,]*,(?! \d)")
_LISTS = re.compile(
    rf"(?i)((chosen|selected|best|two|first|second) )*{_NOUN}( (chosen|used|kept|selected|[12AB]))?"
)
_EVERYDAY = ("make", "over", "will", "class", "value", "data")
_POINTS_BACK = re.compile(r"(?i)\b(these|those|them|they|both|this pair)\b")


@dataclass(frozen=True)
class Statement:
    fields: tuple[int, ...]
    sentence: str


def stated_choice(
    text: str, names: Sequence[str], likely: Iterable[int], count: int
) -> list[Statement]:
    """Every different choice that the text states. Saying "I choose" outranks calling fields the
    best. `likely` are the fields that a part of their name is enough for."""
    spellings = _spellings(names, likely)
    parts = sentences(text)
    for cue in (_CHOOSING, _PRAISING):
        found = {s.fields: s for s in _statements(parts, cue, spellings, count)}
        if found:
            return list(found.values())
    return []


def counts_from_zero(text: str) -> bool:
    return 0 in _numbered(text)


def listed_choices(
    item: Item, context: Context, names: Sequence[str], likely: Sequence[int], count: int
) -> Iterator[tuple[Location, tuple[int, ...]]]:
    """Choices given anywhere with the dataset's name: in a table's row, or in a sentence."""
    report, datasets = context.work.report, dataset_names(context)
    if report is None or item.dataset is None:
        return
    spellings = _spellings(names, likely)
    for block in report.blocks:
        for sentence in sentences(block.text):
            if named(sentence, datasets) == [item.dataset.id]:
                for said in stated_choice(sentence, names, likely, count):
                    yield report.locate(block), said.fields
        for rows in (block.rows, tuple(zip(*block.rows, strict=True))):
            for row in rows[1:]:
                if named(row[0].text, datasets) != [item.dataset.id]:
                    continue
                cells = [
                    c for top, c in zip(rows[0], row, strict=True) if _LISTS.fullmatch(top.text)
                ]
                text = ", ".join(cell.text for cell in cells)
                fields = {
                    *named(text, spellings),
                    *_numbered(f"fields {text}"),
                    *_numbered(row[0].text),
                }
                if len(fields) == count:
                    yield report.locate(block, (cells or row)[0].box), tuple(sorted(fields))


def _statements(
    parts: list[str], cue: re.Pattern[str], spellings: dict[int, list[str]], count: int
) -> Iterator[Statement]:
    def fields(text: str) -> set[int]:
        return {*_numbered(text), *named(text, spellings)}

    one_by_one: list[tuple[set[int], str]] = []
    for at, sentence in enumerate(parts):
        clauses = _CLAUSE_END.split(_OPENING.sub("", sentence))
        for place, clause in enumerate(clauses):
            if not cue.search(clause) or _DENYING.search(re.sub(_ASIDE, "", clause)):
                continue
            chosen = fields(clause)
            if not chosen and _POINTS_BACK.search(clause):
                chosen = fields(" ".join(clauses[:place])) or fields(parts[at - 1] if at else "")
            if len(chosen) == count:
                yield Statement(tuple(sorted(chosen)), sentence)
            elif len(chosen) == 1:
                one_by_one.append((chosen, sentence))
    # "Field 3 is the best. The next best is field 1."
    together = set[int]().union(*(chosen for chosen, _ in one_by_one))
    if len(together) == count and (
        cue is _CHOOSING or re.search(r"(?i)\b(second|next)\b", one_by_one[-1][1])
    ):
        yield Statement(tuple(sorted(together)), " ".join(s for _, s in one_by_one))


def _numbered(text: str) -> Iterator[int]:
    for found in _MENTION.finditer(text):
        listed = re.sub(r"\([^()]*\)", " ", "".join(filter(None, found.groups())))
        for word in words(listed):
            if word.isdecimal():
                yield int(word)
            elif word in _SPELT:
                yield _SPELT[word]


def _spellings(names: Sequence[str], likely: Iterable[int]) -> dict[int, list[str]]:
    """A field's name, with its words either way round. A name such as "a" or "3" is no use."""
    spellings = {
        number: [name, " ".join(reversed(words(name)))]
        for number, name in enumerate(names, 1)
        if sum(map(str.isalpha, name)) >= 3
    }
    parts = {number: words(names[number - 1]) for number in likely if number in spellings}
    shared = set.intersection(*map(set, parts.values())) if len(parts) > 1 else set()
    for number, own in parts.items():
        # "Radius" will do for "mean radius", but "all" will not for "word_freq_all".
        if (
            len(short := " ".join(word for word in own if word not in shared)) >= 4
            and short not in _EVERYDAY
        ):
            spellings[number].append(short)
    return spellings
