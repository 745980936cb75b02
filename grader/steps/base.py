"""The interface between the engine and a step kind."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Annotated, Any, ClassVar, Generic, Literal, Protocol, TypeVar

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from grader.model.exhibits import Exhibit
from grader.model.findings import Location, Note
from grader.model.handin import Sheet
from grader.readers.work import Work

Value = TypeVar("Value")  # what the step computes
Given = TypeVar("Given")  # what is read from a hand-in
Way = Mapping[str, Any]  # keyword arguments for `compute`
Share = Annotated[float, Field(ge=0, le=1)]

# Mistakes that the engine replays for every kind.
VERSIONS_SWAPPED, CONVENTION_NOT_ACCEPTED = ENGINE_MISTAKES = (
    "versions_swapped",
    "convention_not_accepted",
)


class Mistake:
    """A known slip, as the keyword arguments that make `compute` commit it.

    A `rare` one fits a single number by chance too easily, so it is named only when it also
    explains the student's answer to another version of the step.
    """

    def __init__(self, code: str, /, *, rare: bool = False, **way: Any) -> None:
        self.code, self.rare, self.way = code, rare, way


@dataclass(frozen=True)
class Answer(Generic[Given]):
    """Something that the student gave for an item.

    `doubt` says why the reading may be at fault (OCR, a guessed file): such an answer can earn
    the mark, and goes to review otherwise. With no `value` it always goes to review.

    `rivals` are what a choice in prose may have been, if it was misread. A later answer that is
    right only for one of them goes to review.
    """

    value: Given | None
    where: Location
    doubt: Note | None = None
    notes: tuple[Note, ...] = ()
    digest: str = ""  # of the content; the value's repr stands in when this is empty
    rivals: tuple[Given, ...] = ()


@dataclass(frozen=True)
class Match:
    """An answer agrees with a value. `conventions` adds to those that `compute` was given."""

    conventions: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    flaw: str | None = None  # a mistake that `match` itself can name, such as coarse rounding
    partial: bool = False  # the flaw is that only a part agrees; a replayed mistake may say more
    long_shot: bool = False  # so many answers fit this way that the fit may be chance


@dataclass(frozen=True)
class Dataset:
    id: str
    title: str
    aliases: tuple[str, ...] = ()
    credit: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.id, self.title, *self.aliases)


@dataclass(frozen=True, eq=False)
class Item:
    """One step, on one dataset, in one version. `inputs` are ids of items or `<dataset>.data`."""

    id: str
    step: "Step[Any, Any]"
    dataset: Dataset | None
    inputs: tuple[str, ...]
    version: str = ""

    @property
    def stem(self) -> str:
        """The file name that the brief suggests."""
        return self.step.stem(self)

    @property
    def title(self) -> str:
        name = self.step.heading + (f" ({self.version})" if self.version else "")
        return f"{self.dataset.title}: {name}" if self.dataset else name


class ReportRules(Protocol):
    """The assignment's `[report]` settings."""

    @property
    def paper(self) -> str: ...
    @property
    def max_pages(self) -> int | None: ...
    @property
    def cover_page(self) -> bool: ...
    @property
    def word_margin(self) -> float: ...
    @property
    def sections(self) -> Sequence[Any]: ...


class Context(Protocol):
    """What a step may consult while it looks for its answer."""

    work: Work

    @property
    def items(self) -> Sequence[Item]: ...

    def sheets_for(self, item: Item) -> Sequence[Sheet]:
        """The sheets that were matched to an item."""

    def values_of(self, item_id: str) -> Iterator[Any]:
        """What the student may have had for an earlier item, the likeliest first."""

    def reference(self, item_id: str) -> Any: ...

    @property
    def rules(self) -> ReportRules: ...


class Step(BaseModel, Generic[Value, Given]):
    """A step kind. Its pydantic fields are the parameters that an assignment can set.

    A kind extends a shape from `grader.steps.shapes`, which reads and compares answers, and adds
    `compute`, `conventions` and `mistakes`. The first line of its docstring is its summary.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True
    )

    takes: ClassVar[tuple[str, ...]] = ("table",)
    """What each input is, in the order that `compute` receives them."""
    conventions: ClassVar[Mapping[str, tuple[Any, ...]]] = {}
    """Keyword arguments of `compute` in which honest work differs. The first is the model's."""
    presentations: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """Conventions that `match` settles itself, such as counts or shares."""
    mistakes: ClassVar[tuple[Mistake, ...]] = ()
    flaws: ClassVar[tuple[str, ...]] = ()
    """Codes of the mistakes that `match` reports itself."""
    filed: ClassVar[bool] = False
    """The answer is a file of its own, which the engine matches by name and by `likeness`."""
    telling: ClassVar[bool] = False
    """No answer fits by chance, so pairs of mistakes, and mistakes in earlier steps that were
    not handed in, are replayed too."""
    repeatable: ClassVar[bool] = False
    """Students may do this step again on a later table, in place of using its result."""
    single: ClassVar[bool] = False
    """The answer is one number, so feedback only says that it is consistent with a mistake."""
    free: ClassVar[bool] = False
    """The student chooses the value, so later steps cannot be marked without knowing it."""
    in_report: ClassVar[bool] = False
    """The answer may be in the report, so an unreadable report means review, not missing."""
    usual_names: ClassVar[tuple[str, ...]] = ()
    """What students tend to call this kind of answer."""

    id: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")
    """Names the step. An item's id is `<dataset>.<id>`."""
    kind: str
    """Which kind of step this is."""
    title: str = ""
    """A heading for the brief and the feedback."""
    task: str = ""
    """The instruction in the brief, in place of the kind's own."""
    marks: float = Field(default=1, ge=0, allow_inf_nan=False)
    """Marks for each item. With 0 the step is computed, but nothing is handed in for it."""
    inputs: str | list[str] = Field(default="data", alias="from")
    """The earlier steps that this one is made from. `data` is the dataset as it is read."""
    versions: dict[str, str | list[str]] = {}
    """In place of `from`: run the step on each of these, as items `<id>_<version>`."""
    datasets: list[str] | None = None
    """The datasets that the step applies to, if not all."""
    scope: Literal["dataset", "report"] = "dataset"
    """With `report` there is one item, `report.<id>`, for the whole hand-in."""
    tolerance: float = Field(default=0, ge=0, allow_inf_nan=False)
    """The difference allowed on top of the student's rounding."""
    accept: dict[str, list[Any]] = {}
    """Narrows conventions, as in `accept.sd = ["sample"]`."""
    part_marks: dict[str, Share] = {}
    """The share of the marks that a named mistake still earns."""
    aliases: list[str] = []
    """Other words that students use for this step in file names and headings."""
    hidden: bool = False
    """Keeps the step out of the student kit."""
    marker_notes: str = ""
    """Guidance that only the marker sees."""

    @property
    def heading(self) -> str:
        return self.title or self.id.replace("_", " ").capitalize()

    # Computing

    def compute(self, *inputs: Any, **way: Any) -> Value:
        """The value for these inputs. Raises `CannotApply` if the data does not suit."""
        raise NotImplementedError

    def cautions(self, value: Value, inputs: Sequence[Any]) -> Sequence[str]:
        """For `grader audit`: what makes this step a poor test on this data, with a remedy."""
        return ()

    def accepted(self, convention: str) -> tuple[Any, ...]:
        choices = {**self.conventions, **self.presentations}[convention]
        return tuple(self.accept.get(convention, choices))

    def ways(self) -> Iterable[Way]:
        """Every accepted combination of conventions, the model answer's first."""
        names = list(self.conventions)
        for choices in product(*map(self.accepted, names)):
            yield dict(zip(names, choices, strict=True))

    def costly_ways(self) -> Iterable[Way]:
        """Further accepted ways, tried only when none of `ways` fits any of the inputs."""
        return ()

    def slips(self) -> Iterable[Mistake]:
        """The mistakes that are possible with these parameters."""
        return self.mistakes

    def ways_to_slip(self) -> Iterable[Way]:
        """The conventions under which each mistake is replayed."""
        return self.ways()

    # Finding the answer

    def stem(self, item: Item) -> str:
        return item.id.replace(".", "_")

    def likeness(self, sheet: Sheet, expected: Value, inputs: Sequence[Any]) -> float:
        """For a filed step: how far the content alone suggests this item, from 0 to 1."""
        return 0.0

    def read(self, item: Item, sheet: Sheet, context: Context) -> Given:
        """The answer in a sheet that was matched to this item. May raise `Unreadable`."""
        raise NotImplementedError

    def search(self, item: Item, context: Context) -> Sequence[Answer[Given]]:
        """Answers that are not a file of their own: in the report, or in a shared table."""
        return ()

    # Judging it

    def match(self, given: Given, expected: Value) -> Match | None:
        """Whether the answer is this value. Where many answers are right, `compute` returns
        what is needed to verify one, and this does the verifying."""
        raise NotImplementedError

    def remarks(self, given: Given, inputs: Sequence[Any]) -> Sequence[Note]:
        """Evidence for the marker that does not bear on the verdict."""
        return ()

    def doubt(self, given: Given, expected: Value) -> Note | None:
        """Why a person should look at an answer that no accepted convention gives."""
        return None

    def gap(self, given: Given, expected: Value) -> float:
        """How far off the answer is. Differences are shown from the nearest accepted value."""
        return len(self.differences(given, expected))

    def differences(self, given: Given, expected: Value) -> Sequence[Note]:
        """The first real difference: shape, then columns, then at most three values."""
        return ()

    def adopt(self, given: Given, expected: Value, matched: bool) -> Value | None:
        """The student's answer as an input to later steps. None if `expected` will do, when it
        `matched`, or if nothing can be made of it."""
        return None

    # Showing it

    def write(self, item: Item, value: Value) -> pd.DataFrame | str | None:
        """The model answer's file. Frames of items that share a stem are joined in one file."""
        return None

    def blank(self, item: Item, value: Value) -> pd.DataFrame | None:
        """The file with its labels but no answers, for the kit. It must give nothing away."""
        return None

    def show(self, item: Item, given: Given) -> Sequence[Exhibit]:
        """The student's own answer in their report, where their file as it stands will not do."""
        return ()

    def exhibit(self, item: Item, value: Value) -> Sequence[Exhibit]:
        """The value as the model answer shows it."""
        return ()

    def contrast(
        self, item: Item, given: Given, expected: Value
    ) -> tuple[Sequence[Exhibit], Sequence[Exhibit]]:
        """What is shown side by side for an answer that was not credited."""
        return (), ()
