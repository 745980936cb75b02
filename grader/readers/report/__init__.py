"""Find the report in a hand-in, and read it."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from cachetools import LRUCache, cached

from grader.model.errors import Unreadable, debugging
from grader.model.handin import File, HandIn, Problem
from grader.model.report import Report, Role
from grader.readers.report.text import count_words, is_number

_READ = (".pdf", ".docx")
_NOT_READ = (".doc", ".docm", ".odt", ".rtf", ".pages")
_MOST_DOCUMENTS = 60
_NOT_A_REPORT = re.compile(
    r"(?i)brief|\bspec|instruction|handout|lecture|slides|rubric|declaration|authorship|plagiar"
    r"|cover|feedback|readme|appendi"
)
_A_REPORT = re.compile(r"(?i)report|write.?up")


def find_report(
    hand_in: HandIn, is_about: Callable[[Report], bool] = lambda report: True
) -> Report | Problem | None:
    """The one document that is the report, or why none can be read as that.

    `is_about` tells whether a document deals with the assignment's subject.
    """
    files = [file for file in hand_in.files if file.suffix in _READ + _NOT_READ]
    files = list({file.digest: file for file in reversed(files)}.values())[::-1]
    files.sort(key=lambda file: not _A_REPORT.search(_stem(file.path)))
    read = {file: _attempt(_structure, file) for file in files[:_MOST_DOCUMENTS]}
    documents = {file: found for file, found in read.items() if isinstance(found, Report)}
    problems = [found for found in read.values() if isinstance(found, Problem)]
    problems += [
        problem
        for problem in hand_in.problems
        if problem.container or PurePosixPath(problem.path).suffix.lower() in _READ + _NOT_READ
    ]
    likely = [file for file, report in documents.items() if not _is_only_a_chart(report)]
    tests: list[Callable[[File], object]] = [
        lambda file: (
            not _NOT_A_REPORT.search(_stem(file.path)) or _A_REPORT.search(_stem(file.path))
        ),
        lambda file: not documents[file].confident or is_about(documents[file]),
        lambda file: _has_results(documents[file]),
        lambda file: _prose(documents[file]),
    ]
    for test in tests:
        passed = list(filter(test, likely))
        if not passed and problems and not any(_A_REPORT.search(_stem(f.path)) for f in likely):
            return problems[0]
        likely = passed or likely
    if not likely:
        return None
    likely.sort(key=lambda file: file.suffix != ".pdf")  # a PDF is what the student saw
    if any(not _is_same(documents[likely[0]], documents[file]) for file in likely[1:]):
        named = [file for file in likely if _A_REPORT.search(_stem(file.path))]
        if len(named) != 1 or not all(_is_minor(documents[f], documents[named[0]]) for f in likely):
            others = ", ".join(file.path for file in likely[1:4])
            return Problem(likely[0].path, f"it is not clear whether it or {others} is the report")
        likely = named
    rivals = [p for p in problems if _A_REPORT.search(_stem(p.path))]
    if rivals and not _A_REPORT.search(_stem(likely[0].path)):
        return rivals[0]
    return _attempt(read_report, likely[0])


@cached(LRUCache(3), key=lambda file: (file.path, file.digest))
def read_report(file: File) -> Report:
    """A PDF or Word file, on pages. It is remembered, so feedback does not lay it out again."""
    report = _structure(file)
    if report.from_word:
        from grader.readers.report.placing import placed

        return placed(report, file.data)
    if not report.confident:
        from grader.readers.report.pdf import read_pdf

        return read_pdf(file.path, file.data, ocr=True)
    return report


@cached(LRUCache(3), key=lambda file: (file.path, file.digest))
def _structure(file: File) -> Report:
    if not file.data:
        raise Unreadable("it is empty")
    if file.suffix == ".pdf":
        from grader.readers.report.pdf import read_pdf

        report = read_pdf(file.path, file.data)
    elif file.suffix == ".docx":
        from grader.readers.report.word import read_word

        report = read_word(file.path, file.data)
    else:
        raise Unreadable("a report is read only as PDF or .docx")
    if not report.blocks:
        raise Unreadable("it has nothing in it that can be seen")
    return report


def _attempt(read: Callable[[File], Report], file: File) -> Report | Problem:
    try:
        return read(file)
    except Unreadable as cause:
        return Problem(file.path, str(cause))
    except Exception as error:  # a fault of ours costs only the report's items
        if debugging():
            raise
        return Problem(file.path, f"reading it failed ({type(error).__name__})")


def _stem(path: str) -> str:
    return PurePosixPath(path).stem.replace("_", " ")


def _is_only_a_chart(report: Report) -> bool:
    prose = sum(count_words(b.text) for b in report.blocks if b.role is Role.PARAGRAPH)
    is_wordless = prose < 12 and not any(block.rows for block in report.blocks)
    # A scan has no words either, but it is upright, and has the size of a sheet of paper.
    may_be_scan = not report.confident and all(p.height > max(p.width, 700) for p in report.pages)
    return (
        is_wordless
        and any(block.is_figure for block in report.blocks)
        and not (may_be_scan or report.from_word or _A_REPORT.search(_stem(report.path)))
    )


def _figures(report: Report) -> Sequence[str]:
    cells = (cell.text for block in report.blocks for row in block.rows for cell in row)
    return [text.replace(" ", "") for text in cells if is_number(text)]


def _has_results(report: Report) -> bool:
    has_decimals = any(re.search(r"\d[.,]\d|%", text) for text in _figures(report))
    return has_decimals or any(block.is_figure for block in report.blocks)


def _prose(report: Report) -> list[str]:
    return [word for b in report.blocks if b.role is Role.PARAGRAPH for word in b.text.split()]


def _is_same(one: Report, other: Report) -> bool:
    """Whether these are one report saved twice, and not two drafts."""
    from rapidfuzz.fuzz import ratio

    alike = ratio(_prose(one), _prose(other)) >= 95
    return alike and set(_figures(one)) == set(_figures(other))


def _is_minor(document: Report, report: Report) -> bool:
    """Whether a document is only a supplement to the report, with no results to rival it."""
    return document is report or not _figures(document)
