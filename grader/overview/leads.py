"""Pairs of students whose work is alike where it need not be. Leads for a person, not findings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from grader.model.exhibits import Passage
from grader.model.findings import Result, Verdict
from grader.model.people import Submission
from grader.overview.prose import Overlap, Text
from grader.overview.wrong_answers import SharedAnswer


@dataclass
class Lead:
    students: tuple[str, str]
    overlaps: list[Overlap] = field(default_factory=list)
    answers: list[SharedAnswer] = field(default_factory=list)

    @property
    def weight(self) -> float:
        prose = sum(1 + overlap.share for overlap in self.overlaps)
        return prose + sum(answer.weight for answer in self.answers)


def independent(submissions: Iterable[Submission]) -> set[str]:
    """The ids to compare. Older Moodle gives each member of a group a copy of its work."""
    first: dict[tuple[str, str], str] = {}
    for one in submissions:
        group = one.student.group
        is_copy = one.layout == "moodle" and group and one.listed_as.startswith(f"{group}-")
        first.setdefault((group, "" if is_copy else one.id), one.id)
    return set(first.values())


def passages(results: Sequence[Result]) -> list[Text]:
    """The prose that a person marks, once each, from the automatic results."""
    found: dict[tuple[str, str], Text] = {}
    for result in results:
        for finding in result.items:
            texts = [e.text for e in finding.given if isinstance(e, Passage) and not e.verbatim]
            if texts and finding.verdict is Verdict.REVIEW:
                text = "\n\n".join(texts)
                found.setdefault((result.id, text), Text(result.id, finding.id, text))
    return list(found.values())


def find_leads(overlaps: Iterable[Overlap], answers: Iterable[SharedAnswer]) -> list[Lead]:
    """The strongest first. A single round figure in common is not a lead."""
    prose: dict[tuple[str, str], list[Overlap]] = defaultdict(list)
    figures: dict[tuple[str, str], list[SharedAnswer]] = defaultdict(list)
    for overlap in sorted(overlaps, key=lambda overlap: -overlap.share):
        prose[overlap.left.student, overlap.right.student].append(overlap)
    for answer in answers:
        for pair in combinations(answer.students, 2) if answer.weight else ():
            figures[pair].append(answer)
    leads = [Lead(pair, prose[pair], figures[pair]) for pair in sorted({*prose, *figures})]
    return sorted((lead for lead in leads if lead.weight >= 1), key=lambda lead: -lead.weight)
