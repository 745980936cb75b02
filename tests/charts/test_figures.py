"""Histograms handed in as figures."""

import io
import shutil
from itertools import product

import docx
import numpy as np
import pytest
from docx.shared import Cm
from matplotlib.figure import Figure
from PIL import Image

from grader.model.handin import File
from grader.readers.tables.sheets import read_sheets
from grader.render.exhibits import to_html
from grader.render.pdf import html_to_pdf
from grader.steps.shapes.histograms.tables import read_histograms
from support import require
from support.assignments import mark


def grid(histograms, suffix="png", title="Field {}, class {}", log=False, dpi=80):
    figure = Figure(figsize=(7, 4))
    figure.subplots_adjust(0.08, 0.08, 0.98, 0.9, wspace=0.4, hspace=0.6)
    fields = sorted({field for field, _ in histograms})
    for (field, label), (counts, edges) in histograms.items():
        axes = figure.add_subplot(2, 3, 3 * label + fields.index(field) + 1)
        axes.bar(edges[:-1], counts, np.diff(edges), align="edge", log=log)
        axes.set_title(title(field, label) if callable(title) else title.format(field, label))
        axes.minorticks_off()
    figure.savefig(out := io.BytesIO(), format=suffix, dpi=dpi)
    return out.getvalue()


def finding(evaluator, files, dataset="towns"):
    return mark(evaluator, files)[f"{dataset}.histograms"]


def verdict(evaluator, picture, name="towns.png"):
    found = finding(evaluator, {name: picture})
    return found.verdict, *found.mistakes


def invented(histograms):
    rng = np.random.default_rng(0)
    return {key: (rng.dirichlet([3] * 5), edges) for key, (_, edges) in histograms.items()}


@pytest.mark.parametrize(("shared", "span"), [(True, "both classes"), (False, "each class")])
def test_each_range_is_credited_and_recorded(evaluator, counted, shared, span):
    found = finding(evaluator, {"plots/towns.png": grid(counted(shared=shared))})
    assert (found.verdict, found.conventions["range"]) == ("correct", span)


def test_a_range_that_the_instructor_refuses_is_wrong(narrowed, counted):
    assert verdict(narrowed, grid(counted(shared=False))) == ("wrong", "convention_not_accepted")


@pytest.mark.parametrize(
    ("way", "mistake"),
    [
        ({"bins": 10}, "wrong_bin_count"),
        ({"bins": 4}, "wrong_bin_count"),
        ({"fields": (2, 3, 4)}, "wrong_fields"),
        ({"fields": (1, 5, 7)}, "wrong_fields"),
    ],
)
def test_mistakes_are_named(evaluator, counted, way, mistake):
    assert verdict(evaluator, grid(counted(**way))) == ("wrong", mistake)


def test_invented_bars_are_wrong_and_shown_beside_the_right_ones(evaluator, counted):
    bars = invented(counted())
    found = finding(evaluator, {"towns.png": grid(bars)})
    assert (found.verdict, found.mistakes) == ("wrong", ())
    theirs, ours = (charts[0].panels[0].series[0].y for charts in (found.given, found.expected))
    assert theirs == pytest.approx(100 * bars[1, 0][0], abs=1.5)
    assert ours == tuple(counted()[1, 0][0])


def test_a_missing_plot_is_wrong_but_an_empty_one_goes_to_review(evaluator, counted):
    histograms = counted()
    counts, edges = histograms.pop((2, 1))
    assert verdict(evaluator, grid(histograms)) == ("wrong",)
    assert verdict(evaluator, grid(histograms | {(2, 1): (0 * counts, edges)})) == ("review",)


def test_what_cannot_be_judged_goes_to_review(evaluator, counted):
    right = counted()
    cumulative = {key: (counts.cumsum(), edges) for key, (counts, edges) in right.items()}
    one_invented = right | {(1, 0): invented(right)[1, 0]}
    for picture in (grid(right, log=True), grid(cumulative), grid(one_invented), b"damaged"):
        assert verdict(evaluator, picture) == ("review",)
    assert verdict(evaluator, grid(right, dpi=16)) == ("review",)
    assert verdict(evaluator, b"<svg/>", "towns.svg") == ("review",)


def test_titles_that_are_text_are_checked(evaluator, counted):
    def titled(title):
        return verdict(evaluator, grid(counted(), "pdf", title), "towns.pdf")

    assert titled(lambda field, label: f"Feature {field - 1}, class {label}") == ("correct",)
    assert titled(lambda field, label: f"Class {1 - label}") == ("wrong", "classes_swapped")
    assert titled(lambda field, label: f"Field {4 - field}, class {label}") == ("review",)


def test_titles_in_a_picture_can_raise_a_doubt_but_not_cost_the_mark(evaluator, counted):
    require(shutil.which("tesseract"), "Tesseract")
    last_first = {(field, 1 - label): bars for (field, label), bars in counted().items()}
    honest = grid(last_first, title=lambda field, label: f"Field {field}, class {1 - label}")
    assert verdict(evaluator, honest) == ("correct",)
    assert verdict(evaluator, grid(last_first)) == ("review",)


def test_swapped_labels_are_charged_once(evaluator, counted, data):
    table = data["towns"].assign(target=1 - data["towns"].target).to_csv(index=False)
    picture = grid(counted(), "pdf", lambda field, label: f"Class {1 - label}")
    files = {"towns_twoclass.csv": table, "towns.pdf": picture}
    assert finding(evaluator, files).verdict == "follow_through"


def test_a_picture_may_have_the_swapped_labels_of_the_students_table(evaluator, counted, data):
    require(shutil.which("tesseract"), "Tesseract")
    table = data["towns"].assign(target=1 - data["towns"].target).to_csv(index=False)
    picture = grid({(field, 1 - label): bars for (field, label), bars in counted().items()})
    found = finding(evaluator, {"towns_twoclass.csv": table, "towns.png": picture})
    assert found.marks == found.out_of


def test_shapes_tell_whose_an_unnamed_figure_is(evaluator, counted):
    towns, cells = grid(counted()), grid(counted("cells"))
    found = mark(evaluator, {"Figure_1.png": cells, "Figure_2.png": towns})
    assert found["towns.histograms"].verdict == found["cells.histograms"].verdict == "correct"
    assert found["towns.histograms"].where[0].file == "Figure_2.png"
    assert finding(evaluator, {"towns.png": cells, "cells.png": towns}).verdict == "review"
    assert finding(evaluator, {"cells.png": cells}).verdict == "missing"


def test_the_right_shapes_among_many_others_earn_nothing(evaluator, counted):
    other = grid(invented(counted()))
    files = {f"towns_{n}.png": other for n in range(3)} | {"towns.png": grid(counted())}
    assert finding(evaluator, files).verdict == "review"


def test_a_report_is_searched_by_section(evaluator, counted):
    document = docx.Document()
    for name, bins in (("Towns", 5), ("Cells", 10)):
        document.add_heading(name)
        document.add_picture(io.BytesIO(grid(counted(name.lower(), bins))), width=Cm(14))
        document.add_paragraph("The classes differ most in the second field.")
    document.save(report := io.BytesIO())
    found = mark(evaluator, {"report.docx": report.getvalue()})
    assert found["towns.histograms"].verdict == "correct"
    assert found["cells.histograms"].mistakes == ("wrong_bin_count",)


def test_a_figure_contradicts_a_table_only_if_it_was_measured(evaluator, counted):
    rows = [",".join(map(str, (*key, *counts))) for key, (counts, _) in counted().items()]
    table = {"towns_histograms.csv": "\n".join(["field,class,b1,b2,b3,b4,b5", *rows])}
    unclear, wrong = grid(counted(), log=True), grid(counted(bins=10))
    assert finding(evaluator, table | {"towns.png": unclear}).verdict == "correct"
    assert finding(evaluator, table | {"towns.png": wrong}).verdict == "review"


def test_a_table_drawn_for_the_student_is_credited_as_a_figure(evaluator):
    item = evaluator.assignment.item("towns.histograms")
    table = item.step.write(item, value := evaluator.reference(item.id)).to_csv(index=False)
    (sheet,) = read_sheets(File("histograms.csv", table.encode()))
    (chart,) = item.step.show(item, read_histograms(sheet, 5))
    assert verdict(evaluator, html_to_pdf(str(to_html(chart))), "towns.pdf") == ("correct",)
    assert item.step.blank(item, value).to_csv(index=False).splitlines()[1] == "1,0,,,,,"


def test_a_sheet_of_small_blocks_earns_nothing(evaluator):
    """Like large letters, they stand on baselines and are too coarse to contradict any shape."""
    rng = np.random.default_rng(0)
    sheet = np.full((400, 900), 255, np.uint8)
    for base, left in product(range(60, 400, 100), range(20, 880, 220)):
        sheet[base : base + 3, left : left + 150] = 130
        for at, height in enumerate(rng.integers(0, 32, 5)):
            sheet[base - height : base, left + 20 * at : left + 20 * at + 20] = 0
    Image.fromarray(sheet).save(out := io.BytesIO(), "png")
    found = mark(evaluator, {f"{n}.png": out.getvalue() for n in range(2)})
    assert {found[f"{name}.histograms"].verdict for name in ("towns", "cells")} == {"review"}
