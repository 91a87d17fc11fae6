"""`job.json` and the output directory keep the formats of version 0.1.0.

That version wrote `golden/job.json` and `golden/class/` from the inputs in `golden/course/`.
"""

import json
import shutil
import zipfile
from contextlib import closing

import pytest

from support import RELU, ROOT, get_statuses
from udl_grader import Grader, Job, UsageError
from udl_grader.batch.formats import ClassState
from udl_grader.cli import main

GOLDEN_DIRECTORY = ROOT / "tests" / "golden"
DOWNLOAD = GOLDEN_DIRECTORY / "course/download"
COURSE = GOLDEN_DIRECTORY / "course/course.toml"
SCORES = {"right": "3.5", "truncated": "0", "wrong": "2.5"}


def read_golden_json(name):
    return json.loads((GOLDEN_DIRECTORY / name).read_bytes())


@pytest.fixture
def released_files(output_directory, read_output_files):
    shutil.copytree(GOLDEN_DIRECTORY / "class", output_directory)
    return read_output_files()


@pytest.mark.parametrize(
    ("name", "stored_type"), [("job.json", Job), ("class/class.json", ClassState)]
)
def test_released_file_is_read_without_loss(name, stored_type):
    released = read_golden_json(name)
    assert released.items() <= stored_type.from_dict(released).to_dict().items()
    with pytest.raises(UsageError, match="2"):
        stored_type.from_dict(released | {"version": 2})


def test_released_job_grades():
    with closing(Grader.from_job(Job.from_dict(read_golden_json("job.json")))) as grader:
        report = grader.grade_files({"a.py": (DOWNLOAD / "wrong.py").read_bytes()})
    assert get_statuses(report) == {"3.1/ReLU": "failed", "own/double": "passed"}
    assert (report.score, report.exercises[1].hidden) == (2.5, True)


def test_new_job_has_released_keys_and_values(tmp_path):
    assert main(["setup", "gradescope", "week3", "--course", str(COURSE), "-o", str(tmp_path)]) == 0
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        job = json.loads(archive.read("job.json"))
    released = read_golden_json("job.json")
    released |= {"salt": job["salt"], "sources": {"own.py": released["sources"]["0/own.py"]}}
    assert released.items() <= job.items()


def test_new_directory_has_released_files_and_values(grade_class, read_output_files):
    grade_class(DOWNLOAD, "--course", COURSE, "--feedback", "--seed=7", selection="week3")
    files, directory = read_output_files(), GOLDEN_DIRECTORY / "class"
    assert {path.relative_to(directory).as_posix() for path in directory.rglob("*.*")} <= set(files)
    old_lines = (directory / "grades.csv").read_bytes().split(b"\r\n")
    for old_line, new_line in zip(old_lines, files["grades.csv"].split(b"\r\n"), strict=True):
        assert old_line.split(b",")[:8] == new_line.split(b",")[:8]  # all but the note
    assert files["grades.csv"].startswith(old_lines[0] + b"\r\n")
    for name in "class.json", "reports/wrong.json":
        old, new = read_golden_json(f"class/{name}"), json.loads(files[name])
        assert all(type(new[key]) is type(value) for key, value in old.items())
        assert old["version"] == new["version"]


def test_released_directory_is_regraded_and_keeps_its_files(
    released_files, grade_class, read_output_files, write_file
):
    edited_page = write_file("out/feedback/wrong.html", "See me after class.").read_bytes()
    run = grade_class(DOWNLOAD, "--course", COURSE, "--feedback", selection="week3")
    files = read_output_files()
    assert (run.exit_code, run.scores, json.loads(files["class.json"])["seed"]) == (0, SCORES, 7)
    assert {edited_page, released_files["reports/wrong.json"]} <= set(files.values())
    assert [name for name in files if "edited" in name] == []


def test_released_directory_keeps_absent_students(released_files, grade_class, create_download):
    run = grade_class(create_download({"late.py": RELU}), "--course", COURSE, selection="week3")
    assert (run.exit_code, run.scores) == (0, SCORES | {"late": "1"})


@pytest.mark.parametrize("selection", ["3.4/heaviside", "3.1/ReLU", "week4"])
def test_released_directory_refuses_another_assignment(
    released_files, grade_class, read_output_files, write_file, selection
):
    write_file("own.py", COURSE.with_name("own.py").read_bytes())
    course = write_file("c.toml", COURSE.read_text().replace("week3", "week4"))
    assert grade_class(DOWNLOAD, "--course", course, selection=selection).exit_code == 2
    assert read_output_files() == released_files


def test_newer_directory_is_refused(released_files, grade_class, read_output_files, write_file):
    write_file("out/class.json", json.dumps(read_golden_json("class/class.json") | {"version": 2}))
    expected = read_output_files()
    assert grade_class(DOWNLOAD, "--course", COURSE, selection="week3").exit_code == 2
    assert read_output_files() == expected
