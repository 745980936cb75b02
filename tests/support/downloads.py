"""Synthetic LMS downloads and grade sheets."""

import csv
import io
import zipfile

WORKSHEET = [
    "Identifier",
    "Full name",
    "Email address",
    "Status",
    "Group",
    "Grade",
    "Maximum Grade",
    "Grade can be changed",
    "Last modified (submission)",
    "Last modified (grade)",
    "Feedback comments",
]
ON_TIME = "Monday, 1 March 2027, 4:05 PM"


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def unzipped(path, files):
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def worksheet_row(number, name, *, status="Submitted for grading", time=ON_TIME, group="", **more):
    maximum, comment = more.get("maximum", "10.00"), more.get("comment", "")
    who = [f"Participant {number}", name, f"u{number}@example.org"]
    return [*who, status, group, "", maximum, more.get("changeable", "Yes"), time, "-", comment]


def worksheet(path, *rows):
    path.write_bytes(as_csv([WORKSHEET, *rows], lineterminator="\n").encode("utf-8-sig"))
    return path


def blackboard_attempt(username, name, stamp, files, *, title="CW_1", zone="GMT", comment=None):
    stem = f"{title}_{username}_attempt_{stamp}"
    listing = "".join(f"\tOriginal filename: {f}\n\tFilename: {stem}_{f}\n\n" for f in files)
    receipt = (
        f"Name: {name} ({username})\nAssignment: {title}\n"
        f"Date Submitted: Monday, 1 March 2027 16:05:09 o'clock {zone}\n"
        "Current Mark: Needs Marking\n\n"
        "Submission Field:\nThere is no student submission text data for this assignment.\n\n"
        f"Comments:\n{comment or 'There are no student comments for this assignment.'}\n\n"
        f"Files:\n{listing}"
    )
    return {f"{stem}.txt": receipt} | {f"{stem}_{f}": data for f, data in files.items()}
