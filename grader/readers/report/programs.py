"""Run another program on a student's file."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress


def output_of(command: Sequence[str], seconds: float, given: bytes = b"") -> bytes | None:
    """What the program prints, or None if it fails or takes too long. Its children end with it."""
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},
        start_new_session=True,
    ) as process:
        try:
            printed, _ = process.communicate(given, timeout=seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            if process.poll() is None:
                with suppress(AttributeError, OSError):  # Windows has no process groups
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
    return printed if process.returncode == 0 else None
