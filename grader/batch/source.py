"""An assignment as it is at one moment, so that no cache outlives a change to it."""

from dataclasses import dataclass
from pathlib import Path

from grader.assignment.fingerprint import fingerprint
from grader.assignment.source import FILE_NAME
from grader.batch.folder import content_digest


@dataclass(frozen=True)
class Source:
    folder: Path
    fingerprint: str  # of all that findings depend on
    text: str  # a digest of assignment.toml, whose deadline changes totals but no finding

    @classmethod
    def at(cls, folder: Path) -> "Source":
        return cls(folder, fingerprint(folder), content_digest(folder / FILE_NAME))
