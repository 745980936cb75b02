from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from grader.lms.grades import grade
from grader.lms.lateness import strangers
from grader.model.deadline import Deadline
from grader.model.findings import Finding, Result, Verdict
from grader.model.people import Student, Submission

DUE = datetime(2027, 3, 1, 17)
DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
STUDENT = Student("4821", ids={"email": "A@example.org"})


def deadline(**rules):
    return Deadline(**{"due": DUE, "time_zone": "Europe/London", "penalty_percent": 10} | rules)


def graded(time=None, rules=None, student=STUDENT, **facts):
    result = Result(student.id, (Finding("a", "k", Verdict.WRONG, 60, 80),))
    return grade(result, Submission(student, time=time, **facts), deadline(**rules or {}))


@pytest.mark.parametrize(
    ("late", "rules", "total"),
    [
        (0 * DAY, {}, 60),
        (timedelta(seconds=1), {}, 52),
        (DAY, {}, 52),
        (DAY + MINUTE, {}, 44),
        (20 * DAY, {}, 0),
        (15 * MINUTE, {"grace_minutes": 15}, 60),
        (16 * MINUTE, {"grace_minutes": 15}, 52),
        (61 * MINUTE, {"per": "hour", "percent_of": "earned"}, 48),
        (9 * DAY, {"per": "once"}, 52),
        (9 * DAY, {"max_penalty_percent": 25}, 40),
        (5 * DAY, {"per": "once", "zero_after_days": 5}, 52),
        (5 * DAY + MINUTE, {"per": "once", "zero_after_days": 5}, 0),
        (DAY, {"lms_deducts": True}, 60),
        (DAY, {"waived": ["4821"]}, 60),
        (DAY, {"due": DUE + DAY}, 60),
        (2 * DAY, {"extensions": {"a@example.org": DUE + DAY}}, 52),
        (0 * DAY, {"extensions": {"4821": DUE - DAY}}, 60),
        (DAY, {"handed_in": {"4821": DUE}}, 60),
        (-60 * MINUTE, {"lms_time_zone": "America/New_York"}, 52),
    ],
)
def test_penalties(late, rules, total):
    found = graded(DUE + late, rules)
    assert (found.total, found.earned, found.settled) == (total, 60, True)


def test_summer_time_and_a_groups_extension():
    assert (
        graded(datetime(2027, 6, 1, 16, 30, tzinfo=UTC), {"due": "2027-06-01T17:00"}).penalty == 8
    )
    group = Student("77", members=(STUDENT,))
    assert graded(DUE + DAY, {"extensions": {"4821": DUE + DAY}}, group).penalty == 0
    assert graded(DUE + DAY, extension=DUE + DAY).penalty == 0


@pytest.mark.parametrize(
    ("time", "rules", "facts", "doubt"),
    [
        (None, {}, {}, "no time is known"),
        (None, {}, {"layout": "canvas", "late": True}, "set lms_deducts"),
        (DUE + DAY, {}, {"layout": "canvas", "late": True}, "set lms_deducts"),
        (None, {"lms_deducts": False}, {"layout": "canvas", "late": True}, "not by how much"),
        (DUE, {}, {"zone": "EST"}, "set lms_time_zone"),
        (DUE + DAY, {}, {"unread": "the extension"}, "the extension"),
        (DUE + DAY, {}, {"late": False}, "on time in the LMS"),
        (datetime(2027, 10, 31, 1, 30), {"due": "2027-10-31T01:00Z"}, {}, "clocks changed"),
    ],
)
def test_unknown_lateness_is_flagged_and_costs_nothing(time, rules, facts, doubt):
    found = graded(time, rules, **facts)
    assert doubt in found.lateness.doubt
    assert (found.total, found.settled) == (60, False)


def test_no_doubt_where_it_could_not_matter():
    assert graded(None, {"penalty_percent": 0}).settled
    assert graded(None, {"lms_deducts": True}, layout="canvas", late=True).settled
    assert graded(None, layout="canvas", late=False).settled
    assert graded(DUE, unread="the extension").settled


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.integers(-9000, 90_000), st.integers(0, 9000), st.floats(0, 100))
def test_later_work_never_scores_more(minutes, more, percent):
    earlier, later = (
        graded(DUE + n * MINUTE, {"penalty_percent": percent}).total
        for n in (minutes, minutes + more)
    )
    assert 0 <= later <= earlier <= 60


def test_the_remark_and_misspelt_keys():
    assert graded(DUE + DAY + 5 * MINUTE).remark == (
        "Handed in 1 day 5 minutes late: 60 earned, less a penalty of 16, gives 44 out of 80."
    )
    assert strangers(deadline(waived=["4821", "4812"]), [STUDENT]) == ["4812"]


@pytest.mark.parametrize(
    "rules",
    [
        {"due": date(2027, 3, 1)},
        {"due": "2027-03-01"},
        {"due": 5},
        {"time_zone": "London"},
        {"x": 1},
    ],
)
def test_a_bad_table_is_refused(rules):
    with pytest.raises(ValidationError):
        deadline(**rules)
