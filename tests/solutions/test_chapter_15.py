"""The references of chapter 15, against the notebooks' printed values and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats
from scipy.spatial.distance import jensenshannon

from udl_solutions.ch15 import distances, toy, training, transport

P = np.array([5, 3, 2, 1, 8, 7, 5, 9, 2, 1]) / 43
Q = np.array([4, 10, 1, 1, 4, 6, 3, 2, 0, 1]) / 32
X_REAL = np.random.RandomState(0).normal(size=(1, 10)) + 7.5
Z = np.random.RandomState(1).normal(size=(1, 10))


def estimate_gradient(function, *point):
    return optimize.approx_fprime(
        np.array(point, float), lambda perturbed_point: function(*perturbed_point), 1e-7
    )


def test_losses_match_notebook_values():
    assert toy.compute_discriminator_loss(X_REAL, Z + 3, -2, 1) == pytest.approx(13.814757170851447)
    assert toy.compute_generator_loss(Z, 3, -2, 1) == pytest.approx(13.78437035945412)


def test_the_gradients_agree_with_finite_differences():
    def compute_losses(theta):
        f = -2 + 0.7 * (Z + theta)
        return [special.log_expit(-f).sum(), -special.log_expit(f).sum()]

    assert_allclose(
        toy.toy_generator_gradients(Z, 3, -2, 0.7), estimate_gradient(compute_losses, 3)[:, 0], 1e-5
    )
    expected = estimate_gradient(
        lambda *phi: toy.compute_discriminator_loss(X_REAL, Z, *phi), -2, 1
    )
    assert_allclose(toy.toy_discriminator_gradient(X_REAL, Z, -2, 1), expected, 1e-4)


def test_linear_program_and_closed_form_match_notebook_distance():
    costs, A = transport.dist_mat().ravel(), transport.constraint_matrix()
    solution = optimize.linprog(costs, A_eq=A, b_eq=[*P, *Q])
    assert solution.fun == pytest.approx(0.15148578811369506)
    assert_allclose(solution.x.reshape(10, 10).sum(axis=1), P)
    assert distances.wasserstein_of_histograms(P, Q) == pytest.approx(9 * solution.fun)


def test_the_divergences_agree_with_scipy():
    assert_allclose(distances.forward_and_reverse_kl(P, Q), [np.inf, stats.entropy(Q, P)])
    assert distances.jensen_shannon_of_histograms(P, Q) == pytest.approx(jensenshannon(P, Q) ** 2)


def test_optimal_discriminator_loss_matches_jensen_shannon_identity():
    probabilities = distances.optimal_discriminator_output(P, Q)
    loss = -special.xlogy(P, probabilities).sum() - special.xlogy(Q, 1 - probabilities).sum()
    assert loss == pytest.approx(np.log(4) - 2 * jensenshannon(P, Q) ** 2)


def test_identity_critic_loss_is_proportional_to_shift():
    assert training.wasserstein_critic_loss(Z + 2, Z, lambda x: x) == pytest.approx(-2 * Z.size)


def test_the_penalty_agrees_with_finite_differences():
    rng = np.random.default_rng(0)
    x, beta, Omega, omega = (rng.normal(size=s) for s in [(2, 5), (3, 1), (3, 2), (1, 3)])
    gradients = [
        estimate_gradient(lambda *v: omega[0] @ np.tanh(beta[:, 0] + Omega @ v), *point)
        for point in x.T
    ]
    expected = sum((np.hypot(*gradient) - 1) ** 2 for gradient in gradients)
    assert training.critic_gradient_penalty(x, beta, Omega, omega) == pytest.approx(expected, 1e-5)


def test_truncated_latents_follow_scipys_distribution():
    np.random.seed(0)
    z = training.truncated_latents(2, 5000, 1.5)
    assert stats.kstest(z.ravel(), stats.truncnorm(-1.5, 1.5).cdf).statistic < 0.03
