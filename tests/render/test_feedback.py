import base64
import io
import math
import re
from xml.etree import ElementTree

import pypdf
import pytest
from PIL import Image

from grader.model.errors import GraderError
from grader.model.exhibits import Chart, Grid, Panel, Passage, Series
from grader.model.findings import Finding, Location, Note, Result, Verdict
from grader.render import pdf
from grader.render.charts import draw
from grader.render.exhibits import to_html
from grader.render.feedback import feedback_html, write_feedback
from grader.render.output import write_atomically
from grader.render.pages import environment, render
from grader.render.terminal import terminal_summary
from grader.render.wording import Wording
from support.small import small_coursework


@pytest.fixture
def assignment():
    return small_coursework().assignment


def row_wise(item="towns.normalised", file="n.csv", **facts):
    notes, where = (Note("row_wise", facts),), (Location(file),)
    return Finding(item, "normalise", Verdict.WRONG, 0, 2, ("row_wise",), notes=notes, where=where)


def test_the_pdf_gives_the_mark_the_fix_the_penalty_and_the_files(assignment, tmp_path):
    right = Finding(
        "towns.prepared", "prepare", Verdict.CORRECT, 1, 1, where=(Location("first.csv"),)
    )
    result = Result("a.b", (right, row_wise()), unused=("spare.py",))
    write_feedback(
        assignment, result, None, tmp_path / "a.b", pdf=True, penalty=0.25, remark="A day late."
    )
    text = " ".join(pypdf.PdfReader(tmp_path / "a.b.pdf").pages[0].extract_text().split())
    (explanation,) = Wording(assignment).explain(row_wise())
    for part in ("0.75 out of 3", "A day late.", explanation.fix, "Not used: spare.py"):
        assert part in text
    assert "first.csv → towns: Prepared data" in text


def test_one_mistake_in_several_items_is_explained_once(assignment):
    result = Result("s01", (row_wise(), row_wise("cells.normalised")))
    wording = Wording(assignment)
    assert feedback_html(result, wording).count(wording.explain(row_wise())[0].what) == 1


def test_a_single_figure_is_only_consistent_with_a_mistake(assignment):
    assert "consistent with" in Wording(assignment).message(row_wise(single=True))


def test_students_text_stays_text(assignment):
    name = "<img src=x>\x1b[2J\x9b\u202e\udc80.csv"
    result = Result(name, (row_wise(file=name),), unused=(name,))
    html = feedback_html(result, Wording(assignment))
    assert "<img" not in html
    unstyled = re.sub(r"\x1b\[\d+m", "", terminal_summary(result, Wording(assignment)))
    for text in (html, unstyled):
        assert not set(text) & set("\x1b\x9b\u202e\udc80")


def test_without_pango_the_html_is_written_with_advice(assignment, tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "_fonts", lambda: None)
    with pytest.raises(GraderError, match="apt install libpango"):
        write_feedback(assignment, Result("s01", ()), None, tmp_path / "s01", pdf=True)
    assert [path.name for path in tmp_path.iterdir()] == ["s01.html"]


def test_a_pdf_takes_in_no_files(tmp_path):
    Image.new("RGB", (4, 4)).save(picture := tmp_path / "local.png")
    inline = "data:image/png;base64," + base64.b64encode(picture.read_bytes()).decode()
    for url, images in ((picture.as_uri(), 0), (inline, 1)):
        made = pypdf.PdfReader(io.BytesIO(pdf.html_to_pdf(f'<img src="{url}">')))
        assert len(made.pages[0].images) == images


def test_an_assignment_overrides_templates_and_wording(assignment):
    write_atomically(assignment.folder / "templates/feedback.html", "Dear {{ student }}")
    write_atomically(assignment.folder / "wording.toml", '[normalise.row_wise]\nfix = "Go down."')
    wording = Wording(assignment)
    assert feedback_html(Result("<b>", ()), wording) == "Dear &lt;b&gt;"
    assert wording.message(row_wise()).endswith(". Go down.")


@pytest.mark.parametrize("text", ['[a.b]\nwhat = "{{ x"', "what = 'x'", "[a", "[a.b]\nfix = 1"])
def test_a_bad_wording_file_is_named(assignment, text):
    write_atomically(assignment.folder / "wording.toml", text)
    with pytest.raises(GraderError, match=r"wording\.toml"):
        Wording(assignment)


@pytest.mark.parametrize(
    "call",
    [
        "a.folder.joinpath('made').touch()",
        "a.tables.towns.fields.to_csv(a.folder ~ '/made')",
        "a.items[0].step.parse_file('made')",
        "a.__class__.__name__",
    ],
)
def test_templates_cannot_reach_outside(assignment, call):
    write_atomically(assignment.folder / "templates/page.html", f"{{{{ {call} }}}}")
    with pytest.raises(GraderError, match=r"safe"):
        render(assignment, "page.html", a=assignment)
    assert not (assignment.folder / "made").exists()


def test_templates_can_still_format():
    assert environment().from_string('{{ "{:,}".format(1234).upper() }}').render() == "1,234"


def test_bars_are_in_proportion():
    bins = Series("bins", (10.0, 0.0, 40.0, 25.0), (0, 1, 2, 3, 4))
    drawing = ElementTree.fromstring(draw(Chart((Panel("", (bins,)),)), 300))
    heights = [float(bar.get("height")) for bar in drawing.findall("{*}rect")]
    assert [40 * height / max(heights) for height in heights] == pytest.approx([10, 40, 25], 1e-3)


@pytest.mark.parametrize("mark", ["bins", "bars", "points", "line", "box"])
@pytest.mark.parametrize(
    "values", [(), (0.0,) * 6, (1e9,) * 6, (-3.0, -1e-9, 0.0, 2.0, 1e12, math.nan), (math.inf,) * 6]
)
def test_any_values_can_be_drawn(mark, values):
    series = Series(mark, values, values if mark in ("bins", "points") else (), "<a&b>")
    drawing = draw(Chart((Panel("<t>", (series, series), "x", "y"),)), 240)
    assert "<t>" in [text.text for text in ElementTree.fromstring(drawing).findall("{*}text")]
    assert not re.search(r"\b(nan|inf)\b", drawing)


def test_grids_and_passages_are_escaped():
    for exhibit in (Grid(("<i>",), (("<i>",),), "<i>"), Passage("<i>"), Passage("<i>", True)):
        assert "<i>" not in to_html(exhibit)


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(OSError, match="taken"):
        write_atomically(tmp_path / "taken", "new")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
