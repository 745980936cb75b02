"""The failures that are explained to a user instead of shown as a traceback."""


class GraderError(Exception):
    """A command cannot do its job. The message says why and what to do; the exit status is 2."""


class Unreadable(Exception):
    """Part of a hand-in cannot be read. The message is the cause, such as "it is encrypted"."""


class CannotApply(ValueError):
    """A step does not apply to this data. The message names the column and a remedy."""
