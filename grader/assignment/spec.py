"""The layout of `assignment.toml`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from grader.model.deadline import Deadline
from grader.model.findings import Hints

FORMAT = 1


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Variant(Settings):
    """Gives each student their own share of a dataset."""

    rows: int | None = Field(default=None, ge=2)
    """How many rows to draw."""
    fields: int | None = Field(default=None, ge=1)
    """How many fields to draw."""
    among: list[str | int] = []
    """The fields to draw from, if not all. Every student gets the others."""


class DatasetSpec(Settings):
    """Where a dataset comes from. A key that is a step's id sets that step's parameters here."""

    model_config = ConfigDict(extra="allow")

    title: str = ""
    """The name used in reports."""
    aliases: list[str] = []
    """Other names that students use for it."""
    credit: str = ""
    """Who made the data."""
    file: str | None = None
    """The table, relative to the assignment's folder."""
    url: str | None = None
    """Where to download `file` from if it is not there."""
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    """The checksum of `file`, with each line ended by a line feed alone."""
    sklearn: Literal["breast_cancer", "diabetes", "digits", "iris", "wine"] | None = None
    """In place of `file`: a dataset that scikit-learn ships."""
    columns: list[str] | str | None = None
    """The columns' names, or a file that lists them one a line, if the table has no header."""
    target: str | int | Literal[False] | None = Field(default=None, alias="class")
    """The class column, by name or number from 1. The default is the last; `false` is none."""
    variant: Variant | None = None
    """Each student's own share of it. This needs `variant_secret`."""


class Section(Settings):
    """A part of the report, which starts a new page."""

    title: str = ""
    """Its heading. Sections for each dataset default to the dataset's title."""
    shows: list[str]
    """The ids of the steps that it presents, in order."""
    each_dataset: bool = False
    """Repeat the section for every dataset."""


class ReportSpec(Settings):
    """The rules and layout of the report."""

    paper: Literal["A4", "Letter"] = "A4"
    """The paper size."""
    max_pages: int | None = Field(default=None, ge=1)
    """The page limit."""
    cover_page: bool = True
    """Whether a cover page is allowed on top of the limit."""
    word_margin: float = Field(default=0.1, ge=0, le=1)
    """The share by which a word limit may be missed, as tools count words differently."""
    sections: list[Section] = []
    """The report's parts, in order."""
    paragraphs: dict[str, str] = {}
    """Text that replaces a paragraph of the model answer, by item id."""


class KitSpec(Settings):
    """What `grader kit` records in the copy that students get."""

    grader: str
    """The version that wrote it."""
    hidden_marks: float = 0
    """The marks for the steps that were left out."""
    student: str | None = None
    """Whose data it holds, where each student has their own."""


class Spec(Settings):
    """An assignment."""

    format: Literal[1] = 1
    """The version of this file's format."""
    title: str
    """The assignment's name."""
    introduction: str = ""
    """The opening of the brief."""
    out_of: float | None = Field(default=None, gt=0)
    """What the marks should add up to, for `grader audit` to check."""
    follow_through: float = Field(default=1, ge=0, le=1)
    """The share of its marks that an answer earns if it is right given an earlier wrong one."""
    hints: Hints = Hints.EVERYTHING
    """How much feedback gives away. If it is not set, kits and Gradescope use "mistakes"."""
    variant_secret: str | None = Field(default=None, min_length=12)
    """Random text from which, with a student's id, their variant is drawn. Keep it private."""
    datasets: dict[str, DatasetSpec] = Field(min_length=1)
    """The datasets, by id."""
    steps: list[dict[str, Any]] = Field(min_length=1)
    """The steps, in order. Each is applied to every dataset."""
    report: ReportSpec = ReportSpec()
    """The report's rules and layout."""
    deadline: Deadline | None = None
    """The deadline and late penalties."""
    kit: KitSpec | None = None
    """Written by `grader kit`, in the students' copy only."""
