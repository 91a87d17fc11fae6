"""Tests of chapter 16 with answers in the form that students write in the notebooks."""

import pytest

from support import create_notebook

FLOW = """
def gauss_pdf(z, mu, sigma):
    return np.exp(-(((z - mu) / sigma) ** 2) / 2) / sigma / (2 * 3.1413) ** 0.5

def f(z):
    return z * z * z / 9 + (1 - z * z / 9) * 3 * np.tanh(0.75 * z - 0.1875)

def df_dz(z):
    return (f(z + 1e-4) - f(z - 1e-4)) * 5000

z = np.arange(-3, 3, 0.01)
pr_z = gauss_pdf(z, 0, 1)
x = f(z)
"""
PRINT_SAMPLES = "for x_sample in x_samples:\n    print(x_sample)"
G = """
def g(h, phi):
    b = int(5 * h)
    return {}
"""
CORRECT_G = "sum(phi[:b]) + (5 * h - b) * phi[b]"
BACKWARD = """
def g_inverse(target, phi):
    low, width = 0, 0.999
    while width > 1e-4:
        width /= 2
        low += width * bool(g(low + width, phi) < target)
    return low + width / 2

def backward_mapping(p1, p2, p3, p4):
    h1 = g_inverse(p1, get_phi())
    h2 = g_inverse(p2{index}, shallow_network_phi_h1({v}1))
    h3 = g_inverse(p3, shallow_network_phi_h1h2({v}1, {v}2))
    return h1, h2, h3, g_inverse(p4, shallow_network_phi_h1h2h3({v}1, {v}2, {v}3))
"""


def get_diagnosis_or_status(result):
    """Return the diagnosis name of `result`, or its status if it has no diagnosis."""
    return result.diagnosis.name if result.diagnosis else result.status


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("pr_x = pr_z / df_dz(z)", "passed"),
        ("pr_x = pr_z / np.gradient(x, 0.01)", "passed"),
        (
            "x = np.linspace(-3, 3, 99)\nu = np.interp(x, f(z), z)\n"
            "pr_x = gauss_pdf(u, 0, 1) / df_dz(u)",
            "passed",
        ),
        ("x, pr_x = np.ones(600), np.ones(600)", "unattempted"),
        ("pr_x = gauss_pdf(x, 0, 1) / df_dz(z)", "base_density_at_x"),
    ],
)
def test_density_answers_have_expected_outcomes(grade_exercise, answer, expected):
    assert (
        get_diagnosis_or_status(
            grade_exercise(
                "16.1/pr_x", create_notebook(FLOW, answer, "n_sample = 20", PRINT_SAMPLES)
            )
        )
        == expected
    )


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("z = np.random.randn(n_sample, 1)\nx_samples = f(z)", "passed"),
        ("x_samples = f(np.random.randn(50))", "passed"),
        ("x_samples = f(np.random.default_rng(1).normal(size=20))", "passed"),
        ("x_samples = f(np.random.choice(z, n_sample, False, pr_z / pr_z.sum()))", "passed"),
        ("x_samples = f(np.random.RandomState(1).randn(20))", "passed"),
        ("x_samples = np.random.randn(20)", "never_mapped"),
        ("x_samples = np.random.default_rng(1).normal(size=20)", "never_mapped"),
        ("x_samples = f(np.random.RandomState(1).uniform(-3, 3, 20))", "uniform_over_the_grid"),
        ("x_samples = f(np.random.uniform(-3, 3, n_sample))", "uniform_over_the_grid"),
        ("x_samples = f(np.linspace(-3, 3, n_sample))", "uniform_over_the_grid"),
    ],
)
def test_sampling_answers_have_expected_outcomes(grade_exercise, answer, expected):
    submission = create_notebook(FLOW, "np.random.seed(1)\nn_sample = 20", answer, PRINT_SAMPLES)
    assert get_diagnosis_or_status(grade_exercise("16.1/x_samples", submission)) == expected


def test_sampler_function_must_use_n_sample(grade_exercise):
    submission = "def x_samples(n_sample, f):\n    return f(np.random.randn(20))"
    assert grade_exercise("16.1/x_samples", submission).status == "failed"


@pytest.mark.parametrize(
    "formula",
    [
        "sum(phi[: b - 1]) + (5 * h - b + 1) * phi[b]",
        "sum(phi[:b][:-1]) + (5 * h - b) * phi[b - 1]",
    ],
)
def test_mixed_zero_and_one_based_indexing_is_diagnosed(grade_exercise, formula):
    assert get_diagnosis_or_status(grade_exercise("16.2/g", G.format(formula))) == "bins_miscounted"


@pytest.mark.parametrize(
    ("index", "prefix", "expected"),
    [
        ("", "h", "passed"),
        ("[0]", "h", "passed"),
        ("", "p", "conditioned_on_primes"),
    ],
)
def test_backward_mapping_may_invert_by_bisection(grade_exercise, index, prefix, expected):
    # As in a copy of the notebook, whose own g_inverse is used.
    scaffolding = "h_low = h_mid = h_high = 0"
    submission = G.format(CORRECT_G) + BACKWARD.format(index=index, v=prefix) + scaffolding
    assert get_diagnosis_or_status(grade_exercise("16.2/backward_mapping", submission)) == expected


@pytest.mark.parametrize(
    ("loop", "ending", "expected"),
    [
        ("for _ in range(20)", "return None", "passed"),
        ("for _ in range(100)", "raise RuntimeError", "passed"),
        ("while True", "", "no_limit"),
    ],
)
def test_iteration_may_return_or_raise_but_must_terminate(grade_exercise, loop, ending, expected):
    submission = f"""
    def fixed_point_iteration(f, z):
        {loop}:
            z, before = f(z), z
            if abs(z - before) < 1e-3:
                return z
        {ending}
    """
    assert (
        get_diagnosis_or_status(grade_exercise("16.3/fixed_point_iteration", submission))
        == expected
    )


@pytest.mark.parametrize(
    ("name", "parameters", "update"),
    [
        ("fixed_point_iteration", "f, z", "f(z)"),
        ("fixed_point_iteration_z_plus_f", "f, y, z", "y - f(z)"),
    ],
)
def test_iteration_may_stop_at_a_coarse_tolerance(grade_exercise, name, parameters, update):
    submission = f"""
    def {name}({parameters}):
        for _ in range(20):
            if abs({update} - z) < 0.01:
                break
            z = {update}
        return z
    """
    assert grade_exercise(f"16.3/{name}", submission).status == "passed"


def test_returning_all_iterates_is_diagnosed(grade_exercise):
    submission = "def fixed_point_iteration(f, z):\n    return [z := f(z) for _ in range(17)]"
    assert (
        get_diagnosis_or_status(grade_exercise("16.3/fixed_point_iteration", submission))
        == "whole_path"
    )


def test_ignoring_z0_passes_with_remark(grade_exercise):
    submission = """
    def fixed_point_iteration_z_plus_f(f, y, z0):
        z = y
        for _ in range(10):
            z = y - f(z)
        return z
    """
    graded = grade_exercise("16.3/fixed_point_iteration_z_plus_f", submission)
    assert graded.status == "passed"
    assert len(graded.remarks) == 1
