import numpy as np
import pytest

from udl_grader import Case, Exercise, Gradient, Worksheet, hookimpl
from udl_grader.authoring.verification import find_problems
from udl_grader.grading.grader import Grader
from udl_grader.registry.catalog import Catalog
from udl_grader.registry.loading import Plugin


def scale(x):
    """Multiply by the global K, which is 2."""
    return 2 * x


@pytest.fixture
def course(backend):
    sheet = Worksheet("week1", "First week")
    exercise = Exercise(sheet, scale, points=2.5, aliases=["double"])
    exercise.cases(lambda rng: [Case(2.0, globals={"K": 2})])

    class Course:
        @hookimpl
        def udl_worksheets(self):
            return [sheet]

    return Grader(Catalog([Plugin("course", Course())]), backend), exercise


def test_a_plugin_brings_exercises_with_points_aliases_and_globals(course, write_file):
    report = course[0].grade("week1", [write_file("a.py", "K = 5\ndef double(x): return K * x")])
    assert (report.score, report.max_score, report.exit_code) == (2.5, 2.5, 0)


def test_a_reference_that_raises_is_ungraded(course, write_file):
    grader, exercise = course
    exercise.cases(lambda rng: [Case(None)])
    report = grader.grade("week1", [write_file("a.py", "def scale(x): return 1")])
    assert (report.exercises[0].status, report.exit_code) == ("ungraded", 3)
    assert "plugin course" in report.exercises[0].message


def test_verify_finds_a_mistake_that_the_cases_let_through(course):
    grader, exercise = course
    assert find_problems(grader, exercise, 3) == []

    @exercise.mistake
    def squared(x):
        """You square it."""
        return x * x

    assert find_problems(grader, exercise, 3) == ["the mistake squared is passed with seed 0"]


def test_verify_finds_a_placeholder_that_passes(course):
    grader, exercise = course
    exercise.placeholder = 4
    assert find_problems(grader, exercise, 3) == ["the placeholder is passed with seed 0"]


def shifted(x, *, offset):
    """Add the global offset, and double it with the given twice."""
    return 2 * (x + offset)


def test_supplied_and_provided_globals(course, write_file):
    grader, first = course
    exercise = Exercise(first.worksheet, shifted, provided={"twice": lambda x: 2 * x})
    exercise.cases(lambda rng: [Case(1.0, globals={"offset": rng.normal()})])
    code = "import os\noffset = os._exit(1)\ntwice = None\ndef shifted(x): return twice(x + offset)"
    assert grader.grade("week1/shifted", [write_file("a.py", code)]).score == 1
    assert find_problems(grader, exercise, 2) == []


def test_a_probe_turns_an_object_into_data_and_may_need_a_package(course, write_file):
    def counter():
        """An iterator over the even numbers."""
        return iter(range(0, 99, 2))

    grader, first = course
    exercise = Exercise(
        first.worksheet, counter, probe=lambda answer, n: np.fromiter(answer(), int, n)
    )
    exercise.cases(lambda rng: [Case(5)])
    path = write_file("a.py", "import itertools\ndef counter(): return itertools.count(0, 2)")
    assert grader.grade("week1/counter", [path]).score == 1
    exercise.requires = ["no_such_package"]
    (result,) = grader.grade("week1/counter", [path]).exercises
    assert (result.status, result.message.split(": ")[-1]) == (
        "ungraded",
        "pip install no_such_package",
    )


def test_a_function_from_the_grader_can_be_passed_back_to_it(course, write_file):
    def apply(f, g):
        """Call f with g."""
        return f(g)

    grader, first = course
    Exercise(first.worksheet, apply).cases(lambda rng: [Case(lambda g: g(3), lambda n: n + 1)])
    assert (
        grader.grade("week1/apply", [write_file("a.py", "def apply(f, g): return f(g)")]).score == 1
    )


def test_cases_that_share_an_array_do_not_share_its_changes(course, write_file):
    grader, exercise = course
    shared = np.ones(2)
    exercise.cases(lambda rng: [Case(shared), Case(shared)])
    assert (
        grader.grade(
            "week1", [write_file("a.py", "def scale(x):\n    x *= 2\n    return x")]
        ).exit_code
        == 0
    )


@pytest.mark.parametrize(
    ("body", "expected_text"),
    [
        ("(x @ x, 2 * x)", ""),
        ("(x @ x, np.float32(2 * x))", ""),
        ("(x @ x, 2.01 * x)", "The forward pass is right. The gradient for x is wrong"),
        ("(x.sum(), 2 * x)", "The forward pass is wrong. Its value is"),
    ],
)
def test_the_gradient_check(course, write_file, body, expected_text):
    def square(x):
        """The squared length, and its gradient."""
        return x @ x, 2 * x

    grader, first = course
    exercise = Exercise(
        first.worksheet, square, checks=[Gradient(lambda x: x @ x, "x", forward=True)]
    )
    exercise.cases(lambda rng: [Case(rng.normal(size=4))])
    (result,) = grader.grade(
        "week1/square", [write_file("a.py", f"def square(x): return {body}")]
    ).exercises
    assert (result.status, result.message[: len(expected_text)]) == (
        "failed" if expected_text else "passed",
        expected_text,
    )


def test_a_helper_of_the_students_own_may_share_a_provided_name(course, write_file):
    grader, first = course
    exercise = Exercise(first.worksheet, shifted, provided={"twice": lambda x: 2 * x})
    exercise.cases(lambda rng: [Case(1.0, globals={"offset": 3.0})])
    code = "def twice(a, b): return 2 * (a + b)\ndef shifted(x): return twice(x, offset)"
    assert grader.grade("week1/shifted", [write_file("a.py", code)]).score == 1
