"""What each hint level withholds. Every output passes through here, and nothing else decides."""

from collections.abc import Callable
from dataclasses import replace

from grader.model.findings import Finding, Hints, Note, Result, Verdict

COMMENT = "comment"  # a marker's own words, which are theirs to release
BY_HAND = "marked_by_hand"
NOT_JUDGED = Note("not_judged")
AboutForm = Callable[[str, str], bool]  # whether a kind's code is about form, not correctness


def withhold(result: Result, hints: Hints, about_form: AboutForm) -> Result:
    """The result without whatever this level keeps back. Doing it twice changes nothing more."""
    if hints is Hints.EVERYTHING:
        return result
    return replace(
        result,
        items=tuple(_withhold(finding, hints, about_form) for finding in result.items),
        notes=_without_expected(result.notes),
    )


def _withhold(finding: Finding, hints: Hints, about_form: AboutForm) -> Finding:
    finding = replace(finding, notes=_without_expected(finding.notes), expected=())
    if hints is Hints.MISTAKES or finding.verdict is Verdict.MISSING:
        return finding

    personal = {COMMENT, BY_HAND} if hints is Hints.VERDICTS else {COMMENT}

    def kept(code: str) -> bool:
        return code in personal or code == NOT_JUDGED.code or about_form(finding.kind, code)

    codes = {*finding.mistakes, *(note.code for note in finding.notes)} - {COMMENT}
    finding = replace(
        finding,
        mistakes=tuple(filter(kept, finding.mistakes)),
        notes=tuple(note for note in finding.notes if kept(note.code)),
        conventions={},
        given=(),
    )
    malformed = finding.verdict is Verdict.WRONG and codes and all(map(kept, codes))
    if hints is Hints.VERDICTS or malformed or NOT_JUDGED in finding.notes:
        return finding
    # Right and wrong answers must look alike, so neither keeps its verdict or its marks.
    notes = (NOT_JUDGED, *(note for note in finding.notes if not note.shows_verdict))
    return replace(finding, verdict=Verdict.REVIEW, marks=None, mistakes=(), notes=notes)


def _without_expected(notes: tuple[Note, ...]) -> tuple[Note, ...]:
    return tuple(replace(note, expected={}) for note in notes)
