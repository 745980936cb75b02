"""Hiding who a student is, in everything that the page shows of their work."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, TypeVar

from grader.model.exhibits import Exhibit
from grader.model.findings import Finding, Location, Note
from grader.model.people import Student
from grader.store import Record
from grader.store.codec import from_json, to_json

T = TypeVar("T")
HIDDEN = "[hidden]"
_WORD = re.compile(r"[^\W\d_]{2,}")
_SUFFIX = re.compile(r"\.(csv|tsv|txt|data?|arff|xlsx?|ods|pdf|docx?|odt|png|jpe?g|zip|py|ipynb|r)")


def identity_pattern(student: Student) -> str:
    """Matches any id, any email address, the whole name, and each capitalised part of it.

    A part in lower case is left: for a student called Max Field, "max" and "field" are the work.
    """
    people = (student, *student.members)
    whole = {each for one in people for each in (one.id, one.name, one.group, *one.ids.values())}
    whole = {each for each in whole if len(each) >= (4 if each.isdigit() else 2)}
    named = (one.name or ("" if one.members else one.id) for one in people)
    parts = {word for name in named for word in _WORD.findall(name)}
    cased = {form for part in parts for form in (part.title(), part.upper(), part)}
    cased = {form for form in cased if not form.islower()}
    choices = [r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"]
    choices += [f"(?i:{re.escape(each)})" for each in sorted(whole, key=len, reverse=True)]
    choices += map(re.escape, sorted(cased))
    return rf"(?<![^\W_])(?<!\d\.)(?:{'|'.join(choices)})(?![^\W_])"


class Mask:
    """A file's name may hold anything, so only the assignment's own words are kept from it."""

    def __init__(self, record: Record, vocabulary: Iterable[str]) -> None:
        self._identity = re.compile(identity_pattern(record.submission.student))
        known = {word for phrase in vocabulary for word in _WORD.findall(phrase.lower())}
        self._aliases = {record.submission.source: "the download"}
        self._aliases |= {part.name: "the hand-in" for part in record.submission.parts}
        for number, path in enumerate(map(PurePosixPath, record.paths), 1):
            words = [word for word in _WORD.findall(path.stem.lower()) if word in known]
            suffix = path.suffix.lower() if _SUFFIX.fullmatch(path.suffix.lower()) else ""
            alias = "_".join((f"file{number}", *words)) + suffix
            self._aliases[str(path)] = alias
            self._aliases.setdefault(path.name, alias)
            for parent in path.parents[:-1]:
                if parent.suffix:  # an archive, which a message may name on its own
                    self._aliases.setdefault(str(parent), "an archive")
        longest_first = sorted(filter(None, self._aliases), key=len, reverse=True)
        choices = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._paths = re.compile(rf"(?<!\w)(?:{choices})(?!\w)")

    def text(self, text: str) -> str:
        return self._identity.sub(HIDDEN, self._paths.sub(lambda m: self._aliases[m[0]], text))

    def note(self, note: Note) -> Note:
        return replace(note, facts=self._within(note.facts), expected=self._within(note.expected))

    def exhibits(self, exhibits: Iterable[Exhibit]) -> tuple[Exhibit, ...]:
        return tuple(map(self._copy, exhibits))

    def finding(self, finding: Finding) -> Finding:
        return replace(
            finding,
            notes=tuple(map(self.note, finding.notes)),
            # A place's detail may be a workbook's tab, which can be called anything.
            where=tuple(Location(self.text(p.file), page=p.page) for p in finding.where),
            given=self.exhibits(finding.given),
        )

    def _copy(self, value: T) -> T:
        return from_json(type(value), json.dumps(self._within(json.loads(to_json(value)))))

    def _within(self, value: Any) -> Any:
        if isinstance(value, dict):
            tags = ("type", "mark")  # say which exhibit this is
            return {k: v if k in tags else self._within(v) for k, v in value.items()}
        if isinstance(value, list):
            return [self._within(each) for each in value]
        return self.text(value) if isinstance(value, str) else value
