"""What a caller may set for a run."""

import os
from collections.abc import Callable
from dataclasses import dataclass

Progress = Callable[[int, int], None]
"""Called with how many hand-ins are done, and how many there are to do."""

# The workers fill the cores already, and a sum must not depend on how it was split.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@dataclass(frozen=True)
class Limits:
    """How many hand-ins are marked at once, and what each may take."""

    jobs: int | None = None  # one for each usable core
    seconds: float = 300
    megabytes: int = 3000

    @property
    def workers(self) -> int:
        if self.jobs:
            return self.jobs
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
