"""Say what is wrong in an assignment: the key, the value and the nearest valid choice."""

import difflib
import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from grader.model.errors import GraderError

Model = TypeVar("Model", bound=BaseModel)


class Invalid(GraderError):
    def __init__(self, key: str, value: object, problem: str) -> None:
        shown = "" if value is None else f" = {_as_toml(value)}"
        super().__init__(f"assignment.toml: {key}{shown}: {problem}")


def suggestion(value: object, choices: Iterable[object]) -> str:
    names = [str(choice) for choice in choices]
    if not names:
        return "There is nothing to choose here."
    nearest = difflib.get_close_matches(str(value).casefold(), names, n=1, cutoff=0)[0]
    others = f" The choices are: {', '.join(names)}." if 1 < len(names) <= 40 else ""
    return f'Did you mean "{nearest}"?{others}'


def require_choice(key: str, value: object, choices: Iterable[object], what: str) -> None:
    if value not in (known := list(choices)):
        raise Invalid(key, value, f"there is no such {what}. {suggestion(value, known)}")


def validated(
    model: type[Model], values: Mapping[str, Any], place: Callable[[str], str] = lambda key: ""
) -> Model:
    """`place` gives the table that a top-level key was written in, ending with a dot."""
    try:
        return model.model_validate(values)
    except ValidationError as errors:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        error = min(errors.errors(), key=lambda found: found["type"] != "extra_forbidden")
    path = _written(error["loc"], values, missing=error["type"] == "missing")
    key = (place(str(path[0]) if path else "") + ".".join(map(str, path))).rstrip(".")
    if error["type"] == "missing":
        raise Invalid(key, None, "this key is required.")
    if error["type"] == "extra_forbidden":
        problem = f"there is no such key. {suggestion(path[-1], keys_of(model, path[:-1]))}"
    elif error["type"] in ("literal_error", "enum"):
        choices = re.findall(r"'([^']*)'", str(error["ctx"]["expected"]))
        problem = f"this is not a choice. {suggestion(error['input'], choices)}"
        problem = problem if choices else f"it should be {error['ctx']['expected']}."
    else:
        problem = (
            error["msg"].removeprefix("Value error, ").replace("Input", "it").rstrip(".") + "."
        )
    raise Invalid(key, error["input"] if path else None, problem)


def keys_of(model: type[BaseModel], path: Iterable[object] = ()) -> list[str]:
    for part in path:
        field = next((f for n, f in model.model_fields.items() if part in (n, f.alias)), None)
        model = (field and _model_in(field.annotation)) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _written(location: tuple[int | str, ...], values: Any, *, missing: bool) -> list[int | str]:
    """The part of pydantic's path that is in the file, without the names of union members."""
    path: list[int | str] = []
    for part in location:
        if isinstance(values, list) and isinstance(part, int):
            path.append(part + 1)
        elif isinstance(values, Mapping) and part in values:
            path.append(part)
        else:
            return [*path, location[-1]] if missing else path
        values = values[part]
    return path


def _as_toml(value: object) -> str:
    text = json.dumps(value, default=str, ensure_ascii=False)
    return text if len(text) <= 70 else text[:67] + "..."
