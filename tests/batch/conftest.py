import sys

import pytest

from grader.batch import update
from support.classroom import Classroom


@pytest.fixture
def room(tmp_path, monkeypatch):
    """Workers are forked, whatever threads the test runner has, so they see what a test patches."""
    monkeypatch.setattr(update, "can_fork", lambda: sys.platform == "linux")
    room = Classroom(tmp_path)
    for student, method in {"s01": "right", "s02": "by_max", "s03": "logged"}.items():
        room.hand_in(student, method)
    return room
