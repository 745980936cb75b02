"""Time the review page in Chromium, on a copy of a marked class. Usage: review_page.py OUT."""

import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

# From the key to the first frame in which the page is no longer busy.
WATCH = """() => {
  window.times = [];
  addEventListener("keydown", event => {
    const look = () => document.body.ariaBusy === "false"
      ? times.push(performance.now() - event.timeStamp) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  });
}"""


def milliseconds(address: str, presses: int = 60) -> list[float]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        page.wait_for_selector("body[aria-busy=false]")
        page.keyboard.press("s")  # one student at a time, or copies would be settled together
        page.wait_for_selector("body[aria-busy=false]")
        page.evaluate(WATCH)
        for _ in range(presses):
            page.wait_for_timeout(700)  # a very quick marker
            page.keyboard.press("1")
            page.wait_for_selector("body[aria-busy=false]")
        print(page.locator("#count").inner_text())
        return sorted(page.evaluate("times"))


with tempfile.TemporaryDirectory() as scratch:
    out = shutil.copytree(sys.argv[1], Path(scratch) / "out")
    command = [sys.executable, "-m", "grader", "review", out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            times = milliseconds(server.stdout.readline().split()[-1])
        finally:
            server.send_signal(signal.SIGINT)
            server.communicate()
    print(f"Median {statistics.median(times):.0f} ms, slowest {times[-1]:.0f} ms")
