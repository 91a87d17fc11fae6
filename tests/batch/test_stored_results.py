"""Running `udl-grade class` again on the same output directory."""

import json
import shutil
import sys

import pytest

from support import LOSS, RELU, WRONG_RELU, create_scale_plugin, run_cli
from udl_grader.batch.formats import AssignmentIdentity

CLASS = {"ann.py": RELU, "bo.py": WRONG_RELU, "cy.ipynb": '{"cells": ['}
EVERYONE = ["ann", "bo", "cy"]
TRIPLE = "def scale(x): return 3 * x\n"


def create_identity(selection, names):
    return AssignmentIdentity.create(selection, {f"3.1/{name}": "ch3" for name in names})


@pytest.mark.parametrize(
    ("stored", "requested", "expected"),
    [
        (("week3", "ab"), ("Week3", "ba"), True),
        (("week3", "ab"), ("week3", "abc"), True),
        (("week3", "ab"), ("week3", "a"), True),
        (("3.1", "ab"), ("week3", "ab"), True),
        (("3.1", "ab"), ("3.1/a,3.1/b", "ab"), True),
        (("week3", "ab"), ("week4", "ab"), False),
        (("week3", "ab"), ("week3", "bc"), False),
        (("week3", "ab"), ("week3", "cd"), False),
        (("3.1/a", "a"), ("3.1/a,3.1/b", "ab"), False),
        (("ch3", "ab"), ("3.1/a", "a"), False),
    ],
)
def test_which_assignments_match(stored, requested, expected):
    assert create_identity(*stored).matches(create_identity(*requested)) == expected


def test_another_assignment_changes_nothing(create_download, grade_class, read_output_files):
    grade_class(create_download(CLASS), "--feedback")
    expected = read_output_files()
    source = create_download({"ann.py": "def heaviside(z): return z\n"}, name="week4")
    assert grade_class(source, "--seed=1", selection="3.4/heaviside").exit_code == 2
    assert read_output_files() == expected


def test_exercise_added_to_course_assignment_is_graded(create_download, grade_class, write_file):
    source, scores = create_download({"ann.py": RELU + LOSS}), []
    for selection in "3.1/ReLU", "3.1/ReLU,3.1/least_squares_loss":
        course = write_file("c.toml", f'version = 1\nassignments.week3.selection = "{selection}"')
        scores.append(grade_class(source, "--course", course, selection="week3").scores["ann"])
    assert scores == ["1", "2"]


def test_plugin_that_breaks_and_is_fixed_keeps_its_directory(
    create_download, grade_class, write_file
):
    source, scores = create_download({"ann.py": TRIPLE}), []
    for plugin in 2 * ["1 / 0", create_scale_plugin("3")]:
        run = grade_class(source, "--plugin", write_file("p.py", plugin), selection="own")
        scores.append(run.scores["ann"])
    assert scores == ["", "1", "", "1"]


@pytest.mark.parametrize("name", ["grades.csv", "class.json"])
def test_foreign_directory_is_refused(
    create_download, grade_class, read_output_files, write_file, name
):
    write_file(f"out/{name}", "{}")
    assert grade_class(create_download(CLASS)).exit_code == 2
    assert read_output_files() == {name: b"{}"}


def test_rerun_grades_only_what_has_changed(
    create_download, grade_class, write_file, output_directory
):
    source = create_download(CLASS)

    def list_graded(*options):
        return grade_class(source, *options).graded_names

    assert (list_graded(), list_graded()) == (EVERYONE, [])
    create_download({"bo.py": RELU})
    (output_directory / "reports/ann.json").unlink()
    assert list_graded() == ["ann", "bo"]
    assert (list_graded("--feedback"), list_graded()) == (EVERYONE, [])
    assert list_graded("--course", write_file("c.toml", "version = 1  # changes nothing")) == []
    assert list_graded("--course", write_file("c.toml", "version = 1\npoints.ch3 = 2")) == EVERYONE
    assert not list(output_directory.glob("feedback/*"))
    runs = [
        list_graded("--plugin", write_file("p.py", text)) for text in ("a = 1", "a = 1", "a = 2")
    ]
    assert runs == [EVERYONE, [], EVERYONE]


def test_new_seed_or_software_causes_regrade(create_download, grade_class, monkeypatch, tmp_path):
    source = create_download({"ann.py": RELU})
    grade_class(source)
    assert grade_class(source, "--seed=1").graded_names == ["ann"]
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "library-2.0.dist-info").mkdir()
    assert grade_class(source).graded_names == ["ann"]
    monkeypatch.setattr(sys, "version", f"{sys.version} patched")
    assert (grade_class(source).graded_names, grade_class(source).graded_names) == (["ann"], [])


@pytest.mark.parametrize(
    ("header", "factor", "filename", "template"),
    [
        ("K = float((DIRECTORY / ('k' + '.txt')).read_text())", "K", "k.txt", "{}"),
        ("get = functools.cache(np.loadtxt)", "get(DIRECTORY / 'data' / 'k')", "data/k", "{}"),
        ("", "np.loadtxt('course/k.txt')", "k.txt", "{}"),
        ("sys.path.append(str(DIRECTORY))", "__import__('helper').K", "helper.py", "K = {}"),
        ("", "(1 + len(list(DIRECTORY.glob('*.npy'))))", "{}.npy", ""),
    ],
    ids=["at-import", "lazy-and-cached", "relative-path", "module", "directory-listing"],
)
def test_changed_plugin_input_causes_regrade(
    create_download, write_file, tmp_path, read_output_files, header, factor, filename, template
):
    create_download({"ann.py": TRIPLE, "bo.py": TRIPLE})
    write_file("course/p.py", create_scale_plugin(factor, header))

    def run_class():
        options = "-o", "out", "--plugin", "course/p.py", "--jobs=1", "--accept-risk"
        assert run_cli("class", "own", "work", *options, cwd=tmp_path).returncode == 0
        files = read_output_files()
        return [json.loads(files[f"reports/{name}.json"])["score"] for name in ("ann", "bo")]

    for value, expected in ("2", [0, 0]), ("3.0", [1, 1]):
        write_file(f"course/{filename.format(value)}", template.format(value))
        assert run_class() == expected
    report = tmp_path / "out/reports/ann.json"
    modified_time = report.stat().st_mtime_ns
    write_file("notes.txt", "unrelated")
    assert (run_class(), report.stat().st_mtime_ns) == ([1, 1], modified_time)


def test_file_read_only_by_a_callback_causes_regrade(create_download, grade_class, write_file):
    plugin = create_scale_plugin(
        "3", "def get_factor(): return np.loadtxt(DIRECTORY / ('k' + '.txt'))"
    )
    plugin = plugin.replace(
        "Exercise(sheet, scale,",
        "Exercise(sheet, scale, provided={'get_factor': get_factor}, cases=",
    )
    source, scores = create_download({"ann.py": "def scale(x): return get_factor() * x\n"}), []
    for value in "2", "3":
        write_file("k.txt", value)
        scores.append(
            grade_class(source, "--plugin", write_file("p.py", plugin), selection="own").scores
        )
    assert scores == [{"ann": "0"}, {"ann": "1"}]


def test_copy_of_plugin_with_other_data_causes_regrade(
    create_download, grade_class, write_file, tmp_path
):
    source = create_download({"ann.py": TRIPLE})
    write_file("old/p.py", create_scale_plugin("np.loadtxt(DIRECTORY / ('k' + '.txt'))"))
    write_file("old/k.txt", "2")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    write_file("new/k.txt", "3")
    plugins = tmp_path / "old/p.py", tmp_path / "new/p.py"
    runs = [grade_class(source, "--plugin", plugin, selection="own") for plugin in plugins]
    assert [run.scores["ann"] for run in runs] == ["0", "1"]


@pytest.mark.parametrize("options", [[], ["--feedback"]])
def test_edited_and_added_files_survive_regrade(
    create_download, grade_class, read_output_files, write_file, options
):
    source, edits = create_download({"ann.py": RELU}), set()
    names = "grades.csv", "index.html", "reports/ann.json", "feedback/ann.html", "reports/bo.json"
    for round_number in range(2):
        grade_class(source, "--feedback")
        for name in *names, "grades-edited-1.csv", "notes.txt":
            if not name.startswith(("grades-", "notes")) or round_number == 0:
                edits.add(write_file(f"out/{name}", f"{name} {round_number}").read_bytes())
        create_download({"bo.py": RELU})
        run = grade_class(source, *options)
        assert run.scores == {"ann": "1", "bo": "1"}
        assert edits <= set(read_output_files().values())


def test_edited_page_stays_while_result_is_unchanged(create_download, grade_class, write_file):
    source = create_download({"ann.py": RELU})
    grade_class(source, "--feedback")
    page = write_file("out/feedback/ann.html", "Well done.")
    assert (grade_class(source, "--feedback").graded_names, page.read_text()) == ([], "Well done.")


def test_key_added_to_class_json_is_kept(create_download, grade_class, output_directory):
    source, path = create_download({"ann.py": RELU}), output_directory / "class.json"
    grade_class(source)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"term": "spring"}))
    grade_class(source)
    assert json.loads(path.read_text())["term"] == "spring"


def test_partial_download_keeps_earlier_students(create_download, grade_class, output_directory):
    grade_class(create_download({"ann.py": RELU, "bo.py": WRONG_RELU}))
    late_work = create_download({"di.py": RELU}, name="late")
    run = grade_class(late_work)
    assert (run.exit_code, run.scores) == (0, {"ann": "1", "bo": "0", "di": "1"})
    assert (bool(run.rows["ann"]["note"]), run.rows["di"]["note"]) == (True, "")
    (output_directory / "reports/bo.json").unlink()
    assert list(grade_class(late_work).rows) == ["ann", "di"]


def test_absent_student_is_ungraded_after_settings_change(
    create_download, grade_class, read_output_files, write_file
):
    grade_class(create_download({"ann.py": RELU}))
    report = read_output_files()["reports/ann.json"]
    course = write_file("c.toml", "version = 1\npoints.ch3 = 2")
    run = grade_class(create_download({"di.py": RELU}, name="late"), "--course", course)
    assert (run.exit_code, run.scores) == (3, {"ann": "", "di": "2"})
    assert read_output_files()["reports/ann.json"] == report


def test_result_for_replaced_work_is_archived(create_download, grade_class, read_output_files):
    grade_class(create_download({"ann.py": RELU}))
    report = read_output_files()["reports/ann.json"]
    run = grade_class(create_download({"ann.py": WRONG_RELU}, name="section2"))
    assert (run.scores, "history/ann-result-1.json" in run.output) == ({"ann": "0"}, True)
    assert read_output_files()["history/ann-result-1.json"] == report


def test_renamed_student_has_one_row_and_absent_one_reaches_gradebook(
    create_download, grade_class, read_output_files, write_file
):
    files = {"ann_101_501_a.py": WRONG_RELU, "bo_102_502_a.py": RELU, "cy_103_503_a.py": RELU}
    grade_class(create_download(files))
    export = write_file("export.csv", "Student,ID,Section,Week 3 (7)\nA,101,S,\nB,102,S,\n")
    files = {"anna_101_504_a.py": RELU, "cy_103_503_a.py": RELU}
    run = grade_class(create_download(files, name="late"), "--gradebook", export)
    assert {row["id"]: row["score"] for row in run.rows.values()} == dict.fromkeys(
        ["101", "102", "103"], "1"
    )
    assert len(run.rows) == 3
    lines = read_output_files()["gradebook.csv"].splitlines()[1:]
    assert [float(line.rpartition(b",")[2]) for line in lines] == [1, 1]
