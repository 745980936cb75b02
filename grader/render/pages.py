"""The Jinja environment for pages, prose and wording."""

import inspect
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from grader.model.errors import GraderError
from grader.render import text
from grader.render.exhibits import to_html

if TYPE_CHECKING:
    from grader.assignment.loading import Assignment


class Unset(jinja2.StrictUndefined):
    """A missing fact may be tested, but printing one is an error."""

    __slots__ = ()

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


class Sandbox(ImmutableSandboxedEnvironment):
    """Templates travel in kits, so they may call only our own methods and those of plain values.

    Jinja's sandbox alone would allow `Path.write_text`, `DataFrame.eval` and their like.
    """

    def is_safe_callable(self, obj: Any) -> bool:
        target = inspect.unwrap(obj) if inspect.isroutine(obj) else obj
        package = (getattr(target, "__module__", "") or "").partition(".")[0]
        return super().is_safe_callable(obj) and (
            package in ("grader", "jinja2", "markupsafe")
            or isinstance(getattr(target, "__self__", None), str | dict | list | tuple | float)
            or any(obj is known for known in self.globals.values())
        )


def environment(assignment: "Assignment | None" = None) -> jinja2.Environment:
    """Our templates by file name, behind any of the same name in the assignment's `templates/`.

    Everything is escaped except `.txt` templates and strings, which give plain text.
    """
    return _environment(assignment.folder.resolve() if assignment else None)


def render(assignment: "Assignment | None", template: str, /, **values: Any) -> str:
    try:
        return text.printable(environment(assignment).get_template(template).render(values))
    except jinja2.TemplateSyntaxError as error:
        raise GraderError(f"{error.filename}, line {error.lineno}: {error.message}") from error
    except jinja2.TemplateError as error:
        raise GraderError(f"the template {template} cannot be filled in: {error}") from error


@lru_cache(maxsize=8)
def _environment(folder: Path | None) -> jinja2.Environment:
    loaders: list[jinja2.BaseLoader] = [
        jinja2.PackageLoader("grader_templates", part) for part in ("pages", "prose")
    ]
    if folder:
        loaders.insert(0, jinja2.FileSystemLoader(folder / "templates", encoding="utf-8-sig"))
    made = Sandbox(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=jinja2.select_autoescape(
            (), disabled_extensions=("txt",), default_for_string=False, default=True
        ),
        undefined=Unset,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(
        number=text.number,
        marks=text.marks,
        listed=text.listed,
        counted=text.counted,
        spelt=text.spelt,
        percent=text.percent,
        literal=text.literal,
        exhibit=to_html,
        markdown=markdown,
    )
    return made


def markdown(source: str) -> Markup:
    """Paragraphs, lists, emphasis and tables. Any HTML in the source stays text."""
    from markdown_it import MarkdownIt

    return Markup(MarkdownIt("js-default").disable("image").render(source))
