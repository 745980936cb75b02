"""A result arranged for reading, the same way in feedback and on the terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from grader.model.exhibits import Exhibit
from grader.model.findings import Finding, Location, Result, Verdict, add_marks
from grader.render.hints import COMMENT, NOT_JUDGED
from grader.render.results import summary
from grader.render.text import listed, marks, shortened, spoken
from grader.render.wording import Explanation, Wording

Explained = tuple[Finding, list[Explanation]]


@dataclass(frozen=True)
class Case:
    """What is particular to one item of an entry. It needs a `title` only among others."""

    title: str
    evidence: str
    place: str
    comments: tuple[str, ...]
    given: tuple[Exhibit, ...]
    expected: tuple[Exhibit, ...]


@dataclass(frozen=True)
class Entry:
    """One thing to say, said once however many items it is true of."""

    title: str
    score: str
    what: str
    cases: tuple[Case, ...]
    fix: str


@dataclass(frozen=True)
class Line:
    """One dataset's items that need no remark. `whole` is true if that is all of them."""

    dataset: str
    score: str
    names: tuple[str, ...]
    whole: bool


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
    causes: str  # the items whose mistakes later answers follow from
    conventions: dict[str, list[str]]
    used: dict[str, str]  # what each file was taken for
    unused: tuple[str, ...]


_ORDER = ("wrong", "follow_through", "missing", "review", "correct", "found")


def outline(result: Result, wording: Wording, penalty: float = 0) -> Outline:
    result = wording.visible(result)
    by_key: dict[str, list[Finding]] = defaultdict(list)
    for finding in result.items:
        by_key["found" if NOT_JUDGED in finding.notes else finding.verdict.value].append(finding)
    sizes = Counter(wording.heading(finding.id)[0] for finding in result.items)
    causes = dict.fromkeys(
        wording.title(earlier)
        for finding in by_key.get("follow_through", ())
        for note in finding.notes
        for earlier in note.facts.get("earlier", ())
    )
    return Outline(
        *summary(result, wording, penalty),
        notes=tuple(map(wording.note, result.notes)),
        sections=tuple(
            _section(key, by_key[key], sizes, wording) for key in _ORDER if key in by_key
        ),
        causes=listed(f"“{title}”" for title in causes),
        conventions=_conventions(result, wording),
        used=_used(result, wording),
        unused=result.unused,
    )


def _section(key: str, findings: list[Finding], sizes: Counter[str], wording: Wording) -> Section:
    plain: list[Finding] = []
    alike: dict[tuple[str, str], list[Explained]] = defaultdict(list)
    for finding in findings:
        parts = wording.explain(finding)
        # The heading of every section but the first already says what a routine note would.
        if key != "wrong":
            parts = [part for part in parts if not part.routine]
        if parts:
            alike[parts[0].code, parts[0].what].append((finding, parts))
        else:
            plain.append(finding)
    grouped = _by_dataset(plain, wording)
    lines = (
        Line(dataset, _score(group), _names(group, wording), len(group) == size > 3)
        for dataset, size in sizes.items()
        if (group := grouped.get(dataset))
    )
    return Section(key, tuple(_entry(group, wording) for group in alike.values()), tuple(lines))


def _entry(group: list[Explained], wording: Wording) -> Entry:
    findings, lead = [finding for finding, _ in group], group[0][1][0]
    cases = [_case(one, parts, wording.title(one.id) if group[1:] else "") for one, parts in group]
    if group[1:] and not any(case.evidence or case.comments or case.expected for case in cases):
        places = dict.fromkeys(case.place for case in cases if case.place)
        cases = [Case("", "", "; ".join(places), (), (), ())]
    if cases[1:]:
        title = lead.name
    else:
        title = ". ".join(
            f"{dataset}{': ' if dataset else ''}{'; '.join(_names(some, wording))}"
            for dataset, some in _by_dataset(findings, wording).items()
        )
    fixes = dict.fromkeys(part.fix for _, parts in group for part in parts if part.fix)
    what = f"{lead.name}: {lead.what}" if lead.code == COMMENT else lead.what
    return Entry(title, _score(findings), what, tuple(cases), " ".join(fixes))


def _case(finding: Finding, parts: list[Explanation], title: str) -> Case:
    lead, *rest = parts
    said = [text for part in rest if part.code != COMMENT for text in (part.what, part.expected)]
    return Case(
        title,
        " ".join(filter(None, (lead.expected, *said))),
        "; ".join(dict.fromkeys(map(_place, finding.where))),
        tuple(f"{part.name}: {part.what}" for part in rest if part.code == COMMENT),
        finding.given,
        finding.expected,
    )


def _conventions(result: Result, wording: Wording) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for finding in result.items:
        for name, choice in finding.conventions.items():
            found[wording.convention(finding.kind, name)][spoken(choice)] = None
    return {name: list(choices) for name, choices in found.items()}


def _used(result: Result, wording: Wording) -> dict[str, str]:
    by_file: dict[str, list[Finding]] = defaultdict(list)
    for finding in result.items:
        for file in dict.fromkeys(place.file for place in finding.where):
            if finding.verdict is not Verdict.MISSING:
                by_file[file].append(finding)
    used = {}
    for file, findings in sorted(by_file.items()):
        dataset, *others = _by_dataset(findings, wording)
        names = "; ".join(dict.fromkeys(_names(findings, wording)))
        used[file] = f"{dataset}: {names}" if dataset and not others else names
    return used


def _by_dataset(findings: Iterable[Finding], wording: Wording) -> dict[str, list[Finding]]:
    grouped: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        grouped[wording.heading(finding.id)[0]].append(finding)
    return grouped


def _names(findings: list[Finding], wording: Wording) -> tuple[str, ...]:
    return tuple(wording.heading(finding.id)[1] for finding in findings)


def _score(findings: list[Finding]) -> str:
    out_of = add_marks(finding.out_of for finding in findings)
    if any(finding.marks is None for finding in findings):
        return f"worth {marks(out_of)}"
    return f"{marks(add_marks(finding.marks or 0 for finding in findings))}/{marks(out_of)}"


def _place(place: Location) -> str:
    page = f"page {place.page}" if place.page else ""
    parts = (place.file, page if page not in place.detail else "", shortened(place.detail, 80))
    return ", ".join(filter(None, parts))
