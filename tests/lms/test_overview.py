import random
from string import ascii_lowercase

from grader.assignment.loading import load
from grader.model.exhibits import Passage
from grader.model.findings import Finding, Result, Verdict
from grader.model.people import Intake, Student, Submission
from grader.overview import tallies
from grader.overview.leads import find_leads, independent
from grader.overview.page import overview_html
from grader.overview.prose import Text, compare
from grader.overview.wrong_answers import shared_answers
from support.classroom import DISCUSSION, Classroom


def words(seed, count=100):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(ascii_lowercase, k=5)) for _ in range(count))


def right(item="a"):
    return Finding(item, "k", Verdict.CORRECT, 2, 2, evidence="the same for everyone")


def wrong(item="a", figure=None, evidence="", mistakes=()):
    given = (Passage(figure),) if figure else ()
    return Finding(item, "k", Verdict.WRONG, 0, 2, mistakes, given=given, evidence=evidence)


def class_of(size, special, items="ab"):
    return [
        Result(
            f"s{n}", tuple({f.id: f for f in (*map(right, items), *special.get(n, ()))}.values())
        )
        for n in range(size)
    ]


def pairs(results):
    return [lead.students for lead in find_leads([], shared_answers(results))]


def test_tallies():
    waiting = Finding("b", "k", Verdict.REVIEW, None, 2)
    slips = [wrong(item, mistakes=("m",)) for item in "ab"]
    results = class_of(4, {0: slips, 1: [wrong(), waiting]})
    spread = tallies.spread(results)
    assert (spread.median, spread.mean, spread.counts) == (2, 2, (2, *[0] * 8, 2))
    hardest = [(row.item, row.share, row.waiting) for row in tallies.hardest_items(results)]
    assert hardest == [("a", 1 / 2, 0), ("b", 2 / 3, 1)]
    assert tallies.commonest_mistakes(results) == [tallies.Slip("k", "m", 1, 4, ("a", "b"))]
    assert tallies.spread(results[:1]).upper_quartile == 0


def test_only_unexplained_wrong_answers_are_leads():
    special = {
        0: [wrong(figure="73.41%")],
        1: [wrong(figure="0.7341")],
        2: [wrong(evidence="table")],
        3: [wrong(evidence="table")],
        4: [wrong(evidence="other", mistakes=("m",))],
        5: [wrong(evidence="other", mistakes=("m",))],
        6: [wrong(figure="80%")],
        7: [wrong(figure="80%")],
        8: [wrong()],
        9: [wrong()],
    }
    assert pairs(class_of(30, special)) == [("s0", "s1"), ("s2", "s3")]


def test_a_crowd_is_a_warning_and_not_a_list_of_pairs():
    special = {n: [wrong(figure="73.41")] for n in range(5)}
    special |= {n: [wrong("b", figure=f"{n}.5", mistakes=("m",))] for n in range(10, 20)}
    results = class_of(40, special)
    found = [(a.finding.id, len(a.students)) for a in shared_answers(results) if a.widespread]
    assert (found, pairs(results)) == ([("b", 10), ("a", 5)], [])


def test_copied_prose_among_a_thousand():
    brief, stock = words("brief", 40), words("stock", 30)
    own = {n: words(n, 60) for n in range(1000)}
    edited = own[3].upper().split()
    edited[30] = "changed"
    own[700] = " ".join(edited).replace("A", "A\u200b")
    own[10] += f" {brief}"
    own[11] += f" {brief}"
    own |= dict.fromkeys(range(900, 912), words("circulating"))
    found = compare([Text(f"s{n}", "a", f"{stock}. {text}") for n, text in own.items()], [brief])
    [overlap] = found.overlaps
    assert (overlap.left.student, overlap.right.student) == ("s3", "s700")
    pieces = overlap.pieces(overlap.right)
    assert "changed" in [text.strip() for text, shared in pieces if not shared]
    assert [len(same) for same in found.circulating] == [12]


def test_a_groups_copies_are_compared_once():
    copies = [
        Submission(Student(key, group="T"), layout="moodle", listed_as=f"T-{key}") for key in "ab"
    ]
    classmates = [Submission(Student(key, group="T")) for key in "cd"]
    assert independent(copies + classmates) == {"a", "c", "d"}


def test_students_words_stay_text(tmp_path):
    given = (Passage(f"<script>{words(1)}</script>"),)
    finding = Finding(DISCUSSION, "prose", Verdict.REVIEW, None, 4, given=given)
    results = {key: Result(key, (finding,)) for key in "ab"}
    intake = Intake("plain", tuple(Submission(Student(key, "<img src=x>")) for key in "ab"))
    page = overview_html(load(Classroom(tmp_path).assignment), intake, results, results)
    assert "1 pair shares" in page
    assert "<script" not in page
    assert "<img src=x" not in page
