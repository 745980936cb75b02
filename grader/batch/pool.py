"""Worker processes that are watched, so that no task can hang, swamp or crash the whole run."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from itertools import islice
from typing import Any, NoReturn, Self, TypeVar

import psutil
from pebble import ProcessExpired, ProcessPool
from threadpoolctl import threadpool_limits

from grader.batch.options import ONE_THREAD, Limits
from grader.model.errors import GraderError

Task = TypeVar("Task")
Value = TypeVar("Value")
WATCH_SECONDS = 0.1
DEATHS = (ProcessExpired, BrokenProcessPool)


class Stopped(Exception):
    """A task did not finish. The message is the cause, such as "it took over 300 seconds"."""


def can_fork() -> bool:
    """A forked worker starts warm, but would inherit the locks that other threads hold."""
    return sys.platform == "linux" and threading.active_count() == 1


class Workers:
    def __init__(self, count: int, limits: Limits, *, fork: bool = False) -> None:
        self.count, self.limits = count, limits
        self._context = multiprocessing.get_context("fork" if fork else "spawn")
        self._started = self._context.SimpleQueue()  # each new worker's process id
        self._pids: set[int] = set()
        self._too_big: set[int] = set()
        self._pool = self._new_pool()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._close_pool()

    def _close_pool(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        # Nothing wanted is running now, and a worker stuck in native code ignores a polite signal.
        for worker in self._living():
            _kill(worker)
        self._pool.join()

    def call(self, function: Callable[[Task], Value], task: Task) -> Value:
        ((_, value),) = self.each(function, [task])
        if isinstance(value, Stopped):
            raise value
        return value

    def each(
        self, function: Callable[[Task], Value], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Value | Stopped]]:
        """Outcomes as they come. Only a few tasks are held at a time, however many there are."""
        waiting = iter(tasks)
        running: dict[Future[Value], tuple[Task, bool]] = {}
        while True:
            for task in islice(waiting, 3 * self.count - len(running)):
                running[self._start(function, task)] = task, False
            if not running:
                return
            done, _ = wait(running, WATCH_SECONDS, FIRST_COMPLETED)
            self._watch_memory()
            for future in done:
                task, retried = running.pop(future)
                # A worker may have died of what an earlier task left in it, or of no task at all.
                if not retried and isinstance(future.exception(), DEATHS):
                    running[self._start(function, task)] = task, True
                else:
                    yield task, self._outcome(future)

    def _new_pool(self) -> ProcessPool:
        context: Any = self._context
        return ProcessPool(self.count, 0, _settle_in, (self._started,), context)

    def _start(self, function: Callable[[Task], Value], task: Task) -> Future[Value]:
        if self._closed:  # by another thread
            raise GraderError("grader is stopping.")
        seconds = self.limits.seconds
        arguments = (function, task, seconds)
        try:
            return self._pool.schedule(_run, arguments, timeout=seconds)
        except RuntimeError:  # pebble gives up when a worker dies between tasks
            self._close_pool()
            self._pool = self._new_pool()
            return self._pool.schedule(_run, arguments, timeout=seconds)

    def _outcome(self, future: Future[Value]) -> Value | Stopped:
        too_big = Stopped(f"it needed over {self.limits.megabytes} MB of memory")
        try:
            return future.result()
        except TimeoutError:
            return Stopped(f"it took over {self.limits.seconds:g} seconds")
        except MemoryError:
            return too_big
        except ProcessExpired as error:
            if error.pid in self._too_big:
                return too_big
            how = signal.strsignal(-error.exitcode) if error.exitcode < 0 else None
            return Stopped(f"the program reading it crashed ({how or f'status {error.exitcode}'})")
        except BrokenProcessPool:
            raise GraderError(
                "A worker process could not start, or was ended from outside. Run the command "
                "again to carry on."
            ) from None

    def _living(self) -> Iterator[psutil.Process]:
        while not self._started.empty():
            self._pids.add(self._started.get())
        for pid in list(self._pids):
            with suppress(psutil.Error):
                worker = psutil.Process(pid)
                if worker.ppid() == os.getpid():
                    yield worker
                    continue
            self._pids.discard(pid)

    def _watch_memory(self) -> None:
        """From outside, and by resident size: Arrow reserves far more addresses than it uses, and
        a native call can keep a watching thread from ever running."""
        for worker in self._living():
            with suppress(psutil.Error):
                if worker.memory_info().rss > self.limits.megabytes * 10**6:
                    self._too_big.add(worker.pid)
                    _kill(worker)


def _kill(process: psutil.Process) -> None:
    """End a worker, and any converter or OCR program that it has started."""
    with suppress(psutil.Error):
        for each in (*process.children(recursive=True), process):
            with suppress(psutil.Error):
                each.kill()


def _settle_in(started: Any) -> None:
    os.environ.update(ONE_THREAD)  # for libraries yet to load
    threadpool_limits(1)
    gc.freeze()  # collecting what was inherited would only copy its pages
    gc.set_threshold(50_000)  # laying out a page makes many small objects
    signal.signal(signal.SIGTERM, _end_self)
    threading.Thread(target=_follow_parent, daemon=True).start()
    started.put(os.getpid())


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _end_self()


def _end_self(*_: object) -> NoReturn:
    _kill(psutil.Process())
    os._exit(1)


def _run(function: Callable[[Task], Value], task: Task, seconds: float) -> Value:
    # The kernel's alarm ends even a worker that is stuck in native code and has lost its parent.
    alarm = getattr(signal, "alarm", int)
    alarm(int(seconds) + 10)
    try:
        return function(task)
    finally:
        alarm(0)
        gc.collect(1)  # or a few small cycles would keep many hand-ins' tables alive
