"""A result arranged for reading, the same way in feedback and on the terminal."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from grader.model.exhibits import Exhibit
from grader.model.findings import Finding, Location, Result, Verdict, add_marks
from grader.render.hints import NOT_JUDGED
from grader.render.results import summary
from grader.render.text import marks, shortened, spoken
from grader.render.wording import Explanation, Wording


@dataclass(frozen=True)
class Entry:
    """One finding, or several about which exactly the same is said."""

    title: str
    score: str
    parts: tuple[Explanation, ...]
    places: tuple[str, ...]
    given: tuple[Exhibit, ...]
    expected: tuple[Exhibit, ...]


@dataclass(frozen=True)
class Line:
    """One dataset's items that need no remark, each with the place it was taken from."""

    dataset: str
    score: str
    items: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Section:
    key: str  # a verdict, or "found" where verdicts are withheld
    entries: tuple[Entry, ...]
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Outline:
    total: str
    caveat: str
    notes: tuple[Explanation, ...]
    sections: tuple[Section, ...]
    conventions: dict[str, list[str]]
    unused: tuple[str, ...]


_ORDER = ("wrong", "missing", "follow_through", "review", "correct", "found")


def outline(result: Result, wording: Wording, penalty: float = 0) -> Outline:
    result = wording.visible(result)
    by_key: dict[str, list[Finding]] = defaultdict(list)
    conventions: dict[str, list[str]] = defaultdict(list)
    for finding in result.items:
        by_key["found" if NOT_JUDGED in finding.notes else finding.verdict.value].append(finding)
        for name, choice in finding.conventions.items():
            choices = conventions[wording.convention(finding.kind, name)]
            if (shown := spoken(choice)) not in choices:
                choices.append(shown)
    total, caveat = summary(result, wording, penalty)
    return Outline(
        total,
        caveat,
        tuple(map(wording.note, result.notes)),
        tuple(_section(key, by_key[key], wording) for key in _ORDER if key in by_key),
        dict(conventions),
        result.unused,
    )


def _section(key: str, findings: list[Finding], wording: Wording) -> Section:
    explained = [(finding, tuple(wording.explain(finding))) for finding in findings]
    plain: list[Finding] = []
    alike: dict[object, tuple[tuple[Explanation, ...], list[Finding]]] = {}
    for finding, parts in explained:
        shown = finding.given or finding.expected
        # The heading of every section but the first already says what a bare verdict would.
        if key != "wrong" and not shown and all(part.routine for part in parts):
            plain.append(finding)
        else:
            alike.setdefault(finding.id if shown else parts, (parts, []))[1].append(finding)
    entries = (_entry(group, parts, wording) for parts, group in alike.values())
    lines = (
        Line(dataset, _score(group), tuple((name, _places(one)) for name, one in named))
        for dataset, named in _by_dataset(plain, wording).items()
        for group in [[finding for _, finding in named]]
    )
    return Section(key, tuple(entries), tuple(lines))


def _entry(group: list[Finding], parts: tuple[Explanation, ...], wording: Wording) -> Entry:
    titles = (
        f"{dataset}{': ' if dataset else ''}{', '.join(name for name, _ in named)}"
        for dataset, named in _by_dataset(group, wording).items()
    )
    places = dict.fromkeys(_place(place) for finding in group for place in finding.where)
    first = group[0]
    return Entry("; ".join(titles), _score(group), parts, (*places,), first.given, first.expected)


def _by_dataset(
    findings: Iterable[Finding], wording: Wording
) -> dict[str, list[tuple[str, Finding]]]:
    grouped: dict[str, list[tuple[str, Finding]]] = defaultdict(list)
    for finding in findings:
        dataset, name = wording.heading(finding.id)
        grouped[dataset].append((name, finding))
    return grouped


def _score(group: list[Finding]) -> str:
    out_of = marks(add_marks(finding.out_of for finding in group))
    if any(finding.marks is None for finding in group):
        return f"–/{out_of}"
    return f"{marks(add_marks(finding.marks or 0 for finding in group))}/{out_of}"


def _places(finding: Finding) -> str:
    if finding.verdict is Verdict.MISSING:
        return ""
    return ", ".join(dict.fromkeys(_place(place, detail=False) for place in finding.where))


def _place(place: Location, detail: bool = True) -> str:
    page = f"page {place.page}" if place.page else ""
    inside = place.detail if detail or place.file.lower().endswith((".xlsx", ".ods")) else ""
    parts = (place.file, page if page not in inside else "", shortened(inside, 80))
    return " ".join(filter(None, parts))
