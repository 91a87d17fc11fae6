"""Tests of the chapter 9 references against the book's figures, closed forms and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

from udl_exercises.ch09.implicit import DESCENT_FUNCTIONS, MAX_STEPS, START, grad_descent
from udl_solutions.ch09 import (
    augmentation,
    bayesian,
    ensembles,
    heuristics,
    implicit,
    l2,
    penalties,
)


@pytest.fixture
def rng():
    np.random.seed(0)
    return np.random.default_rng(0)


def test_l2_derivatives_match_numerical_gradient():
    assert l2.compute_reg_term(3, 8.5) == 25
    phi = np.array([2.6, 8.5])
    numerical_gradient = optimize.approx_fprime(phi, lambda p: 0.2 * l2.compute_reg_term(*p))
    assert_allclose([l2.dregdphi0(phi, 0.2), l2.dregdphi1(phi, 0.2)], numerical_gradient, 1e-5)


@pytest.mark.parametrize("alpha", [0, 0.05, 0.5])
def test_modified_gradient_matches_numerical_gradient(rng, alpha):
    def compute_modified_loss(phi):
        return implicit.loss(*phi) + implicit.get_reg_term(*phi, alpha)

    for phi in rng.uniform(-0.8, 0.5, (10, 2)):
        numerical_gradient = optimize.approx_fprime(phi, compute_modified_loss)
        assert_allclose(
            implicit.compute_modified_gradient(*phi, alpha), numerical_gradient, atol=1e-5
        )


def test_penalized_continuous_descent_matches_discrete_descent():
    assert implicit.get_reg_term(-0.7, -0.75, 0.1) == pytest.approx(0.070696, abs=1e-6)
    endpoints = [
        implicit.grad_path_tiny_lr(START, **DESCENT_FUNCTIONS)[:, -1],
        implicit.grad_path_typical_lr(START, **DESCENT_FUNCTIONS)[:, -1],
        grad_descent(START, 10000, 0.001)[:, -1],
    ]
    assert_allclose(endpoints, [[-0.2089, 0], [-0.2078, -0.0015], [-0.2269, 0]], atol=1e-4)


def test_supplied_descent_rejects_too_many_steps():
    with pytest.raises(ValueError, match="n_steps"):
        grad_descent(START, MAX_STEPS + 1, 0.001)


def test_bootstrap_coverage_and_ensemble_statistics(rng):
    distinct_fraction = len(set(ensembles.resampled_indices(10000))) / 10000
    assert distinct_fraction == pytest.approx(1 - 1 / np.e, abs=0.02)
    predictions = np.array([[9.0, 0.0], [1.0, 4.0], [2.0, 4.0], [4.0, 4.0]])
    assert_allclose(ensembles.y_model_median(predictions), [3, 4])
    assert_allclose(ensembles.y_model_mean(predictions), [4, 3])


def test_the_posterior_is_proportional_to_likelihood_times_prior(rng):
    x, y = rng.random((2, 8))
    H = bayesian.compute_H(x, 3)
    posterior = stats.multivariate_normal(*bayesian.compute_param_mean_covar(x, y, 3, 0.25, 4))
    phis = rng.normal(size=(5, 4))
    joint = stats.norm.logpdf(y, phis @ H, 0.5).sum(1) + stats.norm.logpdf(phis, 0, 2).sum(1)
    assert np.ptp(joint - posterior.logpdf(phis)) < 1e-9


def test_inference_is_gaussian_process_regression(rng):
    x, y = rng.random((2, 8))
    H = bayesian.compute_H(np.append(x, 0.5), 3)
    kernel = 4 * H.T @ H
    weights = np.linalg.solve(kernel[:8, :8] + 0.25 * np.eye(8), kernel[:8, 8])
    expected = weights @ y, kernel[8, 8] - weights @ kernel[:8, 8]
    assert_allclose(bayesian.inference(np.array([[0.5]]), x, y, 0.25, 4, 3), expected)


def test_posterior_samples_have_the_given_mean_and_covariance(rng):
    mean, covariance = np.array([1.0, -2.0]), np.array([[1, 0.8], [0.8, 2]])
    samples = np.array(
        [np.hstack(bayesian.posterior_samples(mean, covariance, 1)) for _ in range(4000)]
    )
    assert_allclose(samples.mean(axis=0), np.tile(mean, 2), atol=0.1)
    assert_allclose(np.cov(samples.T), np.kron(np.eye(2), covariance), atol=0.15)


def test_augmentation_only_scales_the_spectrum(rng):
    x = rng.normal(size=40)
    gains = np.abs(np.fft.rfft([augmentation.augment(x) for _ in range(300)]) / np.fft.rfft(x))
    assert np.ptp(gains, axis=1).max() < 1e-9
    assert stats.kstest(gains[:, 0], stats.uniform(0.8, 0.4).cdf).pvalue > 1e-3


def test_ridge_fit_minimizes_the_penalized_loss(rng):
    X, y = rng.normal(1, 1, (3, 8)), rng.normal(3, 1, 8)
    beta, omega = penalties.fit_ridge(X, y, 0.7)
    solution = optimize.minimize(
        lambda p: penalties.compute_ridge_loss(p[0], p[1:], X, y, 0.7), np.zeros(4)
    )
    assert_allclose([beta, *omega], solution.x, atol=1e-5)
    assert_allclose(np.hstack(penalties.ridge_gradient(beta, omega, X, y, 0.7)), 0, atol=1e-9)


def test_weight_decay_equals_a_step_on_the_penalized_loss(rng):
    X, y, omega = rng.normal(size=(3, 8)), rng.normal(size=8), rng.normal(size=3)
    lambda_ = penalties.equivalent_l2_weight(0.01, 0.1)
    plain, penalized = (penalties.ridge_gradient(0, omega, X, y, w)[1] for w in (0, lambda_))
    assert_allclose(0.99 * omega - 0.1 * plain, omega - 0.1 * penalized)


def test_sgd_penalizes_the_mean_squared_norm_of_the_batch_gradients(rng):
    gradients = rng.normal(1, 1, (3, 5))
    expected = 0.1 * np.mean(np.linalg.norm(gradients, axis=0) ** 2)
    assert penalties.sgd_implicit_penalty(gradients, 0.4) == pytest.approx(expected)


@pytest.mark.parametrize(("patience", "expected_epochs"), [(1, (1, 2)), (2, (1, 3)), (3, (4, 5))])
def test_early_stopping_returns_the_best_and_last_epochs(patience, expected_epochs):
    assert heuristics.early_stopping(np.array([5, 3, 4, 3, 2, 2.5]), patience) == expected_epochs


def test_inference_gives_the_average_of_dropout(rng):
    H = rng.random((3, 1))
    average = heuristics.dropout_activations(np.tile(H, 20000), 0.3, True).mean(1, keepdims=True)
    assert_allclose(heuristics.dropout_activations(H, 0.3, False), average, 0.02)


def test_label_smoothed_loss_equals_entropy_plus_kl_divergence(rng):
    logits = rng.normal(size=(3, 2))
    targets = np.array([[0.1, 0.8], [0.1, 0.1], [0.8, 0.1]])
    expected = stats.entropy(targets) + stats.entropy(targets, special.softmax(logits, axis=0))
    assert_allclose(heuristics.label_smoothed_loss(np.array([2, 0]), logits, 0.2), expected.sum())
