"""An assignment of a step or two on one table."""

from pathlib import Path

import pandas as pd

from support.assignments import bundled, evaluator_for, mark

FROM_R = Path(__file__).parent / "from_r"


def table(name):
    return pd.read_csv(bundled("models").assignment.folder / "data" / f"{name}.csv")


def assignment(data, *steps, dataset=""):
    listed = ", ".join(f"{{ {step} }}" for step in steps)
    toml = f'title = "T"\nsteps = [{listed}]\n[datasets.d]\nfile = "d.csv"\n{dataset}'
    return evaluator_for(toml, d=data)


def outcome(evaluator, item, files):
    """The verdict, and the code of its first note. Bare text is saved under the item's name."""
    if isinstance(files, str):
        files = {f"{item.replace('.', '_')}.txt": files}
    finding = mark(evaluator, files)[item]
    return " ".join([finding.verdict.value, *(note.code for note in finding.notes[:1])])
