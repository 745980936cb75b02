"""Small synthetic reports on `small_coursework`, as PDF and as Word files."""

import io
from functools import cache

import docx

from grader.render.pdf import html_to_pdf
from support.small import small_coursework

DATASETS = ("towns", "cells")
_STYLE = "@page { size: A4; margin: 2cm } body { font: 10pt serif } td { padding: 2pt 8pt }"
BREAK = '<div style="break-after: page"></div>'


@cache
def coursework():
    return small_coursework()


def figure(dataset, step="accuracy", version="original"):
    return f"{coursework().reference(f'{dataset}.{step}_{version}').typical:.1f}%"


def results(step="accuracy"):
    rows = [[d.title(), figure(d, step), figure(d, step, "normalised")] for d in DATASETS]
    return [["Data", "Original", "Normalised"], *rows]


def discussion(dataset, words=120):
    """Exactly `words` words, which choose the model answer's fields."""
    choice = "I chose fields {} and {}.".format(*coursework().reference(f"{dataset}.fields"))
    filler = ("both groups spread over much the same interval here " * 40).split()[: words - 6]
    return f"{' '.join(filler).capitalize()}. {choice}"


def table(rows):
    cells = (["<tr>", *(c if c.startswith("<td") else f"<td>{c}" for c in row)] for row in rows)
    return f"<table>{''.join(map(''.join, cells))}</table>"


def pdf(body, css=""):
    return html_to_pdf(f"<style>{_STYLE} {css}</style>{body}")


def report(first=None, second=None, sections=None, before="", after="", css=""):
    """Four pages: the first results, a page for each dataset, and the second results."""
    first = table(results()) if first is None else first
    second = table(results("reduced_accuracy")) if second is None else second
    sections = sections or [f"<h2>{d.title()}</h2><p>{discussion(d)}</p>" for d in DATASETS]
    pages = [
        f"<h2>Part A</h2>{first}<p>Rescaling gives every field a say in the distance.</p>",
        *sections,
        f"<h2>Part C</h2>{second}<p>Less is known about each row this time.</p>",
    ]
    return pdf(before + BREAK.join(pages) + after, css)


def word_report(edit=lambda document: None):
    document = docx.Document()

    def add_results(heading, step):
        document.add_heading(heading)
        rows = results(step)
        for row, texts in zip(document.add_table(len(rows), 3).rows, rows, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
        document.add_paragraph("Rescaling gives every field a say in the distance.")

    add_results("Part A", "accuracy")
    for dataset in DATASETS:
        document.add_page_break()
        document.add_heading(dataset.title())
        document.add_paragraph(discussion(dataset))
    document.add_page_break()
    add_results("Part C", "reduced_accuracy")
    edit(document)
    return saved(document)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def verdicts(findings, *kinds):
    return {id: finding.verdict.value for id, finding in findings.items() if finding.kind in kinds}


def not_correct(findings):
    """Of the items that these reports answer."""
    judged = verdicts(findings, "accuracy", "word_count", "fields", "page_limit")
    return {id: verdict for id, verdict in judged.items() if verdict != "correct"}


def codes(finding):
    return [note.code for note in finding.notes]
