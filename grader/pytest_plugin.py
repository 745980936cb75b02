"""Runs each item as a test: `pytest --grader-kit KIT --grader-work FOLDER`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("grader")
    group.addoption("--grader-kit", metavar="KIT", help="check work against this kit or assignment")
    group.addoption("--grader-work", metavar="FOLDER", help="the work (default: KIT/my-work)")
    group.addoption("--grader-student", metavar="ID", help="whose work it is, for variants")
    group.addoption("--grader-run-code", action="store_true", help="allow the kit's Python to run")


@pytest.hookimpl(tryfirst=True)  # before -k chooses among them
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    if config.getoption("grader_kit"):
        items.extend(
            session.genitems(Coursework.from_parent(session, name="grader", nodeid="grader"))
        )


class Coursework(pytest.Collector):
    def collect(self) -> Iterator[pytest.Item]:
        from grader import Checker, GraderError

        option = self.config.getoption
        kit = Path(option("grader_kit"))
        work = option("grader_work") or kit / "my-work"
        try:
            checker = Checker(
                kit, work, student=option("grader_student"), run_code=option("grader_run_code")
            )
            checked = checker.check_all().as_dict()
        except GraderError as error:
            raise self.CollectError(str(error)) from None
        for entry in checked["items"]:
            yield CourseworkItem.from_parent(self, name=entry["id"], entry=entry)


class CourseworkItem(pytest.Item):
    def __init__(self, *, entry: dict[str, Any], **known: Any) -> None:
        super().__init__(**known)
        self.entry = entry

    def runtest(self) -> None:
        if self.entry["verdict"] == "review":
            pytest.skip(self.entry["message"])
        if self.entry["verdict"] in ("wrong", "missing"):
            pytest.fail(self.entry["message"], pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
