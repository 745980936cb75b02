"""What a person decided, and what that makes of an automatic finding."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from grader.model.findings import Correction, Finding, Note, Verdict


class Kind(StrEnum):
    """What a row of the `manual` table holds. The comments give its scope and name."""

    DECISION = "decision"  # student, item
    CORRECTION = "correction"  # student, item
    LEVEL = "level"  # step, key
    COMMENT = "comment"  # step, key
    METHOD = "method"  # item, likeness: accepted for everyone, now and later


@dataclass(frozen=True)
class Level:
    """A rubric level. It earns a share of the item's marks, and the student reads its text."""

    share: float
    text: str


DEFAULT_LEVELS = {
    "1": Level(1, "Fully meets the brief."),
    "2": Level(0.75, "Meets most of the brief."),
    "3": Level(0.5, "Meets about half of the brief."),
    "4": Level(0.25, "Meets a little of the brief."),
    "5": Level(0, "Does not meet the brief."),
}


@dataclass(frozen=True)
class Decision:
    """One item of one student. With neither `level` nor `marks` the automatic mark stands.

    Levels and reusable comments are held by key, so editing one reaches everyone who has it.
    """

    step: str
    basis: str
    level: str | None = None
    marks: float | None = None
    comments: tuple[str, ...] = ()
    text: str = ""


@dataclass(frozen=True)
class Fix:
    """A correction, and the content of the hand-in that it was made on."""

    correction: Correction
    content: str


@dataclass(frozen=True)
class Ruling:
    """A decision or an accepted method, with its levels and comments looked up."""

    share: float | None = None
    marks: float | None = None
    comments: tuple[str, ...] = ()
    flagged: bool = False  # the evidence has changed since

    def marks_out_of(self, out_of: float) -> float | None:
        if self.share is not None:
            return min(round(self.share * out_of, 4), out_of)
        return None if self.marks is None else min(self.marks, out_of)


@dataclass(frozen=True)
class Rubric:
    """Everything manual that students share. Keys are a row's scope and name."""

    levels: dict[tuple[str, str], Level] = field(default_factory=dict)
    comments: dict[tuple[str, str], str] = field(default_factory=dict)
    methods: frozenset[tuple[str, str]] = frozenset()

    def levels_of(self, step: str) -> dict[str, Level]:
        edited = {key: level for (scope, key), level in self.levels.items() if scope == step}
        return dict(sorted((DEFAULT_LEVELS | edited).items()))

    def comments_of(self, step: str) -> dict[str, str]:
        return {key: text for (scope, key), text in self.comments.items() if scope == step}

    def ruling(
        self, decision: Decision | None, item: str, basis: str, likeness: str, *, old_fix: bool
    ) -> Ruling | None:
        """A student's own mark comes before a method accepted for the class.

        `old_fix` says that the item was corrected on an earlier version of the hand-in.
        """
        accepted = (item, likeness) in self.methods
        if decision is None and not accepted and not old_fix:
            return None
        decision = decision or Decision("", basis)
        share, texts = None, []
        if decision.level is not None:
            level = self.levels_of(decision.step)[decision.level]
            share, texts = level.share, [level.text]
        elif decision.marks is None and accepted:
            share = 1
        texts += [self.comments.get((decision.step, key), "") for key in decision.comments]
        comments = tuple(filter(None, [*texts, decision.text]))
        return Ruling(share, decision.marks, comments, flagged=old_fix or decision.basis != basis)


def apply(ruling: Ruling, finding: Finding) -> Finding:
    """The finding as the student gets it."""
    comments = tuple(Note("comment", {"text": text}) for text in ruling.comments)
    marks = ruling.marks_out_of(finding.out_of)
    if marks is None:
        return replace(finding, notes=finding.notes + comments)
    full = marks == finding.out_of
    if finding.verdict.credited if full else (finding.verdict is Verdict.MISSING and not marks):
        verdict = finding.verdict
    else:
        verdict = Verdict.CORRECT if full else Verdict.WRONG
    notes = (Note("marked_by_hand"), *comments)
    if verdict is finding.verdict:
        return replace(finding, marks=marks, notes=finding.notes + notes)
    # The automatic explanation argued for another verdict, so it would contradict the mark.
    finding = replace(finding, verdict=verdict, marks=marks, mistakes=(), notes=notes)
    return finding if finding.expected and not full else replace(finding, given=(), expected=())
