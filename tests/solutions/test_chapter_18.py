"""Tests of the chapter 18 references against SciPy and closed forms."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import log_softmax

from udl_grader import check_gradient
from udl_solutions.ch18 import encoder, samplers, schedules

BETA = 0.01511


@pytest.fixture(autouse=True)
def seed_global_generator():
    np.random.seed(0)


def test_repeated_steps_match_the_kernel():
    z = np.full(20000, -2.0)
    for _ in range(10):
        z = encoder.diffuse_one_step(z, 0.1)
    assert_allclose([z.mean(), z.std()], encoder.diffusion_kernel(-2, 10, 0.1), atol=0.02)


def test_the_marginal_of_normal_data_is_normal():
    grid, alpha = np.arange(-3, 3, 0.01), (1 - BETA) ** 30
    marginal = encoder.diffusion_marginal(grid, stats.norm.pdf(grid, 0.5, 0.3), 30, BETA)
    expected = stats.norm.pdf(grid, 0.5 * alpha**0.5, (0.09 * alpha + 1 - alpha) ** 0.5)
    assert_allclose(marginal, expected, atol=1e-9)


def test_the_conditional_distribution_obeys_bayes_rule():
    z = np.linspace(-5, 5, 4001)
    prior = stats.norm.pdf(z, 1.2 * 0.9**2, (1 - 0.9**4) ** 0.5)
    weights = prior * stats.norm.pdf(-0.4, z * 0.9**0.5, 0.1**0.5)
    mean = np.average(z, weights=weights)
    expected = mean, np.average((z - mean) ** 2, weights=weights) ** 0.5
    assert_allclose(encoder.conditional_diffusion_distribution(1.2, -0.4, 5, 0.1), expected)


def test_the_returned_noise_recovers_the_data():
    x = np.linspace(-2, 2, 9)
    assert_allclose(
        schedules.undo_diffusion(*encoder.get_data_pairs(x, 3, 0.5), 1 / 8), x, atol=1e-12
    )


def create_exact_denoisers(x, exponents):
    """Return a model for each exponent of alpha, which is exact if all the data equal `x`."""
    alphas = (1 - BETA) ** np.array(exponents)
    return [
        SimpleNamespace(predict=lambda z, a=a: (z - a**0.5 * x) / (1 - a) ** 0.5) for a in alphas
    ]


def test_means_are_applied_from_the_last_model_to_the_first():
    models = [SimpleNamespace(predict=f) for f in (np.square, np.exp)]
    rows = samplers.sample_from_means(models, 2, 0, 5)
    assert_allclose(rows[0], np.exp(2 * rows[2]))


def test_exact_denoiser_recovers_the_data():
    rows = samplers.sample_from_noise(
        create_exact_denoisers(1.5, range(1, 21)), 20, 0, 5, beta=BETA
    )
    assert_allclose(rows[0], 1.5)


def test_implicit_model_preserves_kernel_deviations():
    rows = samplers.sample_ddim(create_exact_denoisers(0, range(2, 402)), 400, 0.1, 2000, beta=BETA)
    assert_allclose(rows.std(axis=1), np.sqrt(1 - (1 - BETA) ** np.arange(1, 402)), rtol=0.08)


def test_the_mean_from_the_true_noise_is_the_conditional_mean():
    x = np.linspace(-2, 2, 5)
    z_t, epsilon = encoder.get_data_pairs(x, 4, 0.1)
    assert_allclose(
        schedules.reverse_step_mean(z_t, epsilon, 4, np.full(6, 0.1)),
        encoder.conditional_diffusion_distribution(x, z_t, 4, 0.1)[0],
    )


def test_loss_for_exact_and_zero_predictions():
    x, epsilons = np.random.randn(2, 3), np.random.randn(2, 2, 3)
    betas, alphas = np.array([0.2, 0.5]), {1: 0.8, 2: 0.4}

    def predict_exact_noise(z_t, t):
        return (z_t - alphas[t] ** 0.5 * x) / (1 - alphas[t]) ** 0.5

    assert schedules.noise_prediction_loss(predict_exact_noise, x, epsilons, betas) < 1e-20
    zero_prediction_loss = schedules.noise_prediction_loss(
        lambda z_t, t: 0 * z_t, x, epsilons, betas
    )
    assert_allclose(zero_prediction_loss, np.sum(epsilons**2))


def test_the_divergence_is_the_expected_log_ratio():
    a, A = np.array([1.0, 0]), np.array([[1, 0.5], [0.5, 2]])
    b, B = np.array([0, 0.5]), np.array([[2, -0.4], [-0.4, 1]])
    p, q = stats.multivariate_normal(a, A), stats.multivariate_normal(b, B)
    points = p.rvs(100000)
    estimate = np.mean(p.logpdf(points) - q.logpdf(points))
    assert_allclose(schedules.full_covariance_kl(a, A, b, B), estimate, atol=0.02)


def test_guidance_follows_the_gradient_of_the_log_probability():
    Omega, z, zeros = np.random.randn(3, 4), np.random.randn(4), np.zeros(4)
    guidance_term = schedules.classifier_guided_step(zeros, z, Omega, 1, 0.5, zeros)
    assert check_gradient(lambda z: log_softmax(Omega @ z)[1], 4 * guidance_term, z)
