import io
import os
import pickle
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.lms.intake import open_submission, read_class
from grader.model.errors import GraderError
from support.downloads import blackboard_attempt, unzipped, zipped


@pytest.fixture(params=["zip", "folder", "wrapped zip"])
def download(request, tmp_path):
    def make(files):
        if request.param == "folder":
            return unzipped(tmp_path / "class", files)
        prefix = "class/" if request.param == "wrapped zip" else ""
        return zipped(tmp_path / "class.zip", {prefix + k: v for k, v in files.items()})

    return make


def contents(intake):
    hand_ins = (open_submission(pickle.loads(pickle.dumps(one))) for one in intake.submissions)
    return {one.id: {file.path: file.data.decode() for file in one.files} for one in hand_ins}


def archive(files):
    return zipped(io.BytesIO(), files).getvalue()


def test_folders_archives_and_single_files(download):
    files = {
        "s1/a.csv": "1",
        "s1/more/b.csv": "2",
        "s10.zip": archive({"a.csv": "3"}),
        "a.student.pdf": "4",
        ".DS_Store": "",
    }
    intake = read_class(download(files))
    found = contents(intake)
    assert found["s1"] == {"a.csv": "1", "more/b.csv": "2"}
    assert found["a.student"] == {"a.student.pdf": "4"}
    assert found["s10"] == {"a.csv": "3"}
    assert [one.name.rpartition("/")[2] for one in intake.set_aside] == [".DS_Store"]


def test_entries_with_one_id_are_all_kept(download):
    files = {"s1/a.csv": "1", "s1.zip": archive({"a.csv": "2"}), "S1.pdf": "3", "s2/a.csv": "4"}
    intake = read_class(download(files))
    found = {key: list(files.values()) for key, files in contents(intake).items()}
    assert found == {"s1": ["1"], "s1.zip": ["2"], "S1.pdf": ["3"], "s2": ["4"]}
    assert len(intake.notices) == 3


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.sets(st.text("aA1 :?é.", min_size=1, max_size=4) | st.just("CON"), min_size=2))
def test_ids_are_unique_and_safe(tmp_path_factory, names):
    files = {f"x{name}/a.csv" if name[0] == "." else f"{name}/a.csv": name for name in names}
    intake = read_class(zipped(tmp_path_factory.mktemp("ids") / "c.zip", files))
    ids = [one.id for one in intake.submissions]
    assert len({key.casefold() for key in ids}) == len(files)
    assert not any(set(key) & set(":?") or key != key.strip(". ") or key == "CON" for key in ids)


def test_a_class_of_one_is_not_taken_for_a_wrapper(tmp_path):
    files = {"s1/a.csv": "1", "s1/b.csv": "2", "s1/report.pdf": "3"}
    for path in (zipped(tmp_path / "c.zip", files), unzipped(tmp_path / "c", files)):
        assert list(contents(read_class(path))) == ["s1"]


def test_an_empty_folder_is_a_hand_in(tmp_path):
    path = zipped(tmp_path / "c.zip", {"s1/": "", "s2/a.csv": "1"})
    assert contents(read_class(path)) == {"s1": {}, "s2": {"a.csv": "1"}}


@pytest.mark.parametrize("joint", ["_", "_/", "/"])
def test_moodle_layouts(download, joint):
    files = {
        f"Student A_4821_assignsubmission_file{joint}a_1.csv": "1",
        f"Student A_4821_assignsubmission_onlinetext{joint}onlinetext.html": "2",
        f"Student A_4822_assignsubmission_file{joint}a_1.csv": "3",
        f"login_7_Participant_4823_assignsubmission_file{joint}a_1.csv": "4",
        f"Default group_assignsubmission_file{joint}a_1.csv": "5",
        "notes.txt": "",
    }
    intake = read_class(download(files))
    assert intake.layout == "moodle"
    assert contents(intake) == {
        "4821": {"a_1.csv": "1", "onlinetext.html": "2"},
        "4822": {"a_1.csv": "3"},
        "4823": {"a_1.csv": "4"},
        "Default group": {"a_1.csv": "5"},
    }
    assert [one.name.rpartition("/")[2] for one in intake.set_aside] == ["notes.txt"]


def test_a_folder_that_holds_only_the_download(tmp_path):
    files = {f"Student_{n}_assignsubmission_file/a.csv": str(n) for n in (1, 2)}
    zipped(tmp_path / "download.zip", files)
    expected = {"1": {"a.csv": "1"}, "2": {"a.csv": "2"}}
    assert contents(read_class(tmp_path)) == expected
    intake = read_class(unzipped(tmp_path, files))
    assert (contents(intake), intake.set_aside[0].name) == (expected, "download.zip")


def test_canvas(download):
    files = {
        "astudent_LATE_5512_9001_rules-1.csv": "1",
        "astudent_LATE_5512_9002_fold-1.csv": "2",
        "astudent_LATE_5512_9003_fold-2.csv": "3",
        "astudent_5513_9004_20270301_rules.csv": "4",
        "b_studént_5514_text.html": "5",
        "team_1_5515_9005_rules.csv": "6",
        "LATE_anon_aB3xZ_9006_rules.csv": "7",
    }
    intake = read_class(download(files))
    assert contents(intake) == {
        "5512": {"rules.csv": "1", "fold-1.csv": "2", "fold-2.csv": "3"},
        "5513": {"20270301_rules.csv": "4"},
        "5514": {"text.html": "5"},
        "5515": {"rules.csv": "6"},
        "aB3xZ": {"rules.csv": "7"},
    }
    assert {one.id for one in intake.submissions if one.late} == {"5512", "aB3xZ"}


@pytest.mark.parametrize(
    "names",
    [
        ("first_2027_1_report.pdf", "second_2027_1_report.pdf"),
        ("cw_1_1001_report.pdf", "cw_1_1002_report.pdf"),
        ("first_1001_2027_report.pdf", "second_1002_2027_report.pdf"),
    ],
)
def test_names_that_only_resemble_canvas_stay_apart(download, names):
    intake = read_class(download(dict.fromkeys(names, "x")))
    assert [one.id + ".pdf" for one in intake.submissions] == list(names)


def two_attempts():
    return (
        blackboard_attempt("s_1", "Student A", "2027-03-01-09-00-00", {"a.csv": "1", "b.csv": "2"})
        | blackboard_attempt("s_1", "Student A", "2027-03-01-16-05-09", {"a.csv": "3"})
        | blackboard_attempt("s_1", "Student A", "2027-03-02-10-00-00", {}, comment="Sorry")
        | blackboard_attempt("s_2", "Student B", "2027-03-01-09-00-00", {"a.txt": "4"})
    )


@pytest.mark.parametrize(
    ("attempts", "files", "hour", "aside"),
    [
        ("last", {"a.csv": "3"}, 16, 3),
        ("first", {"a.csv": "1", "b.csv": "2"}, 9, 2),
        ("all", {"a.csv": "3", "b.csv": "2"}, 16, 2),
    ],
)
def test_blackboard_attempts(download, attempts, files, hour, aside):
    intake = read_class(download(two_attempts()), attempts=attempts)
    assert contents(intake) == {"s_1": files, "s_2": {"a.txt": "4"}}
    first = intake.submissions[0]
    assert (first.student.name, first.time.hour, first.zone) == ("Student A", hour, "GMT")
    assert len(intake.set_aside) == aside
    assert "text that the student typed" in intake.set_aside[-1].reason


def test_a_file_that_only_the_receipt_lists_is_a_problem(download):
    files = blackboard_attempt("s1", "A", "2027-03-01-09-00-00", {"a.csv": "1", "b.csv": "2"})
    del files["CW_1_s1_attempt_2027-03-01-09-00-00_b.csv"]
    [one] = read_class(download(files)).submissions
    assert [problem.path for problem in open_submission(one).problems] == ["b.csv"]


def test_the_fingerprint_follows_only_that_students_files(download):
    def prints(second):
        path = download({"s1/a.csv": "1", "s2/a.csv": second} if second else {})
        return path, [one.fingerprint for one in read_class(path).submissions]

    path, before = prints("2")
    assert [one.fingerprint for one in read_class(path).submissions] == before
    if path.is_dir():
        status = (path / "s2/a.csv").stat()
        while (path / "s2/a.csv").stat().st_ctime_ns == status.st_ctime_ns:  # a coarse clock
            (path / "s2/a.csv").write_text("3")
        os.utime(path / "s2/a.csv", ns=(status.st_atime_ns, status.st_mtime_ns))
        after = [one.fingerprint for one in read_class(path).submissions]
    else:
        _, after = prints("3")
    assert after[0] == before[0]
    assert after[1] != before[1]


def test_listing_reads_no_work_and_one_damaged_file_harms_one_student(tmp_path):
    path = zipped(tmp_path / "c.zip", {"s1/a.csv": "damaged here", "s2/a.csv": "2"})
    path.write_bytes(path.read_bytes().replace(b"damaged", b"DAMAGED"))
    first, second = map(open_submission, read_class(path).submissions)
    assert ([p.path for p in first.problems], second.files[0].data) == (["a.csv"], b"2")


def test_repeated_and_escaping_zip_names(tmp_path):
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as made, pytest.warns(UserWarning):
        for name, data in [("s1/a.csv", "1"), ("s1/a.csv", "2"), ("../s2\\a.csv", "3")]:
            made.writestr(name, data)
    found = contents(read_class(tmp_path / "c.zip"))
    assert found == {"s1": {"a.csv": "1", "a (2).csv": "2"}, "s2": {"a.csv": "3"}}


def test_what_is_not_a_class_is_refused(tmp_path):
    with pytest.raises(GraderError, match="no hand-ins"):
        read_class(tmp_path)
    (tmp_path / "c.zip").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(GraderError, match="not a whole zip"):
        read_class(tmp_path / "c.zip")


def test_listing_imports_nothing_heavy(tmp_path):
    unzipped(tmp_path, {"s1/a.csv": "1", "roster.csv": "id\ns1\n"})
    code = (
        "import sys, pathlib, grader.lms.intake as intake; here = pathlib.Path(sys.argv[1]);"
        "print(len(intake.read_class(here, here / 'roster.csv').submissions),"
        "{'pandas', 'pydantic', 'numpy'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert run.stdout == "1 set()\n"
