"""A student's files are the same in a class as when they are graded alone."""

import sys

import pytest

from downloads import create_zip, read_download
from support import RELU, WRONG_RELU
from udl_grader import UsageError
from udl_grader.analysis import limits
from udl_grader.batch.student_files import StudentFiles

LONG_NAME = "a_module_with_a_long_name" * 3
HELPER = "def clip(z): return z.clip(0)\n"
NEEDS_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names")


def create_reader(name):
    return f"def ReLU(z):\n    return z.clip(0) * bool(open({name}, 'rb').read())\n"


# The files, and the expected score.
SUBMISSIONS = {
    "long": (
        {
            "hw.py": f"from {LONG_NAME} import clip\ndef ReLU(z): return clip(z)",
            f"{LONG_NAME}.py": HELPER,
        },
        1,
    ),
    "case": (
        {
            "hw.py": "from util import clip\ndef ReLU(z): return clip(z)",
            "Util.py": "",
            "util.py": HELPER,
        },
        1,
    ),
    "punctuation": ({"hw.py": create_reader("'at 10:30?.txt'"), "at 10:30?.txt": "1"}, 1),
    "own_file": ({"hw.py": create_reader("__file__")}, 1),
    "data_zip": ({"hw.py": create_reader("'table.zip'"), "table.zip": create_zip({"t": "1"})}, 1),
    "backup_zip": ({"hw.py": WRONG_RELU, "backup.zip": create_zip({"hw.py": RELU})}, 0),
    "large_data": (
        {"hw.py": create_reader("'t.txt'"), "t.txt": "1", "a.bin": bytes(limits.MAX_DATA_BYTES)},
        1,
    ),
    "hidden": ({"hw.py": WRONG_RELU, ".old/hw.py": RELU, "site-packages/hw.py": RELU}, 0),
    "link": ({".real/hw.py": RELU}, 1),
}


@NEEDS_LINUX
def test_scores_in_a_class_equal_the_scores_alone(create_download, grade_class, grader):
    source = create_download(
        {
            f"{student}/{name}": content
            for student, (files, _) in SUBMISSIONS.items()
            for name, content in files.items()
        }
    )
    (source / "link/hw.py").symlink_to(".real/hw.py")
    expected = {student: score for student, (_, score) in SUBMISSIONS.items()}
    assert {name: grader.grade("3.1/ReLU", [source / name]).score for name in expected} == expected
    assert {name: int(row["score"]) for name, row in grade_class(source).rows.items()} == expected


def test_link_or_import_does_not_reach_a_classmate(create_download, grade_class):
    source = create_download(
        {"a/x.py": RELU, "b/notes.txt": "", "c.py": RELU, "d.py": "from c import ReLU"}
    )
    (source / "b/x.py").symlink_to(source / "a/x.py")
    assert [row["score"] for row in grade_class(source).rows.values()] == ["1", "0", "1", "0"]


def test_only_archive_is_unpacked_at_the_top(create_download):
    files = {"helper.py": HELPER, "src/hw.py": RELU}
    student, _ = read_download(
        create_download({"ann.zip": create_zip(files), "bo.py": RELU})
    ).students
    assert sorted(StudentFiles(student).files) == sorted(files)


def test_archive_cannot_expand_past_the_limit(create_download, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TOTAL_BYTES", 2**20)
    archive = create_download({f"{n}.py": "#" * 2**19 for n in range(3)}, as_zip=True).read_bytes()
    large, truncated = read_download(
        create_download({"a.zip": archive, "b.zip": archive[:50]})
    ).students
    with pytest.raises(UsageError):
        StudentFiles(large)
    assert (StudentFiles(truncated).files, len(StudentFiles(truncated).notes)) == ({}, 1)


def test_names_that_cannot_be_stored_are_replaced(create_download):
    names = [f"a/{'x' * 300}{n}{'y' * 300}.py" for n in range(2)]
    source = create_download(dict.fromkeys([*names, "b.py"], RELU), as_zip=True)
    files = StudentFiles(read_download(source, "plain").students[0]).files
    assert [len(name) <= 255 and name.endswith(".py") for name in files] == [True, True]
