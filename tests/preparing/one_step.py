"""An assignment of one step, on a frame or on one of Weka's files."""

from support import shared
from support.assignments import evaluator_for, mark


def assignment(data, kind, settings="", later=""):
    """The step is `d.answer`. `data` is a frame, CSV text or the name of an ARFF file."""
    if isinstance(data, str) and data.endswith(".arff"):
        data = shared(f"data/arff/{data}").read_text()
    toml = f"""format = 1
title = "One step"
datasets.d.file = "source.csv"
[[steps]]
id = "answer"
kind = "{kind}"
{settings}
{later}"""
    return evaluator_for(toml, source=data)


def value(data, kind, settings=""):
    return assignment(data, kind, settings).reference("d.answer")


def outcome(evaluator, answer, name="d_answer.csv"):
    """The mistake that was named, or else the verdict."""
    text = answer if isinstance(answer, str) else answer.to_csv(index=False)
    finding = mark(evaluator, {name: text})["d.answer"]
    return finding.mistakes[0] if finding.mistakes else finding.verdict.value
