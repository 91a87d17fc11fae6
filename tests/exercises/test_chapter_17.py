"""Tests of chapter 17 beyond `verify`: notebook-style answers and other random generators."""

import numpy as np
import pytest

from support import create_notebook, get_outcome
from udl_grader.checks.in_process import check_function
from udl_grader.registry.catalog import load_catalog
from udl_solutions.ch17 import latent, reparameterization
from udl_solutions.ch17.importance import f, f2

SCORE_FUNCTION_ID = "17.2/compute_derivative_of_expectation_score_function"
MODEL = """
def draw_3d_projection(): ...
def plot_heatmap(*_): ...

sigma_sq = {}

def get_prior(z):
    return np.exp(-z * z / 2) / (2 * np.pi) ** 0.5

def get_likelihood(x1, x2, z):
    a, b = 0.5 * np.exp(np.sin(3.675 * z + 2)), np.cos(2.85 * z + 2)
    return np.exp(-((x1 - a) ** 2 + (x2 - b) ** 2) / 2 / sigma_sq) / (2 * np.pi * sigma_sq)

z = np.arange(-3, 3, 0.01)
x1_mesh, x2_mesh = np.meshgrid(np.arange(-0.5, 2.5, 0.01), np.arange(-1.5, 1.5, 0.01))
pr_x1_x2 = 0 * x1_mesh
"""
SUM_OVER_Z = "for v in z:\n    pr_x1_x2 += get_prior(v) * get_likelihood(x1_mesh, x2_mesh, v)\n"


def grade_function(exercise_id, function, seed=0, handout_date=None):
    return check_function(
        *load_catalog().select_exercises(exercise_id), function, seed, handout_date
    )


def create_independent_generator():
    """Return a generator that is seeded by the call, but differs from the reference's."""
    return np.random.default_rng(np.random.randint(2**31))


@pytest.mark.parametrize(
    ("sigma_sq", "answer", "expected"),
    [
        (0.04, SUM_OVER_Z + "pr_x1_x2 *= 0.01", "passed"),
        (0.04, SUM_OVER_Z + "pr_x1_x2 /= pr_x1_x2.sum() * 0.01**2", "remarked"),
        (0.3, SUM_OVER_Z + "pr_x1_x2 *= 0.01", "passed"),
        (0.04, SUM_OVER_Z + "pr_x1_x2 /= z[1] - z[0]", "divided_by_the_step"),
    ],
)
def test_data_density_is_graded_as_top_level_code(grade_exercise, sigma_sq, answer, expected):
    submission = create_notebook(MODEL.format(sigma_sq), answer, "plot_heatmap(pr_x1_x2)")
    assert get_outcome(grade_exercise("17.1/pr_x1_x2", submission)) == expected


def test_non_scalar_z_is_diagnosed(grade_exercise):
    submission = """
    def get_posterior(x1, x2):
        z = np.arange(-3, 3, 0.01)
        return z, get_likelihood(x1, x2, z) * get_prior(z)
    """
    assert get_outcome(grade_exercise("17.1/get_posterior", submission)) == "all_z_at_once"


def test_posterior_on_another_grid_passes():
    def compute_posterior(x1, x2):
        z = np.linspace(-4, 4, 500)
        joint = latent.compute_likelihood(x1, x2, z) * np.exp(-z * z / 2)
        return z, joint / np.trapezoid(joint, z)

    assert grade_function("17.1/get_posterior", compute_posterior).status == "passed"


def test_mesh_sampler_is_called_with_small_sample_count():
    verdict = grade_function("17.1/draw_samples", lambda n: np.round(latent.draw_samples(n), 2))
    assert verdict.status == "passed"
    assert max(call.case.args[0] for call in verdict.trial.calls) <= 500


@pytest.mark.parametrize(
    ("deviation", "shared", "mistake"),
    [(0, False, "no_noise"), (0.04, False, "variance_as_deviation"), (0.2, True, "shared_noise")],
)
def test_sampler_mistake_is_diagnosed_with_any_generator(deviation, shared, mistake):
    def draw_samples(n):
        rng = create_independent_generator()
        return latent.f(rng.normal(size=n)) + rng.normal(0, deviation, (1 if shared else 2, n))

    assert grade_function("17.1/draw_samples", draw_samples).wrong.mistake == mistake


@pytest.mark.parametrize(
    "sample_noise",
    [
        lambda n: create_independent_generator().normal(size=n),
        lambda n: np.random.default_rng(0).normal(size=n),
        lambda n: -np.random.normal(size=n),
        lambda n: np.random.normal(size=n).astype(np.float32),
    ],
    ids=["another generator", "fixed seed", "negated", "single precision"],
)
def test_estimate_passes_with_any_generator(sample_noise):
    def estimate_derivative(phi, n):
        x = reparameterization.reparameterize(sample_noise(n), phi)
        return np.mean(reparameterization.f(x) * reparameterization.d_log_pr_x_given_phi(x, phi))

    assert grade_function(SCORE_FUNCTION_ID, estimate_derivative).status == "passed"


def test_bias_smaller_than_sampling_noise_fails():
    def estimate_derivative(phi, n):
        x = np.random.normal(phi**3, np.exp(phi), n)
        return np.mean((x**2 + 0.9 * np.sin(x)) * reparameterization.d_log_pr_x_given_phi(x, phi))

    assert grade_function(SCORE_FUNCTION_ID, estimate_derivative).wrong.mistake == "small_bias"


def test_weighted_average_fails_although_correct_for_one_sample(grade_exercise):
    submission = """
    def compute_expectation_17_3(n):
        y = np.random.normal(0, 1, n)
        return np.average(np.exp(-((y - 1) ** 4)), weights=np.exp(-y * y / 2))
    """
    assert get_outcome(grade_exercise("17.3/compute_expectation", submission)) == "small_bias"


@pytest.mark.parametrize(
    "answer",
    [
        lambda n: 0.43164,
        lambda n: f2(create_independent_generator().normal(size=n)).mean(),
        lambda n: create_independent_generator().normal(0.43164, 0.01 / n**0.5),
    ],
    ids=["hard-coded", "plain sampling", "variance too low"],
)
def test_correct_mean_with_wrong_distribution_fails(answer):
    assert grade_function("17.3/compute_expectation2b", answer).status == "failed"


@pytest.mark.parametrize(("sign", "expected"), [("+", "remarked"), ("-", "wrong_operator")])
def test_scalar_only_derivative_is_graded_on_scalars(grade_exercise, sign, expected):
    submission = f"def compute_df_dx_star(x):\n    return 2 * x {sign} math.cos(x)"
    assert get_outcome(grade_exercise("17.2/compute_df_dx_star", submission)) == expected


@pytest.mark.parametrize(
    ("handout_date", "expected"),
    [("2025-08-25", ("passed", 1)), ("2025-08-26", ("failed", 0)), (None, ("failed", 0))],
)
def test_division_by_step_passes_only_in_old_copies(handout_date, expected):
    def compute_density(x1, x2):
        return latent.pr_x1_x2(x1, x2) * 10_000

    verdict = grade_function("17.1/pr_x1_x2", compute_density, handout_date=handout_date)
    assert (verdict.status, len(verdict.trial.remarks)) == expected


def create_importance_estimator(function, create_generator):
    def estimate(n):
        y = create_generator().normal(3, 1, n)
        return np.mean(function(y) * np.exp(4.5 - 3 * y))

    return estimate


@pytest.mark.parametrize("create_generator", [lambda: np.random, create_independent_generator])
@pytest.mark.parametrize(
    ("function", "handout_date", "expected"),
    [
        (f, "2024-02-22", ("passed", 1)),
        (f, "2024-02-23", ("failed", 0)),
        (f2, "2024-02-22", ("passed", 0)),
        (np.ones_like, "2024-02-22", ("failed", 0)),
    ],
)
def test_first_function_passes_only_in_old_copies(
    create_generator, function, handout_date, expected
):
    answer = create_importance_estimator(function, create_generator)
    verdict = grade_function("17.3/compute_expectation2b", answer, handout_date=handout_date)
    assert (verdict.status, len(verdict.trial.remarks)) == expected


@pytest.mark.parametrize("own_seed", range(5))
def test_estimator_with_its_own_seed_is_checked_on_its_terms(own_seed):
    def create_generator():
        return np.random.default_rng(own_seed)

    def sample_plainly(n):
        return f2(create_generator().normal(size=n)).mean()

    def reparameterize(phi, n):
        epsilon = create_generator().normal(size=n)
        x = reparameterization.reparameterize(epsilon, phi)
        return np.mean((2 * x + np.cos(x)) * reparameterization.compute_dx_star_dphi(epsilon, phi))

    weighted = create_importance_estimator(f2, create_generator)
    assert grade_function("17.3/compute_expectation2b", weighted).status == "passed"
    assert grade_function("17.3/compute_expectation2b", sample_plainly).status == "failed"
    assert grade_function(SCORE_FUNCTION_ID, reparameterize).status == "failed"


@pytest.mark.parametrize(("deviation", "expected"), [(0.2, "passed"), (0, "failed"), (1, "failed")])
def test_sampler_that_exceeds_limits_is_checked_on_small_sample(deviation, expected):
    def draw_samples(n):
        if n > 500:
            raise MemoryError
        return np.random.normal(latent.f(np.random.normal(size=n)), deviation)

    assert grade_function("17.1/draw_samples", draw_samples).status == expected


def test_sampler_with_its_own_seed_passes_with_remark():
    def draw_samples(n):
        rng = np.random.default_rng(3)
        return rng.normal(latent.f(rng.normal(size=n)), 0.2)

    verdict = grade_function("17.1/draw_samples", draw_samples)
    assert (verdict.status, len(verdict.trial.remarks)) == ("passed", 1)


def test_posterior_may_use_nearest_mesh_point():
    def compute_posterior(x1, x2):
        return latent.get_posterior(round(x1, 2), round(x2, 2))

    assert grade_function("17.1/get_posterior", compute_posterior).status == "passed"


def test_density_may_be_computed_on_a_copy_of_the_notebook_mesh():
    x1, x2 = np.arange(-50, 250) / 100, np.arange(-150, 150) / 100
    density = sum(
        np.outer(np.exp(-12.5 * (x2 - mean_2) ** 2), np.exp(-12.5 * (x1 - mean_1) ** 2))
        * np.exp(-z * z / 2)
        for z in latent.Z
        for mean_1, mean_2 in [latent.f(z)]
    ) / (4 * (2 * np.pi) ** 1.5)
    assert grade_function("17.1/pr_x1_x2", lambda *_: density).status == "passed"
    assert grade_function("17.1/pr_x1_x2", lambda *_: density.T).status == "failed"
