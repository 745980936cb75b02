import ctypes
import errno
import faulthandler
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from grader.batch import refresh, worker
from grader.model.errors import GraderError
from support import require
from support.classroom import has_ended, start_grader, wait_until


@pytest.fixture(autouse=True)
def forked():
    require(sys.platform == "linux", "forked workers")


def hang():
    time.sleep(60)


def swell():
    held = b"x" * 200_000_000
    time.sleep(60)
    return held


def crash():
    faulthandler.disable()
    ctypes.CDLL(None).abort()


def fail():
    raise KeyError("ours")


def sabotage(patch, name, fault):
    """Make a function of the worker misbehave for s02, whose id is in an argument."""
    real = getattr(worker, name)

    def faulty(*arguments, **options):
        if any(getattr(each, "id", "") == "s02" for each in arguments):
            fault()
        return real(*arguments, **options)

    patch.setattr(worker, name, faulty)
    patch.delenv("GRADER_DEBUG", raising=False)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (hang, "took over 4 seconds"),
        (swell, "MB of memory"),
        (crash, "crashed"),
        (fail, "KeyError"),
    ],
)
def test_a_bad_hand_in_goes_to_review_and_is_tried_again(room, fault, cause):
    megabytes = psutil.Process().memory_info().rss // 10**6 + 80
    with pytest.MonkeyPatch.context() as patch:
        sabotage(patch, "mark", fault)
        summary = room.mark(jobs=2, seconds=4 if fault is hang else 60, megabytes=megabytes)
    assert list(summary.failures) == ["s02"]
    assert [each["total"] for each in room.results().values()] == [5, 0, 3]
    for item in room.results()["s02"]["items"]:
        assert (item["verdict"], item["marks"]) == ("review", None)
        assert cause in item["message"]
    assert cause in (room.out / "feedback/s02.html").read_text()

    summary = room.mark()
    assert (summary.marked, summary.failures) == (1, {})
    assert room.results()["s02"]["total"] == 3


@pytest.mark.parametrize("fault", [crash, fail])
def test_failed_feedback_loses_no_marks_and_leaves_no_old_page(room, fault):
    room.mark()
    room.hand_in("s02", "right")
    with pytest.MonkeyPatch.context() as patch:
        sabotage(patch, "write_feedback", fault)
        assert list(room.mark().unwritten) == ["s02"]
    assert room.results()["s02"]["total"] == 5
    assert not (room.out / "feedback/s02.html").exists()
    assert room.mark().marked == 0
    assert (room.out / "feedback/s02.html").exists()


def test_a_full_disk_leaves_the_last_results_whole(room):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    room.mark()
    before = room.results()
    room.hand_in("s02", "right")
    with pytest.MonkeyPatch.context() as patch:
        sabotage(patch, "write_feedback", full)
        with pytest.raises(OSError, match="No space"):
            room.mark()
    assert room.results() == before
    with pytest.raises(GraderError, match="has not finished"):
        refresh(room.out)
    assert room.mark().moved == (("s02", 3, 5),)


def test_a_program_started_by_a_hung_hand_in_is_ended_too(room, monkeypatch):
    def convert():
        child = subprocess.Popen(["sleep", "60"])
        (room.root / "pid").write_text(str(child.pid))
        child.wait()

    sabotage(monkeypatch, "mark", convert)
    room.mark(seconds=2)
    pid = int((room.root / "pid").read_text())
    wait_until(lambda: not psutil.pid_exists(pid) or has_ended(psutil.Process(pid)), 10)


STICK_AT_S03 = """
import time
from grader.batch import worker
real = worker.mark
worker.mark = lambda *given: time.sleep(90) if given[1].id == "s03" else real(*given)
"""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_worker_and_the_next_carries_on(room, stop):
    arguments = ("mark", room.assignment, room.submissions, "-o", room.out, "--no-pdf", "-j", 2)
    progress = (
        "from grader.cli import mark; from contextlib import nullcontext\n"
        "mark.progress_bar = lambda _: nullcontext(lambda done, of: print(done, flush=True))"
    )
    before = f"{STICK_AT_S03}\n{progress}"
    with start_grader(*arguments, before=before, start_new_session=True) as run:
        assert [run.stdout.readline() for _ in range(3)] == ["0\n", "1\n", "2\n"]
        workers = psutil.Process(run.pid).children(recursive=True)
        assert len(workers) == 2
        (os.killpg if stop is signal.SIGINT else os.kill)(run.pid, stop)
        output, _ = run.communicate(timeout=30)
    wait_until(lambda: all(map(has_ended, workers)), 10)
    assert "Traceback" not in output
    assert run.returncode == (2 if stop is signal.SIGINT else -stop)
    assert not (room.out / "results.json").exists()
    assert sorted(file.name for file in room.out.glob("feedback/*")) == ["s01.html", "s02.html"]

    assert room.mark().marked == 1
    assert [each["total"] for each in room.results().values()] == [5, 3, 3]


def test_a_worker_that_dies_once_costs_nobody_their_marks(room, monkeypatch):
    def crash_once():
        if not (room.root / "crashed").exists():
            (room.root / "crashed").touch()
            crash()

    sabotage(monkeypatch, "mark", crash_once)
    assert room.mark().failures == {}
    assert (room.root / "crashed").exists()
