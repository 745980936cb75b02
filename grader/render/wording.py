"""Findings put into words, from the wording files, at a hint level."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import jinja2

from grader.model.errors import GraderError, debugging
from grader.model.findings import Finding, Hints, Note, Result
from grader.render.hints import COMMENT, withhold
from grader.render.pages import environment
from grader.render.text import listed, one_line, printable

if TYPE_CHECKING:
    from grader.assignment.loading import Assignment
    from grader.steps.base import Item


@dataclass(frozen=True)
class Explanation:
    """One note in words. Any part but `name` may be empty."""

    code: str
    name: str
    what: str
    expected: str = ""
    fix: str = ""
    routine: bool = False  # says no more than the verdict does

    def __str__(self) -> str:
        return " ".join(filter(None, (self.what, self.expected, self.fix)))


class Wording:
    """`hints` defaults to the assignment's level; a marker's view passes `Hints.EVERYTHING`."""

    def __init__(self, assignment: "Assignment", hints: Hints | None = None) -> None:
        self.assignment = assignment
        self.hints = Hints(hints or assignment.spec.hints)
        self._items = {item.id: item for item in assignment.items}
        self._words = _bundled()
        if (own := assignment.folder / "wording.toml").is_file():
            self._words = _merged(self._words, _parsed(own.read_bytes(), str(own)))

    def visible(self, result: Result) -> Result:
        """The result as this hint level lets a student see it."""
        return withhold(result, self.hints, self._about_form)

    def explain(self, finding: Finding) -> list[Explanation]:
        """The mistakes first, then the other notes; the verdict in words if there are none."""
        (finding,) = self.visible(Result("", (finding,))).items
        noted = {note.code for note in finding.notes}
        notes = [Note(code) for code in finding.mistakes if code not in noted]
        notes += sorted(finding.notes, key=lambda note: note.code not in finding.mistakes)
        item = self._items.get(finding.id)
        scope = {
            "item": item,
            "step": item.step if item else None,
            "titles": self._titles,
            "file": finding.where[0].file if finding.where else "",
        }
        parts = [self._explain(finding.kind, note, scope) for note in notes]
        return parts or [self._explain("verdicts", Note(finding.verdict.value), scope)]

    def message(self, finding: Finding) -> str:
        return one_line(" ".join(map(str, self.explain(finding))))

    def note(self, note: Note) -> Explanation:
        """A note on the whole hand-in."""
        (note,) = self.visible(Result("", (), notes=(note,))).notes
        return self._explain("common", note, {})

    def title(self, item_id: str) -> str:
        return self._items[item_id].title if item_id in self._items else item_id

    def heading(self, item_id: str) -> tuple[str, str]:
        """The title in two parts: the dataset's, which may be empty, and the step's."""
        item = self._items.get(item_id)
        dataset = item.dataset.title if item and item.dataset else ""
        return dataset, self.title(item_id).removeprefix(f"{dataset}: ")

    def name(self, kind: str, code: str) -> str:
        """The short label of a mistake, a note or (with the kind "verdicts") a verdict."""
        return str(self._entry(kind, code).get("name") or code.replace("_", " ").capitalize())

    def task(self, item: "Item") -> str:
        """The brief's instruction for an item."""
        source = self._words.get(item.step.kind, {}).get("task", "")
        summary = (type(item.step).__doc__ or "").strip().partition("\n")[0]
        return item.step.task or self._fill(source, {"item": item, "step": item.step}) or summary

    def convention(self, kind: str, name: str) -> str:
        """What honest work may differ in, such as "population or sample standard deviation"."""
        return str(self._entry(kind, "conventions").get(name) or name.replace("_", " "))

    def _titles(self, item_ids: Iterable[str]) -> str:
        return listed(map(self.title, item_ids))

    def _entry(self, kind: str, code: str) -> Mapping[str, Any]:
        found = (self._words.get(table, {}).get(code) for table in ("common", kind))
        return {key: text for one in found if isinstance(one, dict) for key, text in one.items()}

    def _about_form(self, kind: str, code: str) -> bool:
        return self._entry(kind, code).get("format") is True

    def _explain(self, kind: str, note: Note, scope: Mapping[str, Any]) -> Explanation:
        entry, name = self._entry(kind, note.code), self.name(kind, note.code)
        if note.code == COMMENT:
            return Explanation(COMMENT, name, printable(" ".join(map(str, note.facts.values()))))
        scope = {**scope, **note.facts}
        what = self._fill(entry.get("what", ""), scope) or f"{name}."
        if note.facts.get("single") and "consistent with" not in what:
            what = self._fill(self._entry("verdicts", "single")["what"], {"name": name})
        expected = ""
        if self.hints is Hints.EVERYTHING:
            expected = self._fill(entry.get("expected", ""), {**scope, **note.expected})
        fix = self._fill(entry.get("fix", ""), scope)
        routine = kind == "verdicts" or entry.get("routine") is True
        return Explanation(note.code, name, what, expected, fix, routine)

    @staticmethod
    def _fill(source: str, scope: Mapping[str, Any]) -> str:
        try:
            return one_line(_template(source).render(scope) if "{" in source else source)
        except (jinja2.TemplateError, TypeError, ValueError):
            # A slip in one sentence must not cost a student their result.
            if debugging():
                raise
            return ""


@lru_cache(maxsize=1024)
def _template(source: str) -> jinja2.Template:
    return environment().from_string(source)


@cache
def _bundled() -> dict[str, Any]:
    words: dict[str, Any] = {}
    for file in sorted((files("grader_templates") / "wording").iterdir(), key=str):
        if file.name.endswith(".toml"):
            words = _merged(words, tomllib.loads(file.read_text("utf-8")))
    return words


@lru_cache(maxsize=8)
def _parsed(data: bytes, path: str) -> dict[str, Any]:
    """An assignment's own wording, with every sentence checked now instead of mid-class."""
    try:
        words = tomllib.loads(data.decode("utf-8-sig"))
    except ValueError as error:
        raise GraderError(f"{path} is not valid UTF-8 TOML: {error}") from error
    for kind, table in words.items():
        if not isinstance(table, dict):
            raise GraderError(f"{path}: put `{kind}` under a heading such as [normalise.row_wise]")
        _check(table, f"{path}: {kind}")
    return words


def _check(value: Any, where: str) -> None:
    if isinstance(value, dict):
        for key, inner in value.items():
            _check(inner, f"{where}.{key}")
    elif isinstance(value, str):
        try:
            _template(value)
        except jinja2.TemplateSyntaxError as error:
            raise GraderError(f"{where}: {error.message}") from error
    elif not where.endswith((".format", ".routine")):
        raise GraderError(f"{where} should be text in quotes, not {value!r}")


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both else value
    return merged
