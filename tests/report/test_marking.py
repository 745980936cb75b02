"""A report as the only hand-in: its figures, prose and pages."""

import base64
import io
import shutil

import pypdf
import pypdfium2
import pytest

from grader.model.findings import Correction
from grader.readers.report import ocr
from support import require
from support.assignments import mark
from support.reports import (
    BREAK,
    DATASETS,
    codes,
    coursework,
    discussion,
    figure,
    not_correct,
    pdf,
    report,
    results,
    table,
    verdicts,
    word_report,
)

FULL, REDUCED = "accuracy", "reduced_accuracy"


def marked(data, **files):
    return mark(coursework(), {"work.pdf": data, **files})


def pair(dataset, step):
    return figure(dataset, step), figure(dataset, step, "normalised")


def transposed(step):
    return table(zip(*results(step), strict=True))


def by_version(step):
    return "".join(
        f"<h3>{title}</h3>"
        + table([["Data", "Score"], *([d, pair(d, step)[at]] for d in DATASETS)])
        for at, title in enumerate(["Without scaling", "With scaling"])
    )


def by_file_name(step):
    rows = [
        [f"{d}{end}.csv", pair(d, step)[at]]
        for d in DATASETS
        for at, end in enumerate(["", "_norm"])
    ]
    return table([["File", "Accuracy"], *rows])


def among_other_columns(step):
    rows = [[d, "160", *pair(d, step), "1.25"] for d in DATASETS]
    return table([["Data", "Rows", "Raw", "Normalized", "Gain from normalising"], *rows])


def in_sentences(step):
    towns, cells = (pair(dataset, step) for dataset in DATASETS)
    return (
        f"<p>Normalising moved the accuracy on Towns from {towns[0]} to {towns[1]}, and 54.5% of "
        f"its rows are in one class. Cells is next. Accuracy was {cells[1]} when scaled and "
        f"{cells[0]} on the raw data, a change of 2.5 points.</p>"
    )


def as_output(step):
    lines = (
        f"{d} {v} acc: {pair(d, step)[at]}"
        for d in DATASETS
        for at, v in enumerate(["raw", "norm"])
    )
    return "<pre>{}</pre>".format("\n".join(lines))


def headed(*headings):
    return lambda step: table([["Data", *headings], *results(step)[1:]])


def flagged(step):
    rows = [[d, y, pair(d, step)[at]] for d in DATASETS for at, y in ((1, "Yes"), (0, "No"))]
    return table([["Data", "Normalised?", "Accuracy"], *rows])


def captioned_below(step):
    return "".join(
        table([["Data", "Accuracy"], *([d, pair(d, step)[at]] for d in DATASETS)])
        + f"<p>Table {at + 1}: {title} data</p>"
        for at, title in enumerate(["Original", "Normalised"])
    )


def a_table_each(step):
    return "<br><br><br>".join(
        table([[d, "Accuracy"], *zip(["Raw", "Scaled"], pair(d, step), strict=True)])
        for d in DATASETS
    )


def after_counts(step):
    def cell(text):
        return f"{round(float(text[:-1]) * 1.6)}/160 ({text})"

    return table([results()[0], *([d, *map(cell, pair(d, step))] for d in DATASETS)])


def in_lists(step):
    return "".join(
        f"<p>{title} normalisation:</p><ul>"
        + "".join(f"<li>{d} – {pair(d, step)[at]}" for d in DATASETS)
        + "</ul>"
        for at, title in enumerate(["Without", "With"])
    )


def in_brackets(step):
    said = "On {0} the normalised version ({2}) differs from the original ({1}). ".format
    return "<p>" + "".join(said(d, *pair(d, step)) for d in DATASETS)


@pytest.mark.parametrize(
    "layout",
    [
        *(transposed, by_version, by_file_name, among_other_columns, in_sentences, as_output),
        *(flagged, captioned_below, a_table_each, after_counts, in_lists, in_brackets),
        *(headed("Baseline", "Rescaled"), headed("w/o norm.", "w/ norm.")),
    ],
)
def test_accuracies_however_they_are_set_out(layout):
    assert not_correct(marked(report(layout(FULL), layout(REDUCED)))) == {}


def test_one_table_for_both_steps():
    top = ["", "<td colspan=2>Two features", "<td colspan=2>All features"]
    rows = [[d, *pair(d, REDUCED), *pair(d, FULL)] for d in DATASETS]
    both = table([top, ["Data", *["Raw", "Scaled"] * 2], *rows])
    assert not_correct(marked(report(both, ""))) == {}


def test_wording_outranks_order():
    first = f"<p>Table 1: After reduction</p>{table(results(REDUCED))}"
    second = f"<p>Table 2: Before reduction</p>{table(results())}"
    assert not_correct(marked(report(first, second))) == {}


@pytest.mark.parametrize("title", ["Using a reduced number of fields", "Results this time"])
def test_everyday_words_in_a_caption_do_not_hide_a_table(title):
    second = f"<p>Table 2: {title}</p>{table(results(REDUCED))}"
    assert not_correct(marked(report(second=second))) == {}


def test_a_misleading_caption_costs_nothing():
    second = f"<p>Table 2: To compare with the full data</p>{table(results(REDUCED))}"
    assert not_correct(marked(report(second=second))) == {}


@pytest.mark.parametrize(
    ("cell", "verdict"),
    [
        ("12.3%", "wrong"),
        ("-", "missing"),
        ("about 70", "review"),
        ("70/71", "review"),
        ('<td style="color: white">{}', "missing"),
        ("{} (z-score)", "correct"),
    ],
)
def test_one_cell(cell, verdict):
    rows = results()
    rows[1][2] = cell.format(rows[1][2])
    found = marked(report(table(rows)))
    assert not_correct(found) == (
        {} if verdict == "correct" else {"towns.accuracy_normalised": verdict}
    )


def test_a_wrong_figure_in_a_plain_sentence_is_wrong():
    text = in_sentences(FULL).replace(f"from {figure('towns')}", "from 12.3%")
    assert not_correct(marked(report(text))) == {"towns.accuracy_original": "wrong"}


@pytest.mark.parametrize(
    "layout",
    [
        lambda rows: table([[name, f"{one[:-1]} → {other[:-1]}"] for name, one, other in rows]),
        lambda rows: "<p>We got {} | {}, then {} | {}.</p>".format(*rows[1][1:], *rows[2][1:]),
    ],
)
def test_figures_that_were_not_understood_are_not_missing(layout):
    assert set(not_correct(marked(report(layout(results())))).values()) <= {"review"}


def test_an_unknown_name_is_not_a_missing_answer():
    rows = results()
    rows[1][0] = "Set 1"
    assert set(not_correct(marked(report(table(rows)))).values()) == {"review"}


def test_report_and_file_disagree():
    found = marked(report(), **{"accuracy.csv": "dataset,original\ntowns,12.3%\n"})
    assert not_correct(found) == {"towns.accuracy_original": "review"}
    assert "answers_differ" in codes(found["towns.accuracy_original"])


def picture_of(data):
    pypdfium2.PdfDocument(data)[0].render(2).to_pil().save(png := io.BytesIO(), "PNG")
    return (
        f'<img width=400 src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'
    )


def screenshot():
    rows = results()
    rows[2][1] = "12.3%"
    css = "@page { size: 9cm 3cm; margin: 0 } td { border: 1px solid; font-family: sans-serif }"
    return report(picture_of(pdf(table(rows), f"{css} table {{ border-collapse: collapse }}")))


def test_a_screenshot_earns_marks_but_loses_none():
    require(shutil.which("tesseract"), "Tesseract")
    assert not_correct(marked(screenshot())) == {"cells.accuracy_original": "review"}


def test_a_screenshot_without_tesseract_goes_to_review(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    left = not_correct(marked(screenshot()))
    assert [left[f"{dataset}.accuracy_original"] for dataset in DATASETS] == ["review"] * 2
    assert set(left.values()) == {"review"}


def test_a_scan_earns_marks_but_loses_none():
    require(shutil.which("tesseract"), "Tesseract")
    body = f"<h2>Accuracy with all fields</h2>{table(results())}"
    body += f"<h2>Towns</h2><p>{discussion('towns', 30)}"
    page = pypdfium2.PdfDocument(pdf(body))[0].render(2.5, grayscale=True).to_pil()
    page.save(scan := io.BytesIO(), "PDF", resolution=180)
    found = verdicts(marked(scan.getvalue()), "accuracy", "word_count")
    assert {found[f"{dataset}.accuracy_original"] for dataset in DATASETS} == {"correct"}
    assert set(found.values()) == {"correct", "review"}


def with_towns(section):
    return marked(report(sections=[section, f"<h2>Cells</h2><p>{discussion('cells')}</p>"]))


@pytest.mark.parametrize(
    ("words", "mistakes"), [(89, ("too_short",)), (90, ()), (220, ()), (221, ("too_long",))]
)
def test_word_count_has_a_margin_and_skips_headings_and_captions(words, mistakes):
    section = "<h2>Towns</h2><p>Figure 1: Ten histograms</p><h2>Discussion</h2>"
    section += f"<p>{discussion('towns', words)}</p>"
    finding = with_towns(section)["towns.discussion_length"]
    assert (finding.mistakes, finding.notes[0].facts["words"]) == (mistakes, words)


def test_a_discussion_that_goes_on_under_another_heading_is_not_too_short():
    half = discussion("towns", 60)
    found = with_towns(f"<h2>Towns</h2><p>{half}</p><h2>Results</h2><p>{half}</p>")
    assert found["towns.discussion_length"].verdict == "review"


def test_a_comparison_with_another_dataset_does_not_begin_its_section():
    sections = [
        f"{picture_of(pdf('<hr>', '@page { size: 9cm 3cm }'))}<p>Figure 1: {own}</p>"
        f"<p>{discussion(own, 60)}</p><p>{other.title()} was different. {discussion(own, 60)}</p>"
        for own, other in (DATASETS, DATASETS[::-1])
    ]
    assert not_correct(marked(report(sections=sections))) == {}


def test_prose_goes_to_a_person_with_its_passage():
    found = marked(report())
    assert set(verdicts(found, "prose").values()) == {"review"}
    assert found["cells.discussion"].given[0].text == discussion("cells")
    assert found["cells.discussion"].where[0].page == 3
    assert (
        found["report.reduced_comment"].given[0].text == "Less is known about each row this time."
    )


def test_a_discussion_is_missing_only_if_nothing_could_be_it():
    assert with_towns("<h2>Towns</h2>")["towns.discussion"].verdict == "missing"
    unnamed = with_towns(f"<h2>First data</h2><p>{discussion('towns')}</p>")
    assert unnamed["towns.discussion_length"].verdict == "review"
    unheaded = marked(
        report(sections=[f"<h2>Towns</h2><p>{discussion('towns')}", discussion("cells")])
    )
    assert set(verdicts(unheaded, "word_count").values()) == {"review"}


def test_the_stated_choice_is_checked_against_the_table():
    data = coursework().reference("towns.twoclass")
    section = "<h2>Towns</h2><p>I chose fields 2 and 4.</p>"
    files = {"towns_reduced.csv": data.keep_fields([2, 4]).frame.to_csv(index=False)}
    found = marked(report(sections=[section]), **files)
    assert found["towns.reduced"].mistakes == ("fields_off_by_one",)
    disagreement, chosen = found["towns.fields"].notes
    assert disagreement.facts["kept"] == [3, 5]
    assert chosen.facts["fields"] == [2, 4] and len(chosen.expected["ranks"]) == 2


def test_a_misread_choice_costs_no_marks():
    real = coursework().reference("towns.fields")
    other = [number for number in range(1, 6) if number not in real][:2]
    text = "Fields {} and {} have the best colours. Fields {} and {} tell the classes apart."
    found = with_towns(f"<h2>Towns</h2><p>{text.format(*other, *real)}</p>")
    for version in ("original", "normalised"):
        finding = found[f"towns.reduced_accuracy_{version}"]
        assert (finding.verdict, finding.notes[0].code) == ("review", "fits_another_choice")


def test_counting_from_zero_is_not_guessed_at():
    found = with_towns("<h2>Towns</h2><p>Field 0 is flat. I chose fields 1 and 2.</p>")
    assert (
        found["towns.fields"].verdict
        == found["towns.reduced_accuracy_original"].verdict
        == "review"
    )


COVER = f"<h1>Coursework</h1><p>Student A</p>{BREAK}"
EXTRA = f"{BREAK}<h2>Appendix</h2>"


@pytest.mark.parametrize(
    ("layout", "verdict", "said"),
    [
        ({"after": EXTRA * 2}, "correct", ["counted"]),
        ({"after": EXTRA * 3}, "wrong", ["too_many_pages"]),
        ({"after": EXTRA * 2, "before": COVER}, "correct", ["counted"]),
        ({"after": EXTRA * 3, "before": COVER}, "wrong", ["too_many_pages"]),
        (
            {"after": EXTRA * 2, "before": f"<p>{'This is all my own work. ' * 15}</p>{BREAK}"},
            "review",
            ["too_many_pages", "cover_unclear"],
        ),
        ({"css": "@page { size: letter }"}, "correct", ["counted", "other_paper"]),
        ({"css": "@page { size: A3 }"}, "wrong", ["counted", "wrong_paper"]),
        (
            {"first": "<h3>All fields</h3>{}", "second": ""},
            "correct",
            ["counted", "section_missing"],
        ),
    ],
)
def test_page_rules(layout, verdict, said):
    layout = {part: text.replace("{}", table(results())) for part, text in layout.items()}
    finding = marked(report(**layout))["report.pages"]
    assert (finding.verdict, codes(finding)) == (verdict, said)


def test_a_marker_can_give_the_counts():
    fixes = {
        "report.pages": Correction(typed="7"),
        "towns.discussion_length": Correction(typed="50"),
    }
    found = mark(coursework(), {"work.pdf": report()}, **fixes)
    assert [found[id].mistakes for id in fixes] == [("too_many_pages",), ("too_short",)]


def test_an_unrelated_document_earns_nothing():
    numbers = table(
        [["Year", "Before", "After"], ["Rain", "84.6", "70.1"], ["Sun", "12.5", "91.2"]]
    )
    found = marked(
        pdf(f"<h1>Towns of the north</h1><p>{discussion('towns')}</p>{BREAK}<h1>Weather</h1>")
    )
    assert not any(finding.marks for finding in found.values())
    assert not any(finding.marks for finding in marked(pdf(numbers)).values())


def encrypted():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(report()))
    writer.encrypt("secret")
    writer.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("r.pdf", encrypted, "encrypted"),
        ("r.pdf", lambda: report()[:-2000], "cut short"),
        ("r.pdf", lambda: b"", "empty"),
        ("r.pdf", lambda: pdf(""), "nothing in it"),
        ("r.pdf", word_report, "not a PDF"),
        ("r.pdf", lambda: b"%PDF-1.4 junk %%EOF", "damaged"),
        ("r.docx", report, "not a whole Word"),
        ("r.docx", lambda: word_report()[:-500], "not a whole Word"),
        ("r.odt", lambda: b"PK", "PDF or .docx"),
    ],
)
def test_an_unreadable_report_goes_to_review_and_files_are_still_marked(name, make, cause):
    prepared = coursework().reference("towns.prepared").frame.to_csv(index=False)
    found = mark(coursework(), {name: make(), "towns_prepared.csv": prepared})
    assert found["towns.prepared"].verdict == "correct"
    assert set(verdicts(found, "accuracy", "prose", "word_count", "page_limit").values()) == {
        "review"
    }
    assert cause in found["report.pages"].notes[0].facts["cause"]


def test_the_report_is_told_from_other_documents():
    brief = pdf(
        "<h1>Coursework</h1><p>Measure the accuracy on Towns and on Cells, and discuss it.</p>"
    )
    others = {
        "cw1.pdf": brief,
        "chart.pdf": pdf(picture_of(brief)),
        "work.docx": word_report(same_ending),
    }
    found = marked(report(), **others)
    assert codes(found["report.pages"]) == ["counted"], found["report.pages"]
    assert not_correct(found) == {}
    assert found["report.pages"].where[0].file == "work.pdf"


def same_ending(document):
    document.paragraphs[-1].text = "Less is known about each row this time."


def test_two_drafts_go_to_review():
    rows = results()
    rows[1][1] = "12.3%"
    found = marked(report(), **{"work2.pdf": report(table(rows))})
    assert set(verdicts(found, "accuracy", "page_limit").values()) == {"review"}
