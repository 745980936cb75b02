from typing import Any

from pydantic import Field

from grader.steps.base import Step


class WordCount(Step[str, str]):
    """The length of a passage of the report."""

    takes = ()
    in_report = True
    flaws = ("too_short", "too_long")

    of: str
    """The id of the prose step whose words are counted."""
    least: int = Field(default=0, ge=0)
    """The fewest words."""
    most: int | None = Field(default=None, ge=1)
    """The most words."""

    def compute(self, *inputs: Any, **way: Any) -> str:
        return ""
