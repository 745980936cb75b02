"""Before release: what an assignment cannot tell apart, found by marking synthetic students."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from grader.engine.evaluator import Evaluator
from grader.engine.simulation import Trial, trials
from grader.model.errors import GraderError
from grader.model.findings import Finding, Verdict, add_marks

_VARIANTS_TRIED = 20
_LOOSE = "The tolerance is so wide that these mistakes earn the marks"


@dataclass(frozen=True)
class Concern:
    """A `serious` one gives wrong marks or stops marking. Others only weaken the test."""

    about: str
    text: str
    serious: bool = False


def audit(evaluator: Evaluator) -> Iterator[Concern]:
    assignment = evaluator.assignment
    total = add_marks(item.step.marks for item in assignment.marked)
    if assignment.spec.out_of not in (None, total):
        text = f"The items add up to {total:g} marks, but out_of is {assignment.spec.out_of:g}."
        yield Concern("marks", text, serious=True)
    if assignment.has_variants:
        try:
            for number in range(_VARIANTS_TRIED):
                sample = evaluator.for_student(f"synthetic-{number}")
        except GraderError as error:
            yield Concern("variants", f"Some students' data would not work: {error}", serious=True)
            return
        evaluator = sample
    for item in assignment.marked:
        inputs = [evaluator.reference(name) for name in item.inputs]
        for text in item.step.cautions(evaluator.reference(item.id), inputs):
            yield Concern(item.id, text)
    yield from _from_trials(evaluator)


def _from_trials(evaluator: Evaluator) -> Iterator[Concern]:
    outcomes: dict[tuple[str, str], list[str]] = {}
    for trial in trials(evaluator, thorough=False):
        for finding in trial.findings:
            if trial.mistake is None and finding.verdict is not Verdict.CORRECT:
                text = f"Honest work ({_described(trial)}) gets the verdict {finding.verdict}."
                yield Concern(finding.id, text, serious=finding.verdict is not Verdict.REVIEW)
            elif trial.mistake and (outcome := _outcome(evaluator, trial, finding)):
                outcomes.setdefault((finding.id, outcome), []).append(trial.mistake)
    for (item_id, outcome), mistakes in outcomes.items():
        yield Concern(
            item_id, f"{outcome}: {', '.join(dict.fromkeys(mistakes))}.", outcome is _LOOSE
        )


def _outcome(evaluator: Evaluator, trial: Trial, finding: Finding) -> str | None:
    if finding.verdict.credited:
        if trial.items[0].step.tolerance and not _credited_without_tolerance(
            evaluator, trial, finding
        ):
            return _LOOSE
        return "These mistakes give a right answer on this data"
    if finding.verdict is not Verdict.WRONG:
        return "These mistakes cannot be told from honest work, and go to review"
    if trial.mistake not in finding.mistakes:
        return f"These mistakes look like {', '.join(finding.mistakes) or 'nothing known'}"
    return None


def _credited_without_tolerance(evaluator: Evaluator, trial: Trial, finding: Finding) -> bool:
    strict = trial.items[0].step.model_copy(update={"tolerance": 0})
    items = [replace(i, step=strict) if i in trial.items else i for i in evaluator.assignment.items]
    result = Evaluator(replace(evaluator.assignment, items=tuple(items)), check=False).mark(
        trial.hand_in
    )
    return next(item for item in result.items if item.id == finding.id).verdict.credited


def _described(trial: Trial) -> str:
    return (
        ", ".join(f"{name}: {choice}" for name, choice in trial.way.items()) or "the model answer"
    )
