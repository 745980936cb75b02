"""Marks data-mining coursework and writes its reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.api import Checker
    from grader.batch import mark_class
    from grader.model.errors import GraderError

__all__ = ["Checker", "GraderError", "mark_class"]
__version__ = "0.1.0"

_HOMES = {"Checker": "api", "GraderError": "model.errors", "mark_class": "batch"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(f"grader.{_HOMES[name]}"), name)
