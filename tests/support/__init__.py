"""Helpers that several test modules share."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def require(available, what):
    """Skip a test that lacks something, except in CI, where everything must run."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def shared(path):
    """A file or folder under ../shared."""
    found = ROOT.parent / "shared" / path
    require(found.exists(), f"../shared/{path}")
    return found
