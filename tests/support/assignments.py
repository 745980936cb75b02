"""Build assignments and hand-ins for tests."""

import tempfile
from functools import cache
from pathlib import Path

from grader.assignment.examples import start
from grader.assignment.loading import load
from grader.engine.evaluator import Evaluator
from grader.engine.simulation import trials
from grader.model.findings import Hints, Verdict
from grader.model.handin import File, HandIn
from grader.render.wording import Wording
from support import shared

_scratch = tempfile.TemporaryDirectory()


def evaluator_for(toml, **files):
    """An evaluator for an assignment.toml. Each keyword is a frame or text, saved as <name>.csv."""
    folder = Path(tempfile.mkdtemp(dir=_scratch.name))
    (folder / "assignment.toml").write_text(toml)
    for name, table in files.items():
        text = table if isinstance(table, str) else table.to_csv(index=False)
        (folder / f"{name}.csv").write_text(text)
    return Evaluator(load(folder))


@cache
def bundled(name):
    """An evaluator for a bundled assignment, shared by all tests."""
    folder = Path(_scratch.name, name)
    start(folder, name, shared("data/uci") if name.startswith("coursework1") else None)
    return Evaluator(load(folder))


def mark(evaluator, files, **corrections):
    """Findings by item id, for a hand-in given as {path: text or bytes}. Every note is worded."""
    contents = {n: data.encode() if isinstance(data, str) else data for n, data in files.items()}
    hand_in = HandIn("s01", tuple(File(name, data) for name, data in contents.items()))
    result = evaluator.mark(hand_in, corrections)
    _assert_worded(evaluator, result)
    return {finding.id: finding for finding in result.items}


def plant_everything(evaluator, kind=None):
    """The self-test. Every convention must be credited, and a mistake charged once at most.

    Returns the (kind, mistake) pairs that were planted and named. The rest were credited, sent to
    review or given another name, because on this data they equal something else.
    """
    named = set()
    for trial in trials(evaluator, kind):
        _assert_worded(evaluator, trial.result)
        about = f"{trial.items[0].id} done as {trial.way}"
        wrong = [finding for finding in trial.result.items if finding.verdict is Verdict.WRONG]
        assert len(wrong) <= (len(trial.items) if trial.mistake else 0), f"{about}: {wrong}"
        for finding in trial.findings:
            if trial.mistake is None:
                assert finding.verdict is Verdict.CORRECT, f"{about}: {finding}"
            elif finding.verdict is Verdict.WRONG:
                assert finding.mistakes, f"{about} was not named: {finding}"
            if trial.mistake in finding.mistakes:
                named.add((finding.kind, trial.mistake))
    return named


def all_mistakes(evaluator):
    return {
        (i.step.kind, slip.code) for i in evaluator.assignment.marked for slip in i.step.slips()
    }


def _assert_worded(evaluator, result):
    wording = Wording(evaluator.assignment, Hints.EVERYTHING)
    for finding in result.items:
        assert wording.message(finding)
