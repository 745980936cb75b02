import re

import numpy as np
import pandas as pd
import pypdf
import pytest
from sklearn.metrics import roc_auc_score

from grader.model.findings import Verdict
from grader.readers.handins import open_hand_in
from grader.render.brief import brief_html
from grader.render.model_answer import write_answer
from grader.render.paragraphs import paragraph
from support.assignments import bundled, evaluator_for
from support.small import small_coursework


def said(evaluator, item_id):
    assignment = evaluator.assignment
    return " ".join(paragraph(assignment, evaluator.reference, assignment.item(item_id)).split())


def changed(old, new, **tables):
    """The small coursework with one edit to its assignment.toml, or with other data."""
    folder = small_coursework().assignment.folder
    toml = (folder / "assignment.toml").read_text()
    assert old in toml
    files = {path.stem: path.read_text() for path in folder.glob("*.csv")}
    return evaluator_for(toml.replace(old, new), **files | tables)


def test_coursework1_is_six_a4_pages_and_loses_no_automatic_mark(tmp_path):
    evaluator = bundled("coursework1")
    assert not write_answer(evaluator, tmp_path).warnings
    pages = pypdf.PdfReader(tmp_path / "report.pdf").pages
    sizes = [(round(page.mediabox.width), round(page.mediabox.height)) for page in pages]
    assert sizes == [(595, 842)] * 6
    assert not any(page.images for page in pages)
    assert "84.65%" in pages[0].extract_text() and "racePctWhite" in pages[1].extract_text()
    for finding in evaluator.mark(open_hand_in(tmp_path)).items:
        assert finding.verdict is (Verdict.REVIEW if finding.kind == "prose" else Verdict.CORRECT)


def test_the_accuracy_paragraph_follows_the_published_figures():
    text = said(bundled("coursework1"), "report.accuracy_comment")
    assert "**Spambase.** Normalising gains 8.2 points" in text  # 83.05 to 91.22
    assert "3.6 points above the majority baseline" in text  # 84.85 against 81.24


def test_a_discussion_gives_scikit_learns_scores_for_the_chosen_fields():
    evaluator = small_coursework()
    table, (first, second) = map(evaluator.reference, ("towns.twoclass", "towns.fields"))
    scores = [roc_auc_score(table.classes, table.column(field)) for field in (first, second)]
    names = [table.names[field - 1] for field in (first, second)]
    assert (
        f"I choose field {first} ({names[0]}) and field {second} ({names[1]}) as the most telling. "
        f"They score {scores[0]:.2f} and {scores[1]:.2f}"
    ) in said(evaluator, "towns.discussion")


AWKWARD = {
    "constant": lambda rng: np.ones((60, 6)),
    "noise": lambda rng: rng.random((60, 6)),
    "copies": lambda rng: np.repeat(rng.random((60, 1)), 6, axis=1),
    "on and off": lambda rng: (rng.random((60, 6)) < 0.05) * 1.0,
    "perfect": lambda rng: np.arange(60.0)[:, None] * [1, 0, 1e6, -1e-6, 0, 2],
}


@pytest.mark.parametrize("name", ["x{}", "a very long *name* for field_{}"])
@pytest.mark.parametrize("kind", AWKWARD)
def test_prose_holds_on_awkward_data(kind, name):
    values = AWKWARD[kind](np.random.default_rng(0))
    frame = pd.DataFrame(values, columns=map(name.format, range(6)))
    evaluator = changed("", "", towns=frame.assign(id=range(60), target=np.arange(60) / 60))
    discussion = said(evaluator, "towns.discussion")
    assert 100 <= len(discussion.split()) <= 200
    assert ("is constant" in discussion) == (kind in ("constant", "perfect"))
    for text in (discussion, said(evaluator, "report.reduced_comment")):
        assert not re.search(r"\b(nan|inf|None)\b|\?", text)


def test_a_discussion_keeps_to_a_lower_word_limit():
    evaluator = changed("least = 100, most = 200", "least = 50, most = 100")
    discussion = said(evaluator, "towns.discussion")
    assert 50 <= len(discussion.split()) <= 100 and "I choose" in discussion


def test_an_instructors_paragraph_is_used_and_its_overflow_named(tmp_path):
    own = f'[report]\nparagraphs."cells.discussion" = "{"word " * 900}"'
    written = write_answer(changed("[report]", own), tmp_path)
    assert written.warnings == ('Page 3 ("cells") overflows: shorten its text.',)


def test_the_brief_follows_the_marking_and_omits_what_is_hidden():
    step = '{ id = "normalised", '
    html = brief_html(changed(step, step + 'accept.sd = ["sample"], marker_notes = "Lenient", '))
    assert "towns_normalised.csv" in html and "Standard deviation: sample <" in html
    assert "Lenient" not in html
    step = '{ id = "histograms", '
    html = brief_html(changed(step, step + "hidden = true, "))
    assert "Histograms" not in html and "_histograms" not in html and "carry 6 marks" in html
