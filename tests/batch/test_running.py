"""What one run of `udl-grade class` writes."""

import json
import sys

import jsonschema
import pytest

from support import LOSS, RELU, ROOT, WRONG_RELU
from udl_grader import Grade, Report, Student, grade
from udl_grader.grading.grader import Grader

CLASS = {"ann.py": RELU, "bo.py": WRONG_RELU, "cy.ipynb": '{"cells": ['}


def load_grade(output_directory, key):
    data = json.loads((output_directory / f"reports/{key}.json").read_bytes())
    return Grade.from_report(Student(key, ()), Report.from_dict(data))


def test_each_student_has_row_report_and_page(create_download, grade_class, output_directory):
    run = grade_class(create_download(CLASS), "--feedback")
    assert list(run.rows["ann"])[:4] == ["student", "score", "max_score", "3.1/ReLU"]
    assert (run.exit_code, run.scores) == (0, {"ann": "1", "bo": "0", "cy": "0"})
    schema = json.loads((ROOT / "udl_grader/report/schema.json").read_text())
    for name in run.rows:
        report = json.loads((output_directory / f"reports/{name}.json").read_text())
        jsonschema.validate(report, schema)
    assert "bo.py, line 1" in (output_directory / "feedback/bo.html").read_text("utf-8")
    index = (output_directory / "index.html").read_text("utf-8")
    assert all(text in index for text in ("1 of 3", "reports/cy.json", "33%"))


def test_feedback_has_no_seed_and_no_hidden_exercise(
    create_download, grade_class, read_output_files, write_file
):
    course = write_file("c.toml", 'version = 1\nhidden = "3.1/ReLU"')
    source = create_download({"ann.py": RELU + "def line_search(*a): return 7.0"})
    run = grade_class(source, "--feedback", "--course", course, selection="3.1/ReLU,6.1")
    files = read_output_files()
    seed = str(json.loads(files["class.json"])["seed"]).encode()
    assert run.rows["ann"]["3.1/ReLU"] == "1"
    assert [name for name, content in files.items() if seed in content] == ["class.json"]
    assert b"3.1/ReLU" not in files["feedback/ann.html"]


def test_names_do_not_become_formulas_or_markup(create_download, grade_class, read_output_files):
    names = ["=1+1", "+a", "-b", "@c", "d;=2", "<b>e"]
    run = grade_class(create_download({f"{name}.py": "" for name in names}, as_zip=True))
    assert set(run.rows) == {"'=1+1", "'+a", "'-b", "'@c", "d;'=2", "<b>e"}
    assert read_output_files()["grades.csv"].startswith(b"\xef\xbb\xbfstudent,score,max_score,")
    assert b"<b>e" not in read_output_files()["index.html"]


def test_ungraded_exercise_is_not_a_zero(create_download, grade_class, write_file):
    run = grade_class(create_download(CLASS), "--plugin", write_file("broken.py", "1 / 0"))
    cells = [run.rows["ann"][column] for column in ("score", "3.1/ReLU", "broken.py/everything")]
    assert (run.exit_code, cells) == (3, ["", "1", ""])


def test_each_kind_of_zero_has_its_own_note(create_download, grade_class, write_file):
    bodies = {
        "crash": "import ctypes; ctypes.string_at(0)",
        "error": "np.abs = np.maximum = 1 / 0",
        "right": "return np.maximum(z, 0)",
        "stub": "pass",
        "timeout": "while True: pass",
        "wrong": "return abs(z)",
    }
    files = {f"{name}.py": f"def ReLU(z):\n    {body}\n" for name, body in bodies.items()}
    course = write_file("c.toml", "version = 1\nlimits.seconds = 0.5")
    source = create_download(files | {"unreadable.ipynb": "{"})
    rows = grade_class(source, "--jobs=1", "--course", course).rows
    assert (rows["right"]["score"], rows.pop("right")["note"]) == ("1", "")
    assert all(row["score"] == "0" and "3.1/ReLU" in row["note"] for row in rows.values())
    assert len({row["note"] for row in rows.values()}) == 6


def test_note_names_only_exercises_with_zero(create_download, grade_class):
    source = create_download({"ann.py": LOSS})
    note = grade_class(source, selection="3.1/ReLU,3.1/least_squares_loss").rows["ann"]["note"]
    assert ("3.1/ReLU" in note, "least_squares_loss" in note) == (True, False)


def test_work_is_unreadable_only_if_no_file_is_read(create_download, grade_class, output_directory):
    files = {"none/a.ipynb": "{", "some/a.ipynb": "{", "some/b.py": WRONG_RELU, "empty/a.py": ""}
    run = grade_class(create_download(files))
    assert [key for key in run.rows if load_grade(output_directory, key).is_unreadable] == ["none"]


@pytest.mark.skipif(sys.platform != "linux", reason="relies on forked grader processes")
@pytest.mark.parametrize("error", [RecursionError, MemoryError, ValueError])
def test_error_caused_by_content_is_not_ungraded(create_download, grade_class, monkeypatch, error):
    def raise_error(*_):
        raise error

    source = create_download({"ann.py": RELU})
    with monkeypatch.context() as patch:
        patch.setattr(Grader, "read_submission", raise_error)
        run = grade_class(source)
    assert (run.exit_code, run.scores) == (0, {"ann": "0"})
    assert grade_class(source).scores == {"ann": "1"}


def test_overlong_path_does_not_prevent_grading(create_download, grade_class):
    deep_path = "/".join(["\U0001d465" * 60] * 25)
    files = {"ann/a.py": RELU, f"ann/{deep_path}/notes.txt": "text", "bo/a.py": WRONG_RELU}
    run = grade_class(create_download(files, as_zip=True))
    assert (run.exit_code, run.scores) == (0, {"ann": "1", "bo": "0"})


@pytest.mark.parametrize(
    ("selection", "code", "status"),
    [
        (
            "5.2/compute_likelihood",
            "def bernoulli_distribution(y, p): return p\n"
            "def compute_likelihood(y, p): return bernoulli_distribution(y, p).prod()\n",
            "failed",
        ),
        ("3.1/ReLU", "def ReLU(z):\n    open(__file__).close()\n    return z.clip(0)\n", "passed"),
    ],
    ids=["unselected-hidden-helper", "reads-own-file"],
)
def test_status_in_class_equals_status_alone(
    create_download, grade_class, output_directory, write_file, selection, code, status
):
    course = write_file("c.toml", 'version = 1\nhidden = "5.2/bernoulli_distribution"')
    source = create_download({"ann.py": code})
    grade_class(source, "--course", course, selection=selection)
    (alone,) = grade(selection, source / "ann.py", course=course).exercises
    assert load_grade(output_directory, "ann").results[selection].status == alone.status == status
