"""Wrong answers that students have in common: many point at the brief, a few at each other."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from grader.model.exhibits import Passage
from grader.model.findings import Finding, Result, Verdict

_CROWD = 5  # so many who agree on an unexplained answer probably share a method
_LARGE_SHARE = 0.25
_FIGURE = re.compile(r"[-+]?(\d{1,20}(?:[.,]\d{1,20})?) ?%?")


@dataclass(frozen=True)
class SharedAnswer:
    """One student's finding stands for them all. `answered` is how many gave any answer."""

    finding: Finding
    students: tuple[str, ...]
    answered: int

    @property
    def widespread(self) -> bool:
        count = len(self.students)
        large_share = count >= max(3, _LARGE_SHARE * self.answered)
        return large_share or (count >= _CROWD and not self.finding.mistakes)

    @property
    def weight(self) -> float:
        """As a lead. Round figures meet by chance; long ones and whole tables do not."""
        if self.finding.mistakes or self.finding.verdict is not Verdict.WRONG or self.widespread:
            return 0
        digits = figure_digits(self.finding)
        return 1 if digits is None or len(digits) > 3 else 0.5 if len(digits) == 3 else 0.25


def shared_answers(results: Sequence[Result]) -> list[SharedAnswer]:
    """Each uncredited answer that two or more gave, the commonest first."""
    answered: dict[str, int] = defaultdict(int)
    givers: dict[tuple[str, object], list[tuple[str, Finding]]] = defaultdict(list)
    for result in results:
        for finding in result.items:
            answered[finding.id] += finding.verdict is not Verdict.MISSING
            if answer := _answer(finding):
                givers[finding.id, answer].append((result.id, finding))
    shared = [
        SharedAnswer(cases[0][1], tuple(student for student, _ in cases), answered[item])
        for (item, _), cases in givers.items()
        if len(cases) > 1
    ]
    return sorted(shared, key=lambda answer: -len(answer.students))


def _answer(finding: Finding) -> object:
    """What is equal between equal answers, however they were typed; None if not a wrong one."""
    if finding.verdict not in (Verdict.WRONG, Verdict.REVIEW):
        return None
    if finding.mistakes:
        return finding.mistakes
    if digits := figure_digits(finding):
        return ("figure", digits)
    return finding.evidence if finding.verdict is Verdict.WRONG else None


def figure_digits(finding: Finding) -> str | None:
    """The significant digits of an answer that is one number: 81.50% and 0.815 give 815."""
    match finding.given:
        case [Passage(text=text)] if found := _FIGURE.fullmatch(text.strip()):
            value = Decimal(found[1].replace(",", ".")).normalize()
            return "".join(map(str, value.as_tuple().digits))
    return None
