"""Tests of chapter 9 that `verify` does not cover: alternative answers and wrong distributions."""

import numpy as np
import pytest

from support import get_outcome
from udl_exercises.ch09 import augmentation, bayesian, implicit
from udl_grader.checks.in_process import check_function


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("alpha_reg=0.05, n_steps=10000, alpha=0.001", "passed"),
        ("10000, alpha_reg=0.05, step_size=0.001", "passed"),
        ("steps=10000, rate=0.001, alpha=0.05", "passed"),
        ("10000, step_size=0.05, alpha_reg=0.001", "failed"),
    ],
)
def test_descent_accepts_renamed_keywords(grade_exercise, arguments, status):
    source = f"def grad_path_tiny_lr(start): return grad_descent_reg(start, {arguments})"
    assert grade_exercise("9.2/grad_path_tiny_lr", source).status == status


@pytest.mark.parametrize(
    ("handout_date", "status"),
    [("2023-12-01", "passed"), ("2024-01-25", "failed"), (None, "failed")],
)
def test_second_path_on_the_modified_loss_passes_only_in_old_copies(handout_date, status):
    def descend(start):
        return implicit.grad_descent_reg(start, 100, 0.05, 0.05)

    assert check_function(implicit.discrete_descent, descend, 0, handout_date).status == status


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("np.random.default_rng(3).integers(0, n_data, n_data)", "passed"),
        ("np.random.default_rng(3).integers(0, n_data - 1, n_data)", "last_left_out"),
        ("np.random.RandomState(seed=3).randint(1, n_data, n_data)", "first_left_out"),
        ("np.random.seed(3) or np.random.choice(n_data - 1, n_data)", "last_left_out"),
    ],
)
def test_seeded_resampling_outcomes(grade_exercise, expression, expected):
    source = f"def resampled_indices(n_data): return {expression}"
    assert get_outcome(grade_exercise("9.3/resampled_indices", source)) == expected


@pytest.mark.parametrize(("replace", "status"), [(True, "passed"), (False, "failed")])
def test_verdict_on_a_small_resample_does_not_depend_on_the_seed(
    grader, write_file, replace, status
):
    code = f"n_data = 15\nresampled_indices = np.random.choice(15, 8, replace={replace})"
    path = write_file("work.py", f"# udl-grade: 9.3\n{code}")
    reports = [grader.grade("9.3/resampled_indices", [path], seed) for seed in range(12)]
    assert {report.exercises[0].status for report in reports} == {status}


@pytest.mark.parametrize("seed", range(3))
def test_posterior_samples_from_uniform_noise_fail(seed):
    def sample_posterior(mean, covariance, n_hidden):
        noise = np.random.uniform(-(3**0.5), 3**0.5, (2, n_hidden + 1))
        return mean.ravel() + noise @ np.linalg.cholesky(covariance).T

    assert check_function(bayesian.samples, sample_posterior, seed).status == "failed"


@pytest.mark.parametrize(
    ("mean", "status"),
    [("phi_mean @ h", "passed"), ("phi_mean[:, 0] @ h", "passed"), ("phi_mean.sum()", "failed")],
)
def test_inference_may_read_the_global_posterior(grade_exercise, mean, status):
    source = f"""
    phi_mean, phi_covar = np.ones(6), np.eye(6)
    def inference(x_star, x, y, sigma_sq, sigma_p_sq, n_hidden):
        h = compute_H(x_star, n_hidden)
        return {mean}, h.T @ phi_covar @ h
    """
    graded = grade_exercise("9.4/inference", source)
    assert (graded.status, bool(graded.remarks)) == (status, status == "passed")


@pytest.mark.parametrize(
    ("sample_factor", "status"),
    [
        (lambda: np.random.randint(80, 121) / 100, "passed"),
        (lambda: np.random.triangular(0.8, 1, 1.2), "failed"),
        (lambda: np.clip(np.random.normal(1, 0.1), 0.8, 1.2), "failed"),
        (lambda: np.clip(np.random.normal(1, 0.15), 0.8, 1.2), "failed"),
    ],
)
def test_augmentation_factors_must_be_uniform(sample_factor, status):
    def augment(x):
        return np.roll(x, np.random.randint(40)) * sample_factor()

    assert check_function(augmentation.augment, augment, 0).status == status
