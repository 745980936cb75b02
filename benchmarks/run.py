"""Time grader beside bare parsing, nbgrader and otter-grader. See README.md."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import click
import numpy as np
import pandas as pd
import plain_checks

HERE = Path(__file__).parent
GRADER = [sys.executable, "-m", "grader"]
PEERS = ["nbgrader==0.9.6", "otter-grader==7.0.0", "ipykernel", "pandas", "python-calamine"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the largest process


def timed(command: Sequence[object], cores: int = 1) -> Cost:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):  # `check` exits 1 on a wrong answer
        raise SystemExit(f"This failed: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def best(command: Sequence[object], runs: int = 3) -> float:
    return min(timed(command).seconds for _ in range(runs))


def show(what: str, figure: str) -> None:
    click.echo(f"| {what} | {figure} |")


def against_parsing(work: Path, submissions: Path) -> float:
    mark = [*GRADER, "mark", work / "cw1", submissions, "-o"]
    one, two = timed([*mark, work / "one"]), timed([*mark, work / "two"], cores=2)
    again = best([*mark, work / "one"])
    results = [json.loads((work / run / "results.json").read_text()) for run in ("one", "two")]
    assert results[0]["students"] == results[1]["students"], "marks depend on the workers"

    plan = plain_checks.plan(results[0]["students"], submissions, work / "answer")
    (work / "plan.json").write_text(json.dumps(plan))
    parsing = min(plain_checks.seconds_to_parse(plan) for _ in range(3))
    show(
        f"{len(plan)} students, one core, cold, with PDFs", f"{one.seconds / parsing:.1f} × parsing"
    )
    show("... a student", f"{one.seconds / len(plan):.3f} s; parsing {parsing / len(plan):.3f} s")
    show("... peak memory", f"{one.megabytes:.0f} MB")
    show("Two cores", f"{one.seconds / two.seconds:.2f} × one core's speed")
    parse = [sys.executable, HERE / "plain_checks.py", work / "plan.json"]
    alone, paired = timed([*parse, 1]).seconds, timed([*parse, 2], cores=2).seconds
    show("... bare parsing, split in two", f"{alone / paired:.2f} × one core's speed")
    show("Marking again, unchanged", f"{again / one.seconds:.1%} of the first run")
    return one.seconds


def against_peers(work: Path, peers: Path, ours: float) -> None:
    if not peers.exists():
        subprocess.run([sys.executable, "-m", "venv", peers], check=True)
        subprocess.run([peers / "bin/pip", "install", "-q", *PEERS], check=True)
    os.environ["PATH"] = f"{peers.resolve() / 'bin'}{os.pathsep}{os.environ['PATH']}"
    script = [peers / "bin/python", HERE / "peers.py"]
    for peer in ("nbgrader", "otter"):
        subprocess.run([*script, f"prepare_{peer}", work], check=True)
        theirs = timed([*script, f"run_{peer}", work]).seconds
        subprocess.run([*script, f"confirm_{peer}", work], check=True)
        show(f"Beside {peer}", f"{theirs / ours:.1f} × its speed")


def commands(work: Path) -> None:
    show("`grader --help`", f"{best([*GRADER, '--help']):.2f} s")
    show(
        "`grader answer`", f"{best([*GRADER, 'answer', work / 'cw1', '-o', work / 'answer']):.2f} s"
    )
    check = [*GRADER, "check", work / "cw1", work / "answer"]
    show("`grader check`, new or changed work", f"{timed(check).seconds:.2f} s")
    show("... repeated", f"{best(check):.2f} s")


def many_students(work: Path, submissions: Path) -> None:
    """The cohort is repeated, so it should be too large for grader's caches: 100 or more."""

    def cost(size: int, cores: int) -> Cost:
        folder = work / f"class{size}-{cores}"
        for number, source in enumerate(islice(cycle(sorted(submissions.iterdir())), size)):
            shutil.copytree(source, folder / f"s{number:04}", copy_function=os.link)
        return timed([*GRADER, "mark", work / "cw1", folder, "-o", f"{folder}-out"], cores)

    one, two, many = cost(100, 1), cost(100, 2), cost(1000, 2)
    show("100 students, two cores", f"{one.seconds / two.seconds:.2f} × one core's speed")
    for size, spent in ((100, two), (1000, many)):
        show(f"{size}, each", f"{spent.seconds / size:.3f} s, {spent.megabytes:.0f} MB a worker")


def whole_hand_ins(work: Path, submissions: Path) -> None:
    """Any hand-ins, such as reports. With nothing to parse, these are plain seconds."""
    cost = timed([*GRADER, "mark", work / "cw1", submissions, "-o", work / "out"])
    each = cost.seconds / len(list(submissions.iterdir()))
    show("A student, one core, cold, with PDFs", f"{each:.2f} s, {cost.megabytes:.0f} MB")


def many_rows(work: Path) -> None:
    for rows in (5_000, 50_000):
        table, folder = work / f"rows{rows}.csv", work / f"rows{rows}"
        values = np.random.default_rng(0).random((rows, 30)).round(4)
        frame = pd.DataFrame(values).add_prefix("f").assign(label=values[:, 0] > 0.5)
        frame.to_csv(table, index=False)
        timed([*GRADER, "new", folder, "--data", table])
        timed([*GRADER, "answer", folder, "-o", folder / "answer"])
        cost = timed([*GRADER, "check", folder, folder / "answer"])
        show(f"`check`, {rows:,} × 30", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


@click.command()
@click.argument("submissions", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--peers", type=click.Path(path_type=Path), default="build/peers", help="Their venv.")
@click.option("--part", type=click.Choice(["speed", "scale", "reports"]), default="speed")
def main(submissions: Path, data: Path, peers: Path, part: str) -> None:
    """SUBMISSIONS is a class's Coursework 1 hand-ins, and DATA holds the UCI files."""
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        os.environ["XDG_CACHE_HOME"] = str(work / "cache")  # so that the first run is cold
        bundled = "coursework1-report" if part == "reports" else "coursework1"
        timed([*GRADER, "new", work / "cw1", "--from", bundled, "--data", data])
        click.echo("| Work | Measured |\n| --- | --- |")
        if part == "speed":
            commands(work)
            against_peers(work, peers, against_parsing(work, submissions))
        elif part == "scale":
            many_students(work, submissions)
            many_rows(work)
        else:
            whole_hand_ins(work, submissions)


if __name__ == "__main__":
    main()
