from typing import Any, Literal

from grader.steps.base import Step


class Prose(Step[str, str]):
    """A passage of the report, which a person marks."""

    takes = ()
    in_report = True

    topic: Literal["tools", "histograms", "accuracy", "other"] = "other"
    """What the model answer's paragraph is written about."""
    about: str | None = None
    """The id of the step that the passage discusses."""

    def compute(self, *inputs: Any, **way: Any) -> str:
        return ""
