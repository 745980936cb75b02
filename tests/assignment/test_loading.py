import http.server
import json
import threading
import tomllib
from functools import partial
from importlib.resources import files

import jsonschema
import pytest
from click.testing import CliRunner

from grader.assignment.catalogue import json_schema, reference_as_markdown
from grader.assignment.downloads import checksum
from grader.assignment.examples import SCHEMA, example_names, start
from grader.assignment.fingerprint import fingerprint
from grader.assignment.loading import load
from grader.cli import main
from grader.engine.answer_files import answer_files
from grader.engine.evaluator import Evaluator
from grader.model.errors import GraderError
from grader.model.findings import Verdict
from support import ROOT, shared
from support.assignments import evaluator_for, mark
from support.small import generated

DATA = "a,b,name,y\n1,5,u,p\n2,3,v,q\n4,9,w,p\n3,1,x,q\n"
GOOD = """
title = "t"
steps = [
  { id = "prepared", kind = "prepare", drop = ["name"] },
  { id = "scaled", kind = "normalise", from = "prepared", method = "min-max" },
]
[report]
max_pages = 2
[datasets.d]
file = "d.csv"
"""


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"normalise"', '"normalize"', 'steps.scaled.kind = "normalize".*mean "normalise"'),
        ('"min-max"', '"minmax"', 'steps.scaled.method = "minmax".*mean "min-max"'),
        ("method =", "metod =", 'steps.scaled.metod = "min-max".*mean "method"'),
        ('from = "prepared"', 'from = "prepard"', 'from = "prepard".*mean "prepared"'),
        ("max_pages", "maxpages", 'report.maxpages = 2.*mean "max_pages"'),
        ("max_pages = 2", 'max_pages = "six"', 'report.max_pages = "six".*integer'),
        ("title =", "titel =", 'titel = "t".*mean "title"'),
        (
            '"d.csv"',
            '"d.csv"\nscaled.method = "zscore"',
            'datasets.d.scaled.method = "zscore".*"z-score"',
        ),
        ('"d.csv"', '"d.csv"\nscaleed.marks = 1', 'datasets.d.scaleed.*mean "scaled"'),
        ('"d.csv"', '"d.csv"\nclass = "Y"', 'datasets.d.class = "Y".*mean "y"'),
        ('"min-max"', '"z-score", accept.sd = ["sampel"]', 'accept.sd = "sampel".*mean "sample"'),
        ('"min-max"', '"min-max", part_marks.rowwise = 0.5', 'mean "row_wise"'),
        ('"min-max"', '"min-max", marks = -1', "steps.scaled.marks = -1"),
        ('id = "scaled"', 'id = "prepared"', "id is taken"),
        ('["name"]', "[]", "steps.scaled cannot apply to d: column 'name' holds text: drop it"),
        ('["name"]', '["nme"]', "no field 'nme'"),
        ('title = "t"', 'title = "t"\nformat = 2', "newer grader"),
        ('title = "t"', "title = t", "not valid TOML.*line 2"),
        ('"d.csv"', '"e.csv"', "Put these files in place:\n.*e.csv"),
    ],
)
def test_an_error_names_the_key_the_value_and_the_nearest_choice(old, new, said):
    with pytest.raises(GraderError, match=said):
        evaluator_for(GOOD.replace(old, new), d=DATA)


@pytest.fixture
def served(tmp_path):
    """A folder, and its address on this machine."""
    (folder := tmp_path / "served").mkdir()
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_data_is_downloaded_once_and_checked_whatever_its_line_ends(tmp_path, served):
    folder, address = served
    toml = f'{GOOD}url = "{address}/d.csv"\nsha256 = "{checksum(DATA.encode())}"\n'
    (tmp_path / "assignment.toml").write_text(toml)
    with pytest.raises(GraderError, match=f"d.csv  from {address}/d.csv"):
        load(tmp_path)
    (folder / "d.csv").write_text(DATA.replace("9", "8"))
    with pytest.raises(GraderError, match="not the expected one"):
        load(tmp_path)
    (folder / "d.csv").write_bytes(DATA.replace("\n", "\r\n").encode())
    load(tmp_path)
    (folder / "d.csv").unlink()
    assert len(load(tmp_path).tables["d"].fields) == 4
    (tmp_path / "d.csv").write_text(DATA.replace("9", "8"))
    with pytest.raises(GraderError, match="not the file that the assignment expects"):
        load(tmp_path)


def test_the_fingerprint_follows_what_marks_depend_on(tmp_path):
    def after(name, text):
        (tmp_path / name).write_text(text)
        return fingerprint(tmp_path)

    (tmp_path / "d.csv").write_text(DATA)
    first = after("assignment.toml", GOOD)
    assert after("assignment.toml", GOOD + '[deadline]\ndue = "2027-01-01"') == first
    assert after("notes.txt", "anything") == first
    assert len({first, after("d.csv", DATA + "1,1,z,p\n"), after("wording.toml", "")}) == 3


def test_new_never_replaces_an_edited_assignment(tmp_path):
    start(tmp_path, "starter")
    start(tmp_path, "starter")
    (tmp_path / "assignment.toml").write_text("# mine")
    with pytest.raises(GraderError, match="already exists"):
        start(tmp_path, "starter")
    with pytest.raises(GraderError, match=r"should hold communities\.data, yeast\.data"):
        start(tmp_path / "other", "coursework1", tmp_path)
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize("table", ["generated", "uci/winequality-red.csv", "arff/labor.arff"])
def test_a_drafted_assignment_works(tmp_path, table):
    path = tmp_path / "My data.csv" if table == "generated" else shared(f"data/{table}")
    if table == "generated":
        generated(3).to_csv(path, index=False)
    run = CliRunner().invoke(main, ["new", str(tmp_path / "draft"), "--data", str(path)])
    assert run.exit_code == 0, run.output
    evaluator = Evaluator(load(tmp_path / "draft"))
    findings = mark(evaluator, answer_files(evaluator)).values()
    assert sum(finding.verdict is Verdict.CORRECT for finding in findings) == 12
    assert sum(finding.out_of for finding in findings) == evaluator.assignment.spec.out_of


def test_the_shipped_schema_and_reference_are_current():
    """`docs/regenerate` writes them again."""
    assert json.loads((files("grader_templates") / SCHEMA).read_text()) == json_schema()
    assert (ROOT / "docs/reference.md").read_text() == reference_as_markdown()


@pytest.mark.parametrize("name", example_names())
def test_the_schema_accepts_each_bundled_assignment_and_refuses_a_typo(name):
    text = (files("grader_templates") / "assignments" / name / "assignment.toml").read_text()
    validator = jsonschema.Draft202012Validator(json_schema())
    validator.validate(tomllib.loads(text))
    assert not validator.is_valid(tomllib.loads(text.replace("marks =", "mraks =")))
