"""Tests of chapter 7 that `verify` does not cover: answers in the forms that students write."""

import itertools

import numpy as np
import pytest

from udl_exercises.ch07 import network, training
from udl_grader import grade
from udl_grader.checks.in_process import check_function
from udl_solutions.ch07.notebooks import backward_pass, compute_network_output

TOY = """
beta0 = 1.0; beta1 = 2.0; beta2 = -3.0; beta3 = 0.4
omega0 = 0.1; omega1 = -0.4; omega2 = 2.0; omega3 = 3.0
x = 2.3; y = 2.0
f0 = x * omega0 + beta0; h1 = np.sin(f0)
f1 = h1 * omega1 + beta1; h2 = np.exp(f1)
f2 = h2 * omega2 + beta2; h3 = np.cos(f2)
f3 = h3 * omega3 + beta3; l_i = (y - f3) ** 2
dldf3 = -2 * (y - f3); dldh3 = dldf3 * omega3
dldf2 = -dldh3 * np.sin(f2); dldh2 = dldf2 * omega2
dldf1 = dldh2 * h2; dldh1 = dldf1 * omega1
dldf0 = dldh1 * np.cos(beta0 + omega0 * x)
dldbeta3 = dldf3; dldbeta2 = dldf2; dldbeta1 = dldf1; dldbeta0 = dldf0
dldomega3, dldomega2, dldomega1, dldomega0 = h3 * dldf3, h2 * dldf2, h1 * dldf1, x * dldf0
"""

EXPERIMENT = """
def sample_weights(depth, width, variance):
    sizes = [1] + [width] * depth + [1]
    return [np.random.randn(n, m) * variance**0.5 for m, n in zip(sizes, sizes[1:])]
K = 5; D = 8; sigma_sq_omega = 1.0
all_weights = sample_weights(K, D, sigma_sq_omega)
print(all_weights)
"""


def grade_code(tmp_path, worksheet_id, code):
    """Return the results of grading `code` as a Python file for one worksheet."""
    path = tmp_path / "work.py"
    path.write_text(f"# udl-grade: {worksheet_id}\nimport numpy as np\n{code}")
    return grade(worksheet_id, path).exercises


@pytest.mark.parametrize(
    ("original", "replacement", "failed_index"),
    [
        ("np.exp(f1)", "np.exp(f0)", 0),
        ("-dldh3", "dldh3", 1),
        ("dldf2 * omega2", "dldf2 * y", 1),
        ("x * dldf0", "5.246", 2),
    ],
)
def test_a_mistake_in_the_toy_model_fails_only_its_own_stage(
    tmp_path, original, replacement, failed_index
):
    statuses = [
        result.status for result in grade_code(tmp_path, "7.1", TOY.replace(original, replacement))
    ]
    assert statuses == ["failed" if index == failed_index else "passed" for index in range(3)]


@pytest.mark.parametrize(
    ("code", "status", "remark_count"),
    [
        ("", "unattempted", 0),
        ("K = 50; D = 80; sigma_sq_omega = 2 / D", "passed", 0),
        ("K = 50; D = 80; sigma_sq_omega = 0.01", "passed", 1),
        ("all_weights = sample_weights(50, 80, 0.025)", "passed", 0),
        ("all_weights = sample_weights(50, 80, 0.1)", "failed", 0),
        ("K = 50; D = 80; sigma_sq_omega = 0.1", "failed", 0),
        ("K = 50; D = 80; sigma_sq_omega = 0", "failed", 0),
    ],
)
def test_stability_is_graded_from_the_variance_or_the_weights(tmp_path, code, status, remark_count):
    (result,) = grade_code(tmp_path, "7.3", EXPERIMENT + code)
    assert (result.status, len(result.remarks)) == (status, remark_count)


@pytest.mark.parametrize(("variance", "status"), [(0.025, "passed"), (1, "failed")])
def test_the_gradient_experiment_must_be_stable(tmp_path, variance, status):
    code = f"""{EXPERIMENT}
K = 50; D = 80; sigma_sq_omega = 2 / D
all_weights = sample_weights(K, D, sigma_sq_omega)
print(all_weights)
def backward_pass(): pass
sigma_sq_omega = {variance}
all_weights = sample_weights(K, D, sigma_sq_omega)
"""
    (result,) = grade_code(tmp_path, "7.3", code)
    assert result.status == status


def test_passes_that_hard_code_the_notebooks_sizes_get_a_remark():
    def run_forward(x, weights, biases):
        return compute_network_output(x, [weights[k] for k in range(6)], biases)

    def run_backward(*args):
        return backward_pass(*args, K=5)

    for exercise, answer in (
        (network.forward_pass, run_forward),
        (network.backward_pass, run_backward),
    ):
        verdict = check_function(exercise, answer, 0)
        assert verdict.status == "passed"
        assert network.FIXED_SIZE_REMARK in verdict.trial.remarks


@pytest.mark.parametrize("is_transposed", [False, True])
@pytest.mark.parametrize(("seed_step", "status"), [(1, "passed"), (0, "failed")])
def test_layers_must_not_share_a_seed(is_transposed, seed_step, status):
    def initialize(widths):
        Omegas = []
        for k, (n_in, n_out) in enumerate(itertools.pairwise(widths)):
            noise = np.random.default_rng(k * seed_step).normal(0, (2 / n_in) ** 0.5, n_in * n_out)
            Omegas.append(noise.reshape(n_out, n_in, order="F" if is_transposed else "C"))
        return [np.zeros((n_out, 1)) for n_out in widths[1:]], Omegas

    assert check_function(training.he_initialization, initialize, 0).status == status
