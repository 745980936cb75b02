"""The spread of marks, the hardest items and the commonest mistakes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median, quantiles

from grader.model.findings import Finding, Result, Verdict

_BINS = 10


@dataclass(frozen=True)
class Spread:
    lowest: float
    lower_quartile: float
    median: float
    mean: float
    upper_quartile: float
    highest: float
    counts: tuple[int, ...]  # by tenth of the marks available; full marks are in the last


@dataclass(frozen=True)
class Difficulty:
    """`share` is of the marks on the answers that have been marked: waiting is not failing."""

    item: str
    share: float
    marked: int
    wrong: int
    missing: int
    waiting: int


@dataclass(frozen=True)
class Slip:
    kind: str
    code: str
    students: int
    marks_lost: float
    items: tuple[str, ...]


def spread(results: Sequence[Result]) -> Spread:
    totals = [result.total for result in results]
    lower, _, upper = quantiles(totals, method="inclusive") if len(totals) > 1 else totals * 3
    bins = Counter(
        min(int(_BINS * result.total / (result.out_of or 1) + 1e-9), _BINS - 1)
        for result in results
    )
    counts = tuple(bins[place] for place in range(_BINS))
    return Spread(min(totals), lower, median(totals), fmean(totals), upper, max(totals), counts)


def hardest_items(results: Sequence[Result]) -> list[Difficulty]:
    """Every item on which marks were lost, the hardest first."""
    by_item: dict[str, list[Finding]] = defaultdict(list)
    for result in results:
        for finding in result.items:
            by_item[finding.id].append(finding)
    found = []
    for item, findings in by_item.items():
        marked = [finding for finding in findings if finding.marks is not None]
        earned = sum(finding.marks or 0 for finding in marked)
        available = sum(finding.out_of for finding in marked)
        if earned < available:
            verdicts = Counter(finding.verdict for finding in marked)
            wrong, missing = verdicts[Verdict.WRONG], verdicts[Verdict.MISSING]
            waiting = len(findings) - len(marked)
            found.append(Difficulty(item, earned / available, len(marked), wrong, missing, waiting))
    return sorted(found, key=lambda difficulty: difficulty.share)


def commonest_mistakes(results: Sequence[Result]) -> list[Slip]:
    """A student who repeats a mistake on every dataset counts once."""
    made: dict[tuple[str, str], list[tuple[str, Finding]]] = defaultdict(list)
    for result in results:
        for finding in result.items:
            for code in finding.mistakes:
                made[finding.kind, code].append((result.id, finding))
    slips = [
        Slip(
            kind,
            code,
            students=len({student for student, _ in cases}),
            marks_lost=sum((f.out_of - (f.marks or 0)) / len(f.mistakes) for _, f in cases),
            items=tuple(dict.fromkeys(finding.id for _, finding in cases)),
        )
        for (kind, code), cases in made.items()
    ]
    return sorted(slips, key=lambda slip: (-slip.students, -slip.marks_lost))
