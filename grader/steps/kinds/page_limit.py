from typing import Any, Literal

from grader.steps.base import Step


class PageLimit(Step[str, str]):
    """The report's page limit and paper size, as `[report]` sets them."""

    takes = ()
    in_report = True
    flaws = ("too_many_pages",)

    scope: Literal["dataset", "report"] = "report"

    def compute(self, *inputs: Any, **way: Any) -> str:
        return ""
