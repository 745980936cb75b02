"""Passages that share runs of words, found through an index instead of pair by pair."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

_RUN = 6  # words in a row that count as shared
_STOCK = 8  # a run that more students use is a stock phrase; this also bounds the pairs to count
_LEAST_RUNS = 15
_LEAST_SHARE = 0.3  # of the shorter passage's runs
_LONGEST = 20_000  # characters of a passage that are compared
# Letters only: the right figures are the same for everyone.
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Text:
    student: str
    item: str
    text: str


@dataclass(frozen=True)
class Overlap:
    left: Text
    right: Text
    runs: frozenset[int]
    share: float

    def pieces(self, side: Text) -> list[tuple[str, bool]]:
        """The passage in order, each piece with whether it is shared."""
        text = _clean(side.text)
        words = list(_WORD.finditer(text))
        spans: list[list[int]] = []
        for at, run in enumerate(_runs(text)):
            if run in self.runs:
                start, end = words[at].start(), words[at + _RUN - 1].end()
                if spans and start <= spans[-1][1] + 1:
                    spans[-1][1] = end
                else:
                    spans.append([start, end])
        cuts = [0, *(cut for span in spans for cut in span), len(text)]
        return [(text[a:b], bool(n % 2)) for n, (a, b) in enumerate(pairwise(cuts)) if a < b]


@dataclass(frozen=True)
class Comparison:
    overlaps: list[Overlap]
    circulating: list[list[Text]]  # one passage, word for word, from too many to list as pairs


def compare(texts: Sequence[Text], brief: Iterable[str]) -> Comparison:
    given = {run for text in brief for run in _runs(_clean(text))}
    runs = [frozenset(_runs(_clean(one.text))) - given for one in texts]
    uses = Counter(run for own in runs for run in own)
    holders: dict[int, list[int]] = defaultdict(list)
    copies: dict[frozenset[int], list[Text]] = defaultdict(list)
    for number, own in enumerate(runs):
        if len(own) >= _LEAST_RUNS:
            copies[own].append(texts[number])
        for run in own:
            if uses[run] > 1:
                holders[run].append(number)

    rare, common = set(), Counter[tuple[int, int]]()
    for run, numbers in holders.items():
        if len({texts[number].student for number in numbers}) <= _STOCK:
            rare.add(run)
            common.update(combinations(numbers, 2))
    overlaps = [
        Overlap(texts[a], texts[b], runs[a] & runs[b] & rare, share)
        for (a, b), count in common.items()
        if count >= _LEAST_RUNS
        and texts[a].student != texts[b].student
        and (share := count / min(len(runs[a]), len(runs[b]))) >= _LEAST_SHARE
    ]
    circulating = [same for same in copies.values() if len({t.student for t in same}) > _STOCK]
    return Comparison(overlaps, circulating)


def _clean(text: str) -> str:
    """Without ligatures, and without the invisible characters that would split a word."""
    composed = unicodedata.normalize("NFKC", text[:_LONGEST])
    return " ".join(re.sub("[\u00ad\u200b-\u200d\u2060\ufeff]", "", composed).split())


def _runs(text: str) -> list[int]:
    words = [word.casefold() for word in _WORD.findall(text)]
    return list(map(hash, zip(*(words[skip:] for skip in range(_RUN)), strict=False)))
