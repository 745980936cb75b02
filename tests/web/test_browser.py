"""The instructor's whole job, with the review done in a real browser by keyboard alone."""

import csv
import shutil
import signal
import sys
import zipfile
from contextlib import contextmanager

import psutil
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect, sync_playwright

from grader.cli import main
from support import require
from support.classroom import (
    DISCUSSION,
    NORMALISED,
    has_ended,
    passage,
    report,
    start_grader,
    wait_until,
    work,
)

SCRIPT = "<img src=x onerror=\"document.title='ran'\">"
CLASS = {
    "101": ("Student A", "right"),
    "102": ("Student B", "logged"),
    "103": ("Student C", "logged"),
}


def moodle_zip(path, students, passages):
    with zipfile.ZipFile(path, "w") as archive:
        for number, (name, method) in students.items():
            for file, data in work(method, report(name, passages[number])).items():
                archive.writestr(f"{name}_{number}_assignsubmission_file/{file}", data)


def worksheet(path):
    rows = ["Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments"]
    rows += [
        f"Participant {100 + n},Student {letter},,9.00,-," for n, letter in enumerate("ABCD", 1)
    ]
    path.write_text("\n".join(rows))


def grader(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def page():
    chromium = shutil.which("chromium")
    require(chromium and sys.platform == "linux", "Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and problems.append(said))
        page.on(
            "request",
            lambda r: r.url.startswith(("http://127.0.0.1", "data:")) or problems.append(r),
        )
        yield page
        assert problems == []


@contextmanager
def reviewing(page, out, stop):
    with start_grader("review", out, "--no-browser", "--marker", "marker A") as server:
        try:
            first = server.stdout.readline()
            assert first.startswith("Review at"), first + server.stdout.read()
            page.goto(first.split()[-1])
            press(page)
            yield
        finally:
            helpers = psutil.Process(server.pid).children(recursive=True)
            server.send_signal(stop)
            output, _ = server.communicate(timeout=120)
        wait_until(lambda: all(map(has_ended, helpers)), 20)
    assert "Traceback" not in output


def press(page, *keys):
    page.wait_for_selector("body[aria-busy=false]")
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_selector("body[aria-busy=false]")


def test_from_a_moodle_zip_through_review_and_marking_again_to_export(room, page, monkeypatch):
    monkeypatch.delenv("GRADER_DEBUG", raising=False)
    download, sheet = room.root / "moodle.zip", room.root / "worksheet.csv"
    passages = {"101": f"{passage(1)} {SCRIPT}", "102": passage(2), "103": passage(3)}
    moodle_zip(download, CLASS, passages)
    worksheet(sheet)
    mark = ("mark", room.assignment, download, "-o", room.out, "--roster", sheet, "--no-pdf")
    assert grader(*mark).exit_code == 0
    assert grader("export", room.out).exit_code == 2

    # The server is killed: whatever the page acknowledged must be on disk already.
    with reviewing(page, room.out, signal.SIGKILL):
        expect(page.locator("#count")).to_have_text("0 of 3 settled")
        expect(page.locator("#student")).to_contain_text("Student A")
        expect(page.locator("#given")).to_contain_text("onerror")
        expect(page.locator("#marker-notes")).to_have_text("Look for two fields.")
        page.wait_for_function("() => document.querySelector('#given .crop').naturalWidth > 500")
        assert page.title() == "Review: Scaling"

        press(page, "1")  # one keystroke marks the paragraph and brings the next
        expect(page.locator("#student")).to_contain_text("Student B")
        press(page, "c")
        page.keyboard.type("=Name a second field.")
        press(page, "Tab", "Space", "Enter", "3")
        expect(page.locator("#student")).to_contain_text("Student C")
        press(page, "5", "z")
        expect(page.locator("#count")).to_have_text("2 of 3 settled")
        press(page, "q", "m")
        page.keyboard.type("2,5")
        press(page, "Enter")
        expect(page.locator("#count")).to_have_text("All settled")

        press(page, "[", "[")
        expect(page.locator("#others")).to_have_text("and 1 other with the same finding")
        press(page, "a")
        expect(page.locator("#how")).to_have_text("method accepted")
        press(page, "h")
        assert "Student B" not in page.content()
    page.keyboard.press("5")
    expect(page.locator("#status")).to_contain_text("Not saved")

    # One student rewrites their paragraph, and one hands in late with the accepted method.
    passages |= {"102": passage(22), "104": passage(4)}
    moodle_zip(download, CLASS | {"104": ("Student D", "logged")}, passages)
    second = grader(*mark)
    assert "Marked 2 of 4" in second.output
    assert f"102: {DISCUSSION}" in second.output
    assert [room.item(n, DISCUSSION)["marks"] for n in passages] == [4, 2, 2.5, None]
    assert [room.item(n, NORMALISED)["marks"] for n in passages] == [2, 2, 2, 2]

    with reviewing(page, room.out, signal.SIGINT):
        expect(page.locator("#flag")).to_be_visible()
        press(page, "Enter", "2")
        expect(page.locator("#count")).to_have_text("All settled")
    assert [each["total"] for each in room.results().values()] == [9, 7, 7.5, 8]

    exported = grader("export", room.out)
    assert exported.exit_code == 0, exported.output
    filled = room.out / "export/moodle-grades.csv"
    rows = list(csv.DictReader(filled.read_text("utf-8-sig").splitlines(keepends=True)))
    assert [float(row["Grade"]) for row in rows] == [9, 7, 7.5, 8]
    assert "Name a second field." in (room.out / "feedback/103.html").read_text()
    (feedback,) = (room.out / "export").glob("*.zip")
    assert len(zipfile.ZipFile(feedback).namelist()) == 4
