"""The examples in docs/authoring.md work as they are printed."""

import re

from grader.assignment.loading import load
from grader.engine.evaluator import Evaluator
from support import ROOT
from support.assignments import plant_everything

TEXT = (ROOT / "docs/authoring.md").read_text()
ASSIGNMENT, _, WORDING = re.findall(r"```toml\n(.*?)```", TEXT, re.DOTALL)
(KIND,) = re.findall(r"```python\n(.*?)```", TEXT, re.DOTALL)


def test_an_instructors_own_kind_is_marked_like_any_other(tmp_path):
    (tmp_path / "kinds").mkdir()
    (tmp_path / "kinds/clip.py").write_text(KIND)
    (tmp_path / "wording.toml").write_text(WORDING)
    toml = ASSIGNMENT.replace("steps = [", 'steps = [{ id = "clipped", kind = "clip" },')
    (tmp_path / "assignment.toml").write_text(toml)
    assert plant_everything(Evaluator(load(tmp_path)), "clip") == {("clip", "only_upper_end")}
