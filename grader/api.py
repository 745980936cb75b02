"""Checking from Python, and in Jupyter."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grader.assignment.complaints import suggestion
from grader.model.errors import GraderError
from grader.model.findings import Correction, Result
from grader.model.handin import File, HandIn
from grader.render.pages import render
from grader.render.results import student_json, summary
from grader.render.wording import Wording
from grader.student.session import Session


@dataclass(frozen=True, repr=False)
class Checked:
    """What was found, at the kit's hint level. A notebook shows it inline."""

    result: Result
    _wording: Wording
    _whole: bool

    def as_dict(self) -> dict[str, Any]:
        """What `grader check --json` prints: the student object, or for one item its entry."""
        student = student_json(self.result, self._wording)
        return student if self._whole else dict(student["items"][0])

    @property
    def verdict(self) -> str:
        """The verdict on one item."""
        return str(self.as_dict()["verdict"])

    def __repr__(self) -> str:
        lines = [
            f"{self._wording.title(f.id)}: {f.verdict}. {self._wording.message(f)}"
            for f in self.result.items
        ]
        return "\n".join([*lines, self._total]).strip()

    def _repr_html_(self) -> str:
        wording = self._wording
        return render(
            wording.assignment,
            "inline.html",
            items=self.result.items,
            wording=wording,
            total=self._total,
        )

    @property
    def _total(self) -> str:
        return " ".join(summary(self.result, self._wording)) if self._whole else ""


class Checker:
    """Checks answers against a kit or an assignment.

    It remembers the answers that it was given, so later ones can follow through from them. `work`
    is a folder of saved answers to take into account as well.
    """

    def __init__(
        self,
        kit: str | Path,
        work: str | Path | None = None,
        *,
        student: str | None = None,
        run_code: bool = False,
    ) -> None:
        self._session = Session(Path(kit), run_code=run_code, student=student)
        self._work = Path(work) if work else None
        self._given: dict[str, File | str] = {}

    @property
    def items(self) -> list[str]:
        return [item.id for item in self._session.assignment.marked]

    def check(self, item: str, answer: Any) -> Checked:
        """Check a DataFrame, Series, array, dict, number, list of field numbers or text."""
        if item not in self.items:
            raise GraderError(f'There is no item "{item}". {suggestion(item, self.items)}')
        known = self._session.assignment.item(item)
        text = _as_text(answer)
        as_file = known.step.filed or isinstance(answer, pd.DataFrame | dict)
        self._given[item] = (
            File(f"{item.replace('.', '_')}.csv", text.encode()) if as_file else text
        )
        result = self._mark()
        (finding,) = (finding for finding in result.items if finding.id == item)
        return Checked(Result(result.id, (finding,)), self._session.wording, False)

    def check_all(self) -> Checked:
        """Every item, from the answers so far and the `work` folder."""
        return Checked(self._mark(), self._session.wording, True)

    def _mark(self) -> Result:
        session = self._session
        saved = session.open(self._work) if self._work else HandIn(session.student or "you", ())
        files = {file.path: file for file in saved.files}
        corrections = {}
        for item, given in self._given.items():
            if isinstance(given, File):
                files[given.path] = given
            corrections[item] = (
                Correction(given.path) if isinstance(given, File) else Correction(typed=given)
            )
        hand_in = replace(saved, files=tuple(files.values()))
        return session.wording.visible(session.evaluator.mark(hand_in, corrections))


def _as_text(answer: Any) -> str:
    if isinstance(answer, dict):
        answer = pd.Series(answer, name="value").rename_axis("name")
    if isinstance(answer, pd.DataFrame | pd.Series):
        numbered = pd.api.types.is_integer_dtype(answer.index) and answer.index.name is None
        return answer.to_csv(index=not numbered)
    if np.ndim(answer):
        return pd.DataFrame(np.asarray(answer)).to_csv(index=False, header=False)
    return str(answer)
