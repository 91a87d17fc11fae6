"""A student's report reveals no hidden exercise and no hidden value."""

import json
import os
import subprocess
import sys

import pytest

from support import WRONG_RELU
from udl_grader import grade

HIDDEN_HELPER = (
    'version = 1\n[assignments.w]\nselection = ["5.2"]\nhidden = ["5.2/bernoulli_distribution"]'
)
HIDDEN_VALUES = 'version = 1\nhidden_details = ["values"]'
LIKELIHOOD = "def compute_likelihood(y, p): return bernoulli_distribution(y, p).prod()\n"


@pytest.fixture
def grade_in_course(write_file):
    def grade_in_course(course, selection, code, plugin=""):
        plugins = [write_file("p.py", f"from udl_grader import *\n{plugin}")]
        return grade(
            selection,
            write_file("a.py", code),
            course=write_file("c.toml", course),
            plugins=plugins,
        )

    return grade_in_course


@pytest.mark.parametrize("selection", ["w", "5.2", "5.2/compute_likelihood"])
@pytest.mark.parametrize("body", ["pass", "return p", "return (1 - p) ** (1 - y) / p**y"])
def test_dependent_result_does_not_point_at_hidden_helper(grade_in_course, selection, body):
    code = f"def bernoulli_distribution(y, p): {body}\n{LIKELIHOOD}"
    results = grade_in_course(HIDDEN_HELPER, selection, code).exercises
    (likelihood,) = (result for result in results if result.id == "5.2/compute_likelihood")
    assert (likelihood.status, likelihood.remarks, likelihood.location.line) == ("failed", [], 2)


@pytest.mark.parametrize(
    ("helper", "exercise"),
    [("3.4/sigmoid", "sigmoid"), ("3.activations/logistic_sigmoid", "logistic_sigmoid")],
)
def test_hidden_reference_cannot_be_called(grade_in_course, helper, exercise):
    code = f"def {exercise}(z): return z\ndef tanh(z): raise ValueError({exercise}(np.zeros(1)))"
    report = grade_in_course(f'version = 1\nhidden = ["{helper}"]', "3.activations/tanh", code)
    assert report.exercises[0].message == "ValueError: [0.]"


@pytest.mark.parametrize(
    "body",
    [
        "return z.clip(0) + 37",
        "return z.clip(0) * 37",
        "raise ValueError(30 + 7)",
        "print(30 + 7); return z",
    ],
)
def test_hidden_values_are_not_quoted(grade_in_course, body):
    (result,) = grade_in_course(HIDDEN_VALUES, "3.1/ReLU", f"def ReLU(z): {body}").exercises
    data = result._replace(location=None).to_dict()
    assert "37" not in json.dumps(data)


def test_fixed_diagnosis_with_numbers_is_still_shown(grade_in_course):
    plugin = (
        "sheet = Worksheet('w', 'W')\ndef half(x):\n 'Half.'\n return x / 2\n"
        "exercise = Exercise(sheet, half, lambda rng: [Case(1.0)])\n"
        "exercise.add_mistake('not_scaled', 'Multiply by 0.5.', lambda x: x)"
    )
    (result,) = grade_in_course(HIDDEN_VALUES, "w", "def half(x): return x", plugin).exercises
    assert result.diagnosis.name == "not_scaled"


@pytest.mark.parametrize(
    "body", ["return Diagnosis('value', text)", "raise ValueError(text)"], ids=["text", "error"]
)
@pytest.mark.parametrize("course", [HIDDEN_VALUES, 'version = 1\nhidden = ["3.1/ReLU"]'])
def test_diagnoser_of_a_plugin_leaks_nothing(grade_in_course, course, body):
    plugin = f"@hookimpl\ndef udl_diagnose(evidence):\n    text = 'secret'\n    {body}"
    report = grade_in_course(course, "3.1", WRONG_RELU, plugin)
    assert "secret" not in json.dumps(report.to_dict())


def test_error_of_a_reference_does_not_quote_hidden_values(grade_in_course):
    plugin = "sheet = Worksheet('w', 'W')\ndef parse(x):\n 'F.'\n return int(x)\nExercise(sheet, parse, lambda rng: [Case('secret')])"
    report = grade_in_course(HIDDEN_VALUES, "w", "def parse(x): return 1", plugin)
    assert report.exercises[0].status == "ungraded"
    assert "secret" not in json.dumps(report.to_dict())


@pytest.mark.parametrize("format_name", ["text", "html", "github"])
def test_standard_output_is_utf8_in_any_locale(write_file, format_name):
    path = write_file("a.py", "def ReLU(z):\n    print('é φ')\n    return z")
    command = [sys.executable, "-m", "udl_grader", "3.1/ReLU", path, "--format", format_name]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    output = subprocess.run(command, capture_output=True, env=environment).stdout
    assert "é φ" in output.decode("utf-8")
