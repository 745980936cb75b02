import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from grader.model.errors import CannotApply
from grader.model.exhibits import Exhibit, Passage
from grader.model.findings import Note
from grader.model.handin import Sheet
from grader.model.table import Table
from grader.readers.tables.arff import arff_header, arff_rows, is_arff
from grader.readers.tables.cells import MISSING
from grader.readers.tables.text import to_text
from grader.steps.base import Context, Item, Match, Mistake
from grader.steps.columns import FieldName, category_names, name_of, with_gaps
from grader.steps.shapes.table import TableStep

_LINES_SHOWN = 4
_FAULTS = ("not_arff", "no_relation", "value_not_declared")


@dataclass(frozen=True, eq=False)
class Relation(Table):
    """`types` has "numeric", "nominal" or "string" for each column."""

    types: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Declared(Sheet):
    """A sheet with its declared `types`, and the `fault` for which Weka would refuse it."""

    types: tuple[str, ...] = ()
    fault: Note | None = None


class Arff(TableStep):
    """Save the table as an ARFF file that Weka loads, with each column's type declared rightly."""

    mistakes = (
        Mistake("codes_declared_numeric", slip="codes"),
        Mistake("categories_declared_string", slip="string"),
        Mistake("numbers_declared_nominal", slip="nominal"),
        Mistake("gaps_written_as_zero", zeros=True),
    )
    flaws = (*TableStep.flaws, *_FAULTS)
    usual_names = ("arff", "weka")

    nominal: list[FieldName] = []
    """Fields whose numbers only name categories. Text is always nominal."""
    numeric_class: bool = False
    """Whether a class of numbers is a quantity, and so numeric."""

    def compute(self, table: Table, *, slip: str = "", zeros: bool = False) -> Relation:
        coded = {name_of(table, field) for field in self.nominal}
        if table.labels is not None and not self.numeric_class:
            coded.add(str(table.labels.name))
        types = []
        for name, column in table.frame.items():
            if not pd.api.types.is_numeric_dtype(column):
                types.append("string" if slip == "string" else "nominal")
            else:
                with_gaps(table, str(name))
                is_code = (name in coded and slip != "codes") or slip == "nominal"
                types.append("nominal" if is_code else "numeric")
        filled = dict.fromkeys(table.fields.select_dtypes("number"), 0)
        relation = Relation(
            table.fields.fillna(filled if zeros else {}), table.labels, tuple(types)
        )
        if slip or zeros:
            right = self.compute(table)
            if right.types == relation.types and right.fields.equals(relation.fields):
                raise CannotApply("this data does not allow the mistake")
        return relation

    def cautions(self, value: Table, inputs: Sequence[Any]) -> Sequence[str]:
        return ()  # the values are meant to stay as they are

    def likeness(self, sheet: Sheet, expected: Table, inputs: Sequence[Any]) -> float:
        is_ours = is_arff(sheet.text) if sheet.text else bool(sheet.titles)  # its relation
        return super().likeness(sheet, expected, inputs) * (1 if is_ours else 0.25)

    def read(self, item: Item, sheet: Sheet, context: Context) -> Declared:
        sheet = super().read(item, sheet, context)
        files = (file for file in context.work.hand_in.files if file.path == sheet.path)
        text = sheet.text or ("" if sheet.tab else next((to_text(file.data) for file in files), ""))
        plain = {field.name: getattr(sheet, field.name) for field in fields(Sheet)}
        if not is_arff(text):
            return Declared(**plain, fault=Note("not_arff"))
        relation, attributes = arff_header(text)
        types = tuple(
            "numeric" if a.numeric else "nominal" if a.levels else "string" for a in attributes
        )
        fault = None if relation else Note("no_relation")
        columns = zip(*arff_rows(text).cells[1:], strict=True)
        for attribute, column in zip(attributes, map(set, columns), strict=True):
            unknown = column - set(attribute.levels) if attribute.levels else set()
            if attribute.numeric:
                unknown = column & MISSING - {"NaN"}  # Java reads NaN as a number
            for value in sorted(map(str, unknown - {"?"}))[:1]:
                fault = Note("value_not_declared", {"name": attribute.name, "value": value})
        return Declared(**plain, types=types, fault=fault)

    def match(self, given: Sheet, expected: Table) -> Match | None:
        assert isinstance(given, Declared)
        if (same := super().match(given, expected)) is None or same.flaw:
            return same
        if given.fault:
            return Match(notes=(given.fault,), flaw=given.fault.code)
        return None if self._mistyped(given, expected) else same

    def differences(self, given: Sheet, expected: Table) -> Sequence[Note]:
        if self.compare(given, expected).agrees:
            return self._mistyped(given, expected)[:3]
        return super().differences(given, expected)

    def _mistyped(self, given: Sheet, expected: Table) -> list[Note]:
        if not isinstance(given, Declared) or not isinstance(expected, Relation) or not given.types:
            return []
        theirs = given.types[-len(expected.types) :]  # less any index
        return [
            Note("wrong_type", {"name": str(name), "type": theirs[place]}, {"right": ours})
            for name, ours, place in zip(
                expected.frame, expected.types, self.compare(given, expected).columns, strict=True
            )
            if theirs[place] != ours
        ]

    def write(self, item: Item, value: Table) -> str:
        assert isinstance(value, Relation)
        lines, columns = [f"@relation {item.dataset.id if item.dataset else item.stem}", ""], []
        for (name, column), kind in zip(value.frame.items(), value.types, strict=True):
            names = category_names(column)
            cells = names.map({each: _quoted(each) for each in names.dropna().unique()})
            levels = "{" + ",".join(sorted(cells.dropna().unique())) + "}"
            lines.append(f"@attribute {_quoted(str(name))} {levels if kind == 'nominal' else kind}")
            columns.append(cells.astype(object).fillna("?").tolist())
        return "\n".join([*lines, "", "@data", *map(",".join, zip(*columns, strict=True)), ""])

    def exhibit(self, item: Item, value: Table) -> Sequence[Exhibit]:
        header, data, rows = self.write(item, value).partition("@data\n")
        declared = [line[:100] for line in header.split("\n")]
        declared = declared if len(declared) < 30 else [*declared[:24], "...", *declared[-3:]]
        shown = [line[:100] for line in rows.split("\n", _LINES_SHOWN)[:_LINES_SHOWN]]
        text = "\n".join(declared) + data + "\n".join(shown)
        return [Passage(text, verbatim=True, caption=f"{item.title}: the start of the file")]


def _quoted(text: str) -> str:
    if re.fullmatch(r"[\w.+-]+", text):
        return text
    return "'" + re.sub(r"(['\\])", r"\\\1", text).replace("\n", r"\n").replace("\r", r"\r") + "'"
