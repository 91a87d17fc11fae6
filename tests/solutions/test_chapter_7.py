"""Tests of the chapter 7 references against the notebooks' output, closed forms and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

from udl_exercises.ch07.backprop import BOOK_GRAPH
from udl_exercises.ch07.toy import NOTEBOOK_INPUTS
from udl_exercises.shared.random_inputs import draw_network
from udl_solutions.ch04.deep import deep_network
from udl_solutions.ch07 import backprop, derivatives, notebooks, toy, training

Z = np.linspace(-4, 4, 12)
LABELS = np.arange(12) % 2


@pytest.fixture
def rng():
    np.random.seed(0)
    return np.random.default_rng(0)


def approximate_gradient(function, point):
    """Return the finite-difference gradient of the sum of `function`, as a `pytest.approx`."""
    gradient = optimize.approx_fprime(
        point.ravel(), lambda x: np.sum(function(x.reshape(point.shape)))
    )
    return pytest.approx(gradient.reshape(point.shape), rel=1e-4, abs=1e-4)


def test_toy_model_matches_the_notebook_output():
    values = toy.toy_forward_pass(*NOTEBOOK_INPUTS)
    intermediate_gradients = toy.toy_backward_pass(*NOTEBOOK_INPUTS, *values)
    gradient = toy.toy_parameter_derivatives(*NOTEBOOK_INPUTS, *values, *intermediate_gradients)
    assert_allclose(values, [1.23, 0.942, 1.623, 5.068, 7.137, 0.657, 2.372, 0.139], atol=6e-4)
    assert_allclose(
        intermediate_gradients, [0.745, 2.234, -1.683, -3.366, -17.06, 6.824, 2.281], atol=6e-4
    )
    assert_allclose(gradient[::2], [0.745, -1.683, -17.06, 2.281], atol=6e-4)
    assert_allclose(gradient[1::2], [0.489, -8.53, -16.079, 5.246], atol=6e-4)


def test_forward_pass_matches_the_notebook_output():
    sample_normal = np.random.RandomState(0).normal
    first, last, first_bias, last_bias = (
        sample_normal(size=shape) for shape in [(6, 1), (1, 6), (6, 1), (1, 1)]
    )
    Omegas, betas = zip(
        *((sample_normal(size=(6, 6)), sample_normal(size=(6, 1))) for _ in range(4)), strict=True
    )
    output, _, _ = notebooks.compute_network_output(
        np.array([[1.2]]), [first, *Omegas, last], [first_bias, *betas, last_bias]
    )
    assert output.item() == pytest.approx(1.907, abs=5e-4)


@pytest.mark.parametrize("batch_size", [1, 4])
def test_backpropagation_matches_numerical_gradients(rng, batch_size):
    betas, Omegas = draw_network(rng, [2, 5, 4, 3])
    X, Y = rng.normal(size=(2, batch_size)), rng.normal(size=(3, batch_size))
    loss, dl_dbetas, dl_dOmegas = backprop.batch_backpropagation(X, Y, betas, Omegas)
    assert loss == pytest.approx(np.sum((deep_network(X, betas, Omegas) - Y) ** 2))
    if batch_size == 1:
        _, all_f, all_h = notebooks.compute_network_output(X, Omegas, betas)
        dl_dOmegas, dl_dbetas = notebooks.backward_pass(Omegas, betas, all_f, all_h, Y, K=2)
    assert dl_dOmegas[0] == approximate_gradient(
        lambda Omega: (deep_network(X, betas, [Omega, *Omegas[1:]]) - Y) ** 2, Omegas[0]
    )
    assert dl_dbetas[0] == approximate_gradient(
        lambda beta: (deep_network(X, [beta, *betas[1:]], Omegas) - Y) ** 2, betas[0]
    )


@pytest.mark.parametrize(
    ("actual", "function"),
    [
        (derivatives.sigmoid_derivative(Z), special.expit),
        (derivatives.tanh_derivative(Z), np.tanh),
        (derivatives.softplus_derivative(Z), lambda z: -special.log_expit(-z)),
        (derivatives.leaky_relu_derivative(Z, 0.1), lambda z: np.maximum(z, 0.1 * z)),
        (derivatives.elu_derivative(Z, 0.5), lambda z: z.clip(0) + np.expm1(z.clip(max=0)) / 2),
        (derivatives.swish_derivative(Z, 1.4), lambda z: z * special.expit(1.4 * z)),
        (derivatives.squared_error_gradient(LABELS, Z), lambda z: (z - LABELS) ** 2),
        (
            derivatives.binary_cross_entropy_gradient(LABELS, Z),
            lambda z: -stats.bernoulli.logpmf(LABELS, special.expit(z)),
        ),
        (
            derivatives.poisson_loss_gradient(3 * LABELS, Z),
            lambda z: -stats.poisson.logpmf(3 * LABELS, np.exp(z)),
        ),
    ],
)
def test_elementwise_derivatives_match_numerical_gradients(actual, function):
    assert actual == approximate_gradient(function, Z)


def test_multi_output_loss_gradients_match_numerical_gradients(rng):
    y, outputs = np.array([1, 0, 1]), rng.uniform(0.5, 2, (2, 3)) * [1, -1, 1]
    assert derivatives.multiclass_cross_entropy_gradient(y, outputs) == approximate_gradient(
        lambda logits: -special.log_softmax(logits, axis=0)[y, range(3)], outputs
    )
    assert derivatives.heteroscedastic_loss_gradient(y, outputs) == approximate_gradient(
        lambda f: -stats.norm.logpdf(y, f[0], abs(f[1])), outputs
    )


def test_reverse_mode_differentiates_equation_7_44():
    e = np.exp(0.3)
    inner = e + e**2
    value, gradient = backprop.reverse_mode(np.array([0.3]), BOOK_GRAPH)
    assert value == pytest.approx(np.exp(inner) + np.sin(inner))
    assert_allclose(gradient, [(np.exp(inner) + np.cos(inner)) * (e + 2 * e**2)])


def test_he_initialization_keeps_activation_magnitude_stable(rng):
    K, D, variance, _ = notebooks.stable_variance()
    betas, Omegas = training.he_initialization([D] * (K + 1))
    assert np.var(Omegas) == pytest.approx(variance, rel=0.02)
    assert 0.05 < deep_network(rng.normal(size=(D, 20)), betas, Omegas).std() < 20


def test_training_learns_a_saddle(rng):
    X, X_test = rng.uniform(-1, 1, (2, 2, 200))
    network = training.train_from_scratch(X, 3 * X[:1] * X[1:])
    assert np.mean((deep_network(X_test, *network) - 3 * X_test[0] * X_test[1]) ** 2) < 0.03
