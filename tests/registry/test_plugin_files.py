import itertools
import json
from types import SimpleNamespace

import pytest

from support import RELU, get_statuses, run_cli
from udl_grader import grade, verify_exercises

PLUGIN = """
import numpy as np
from udl_grader import Case, Exercise, Worksheet, hookimpl

def triple(x):
    "Three times x."
    return 3 * x

sheet = Worksheet("extra", "Extra", chapter="ch3")
exercise = Exercise(sheet, triple, lambda rng: [Case(2.0), Case(rng.normal())])
"""
ANSWER = "def triple(x): return x + x + x\n"


def test_a_file_adds_to_a_chapter(write_file):
    report = grade(
        "ch3", write_file("a.py", RELU + ANSWER), plugins=[write_file("mine.py", PLUGIN)]
    )
    assert [r.id for r in report.exercises if r.score] == ["3.1/ReLU", "extra/triple"]


def test_a_course_names_files_from_its_own_directory(write_file):
    write_file("course/mine.py", PLUGIN)
    course = write_file("course/c.toml", 'version = 1\nplugins = ["mine.py"]\nselection = "extra"')
    assert grade(None, write_file("a.py", ANSWER), course=course).exit_code == 0


@pytest.mark.parametrize(
    "code",
    [
        "pass",
        "from mine import triple",
        "from link import triple",
        "import mine\ndef triple(x): return mine.triple(x)",
        "import udl_plugin_mine as m\ndef triple(x): return m.triple(x)",
        "def triple(x): return x * int(open('mine.py').read().split('return ')[1][0])",
        "def triple(x): return x * int(open({path!r}).read().split('return ')[1][0])",
    ],
)
def test_a_plugin_beside_the_submission_is_no_answer_and_cannot_be_read(write_file, tmp_path, code):
    plugin = write_file("mine.py", PLUGIN)
    (tmp_path / "link.py").hardlink_to(plugin)
    write_file("a.py", code.format(path=str(plugin)))
    assert grade("extra", tmp_path, plugins=[plugin]).score == 0


def test_nothing_is_loaded_from_the_current_directory(write_file, tmp_path):
    for name in "numpy.py", "pluggy.py", "udl_exercises.py", "mine.py", "conftest.py":
        write_file(name, "open('ran', 'w')")
    write_file("x-1.dist-info/entry_points.txt", "[udl_grade]\nx = mine")
    write_file("a.py", RELU)
    assert run_cli("3.1/ReLU", ".", cwd=tmp_path).returncode == 0
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("broken", "expected_text"),
    [
        (
            "import no_such_thing\n" + PLUGIN,
            "ModuleNotFoundError: No module named 'no_such_thing' (mine.py, line 1)",
        ),
        (PLUGIN + "def f(:", "SyntaxError"),
        (PLUGIN + "raise SystemExit", "SystemExit"),
        (
            PLUGIN + "@hookimpl\ndef udl_worksheet(): pass",
            "no hook udl_worksheet. Did you mean udl_worksheets?",
        ),
        (PLUGIN + "def udl_diagnose(evidence): pass", "lacks @hookimpl"),
        (PLUGIN + "@hookimpl\ndef udl_diagnose(evidense): pass", "evidense"),
        (PLUGIN + "@hookimpl\ndef udl_worksheets(): 1 / 0", "ZeroDivisionError"),
        (PLUGIN.replace("3 * x", "x[9]"), "TypeError"),
        (PLUGIN.replace("return 3", "3"), "returns nothing"),
        (PLUGIN.replace("3 * x", "np.log(-x)"), "gives NaN"),
        (PLUGIN.replace("Case(2.0)", "Case(None)"), "TypeError"),
        (PLUGIN.replace("rng.normal()", "rng.nromal()"), "AttributeError"),
    ],
)
def test_a_broken_plugin_is_named_and_costs_only_its_own(write_file, broken, expected_text):
    report = grade(
        "3.1/ReLU,extra", write_file("a.py", RELU + ANSWER), plugins=[write_file("mine.py", broken)]
    )
    book, own = report.exercises
    assert (book.status, own.status, report.exit_code) == ("passed", "ungraded", 3)
    assert "mine.py" in own.message
    assert expected_text in own.message


def test_a_repeated_id_leaves_the_first_alone(write_file):
    plugin = write_file("mine.py", PLUGIN.replace('"extra"', '"3.1"').replace("triple", "ReLU"))
    report = grade("3.1/ReLU", write_file("a.py", RELU), plugins=[plugin])
    assert get_statuses(report) == {"3.1/ReLU": "passed", "3.1/ReLU@mine.py": "ungraded"}
    assert "repeats the id 3.1/ReLU" in report.exercises[1].message


def test_a_diagnoser_that_raises_changes_no_verdict(write_file):
    plugin = write_file("mine.py", PLUGIN + "@hookimpl\ndef udl_diagnose(evidence): 1 / 0")
    report = grade("extra", write_file("a.py", "def triple(x): return -3 * x"), plugins=[plugin])
    assert report.exercises[0].diagnosis.name == "sign_flipped"
    assert "mine.py failed in udl_diagnose" in report.notes[0]


def test_other_commands_name_a_broken_plugin(write_file):
    process = run_cli("list", "ch3", "--json", "--plugin", write_file("mine.py", "1 / 0"))
    assert (process.returncode, "mine.py is broken" in process.stderr) == (3, True)
    assert json.loads(process.stdout)[0]["id"] == "3.1/ReLU"


@pytest.mark.parametrize(
    ("more", "problem"),
    [
        ("", None),
        ("exercise.cases(lambda rng: [Case(1.0)])", "line 7 passes as: return 3 / x"),
        ("exercise.cases(lambda rng: [Case(1.0)])\nexercise.equivalent('3 / x', because='')", None),
        ("exercise.equivalent('4 * x', because='')", "no version that passes"),
        ("exercise.mistake(lambda x: x)", "needs a docstring"),
        (
            "def a(x):\n 'A.'\n return x\ndef b(x):\n 'B.'\n return x\nexercise.mistakes += a, b",
            "b is diagnosed as a",
        ),
        ("def a(x):\n 'A.'\n return 3 * max(x, 0)\nexercise.mistake(a)", "a is passed with seed"),
    ],
)
def test_verify(write_file, more, problem):
    problems = verify_exercises("extra", [write_file("mine.py", PLUGIN + more)], mutate=True)
    assert [problem in found for found in problems] == [True] * bool(problem)


def test_a_mutated_reference_cannot_loop_forever(write_file):
    looping = PLUGIN.replace(
        "return 3 * x",
        "n = total = 0\n    while n != 3:\n        n, total = n + 1, total + x\n    return total",
    )
    assert verify_exercises("extra", [write_file("mine.py", looping)], 1, mutate=True) == []


def test_a_reference_that_leaves_too_little_time_margin_is_reported(write_file, monkeypatch):
    clock = itertools.count(step=6)
    monkeypatch.setattr(
        "udl_grader.authoring.verification.time", SimpleNamespace(thread_time=lambda: next(clock))
    )
    (problem,) = verify_exercises("extra", [write_file("mine.py", PLUGIN)], 1)
    assert "takes 6.00 s of the 5 s allowed" in problem
