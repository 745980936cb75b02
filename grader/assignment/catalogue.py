"""Every key of `assignment.toml` and every step kind, described from the code that defines it."""

import inspect
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from grader.assignment.spec import DatasetSpec, ReportSpec, Section, Spec, Variant
from grader.model.deadline import Deadline
from grader.steps.base import Step
from grader.steps.registry import kind_names, load_kind

Kind = type[Step[Any, Any]]

_TABLES: Mapping[str, type[BaseModel]] = {
    "Top level": Spec,
    "`[datasets.<id>]`": DatasetSpec,
    "`[datasets.<id>.variant]`": Variant,
    "`[report]`": ReportSpec,
    "`[[report.sections]]`": Section,
    "`[deadline]`": Deadline,
    "Every step": Step,
}
_TYPES = {
    "string": "text",
    "integer": "whole number",
    "boolean": "true or false",
    "object": "table",
}


def all_kinds(folder: Path | None = None) -> dict[str, Kind]:
    return {name: load_kind(name, folder) for name in kind_names(folder)}


def summary(kind: Kind) -> str:
    return inspect.cleandoc(kind.__doc__ or "").partition("\n")[0]


def kind_as_markdown(name: str, kind: Kind) -> str:
    lines = [f"### `{name}`", "", inspect.cleandoc(kind.__doc__ or ""), ""]
    if kind.takes != Step.takes:
        lines += [f"Made from: {'; '.join(kind.takes) or 'nothing'}.", ""]
    lines += _keys(kind, without=Step)
    for convention, choices in {**kind.conventions, **kind.presentations}.items():
        lines.append(f"- `accept.{convention}`: {', '.join(map(json.dumps, choices))}")
    if codes := dict.fromkeys([*(mistake.code for mistake in kind.mistakes), *kind.flaws]):
        lines.append(f"- Mistakes: {', '.join(f'`{code}`' for code in codes)}")
    return "\n".join(lines).rstrip() + "\n"


def reference_as_markdown() -> str:
    parts = [
        "# Assignment reference\n\nWritten by `grader steps --markdown`. "
        "[Authoring](authoring.md) shows how the parts fit together.\n"
    ]
    parts += ["\n".join([f"## {title}", "", *_keys(model)]) for title, model in _TABLES.items()]
    parts += ["## Step kinds\n", *(kind_as_markdown(*pair) for pair in all_kinds().items())]
    return "\n".join(parts)


def json_schema(folder: Path | None = None) -> dict[str, Any]:
    kinds = all_kinds(folder)
    models = [(model, "validation") for model in (Spec, *kinds.values())]
    references, schema = models_json_schema(models)  # type: ignore[arg-type]
    definitions = schema["$defs"]

    def take(model: type[BaseModel]) -> dict[str, Any]:
        return dict(definitions.pop(references[model, "validation"]["$ref"].rpartition("/")[2]))

    common = Step.model_json_schema()["properties"]
    by_kind = []
    for name, kind in kinds.items():
        own = take(kind)
        # Nothing is required of a step itself, since a dataset may supply any parameter.
        keys = {key: True if key in common else value for key, value in own["properties"].items()}
        rules = {"description": summary(kind), "properties": keys, "additionalProperties": False}
        by_kind.append({"if": {"properties": {"kind": {"const": name}}}, "then": rules})
    root = take(Spec)
    common["kind"] |= {"examples": list(kinds)}
    step = {"type": "object", "required": ["id", "kind"], "properties": common, "allOf": by_kind}
    root["properties"]["steps"]["items"] = step
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": definitions}


def _keys(model: type[BaseModel], without: type[BaseModel] | None = None) -> list[str]:
    schema = model.model_json_schema()
    rows = []
    for name, field in model.model_fields.items():
        if without and name in without.model_fields:
            continue
        key = field.alias or name
        about = schema["properties"][key]
        default = "required" if field.is_required() else ""
        if about.get("default") not in (None, "", [], {}) and not isinstance(
            about["default"], dict
        ):
            default = f"`{json.dumps(about['default'])}`"
        value = " or ".join(dict.fromkeys(_types(about, schema.get("$defs", {}))))
        meaning = " ".join((field.description or "").split())
        rows.append(f"| `{key}` | {value} | {default} | {meaning} |")
    return (
        ["| Key | Value | Default | Meaning |", "| --- | --- | --- | --- |", *rows, ""]
        if rows
        else []
    )


def _types(schema: Mapping[str, Any], definitions: Mapping[str, Any]) -> Iterator[str]:
    if "$ref" in schema:
        yield from _types(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    elif "anyOf" in schema:
        for option in schema["anyOf"]:
            yield from _types(option, definitions)
    elif "enum" in schema or "const" in schema:
        yield ", ".join(f"`{json.dumps(one)}`" for one in schema.get("enum") or [schema["const"]])
    elif schema.get("type") == "array":
        inner = " or ".join(_types(schema.get("items", {}), definitions))
        yield f"list of {inner}" if inner else "list"
    elif schema.get("type", "null") != "null":
        yield schema.get("format") or _TYPES.get(schema["type"], schema["type"])
