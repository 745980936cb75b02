import sys

import pytest

from grader.batch import update
from grader.web import desk
from support.classroom import Classroom


@pytest.fixture
def room(tmp_path, monkeypatch):
    """Workers are forked: starting a fresh Python for each would take most of the tests' time."""
    fork = sys.platform == "linux"
    workers = desk.Workers
    monkeypatch.setattr(update, "can_fork", lambda: fork)
    monkeypatch.setattr(desk, "Workers", lambda *arguments: workers(*arguments, fork=fork))
    return Classroom(tmp_path)
