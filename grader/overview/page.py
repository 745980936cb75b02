"""The overview as one HTML page, which also prints as the PDF."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from grader.assignment.loading import Assignment
from grader.lms.grades import grade
from grader.model.exhibits import Chart, Panel, Series
from grader.model.findings import Hints, Result, Verdict
from grader.model.people import Intake
from grader.overview import leads, prose, tallies
from grader.overview.wrong_answers import SharedAnswer, figure_digits, shared_answers
from grader.render.pages import render
from grader.render.wording import Wording


def overview_html(
    assignment: Assignment,
    intake: Intake,
    results: Mapping[str, Result],
    automatic: Mapping[str, Result],
) -> str:
    """`results` have the manual marks applied; `automatic` still hold the students' prose."""
    wording = Wording(assignment, Hints.EVERYTHING)
    grades = [grade(results[one.id], one, assignment.spec.deadline) for one in intake.submissions]
    everyone = [one.result for one in grades]
    compared = leads.independent(intake.submissions)
    ids = [one.id for one in intake.submissions if one.id in compared]
    answers = shared_answers([_with_answers(results[key], automatic[key]) for key in ids])
    texts = prose.compare(leads.passages([automatic[key] for key in ids]), _brief(wording))
    spread, lost = tallies.spread(everyone), tallies.hardest_items(everyone)
    labels = {one.id: one.student.label for one in intake.submissions}
    return render(
        assignment,
        "overview.html",
        title=assignment.title,
        wording=wording,
        intake=intake,
        labels=labels,
        who=lambda students: [labels[student] for student in students],
        titles=lambda items: list(dict.fromkeys(map(wording.title, items))),
        steps=lambda items: list(dict.fromkeys(wording.heading(item)[1] for item in items)),
        out_of=max(result.out_of for result in everyone),
        waiting=sum(len(one.unmarked) for one in grades),
        penalised=sum(one.penalty > 0 for one in grades),
        undecided=sum(bool(one.lateness.doubt) for one in grades),
        spread=spread,
        chart=_histogram(spread.counts),
        hardest=[row for row in lost if row.missing < len(everyone)],
        unseen=[row.item for row in lost if row.missing == len(everyone)],
        mistakes=tallies.commonest_mistakes(everyone),
        warnings=_warnings(answers),
        circulating=texts.circulating,
        leads=leads.find_leads(texts.overlaps, answers),
        findings={(key, item.id): item for key in ids for item in automatic[key].items},
        is_figure=figure_digits,
    )


def _with_answers(result: Result, automatic: Result) -> Result:
    """The answers as they were read, less those to which a person has given full marks."""
    pairs = zip(automatic.items, result.items, strict=True)
    credited = Verdict.CORRECT
    items = (
        replace(read, verdict=credited) if now.verdict.credited else read for read, now in pairs
    )
    return replace(automatic, items=tuple(items))


def _brief(wording: Wording) -> Iterator[str]:
    yield wording.assignment.spec.introduction
    for item in wording.assignment.items:
        yield f"{item.title} {wording.task(item)}"


def _histogram(counts: Sequence[int]) -> Chart:
    edges = tuple(100 * place / len(counts) for place in range(len(counts) + 1))
    bars = Series("bins", tuple(map(float, counts)), edges)
    return Chart((Panel("", (bars,), "Per cent of the marks available", "Hand-ins"),))


def _warnings(answers: Sequence[SharedAnswer]) -> list[list[SharedAnswer]]:
    """One warning for a named mistake, on however many datasets it was made."""
    grouped: dict[object, list[SharedAnswer]] = defaultdict(list)
    for answer in answers:
        if answer.widespread:
            finding = answer.finding
            grouped[
                (finding.kind, finding.mistakes) if finding.mistakes else answer.students
            ].append(answer)
    return list(grouped.values())
