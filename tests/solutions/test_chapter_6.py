"""Compares each reference of chapter 6 with a value from a notebook, a formula or SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, signal, special, stats

from udl_exercises.ch06.adaptive import compute_valley_gradient
from udl_exercises.ch06.fitting import THREE_POINTS, make_column
from udl_exercises.ch06.search import compute_notebook_loss
from udl_solutions.ch02.notebook import X, Y
from udl_solutions.ch06 import adaptive, descent, gradients, optimizers, stochastic


def estimate_gradient(function, phi):
    return optimize.approx_fprime(phi.ravel(), function)[:, None]


def estimate_gabor_gradient(phi):
    x, y = THREE_POINTS

    def compute_loss(p):
        z = p[0] + 0.06 * p[1] * x
        return np.sum(
            (np.sin(z) * stats.norm.pdf(z, scale=4) / stats.norm.pdf(0, scale=4) - y) ** 2
        )

    return estimate_gradient(compute_loss, phi)


def test_line_search_matches_scipy():
    expected_position = optimize.minimize_scalar(compute_notebook_loss, bounds=(0.2, 0.5)).x
    assert descent.line_search(compute_notebook_loss, 1e-7, 50) == pytest.approx(
        expected_position, abs=1e-4
    )
    assert descent.line_search(np.exp, max_iter=1) == pytest.approx(0.2475)


def test_descent_converges_to_the_least_squares_line():
    phi = make_column(0.6, -0.2)
    assert descent.compute_loss(X, Y, descent.predict_line, phi) == pytest.approx(12.367, abs=1e-3)
    assert_allclose(descent.compute_gradient(X, Y, phi), make_column(-21.904, -26.840), atol=1e-3)
    for _ in range(60):
        phi = descent.gradient_descent_step(phi, np.array([X, Y]), descent.predict_line)
    assert_allclose(phi.ravel(), np.polyfit(X, Y, 1)[::-1], atol=1e-3)


def test_analytic_derivatives_match_independent_ones():
    phi, labels = make_column(-1.5, 2), (Y > 1.4).astype(int)
    assert_allclose(
        gradients.gabor_loss_gradient(*THREE_POINTS, phi), estimate_gabor_gradient(phi), atol=1e-6
    )
    expected = estimate_gradient(
        lambda p: -stats.bernoulli.logpmf(labels, special.expit(p[0] + p[1] * X)).sum(), phi
    )
    assert_allclose(gradients.logistic_loss_gradient(X, labels, phi), expected, atol=1e-5)
    design = np.vander(X, 2, increasing=True)
    assert_allclose(gradients.line_loss_hessian(X), 2 * design.T @ design)


def test_fixed_and_full_batch_steps_follow_the_numerical_gradient():
    phi = make_column(-1.5, 8.5)
    fixed_step = stochastic.gradient_descent_step_fixed_learning_rate(phi, THREE_POINTS, 0.2)
    assert_allclose(fixed_step, phi - 0.2 * estimate_gabor_gradient(phi), atol=1e-6)
    assert_allclose(
        stochastic.stochastic_gradient_descent_step(phi, THREE_POINTS, 0.2, 3), fixed_step
    )


@pytest.mark.parametrize(
    ("compute_path", "looks_ahead"), [(stochastic.momentum_path, 0), (stochastic.nesterov_path, 1)]
)
def test_paths_obey_the_heavy_ball_recurrence(compute_path, looks_ahead):
    path = compute_path(THREE_POINTS, 6, 3, 0.3, 0.8).T[:, :, None]
    for previous_phi, current_phi, next_phi in zip([path[0], *path], path, path[1:], strict=False):
        momentum_term = 0.8 * (current_phi - previous_phi)
        expected = (
            current_phi
            + momentum_term
            - 0.3 * 0.2 * estimate_gabor_gradient(current_phi + looks_ahead * momentum_term)
        )
        assert_allclose(next_phi, expected, atol=1e-6)


def test_momentum_is_a_low_pass_filter():
    phi = m = np.zeros(1)
    for gradient in Y:
        phi, m = optimizers.momentum_step(phi, m, gradient, 0.1, 0.7)
    filtered = signal.lfilter([0.3], [1, -0.7], Y)
    assert_allclose([*phi, *m], [-0.1 * filtered.sum(), filtered[-1]])


def test_nesterov_step_matches_a_worked_example():
    # The look-ahead point is 2 - 0.5 * 0.75 * 4 = 0.5, where the gradient is 0.25.
    phi, m = optimizers.nesterov_step(np.array(2.0), np.array(4.0), np.square, 0.5, 0.75)
    assert (phi, m) == (0.46875, 3.0625)


def test_adaptive_paths_match_notebook_values():
    start = make_column(-0.7, -0.9)
    path = adaptive.normalized_gradients(start, 40, 0.08, get_loss_gradient=compute_valley_gradient)
    assert_allclose(path[:, -1], [0.74, 0.06])
    path = adaptive.adam(start, 60, 0.05, get_loss_gradient=compute_valley_gradient)
    assert_allclose(path[:, [1, -1]].T, [[-0.65, -0.85], [0.66707, 0.02950]], atol=1e-5)


def test_epoch_batches_and_decay_rates_have_expected_values():
    batches = optimizers.epoch_batches(7, 3)
    assert [len(batch) for batch in batches] == [3, 3, 1]
    assert sorted(np.concatenate(batches)) == list(range(7))
    assert_allclose(optimizers.step_decay_rates(8, 0.5, 2, 5), [8, 8, 4, 4, 2])
