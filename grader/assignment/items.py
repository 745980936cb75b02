"""Expand an assignment's steps into items: one for each step, dataset and version."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from grader.assignment.complaints import Invalid, keys_of, require_choice, suggestion, validated
from grader.assignment.spec import DatasetSpec, Spec
from grader.steps.base import ENGINE_MISTAKES, Dataset, Item, Step
from grader.steps.registry import kind_names, load_kind


def expand(spec: Spec, datasets: Mapping[str, Dataset], folder: Path) -> tuple[Item, ...]:
    """`folder` is where the assignment's own kinds are."""
    step_ids = [str(values.get("id", "")) for values in spec.steps]
    _check_overrides(spec, step_ids)
    items: dict[str, Item] = {}
    for number, values in enumerate(spec.steps, 1):
        key = f"steps.{values.get('id', number)}"
        if "kind" not in values:
            raise Invalid(f"{key}.kind", None, "this key is required. `grader steps` lists kinds.")
        require_choice(f"{key}.kind", values["kind"], kind_names(folder), "kind")
        if step_ids.count(str(values.get("id", number))) > 1 or values.get("id") == "data":
            raise Invalid(f"{key}.id", values["id"], "this id is taken. Choose another.")
        kind = load_kind(values["kind"], folder)
        for dataset in _targets(kind, values, key, datasets):
            extra = (spec.datasets[dataset.id].model_extra or {}) if dataset else {}
            step = _step(kind, values, extra.get(values.get("id", ""), {}), key, dataset)
            for item in _versions(step, dataset, key, items):
                if items.setdefault(item.id, item) is not item:
                    raise Invalid(f"{key}.id", step.id, f"another step already gives {item.id}.")
    _check_report(spec, step_ids, items)
    return tuple(items.values())


def _targets(
    kind: type[Step[Any, Any]], values: Mapping[str, Any], key: str, datasets: Mapping[str, Dataset]
) -> list[Dataset | None]:
    if values.get("scope", kind.model_fields["scope"].default) == "report":
        return [None]
    chosen = values.get("datasets", list(datasets))
    if not isinstance(chosen, list):
        raise Invalid(f"{key}.datasets", chosen, "it should be a list.")
    for name in chosen:
        require_choice(f"{key}.datasets", name, datasets, "dataset")
    return [dataset for name, dataset in datasets.items() if name in chosen]


def _step(
    kind: type[Step[Any, Any]],
    values: Mapping[str, Any],
    override: Mapping[str, Any],
    key: str,
    dataset: Dataset | None,
) -> Step[Any, Any]:
    def place(name: str) -> str:
        own = dataset is not None and (name in override or (not name and override))
        return f"datasets.{dataset.id}.{values['id']}." if own and dataset else f"{key}."

    step = validated(kind, {**values, **override}, place)
    conventions = {**kind.conventions, **kind.presentations}
    for name, choices in step.accept.items():
        require_choice(f"{place('accept')}accept", name, conventions, "convention")
        if not choices:
            raise Invalid(f"{place('accept')}accept.{name}", choices, "accept at least one.")
        for choice in choices:
            require_choice(f"{place('accept')}accept.{name}", choice, conventions[name], "choice")
    codes = dict.fromkeys([*(m.code for m in (*kind.mistakes, *step.slips())), *kind.flaws])
    for code in step.part_marks:
        known = [*codes, *ENGINE_MISTAKES]
        require_choice(f"{place('part_marks')}part_marks", code, known, "mistake")
    return step


def _versions(
    step: Step[Any, Any], dataset: Dataset | None, key: str, earlier: Mapping[str, Item]
) -> Iterator[Item]:
    prefix = dataset.id if dataset else "report"
    for version, written in (step.versions or {"": step.inputs}).items():
        at = f"{key}.versions.{version}" if version else f"{key}.from"
        names = [written] if isinstance(written, str) else written
        if not step.takes and "inputs" not in step.model_fields_set:
            names = []
        if len(names) != len(step.takes):
            wanted = ", ".join(step.takes) or "nothing"
            raise Invalid(at, written, f"a {step.kind} step is made from: {wanted}.")
        known = [id.partition(".")[2] for id in earlier if id.startswith(f"{prefix}.")]
        for name in names:
            require_choice(at, name, [*known, "data"] if dataset else known, "earlier step")
        id = f"{prefix}.{step.id}" + (f"_{version}" if version else "")
        yield Item(id, step, dataset, tuple(f"{prefix}.{name}" for name in names), version)


def _check_overrides(spec: Spec, step_ids: list[str]) -> None:
    for name, dataset in spec.datasets.items():
        for key, value in (dataset.model_extra or {}).items():
            if key not in step_ids:
                hint = suggestion(key, [*keys_of(DatasetSpec), *step_ids])
                raise Invalid(
                    f"datasets.{name}.{key}", value, f"there is no such key or step. {hint}"
                )
            if not isinstance(value, dict) or {"id", "kind"} & set(value):
                raise Invalid(f"datasets.{name}.{key}", value, "give a table of its parameters.")


def _check_report(spec: Spec, step_ids: list[str], items: Mapping[str, Item]) -> None:
    for number, section in enumerate(spec.report.sections, 1):
        for shown in section.shows:
            require_choice(f"report.sections.{number}.shows", shown, step_ids, "step")
    for item_id in spec.report.paragraphs:
        require_choice("report.paragraphs", item_id, items, "item")
