"""Answers given in the report."""

import io

import docx

from support.assignments import bundled, mark

OUTPUT = {
    "Duplicate rows": "[1]  14  75  77 161 180 235",
    "Sampling distribution": " mean_of_means    sd_of_means standard_error\n"
    "     20.512900       2.342322       2.546233",
    "Hill against river": "t = 3.7819, df = 109.03, p-value = 0.0002545",
}


def report(cox, interval):
    document = docx.Document()
    for heading, output in OUTPUT.items():
        document.add_heading(heading)
        for line in output.split("\n"):
            document.add_paragraph().add_run(line).font.name = "Courier New"
    document.add_heading("Class balance")
    table = document.add_table(0, 2)
    for texts in (("Variety", "Apples"), ("Braeburn", "52"), ("Cox", cox), ("Gala", "71")):
        for cell, text in zip(table.add_row().cells, texts, strict=True):
            cell.text = text
    document.add_heading("Confidence interval")
    document.add_paragraph(f"We are 95% sure that the mean sugar lies between {interval} degrees.")
    document.save(saved := io.BytesIO())
    found = mark(bundled("exploring"), {"report.docx": saved.getvalue()})
    return {name.removeprefix("apples."): finding.verdict for name, finding in found.items()}


def test_tables_sentences_and_pasted_output_earn_their_marks():
    found = report("117", "12.47 and 12.79")
    for step in ("duplicates", "sample_means", "t_test", "balance", "confidence_interval"):
        assert found[step] == "correct", step


def test_a_table_can_lose_a_mark_but_a_sentence_cannot():
    found = report("150", "11.02 and 12.79")
    assert (found["balance"], found["confidence_interval"]) == ("wrong", "review")
