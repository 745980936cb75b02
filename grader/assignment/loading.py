"""An assignment, loaded and checked."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from grader import __version__
from grader.assignment.complaints import Invalid, validated
from grader.assignment.datasets import load_table
from grader.assignment.downloads import download_absent
from grader.assignment.fingerprint import fingerprint
from grader.assignment.items import expand
from grader.assignment.source import read_values
from grader.assignment.spec import FORMAT, Spec
from grader.assignment.trust import permit_code
from grader.assignment.variants import variant_of
from grader.model.errors import CannotApply, GraderError
from grader.model.table import Table
from grader.steps.base import Dataset, Item


@dataclass(frozen=True, eq=False)
class Assignment:
    folder: Path
    spec: Spec
    datasets: Mapping[str, Dataset]
    tables: Mapping[str, Table]
    items: tuple[Item, ...]
    fingerprint: str
    student: str | None = None  # whose variant `tables` is

    @property
    def title(self) -> str:
        return self.spec.title

    @cached_property
    def marked(self) -> tuple[Item, ...]:
        return tuple(item for item in self.items if item.step.marks > 0)

    @cached_property
    def _by_id(self) -> dict[str, Item]:
        return {item.id: item for item in self.items}

    def item(self, item_id: str) -> Item:
        return self._by_id[item_id]

    @property
    def has_variants(self) -> bool:
        return self.student is None and any(d.variant for d in self.spec.datasets.values())

    def for_student(self, student_id: str) -> "Assignment":
        """The assignment on one student's own data: this one, unless there are variants."""
        if not self.has_variants:
            return self
        tables = dict(self.tables)
        for name, dataset in self.spec.datasets.items():
            if dataset.variant and (secret := self.spec.variant_secret):
                try:
                    tables[name] = variant_of(
                        tables[name], dataset.variant, secret, student_id, name
                    )
                except CannotApply as cause:
                    raise Invalid(f"datasets.{name}.variant", None, f"{cause}.") from None
        return replace(self, tables=tables, student=student_id)


def load(folder: Path, *, run_code: bool | None = None) -> Assignment:
    """The folder's own step kinds are Python, which `run_code` allows to run.

    A kit's code needs True. For any other folder, None (an instructor's command) runs it, and
    False (a student's) runs only code that this user has run before.
    """
    spec = parse(read_values(folder))
    permit_code(folder, is_kit=spec.kit is not None, run_code=run_code)
    datasets = {
        name: Dataset(name, dataset.title or name, tuple(dataset.aliases), dataset.credit)
        for name, dataset in spec.datasets.items()
    }
    items = expand(spec, datasets, folder)
    download_absent(folder, spec.datasets.values())
    tables = {name: load_table(folder, name, dataset) for name, dataset in spec.datasets.items()}
    student = spec.kit.student if spec.kit else None
    assignment = Assignment(folder, spec, datasets, tables, items, fingerprint(folder), student)
    assignment.for_student("")  # a variant that cannot be drawn fails now
    return assignment


def parse(values: Mapping[str, Any]) -> Spec:
    if isinstance(version := values.get("format"), int) and version > FORMAT:
        raise GraderError(f"This needs a newer grader (it is format {version}): upgrade grader.")
    kit = values.get("kit")
    if isinstance(kit, dict) and _release(str(kit.get("grader"))) > _release(__version__):
        raise GraderError(
            f"This kit needs grader {kit['grader']} or later, and you have {__version__}: upgrade."
        )
    spec = validated(Spec, values)
    for name in spec.datasets:
        if name == "report" or not re.fullmatch(r"\w[\w-]*", name):
            raise Invalid("datasets", name, "an id is letters, digits, _ and -, and not `report`.")
        if spec.datasets[name].variant and not spec.variant_secret:
            example = f'variant_secret = "{secrets.token_urlsafe(18)}"'
            raise Invalid(
                f"datasets.{name}.variant", None, f"add {example} at the top of the file."
            )
    return spec


def _release(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,9}", version)[:2]]
