import json

import pytest

from support import LOSS, RELU, WRONG_RELU, get_statuses, run_cli
from udl_grader import UsageError, grade
from udl_grader.registry.catalog import load_catalog

COURSE = """
version = 1
[points]
"3.1/ReLU" = 5
"3.1" = 2

[assignments.week1]
selection = ["3.1/ReLU", "3.1/least_squares_loss", "3.regions/four_regions"]
points = { "3.1/least_squares_loss" = 0, "3.regions/four_regions" = 30 }
"""
THREE_REGIONS = (
    "def four_regions(): return [[[1], [1], [0]], [[1, 1, 1]]], [[-0.3, -0.6, 0], [0]]\n"
)


@pytest.fixture
def grade_in_course(write_file):
    def grade_in_course(settings, code, selection="week1", **options):
        return grade(
            selection, write_file("a.py", code), course=write_file("c.toml", settings), **options
        )

    return grade_in_course


def test_an_assignment_sets_the_selection_and_the_narrowest_points_win(grade_in_course):
    report = grade_in_course(COURSE, RELU + LOSS + THREE_REGIONS, "WEEK1")
    assert [(r.score, r.max_score) for r in report.exercises] == [(5, 5), (0, 0), (20, 30)]
    assert report.exercises[1].status == "passed"
    assert report.exercises[2].remarks == ["Partial credit: 20 of 30 points."]


def test_all_wrong_is_zero(grade_in_course):
    assert grade_in_course(COURSE, WRONG_RELU + "def four_regions(): return 1").score == 0


def test_a_starter_remembers_its_assignment(write_file, tmp_path):
    write_file("c.toml", COURSE)
    assert run_cli("init", "week1", "--course", "c.toml", cwd=tmp_path).returncode == 0
    assert grade(None, tmp_path / "submission.py", course=tmp_path / "c.toml").max_score == 35


@pytest.mark.parametrize(
    ("setting", "body", "expected_text"),
    [
        ('banned_imports = ["numpy.maximum"]', "return np.maximum(z, 0)", "It uses numpy.maximum"),
        ('banned_imports = ["numpy"]', "return np.maximum(z, 0)", "It uses numpy,"),
        ('banned_imports = ["decimal"]', "import decimal", "It uses decimal"),
        ("limits.seconds = 0.5", "while True: pass", "(0.5 s of CPU)"),
        ("limits.memory_mb = 128", "big = np.ones(2**25)\n    while True: pass", "(128 MB)"),
    ],
)
def test_limits_and_bans(grade_in_course, setting, body, expected_text):
    report = grade_in_course(f"version = 1\n{setting}", f"def ReLU(z):\n    {body}", "3.1/ReLU")
    assert expected_text in report.exercises[0].message


@pytest.mark.parametrize("form", ["text", "json", "html", "junit", "github", "classroom50"])
@pytest.mark.parametrize("selection", ["week1", "3.1"])
def test_what_is_hidden_is_in_no_report(write_file, tmp_path, form, selection):
    write_file("c.toml", COURSE + 'hidden = ["3.1/ReLU"]\nhidden_details = ["values", "diagnosis"]')
    write_file(
        "a.py",
        WRONG_RELU
        + "def least_squares_loss(a, b):\n  print(a)\n  return np.mean((ReLU(a) * 0 + a - b) ** 2)",
    )
    output = run_cli(selection, "a.py", "--course", "c.toml", "--format", form, cwd=tmp_path).stdout
    assert "least_squares_loss" in output
    assert [
        word
        for word in ("3.1/ReLU", "on ReLU", "5.25", "average", "np.array", "<svg")
        if word in output
    ] == []


def test_staff_see_what_is_hidden(grade_in_course):
    hidden_setting = COURSE + 'hidden = "3.1/ReLU"'
    assert (
        grade_in_course(hidden_setting, RELU).max_score,
        grade_in_course(hidden_setting, RELU, staff=True).max_score,
    ) == (30, 35)
    assert "hides 1 more" in grade_in_course(hidden_setting, RELU).notes[0]


def test_hidden_hints_are_not_shown(write_file):
    course = write_file("c.toml", 'version = 1\nhidden_details = ["hints", "values"]')
    output = run_cli("show", "3.1/ReLU", "--course", course).stdout
    assert ("def ReLU" in output, "Hints" in output, "Example" in output) == (True, False, False)


def test_list_gives_the_courses_points(write_file):
    listed = run_cli("list", "week1", "--json", "--course", write_file("c.toml", COURSE)).stdout
    assert [entry["points"] for entry in json.loads(listed)] == [5, 0, 30]


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("", "version: it is missing"),
        ("version = 2\nnovelty = 1", "version: this udl-grade reads version 1, not 2"),
        (
            "version = 1\n[asignments.a]",
            "asignments: there is no such key. Did you mean assignments?",
        ),
        (
            "version = 1\n[assignments.a]\nselektion = 'ch3'",
            "assignments.a.selektion: there is no such key. Did you mean selection?",
        ),
        (
            "version = 1\n[assignments.a]\nselection = '3.1/RelU2'",
            "assignments.a.selection: Unknown selection `3.1/RelU2`. Did you mean 3.1/ReLU?",
        ),
        ("version = 1\nselection = 3.10", "selection: 3.1 should be text in quotes"),
        ("version = 1\n[points]\n3.1 = 2", "points.3: a name with a dot needs quotes"),
        ("version = 1\n[points]\n'3.1' = -1", 'points."3.1": -1 is less than'),
        ("version = 1\n[points]\n'3.1' = nan", "should be a number"),
        ("version = 1\n[points]\n'3.1' = true", "should be a number"),
        ("version = 1\nhidden_details = ['value']", "Did you mean values?"),
        (
            "version = 1\nbanned_imports = ['numpy.maximun']",
            "there is no numpy.maximun. Did you mean maximum?",
        ),
        ("version = 1\nbanned_imports = ['scipy.stat']", "Did you mean stats?"),
        ("version = 1\nbanned_imports = ['skleran']", "Did you mean sklearn?"),
        ("version = 1\nbanned_imports = ['np.sum']", "should be one full name"),
        (
            "version = 1\n[assignments.a]\nselection = '3.1'\nhidden = '3.2'",
            "not in this assignment",
        ),
        ("version = 1\nselection = ch3", "not valid TOML: Invalid value (at line 2"),
    ],
)
def test_an_error_names_the_file_and_the_key(write_file, text, expected_text):
    with pytest.raises(UsageError) as error:
        load_catalog(course=write_file("c.toml", text))
    assert expected_text in str(error.value)
    assert "c.toml" in str(error.value)


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(grade_in_course):
    saved = COURSE.replace("\n", "\r\n").encode("utf-8-sig")
    assert get_statuses(grade_in_course(saved, RELU)) == get_statuses(grade_in_course(COURSE, RELU))


def test_a_course_file_counts_only_when_it_is_named(write_file, tmp_path):
    write_file("course.toml", COURSE), write_file("a.py", RELU)
    assert run_cli("3.1/ReLU", ".", cwd=tmp_path).returncode == 0


def test_a_diagnosis_that_quotes_values_is_hidden_with_them(grade_in_course):
    code = "def ReLU(z): return z.clip(0) + 0.125\n" + LOSS.replace("sum", "mean")
    offset, _, mean, _ = grade_in_course(
        'version = 1\nhidden_details = ["values"]', code, "3.1"
    ).exercises
    assert (offset.diagnosis, mean.diagnosis.name) == (None, "mean_for_sum")
