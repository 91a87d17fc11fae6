"""Tests of the chapter 16 references against SciPy and closed-form results."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from udl_solutions.ch16 import autoregressive, contraction, layers, likelihood, one_dimension


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def estimate_log_determinant(function, h):
    steps = 1e-6 * np.eye(len(h))
    return np.linalg.slogdet((function(h + steps) - function(h - steps)) / 2e-6)[1]


def test_the_exponential_of_a_normal_is_lognormal():
    z = np.linspace(-3, 3, 50)
    x, density = one_dimension.pr_x(z, stats.norm.pdf(z), np.exp, np.exp)
    assert_allclose(density, stats.lognorm(1).pdf(x))
    np.random.seed(0)
    assert stats.kstest(one_dimension.x_samples(2000, np.exp), stats.lognorm(1).cdf).pvalue > 0.01


def test_g_interpolates_linearly_between_bin_edges():
    phi, h = autoregressive.get_phi(), np.arange(0, 1, 0.03)
    expected = np.interp(h, np.linspace(0, 1, 6), [0, 0.2, 0.3, 0.7, 0.75, 1])
    assert_allclose([autoregressive.g(value, phi) for value in h], expected)


def test_autoregressive_flow_matches_notebook_and_is_invertible():
    h = 0.22, 0.41, 0.83, 0.53
    h_prime = autoregressive.forward_mapping(*h)
    assert_allclose(h_prime, [0.21, 0.025161, 0.408849, 0.086463], atol=1e-6)
    assert_allclose(autoregressive.backward_mapping(*h_prime), h)


def test_fixed_points_are_the_roots_that_scipy_finds():
    def apply_contraction(z):
        return 0.4 * np.cos(z)

    root = optimize.brentq(lambda z: apply_contraction(z) - z, 0, 1)
    assert contraction.fixed_point_iteration(apply_contraction, 0.9) == pytest.approx(root)
    root = optimize.brentq(lambda z: z + apply_contraction(z) - 0.8, 0, 1)
    assert contraction.fixed_point_iteration_z_plus_f(apply_contraction, 0.8, 0.2) == pytest.approx(
        root
    )


def test_lu_flow_matches_the_factored_matrix(rng):
    from scipy.linalg import lu

    omega, h, beta = rng.normal(size=(4, 4)), rng.normal(size=(4, 3)), rng.normal(size=(4, 1))
    P, L, U = lu(omega)
    h_prime, log_determinant = layers.lu_linear_flow(h, beta, P, L, np.triu(U, 1), np.diag(U))
    assert_allclose(h_prime, beta + omega @ h)
    assert log_determinant == pytest.approx(np.linalg.slogdet(omega)[1])


def test_coupling_layer_has_correct_determinant_and_inverse(rng):
    h, networks = rng.normal(size=(4, 1)), (lambda h1: np.sin(h1[::-1]), np.square)
    h_prime, (log_determinant,) = layers.affine_coupling(h, *networks)
    expected = estimate_log_determinant(lambda h: layers.affine_coupling(h, *networks)[0], h)
    assert log_determinant == pytest.approx(expected, abs=1e-6)
    assert_allclose(layers.affine_coupling_inverse(h_prime, *networks), h)


def test_reversible_block_inverse_recovers_inputs(rng):
    h1, h2 = rng.normal(size=(2, 3, 4))
    h1_prime = h1 + np.cos(h2)
    recovered = layers.reversible_block_inverse(h1_prime, h2 + h1_prime**2, np.cos, np.square)
    assert_allclose(recovered, [h1, h2])


def test_a_linear_flow_has_the_likelihood_of_a_normal(rng):
    omega, x = rng.normal(size=(3, 3)), rng.normal(size=(3, 5))
    loss = likelihood.flow_negative_log_likelihood(x, np.linalg.inv(omega).dot, lambda z: omega)
    assert loss == pytest.approx(-stats.multivariate_normal(cov=omega @ omega.T).logpdf(x.T).sum())


def test_series_and_trace_estimates_converge_to_exact_values(rng):
    J = rng.normal(size=(3, 3)) / 8
    exact = np.linalg.slogdet(np.eye(3) + J)[1]
    assert likelihood.residual_log_determinant(J, 30) == pytest.approx(exact)
    sign_vectors = 2.0 * np.indices((2, 2, 2)).reshape(3, -1) - 1
    assert likelihood.hutchinson_trace(J.dot, sign_vectors) == pytest.approx(np.trace(J))
