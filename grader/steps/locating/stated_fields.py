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
_SPEAKER = (
    r"\b(?:I|we)(?:'\w+)?(?: (?:will|would|shall|have|am|be|therefore|then|thus|decided?|to))* "
)
_CHOOSING = re.compile(
    r"(?i)\b(cho(?:o?se|sen|osing)|(?:my|our|final) choices?|select(?:ed|ing)?|pick(?:ed)?"
    r"|(?:are|were|be|to|and) (?:keep|kept|retain\w*)|reduced (?:data|table|set)\w*"
    rf"|(?:my|our) (?:two|2) {_NOUN}|carried (?:forward|over)|be used (?:in|for) the next)\b"
    rf"|{_SPEAKER}(?:keep\w*|kept|retain\w*|opt\w*|settled?|carr\w+|prefer\w*|recommend"
    r"|(?:go\w*|went|proceed\w*|continue\w*) with)\b"
    rf"|{_SPEAKER}(?:used?|using|take|took)(?: the)?(?: two)?(?=\W*$| {_NOUN}| these| them)"
)
_PRAISING = re.compile(
    r"(?i)\b(most (?:\w+ and )?(?:important|useful|telling|informative|discriminat\w+|predictive"
    r"|relevant|promising|helpful|significant|distinctive|valuable|clearly|powerful|different)"
    r"|(?<!at )best|strongest|clearest|top (?:two|2)|stand out|(?:matter|differ)s? (?:the )?most"
    r"|than the (?:rest|others?)|good candidates|highest accuracy"
    rf"|(?:^|the )(?:two )?(?:important|key) {_NOUN}"
    r"|(?:greatest|largest|biggest) (?:differen|separat)\w+)\b"
)
_LEAST_OVERLAP = re.compile(r"(?i)\b(?:(?:least|smallest) overlap\w*|overlap\w* (?:the )?least)\b")
_DENYING = re.compile(
    r"(?i)\b(not|never|neither|hardly|least|less|worst|worse|poor\w*|weak\w*|bad|useless|drop\w*"
    r"|discard\w*|reject\w*|avoid\w*|ignor\w+|exclud\w+|omit\w*|remov\w+|le(?:ave|ft) out"
    r"|if|consider(?:ed|ing)|initially|at first|tried|tempt\w+|(?:could|might) (?:also|have)"
    r"|alternative\w*|next best (?:pair|two))\b|n't"
)
_HOW_PLOTTED = re.compile(r"(?i)\b(bins?|scale|axis|plot\w*)\b")  # "I chose 5 bins for field 1"
_OTHER_QUALITY = re.compile(  # "the strongest skew" is no praise
    r"(?i)\b(skew\w*|overlap\w*|similar\w*|shaped?|spread|outliers?|peak\w*|symmetr\w+|tails?"
    r"|each other|one another)\b"
)
_CLAUSE_END = re.compile(
    r"(?i);|\b(?:but|while|whereas|although|though|because|since|so|(?:rather )?than(?! the [ro])"
    r"|instead of|over|unlike|ahead of|followed by|and not|(?:due|owing|thanks) to|for having"
    r"|as (?=they|their|there|the class|both|these|fields?\b)|(?=and (?:keep|kept|retain)))\b"
    r"|, (?:not|which|whose|where|with|as(?! well))\b"
)
_OPENING = re.compile(
    r"(?i)^(?:if|compared|unlike|in contrast|of|among|out of|although|though|while|considering)\b"
    r"(?:[^,]*,(?! \d)|(?<=if) I had to \w+ two \w+)"
)
_LISTS = re.compile(
    rf"(?i)((chosen|selected|best|two|first|second) )*{_NOUN}( (chosen|used|kept|selected|[12AB]))?"
)
_BULLET = re.compile(r"(?:(: ?)|(?<![.?!\n]))\n+[•◦▪–-] ?")  # a list that ends a sentence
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
    parts = sentences(_BULLET.sub(lambda found: found[1] or ", ", text))
    for cue in (_CHOOSING, _PRAISING):
        found = {s.fields: s for s in _statements(parts, cue, spellings, count)}
        if found:
            return list(found.values())
    return []


def named_together(
    text: str, names: Sequence[str], likely: Iterable[int], count: int
) -> list[tuple[int, ...]]:
    """Every set of `count` fields that a sentence or a clause names, whatever it says of them."""
    spellings = _spellings(names, likely)
    parts = (part for whole in sentences(text) for part in (whole, *_CLAUSE_END.split(whole)))
    sets = (tuple(sorted({*_numbered(part), *named(part, spellings)})) for part in parts)
    return [
        fields
        for fields in dict.fromkeys(sets)
        if len(fields) == count and 1 <= fields[0] <= fields[-1] <= len(names)
    ]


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
        clauses = _CLAUSE_END.split(_OPENING.sub("", _LEAST_OVERLAP.sub("best", sentence)))
        for place, clause in enumerate(clauses):
            if not _affirms(re.sub(_ASIDE, "", clause), cue):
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


def _affirms(clause: str, cue: re.Pattern[str]) -> bool:
    said = cue.search(clause)
    if said is None or _DENYING.search(clause) or _HOW_PLOTTED.search(clause, said.start()):
        return False
    return cue is _CHOOSING or not _OTHER_QUALITY.search(clause)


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
