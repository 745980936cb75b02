"""When two findings are the same: over time for one student, and across the class.

`content` is a digest of the whole hand-in, with its student's id.
"""

from grader.model.findings import Finding, Verdict
from grader.store.codec import digest


def basis(finding: Finding, content: str) -> str:
    """What a manual mark rests on. The mark is flagged when this changes."""
    known = _digested(finding) or finding.verdict is Verdict.MISSING
    answer = finding.evidence if known else content
    return digest(answer, finding.verdict, finding.out_of)


def likeness(finding: Finding, content: str) -> str:
    """Equal for findings on one item that a single decision can settle."""
    outcome = (finding.verdict, finding.mistakes)
    if finding.verdict.credited:
        return digest(outcome, finding.conventions)
    if finding.verdict is Verdict.WRONG and finding.mistakes:
        return digest(outcome)  # one method, however its result was rounded or saved
    if finding.verdict is Verdict.MISSING:
        return digest(outcome, [note.code for note in finding.notes])
    if not _digested(finding):
        return digest(outcome, content)
    # The same answer to a different question, as with other chosen fields, is another finding.
    question = ([(note.code, note.expected) for note in finding.notes], finding.expected)
    return digest(outcome, finding.evidence, question)


def _digested(finding: Finding) -> bool:
    """The digest covers neither an answer that was not read, nor the second of two that differ."""
    disputed = any(note.code == "answers_differ" for note in finding.notes)
    return bool(finding.evidence) and not disputed
