"""Tests of chapters 1 to 5: diagnoses of typical wrong answers, banned libraries and hints."""

import re

import pytest

from support import create_notebook
from udl_grader.registry.catalog import load_catalog

TWO_OUTPUTS = """
def shallow_2_2_3(x1, x2, fn, p10, p11, p12, p13, p20, p21, p22, p23, *t):
    z1, z2, z3 = (t[k] + t[k + 1] * x1 + t[k + 2] * x2 for k in (0, 3, 6))
    a1, a2, a3 = fn(z1), fn(z2), fn(z3)
    u = p11 * a1, p12 * a2, p13 * a3
    v = p21 * a1, p22 * a2, p23 * a3
    return p10 + sum(u), p20 + sum(v), z1, z2, z3, a1, a2, a3, *u, *v
"""
TWO_LAYERS = """
def shallow_1_1_3_3(x, fn, phi, psi, theta):
    h = [fn(theta[d, 0] + theta[d, 1] * x) for d in (1, 2, 3)]
    z = [psi[e, 0] + psi[e, 1] * h[0] + psi[e, 2] * h[1] + psi[e, 3] * h[2] for e in (1, 2, 3)]
    g = [fn(value) for value in z]
    w = [phi[k + 1] * g[k] for k in range(3)]
    return phi[0] + sum(w), *z, *g, *w
"""
NETWORKS = {"3.2/shallow_2_2_3": TWO_OUTPUTS, "4.2/shallow_1_1_3_3": TWO_LAYERS}
THETA_FROM_0 = {"d in (1, 2, 3)": "d in range(3)"}
PSI_FROM_0 = {"e in (1, 2, 3)": "e in range(3)"}
DENSITY = "np.exp(-0.5 * ((y - mu) / sigma) ** 2) / sigma / np.sqrt(2 * np.pi)"


@pytest.fixture
def grade_answer(grade_exercise):
    def grade_code(exercise, code):
        return grade_exercise(exercise, f"# udl-grade: {exercise.split('/')[0]}\n{code}\n")

    return grade_code


@pytest.mark.parametrize("exercise", NETWORKS)
def test_unmodified_networks_pass(grade_answer, exercise):
    assert grade_answer(exercise, NETWORKS[exercise]).status == "passed"


@pytest.mark.parametrize(
    ("sheet", "replacements", "diagnosis_name"),
    [
        ("3.2", {"p20 + sum(v)": "p20 + sum(u)"}, "first_terms_reused"),
        ("3.2", {"p20 + sum(v)": "p10 + sum(u)"}, "first_output_repeated"),
        ("3.2", {"p22 * a2, p23 * a3": "p22 * a1, p23 * a1"}, "second_output_from_first_unit"),
        ("3.2", {"* a2": "* a1", "* a3": "* a1", "p10 + ": ""}, "first_unit_throughout"),
        ("3.2", {"* a": "* z"}, "preactivations_weighted"),
        ("4.2", THETA_FROM_0, "theta_counted_from_zero"),
        ("4.2", PSI_FROM_0, "psi_counted_from_zero"),
        ("4.2", THETA_FROM_0 | PSI_FROM_0, "rows_counted_from_zero"),
        ("4.2", THETA_FROM_0 | PSI_FROM_0 | {"k + 1": "k"}, "rows_counted_from_zero"),
        ("4.2", PSI_FROM_0 | {"h[1]": "x", "h[2]": "x"}, "padding_used"),
        ("4.2", {"k + 1": "k"}, "output_weights_shifted"),
        ("4.2", {"k + 1": "k", "phi[0] +": "phi[3] +"}, "output_weights_shifted"),
        ("4.2", {"k + 1": "k", "phi[0] +": ""}, "output_weights_shifted"),
        ("4.2", {"sum(w)": "sum(g)"}, "unweighted_sum"),
    ],
)
def test_diagnosis_names_the_first_wrong_stage_of_a_network(
    grade_answer, sheet, replacements, diagnosis_name
):
    exercise, code = next(item for item in NETWORKS.items() if item[0].startswith(sheet))
    for old_code, new_code in replacements.items():
        assert old_code in code
        code = code.replace(old_code, new_code)
    graded_result = grade_answer(exercise, code)
    assert (graded_result.status, graded_result.diagnosis.name) == ("failed", diagnosis_name)


@pytest.mark.parametrize("exercise", NETWORKS)
def test_unrelated_error_matches_no_named_mistake(grade_answer, exercise):
    graded_result = grade_answer(
        exercise, re.sub(r"sum\((\w)\)", r"np.sin(sum(\1) + 1) ** 3", NETWORKS[exercise])
    )
    mistake_names = {
        mistake.__name__ for mistake in load_catalog().select_exercises(exercise)[0].mistakes
    }
    assert graded_result.status == "failed"
    assert not graded_result.diagnosis or graded_result.diagnosis.name not in mistake_names | {
        "padding_used"
    }


def test_computed_zero_results_are_a_failed_attempt(grade_answer):
    code = "def shallow_1_1_3_3(x, fn, phi, psi, theta):\n    return (fn(0 * x),) * 10"
    assert grade_answer("4.2/shallow_1_1_3_3", code).status == "failed"


@pytest.mark.parametrize(
    ("exercise", "arguments", "value", "diagnosis_name"),
    [
        (
            "2.1/compute_loss",
            "x, y, a, b",
            "sum((a + b * u - v) ** 2 for u in x for v in y)",
            "every_pair",
        ),
        ("3.1/least_squares_loss", "y, p", "np.linalg.norm(p - y)", "root_of_sum"),
        (
            "3.3/number_regions",
            "n, m",
            "sum(math.comb(n, j) for j in range(m + 1))",
            "sizes_swapped",
        ),
        ("3.3/number_parameters", "n, m", "m * (n + 1)", "biases_or_output_not_counted"),
        ("3.4/heaviside", "z", "z.astype(int) >= 0", "truncated_before_comparing"),
        ("3.4/heaviside", "z", "z.clip(0, 1).astype(int)", "steps_at_one"),
        ("5.2/bernoulli_distribution", "y, p", "(1 - p) ** 1 - y * p**y", "exponent_unbracketed"),
        ("5.3/compute_likelihood", "y, p", "p[y].prod()", "whole_rows_taken"),
    ],
)
def test_diagnosis_names_a_wrong_formula(grade_answer, exercise, arguments, value, diagnosis_name):
    graded_result = grade_answer(
        exercise, f"def {exercise.split('/')[1]}({arguments}):\n    return {value}"
    )
    assert (graded_result.status, graded_result.diagnosis.name) == ("failed", diagnosis_name)


@pytest.mark.parametrize(
    ("line", "diagnosis_name"),
    [("phi0 = 1.2; phi1 = 0.52", "wrong_height"), ("phi0 = 0.83; phi1 = -0.1", "wrong_slope")],
)
def test_diagnosis_of_a_high_loss_names_the_wrong_parameter(
    grader, write_file, line, diagnosis_name
):
    cells = (
        "def f(x, phi0, phi1):\n    return x * phi1 + phi0",
        "def compute_loss(x, y, phi0, phi1):\n    return sum((y - f(x, phi0, phi1)) ** 2)",
        line,
    )
    (graded_result,) = grader.grade(
        "2.1/fitted_line", [write_file("2_1.ipynb", create_notebook(*cells))]
    ).exercises
    assert (graded_result.status, graded_result.diagnosis.name) == ("failed", diagnosis_name)


@pytest.mark.parametrize(
    ("imports", "value"),
    [
        ("from scipy.stats import norm", "norm.pdf(y, mu, sigma)"),
        ("from scipy import stats", "stats.norm(mu, sigma).pdf(y)"),
        ("import scipy.stats", "np.exp(scipy.stats.norm.logpdf(y, mu, sigma))"),
        (
            "import statistics",
            "np.vectorize(statistics.NormalDist().pdf)((y - mu) / sigma) / sigma",
        ),
    ],
)
def test_library_density_fails_only_the_density_exercise(grader, write_file, imports, value):
    code = f"""
        # udl-grade: 5.1
        {imports}
        def normal_distribution(y, mu, sigma):
            return {value}
        def compute_likelihood(y, mu, sigma):
            return normal_distribution(y, mu, sigma).prod()
    """
    density, likelihood, *_ = grader.grade("5.1", [write_file("work.py", code)]).exercises
    assert (density.status, likelihood.status) == ("failed", "passed")
    assert density.error_kind == "forbidden"


def test_library_density_is_allowed_outside_the_answer(grade_answer):
    code = (
        "import numpy as np, scipy.stats\n"
        f"def normal_distribution(y, mu, sigma):\n    return {DENSITY}\n"
        "assert np.isclose(normal_distribution(1, 0, 2), scipy.stats.norm.pdf(1, 0, 2))"
    )
    assert grade_answer("5.1/normal_distribution", code).status == "passed"


def test_library_softmax_passes(grade_answer):
    code = "import scipy.special\ndef softmax(z):\n    return scipy.special.softmax(z, axis=0)"
    assert grade_answer("5.3/softmax", code).status == "passed"


def test_every_exercise_has_two_or_three_hints():
    exercises = load_catalog().select_exercises("ch1,ch2,ch3,ch4,ch5")
    assert [exercise.id for exercise in exercises if len(exercise.hints) not in (2, 3)] == []
