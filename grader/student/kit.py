"""The kit: the public part of an assignment, with its brief, data and empty answer tables."""

import shutil
import tempfile
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomlkit

from grader import __version__
from grader.assignment.datasets import column_names
from grader.assignment.loading import Assignment, load
from grader.assignment.source import FILE_NAME, read_values
from grader.engine.answer_files import blank_files
from grader.engine.evaluator import Evaluator
from grader.model.errors import GraderError
from grader.model.findings import Hints, add_marks
from grader.render.brief import write_brief
from grader.render.output import write_atomically
from grader.render.pages import render
from grader.render.pdf import NoPango
from grader.student.own_report import paragraphs_to_fill
from grader.student.report_files import PARAGRAPHS

WORK = "my-work"

_PUBLIC_SETTINGS = ("format", "title", "introduction", "follow_through")
_PUBLIC_ABOUT_DATA = ("title", "aliases", "credit")
_NAMES_STUDENTS = ("extensions", "waived", "handed_in")


def hints_before_marking(assignment: Assignment) -> Hints:
    """Students who can try again get no expected values, unless the instructor says so."""
    return assignment.spec.hints if "hints" in assignment.spec.model_fields_set else Hints.MISTAKES


def write_kit(assignment: Assignment, out: Path) -> None:
    """`out` must be new or empty: a file left from an earlier kit could give a step away."""
    if assignment.has_variants:
        raise GraderError("Each student has their own data: give --student ID or --ids FILE.")
    if out.exists() and any(out.iterdir()):
        raise GraderError(f"{out} is not empty. Remove it, or choose another folder.")
    with tempfile.TemporaryDirectory() as scratch:
        staged = Path(scratch, "kit")
        for name, data in _contents(assignment):
            write_atomically(staged / name, data)
        # The rest is made from the kit itself, so it cannot hold anything that the kit does not.
        public = Evaluator(load(staged, run_code=True))
        for name, text in blank_files(public).items():
            write_atomically(staged / WORK / name, text)
        write_atomically(staged / WORK / PARAGRAPHS, paragraphs_to_fill(public.assignment))
        readme = render(
            None,
            "kit_readme.txt",
            assignment=public.assignment,
            work=WORK,
            code=(staged / "kinds").exists(),
        )
        write_atomically(staged / "README.md", readme)
        lacking = None
        try:
            write_brief(public, staged / "brief.pdf")
        except NoPango as error:
            lacking = error
        shutil.copytree(staged, out, dirs_exist_ok=True)
    if lacking:
        raise lacking


def _contents(assignment: Assignment) -> Iterator[tuple[str, str | bytes]]:
    """Built from the file's values and not its text, so comments stay behind too."""
    values, folder = read_values(assignment.folder), assignment.folder
    hidden = _hidden_steps(assignment)
    public = [item for item in assignment.items if item.step.id not in hidden]
    step_ids = {item.step.id for item in public}
    used = {item.dataset.id for item in public if item.dataset}
    if not used:
        raise GraderError("Every step is hidden, so a kit would have nothing to check.")

    kit = {key: values[key] for key in _PUBLIC_SETTINGS if key in values}
    kit["hints"] = hints_before_marking(assignment).value
    kit["kit"] = {
        "grader": __version__,
        "hidden_marks": add_marks(i.step.marks for i in assignment.marked if i.step.id in hidden),
        **({"student": assignment.student} if assignment.student else {}),
    }
    kit["steps"] = [_public(step, used) for step in values["steps"] if step["id"] in step_ids]
    kit["datasets"] = {}
    for name in filter(used.__contains__, assignment.datasets):
        written = values["datasets"][name]
        source, data = _data(assignment, name)
        yield source["file"], data
        kit["datasets"][name] = {
            **{key: written[key] for key in _PUBLIC_ABOUT_DATA if key in written},
            **source,
            **{key: _public(written[key], used) for key in written if key in step_ids},
        }
    kit["report"] = {k: v for k, v in values.get("report", {}).items() if k != "paragraphs"}
    sections = (
        {**section, "shows": [shown for shown in section["shows"] if shown in step_ids]}
        for section in kit["report"].get("sections", [])
    )
    kit["report"]["sections"] = [section for section in sections if section["shows"]]
    if "deadline" in values:
        kit["deadline"] = {k: v for k, v in values["deadline"].items() if k not in _NAMES_STUDENTS}
    yield FILE_NAME, tomlkit.dumps(kit)

    kinds = {item.step.kind for item in public}
    own = [folder / "kinds" / f"{kind}.py" for kind in kinds]
    # The model's prose is in .txt templates, which stay behind.
    for path in (*own, *folder.glob("templates/*.html"), *folder.glob("templates/*.css")):
        if path.is_file():
            yield path.relative_to(folder).as_posix(), path.read_bytes()
    if (folder / "wording.toml").is_file():
        words = tomllib.loads((folder / "wording.toml").read_text("utf-8-sig"))
        kept = {kind: words[kind] for kind in words if kind in {*kinds, "common", "verdicts"}}
        everything = kit["hints"] == Hints.EVERYTHING
        yield "wording.toml", tomlkit.dumps(kept if everything else _without("expected", kept))


def _hidden_steps(assignment: Assignment) -> set[str]:
    hidden = {item.step.id for item in assignment.items if item.step.hidden}
    for item in assignment.items:
        if item.step.id in hidden and not item.step.hidden:
            raise GraderError(
                f"`{item.step.id}` is hidden for some datasets only: split it in two."
            )
        needs = {
            assignment.item(name).step.id for name in item.inputs if not name.endswith(".data")
        }
        needs |= {getattr(item.step, key, "") for key in ("of", "about")}
        if not item.step.hidden and (behind := needs & hidden):
            raise GraderError(
                f"The public step `{item.step.id}` needs the hidden step `{min(behind)}`. "
                "Hide both, or neither."
            )
    return hidden


def _public(step: Mapping[str, Any], datasets: set[str]) -> dict[str, Any]:
    kept = {key: value for key, value in step.items() if key != "marker_notes"}
    if "datasets" in kept:
        kept["datasets"] = [name for name in kept["datasets"] if name in datasets]
    return kept


def _data(assignment: Assignment, name: str) -> tuple[dict[str, Any], str | bytes]:
    """The keys that say how to read a dataset, and its file: the original where that will do."""
    spec, table = assignment.spec.datasets[name], assignment.tables[name]
    if spec.file and not spec.variant:
        source: dict[str, Any] = {"file": f"data/{Path(spec.file).name}"}
        twins = [
            d
            for d in assignment.spec.datasets.values()
            if Path(d.file or "").name == Path(spec.file).name
        ]
        if len({dataset.file for dataset in twins}) > 1:
            source["file"] = f"data/{name}/{Path(spec.file).name}"
        if spec.columns:
            source["columns"] = column_names(assignment.folder, spec.columns)
        if spec.target is not None:
            source["class"] = spec.target
        return source, (assignment.folder / spec.file).read_bytes()
    target = False if table.labels is None else str(table.labels.name)
    source = {"file": f"data/{name}.csv", "class": target}
    return source, table.frame.to_csv(index=False, lineterminator="\n")


def _without(key: str, table: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _without(key, value) if isinstance(value, dict) else value
        for name, value in table.items()
        if name != key
    }
