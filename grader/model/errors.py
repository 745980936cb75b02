"""The failures that are explained to a user instead of shown as a traceback."""

import os


def debugging() -> bool:
    """Whether a fault of ours should raise, where it is otherwise worded or sent to review."""
    return bool(os.environ.get("GRADER_DEBUG"))


class GraderError(Exception):
    """A command cannot do its job. The message says why and what to do; the exit status is 2."""


class Unreadable(Exception):
    """Part of a hand-in cannot be read. The message is the cause, such as "it is encrypted"."""


class CannotApply(ValueError):
    """A step does not apply to this data. The message names the column and a remedy."""
