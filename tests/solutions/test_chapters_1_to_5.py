"""Compares each reference of chapters 1 to 5 with a value from the book, a formula or SciPy."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

from udl_exercises.ch03.networks import draw_hidden_units
from udl_exercises.ch03.one_input import NOTEBOOK_PARAMETERS
from udl_exercises.ch04.composing import NET_1, NET_2
from udl_exercises.shared.random_inputs import draw_network
from udl_solutions.ch01 import maths
from udl_solutions.ch01 import notebook as ch01
from udl_solutions.ch02 import notebook as ch02
from udl_solutions.ch02 import regression
from udl_solutions.ch03 import activations, networks
from udl_solutions.ch03 import notebooks as shallow
from udl_solutions.ch04 import deep
from udl_solutions.ch04 import notebooks as composed
from udl_solutions.ch05 import bernoulli, categorical, losses, normal

Z = np.linspace(-6, 6, 25)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_linear_functions_match_known_values_and_matrix_form(rng):
    assert ch01.linear_function_3D(4, -1, 2, 0.5, -1, 0.4, -0.3) == pytest.approx(-4.5)
    assert_allclose(ch01.linear_function_1D(np.array([0, 5]), *ch01.line_parameters()), [10, 0])
    X, beta, Omega = rng.normal(size=(2, 5)), rng.normal(size=(3, 1)), rng.normal(size=(3, 2))
    rows = [ch01.linear_function_2D(*X, b, *w) for b, w in zip(beta, Omega, strict=True)]
    assert_allclose(maths.affine_map(X, beta, Omega), rows)


def test_appendix_functions_match_scipy_and_definitions(rng):
    assert_allclose(maths.log_sum_exp(200 * Z), special.logsumexp(200 * Z))
    assert_allclose(maths.central_differences(optimize.rosen, Z, 1e-5), optimize.rosen_der(Z), 1e-6)
    for _ in range(50):
        x, y = np.sort(rng.uniform(size=4)), rng.normal(size=4)
        triples = itertools.combinations(range(4), 3)
        is_below_chords = all(y[j] <= np.interp(x[j], x[[i, k]], y[[i, k]]) for i, j, k in triples)
        assert maths.is_convex(x, y) == is_below_chords


def test_regression_matches_book_values_and_scipy():
    x, y = ch02.X, ch02.Y
    assert round(ch02.compute_loss(x, y, 0.4, 0.2), 2) == 7.07
    assert round(ch02.compute_loss(x, y, 1.6, -0.8), 2) == 10.28
    fit = stats.linregress(x, y)
    assert_allclose(regression.fitted_line(), (fit.intercept, fit.slope))
    assert_allclose(regression.coordinate_descent(x, y, 1.6, -0.8, 200), (fit.intercept, fit.slope))
    assert_allclose(regression.fit_line_generatively(x, y)[1], fit.slope / fit.rvalue**2)
    slopes = optimize.approx_fprime([0.6, -0.2], lambda phi: ch02.compute_loss(x, y, *phi))
    assert_allclose(regression.line_loss_gradient(x, y, 0.6, -0.2), slopes, 1e-5)


def test_chapter_3_references_match_notebook_values():
    y = shallow.shallow_1_1_3(shallow.X_TRAIN, shallow.ReLU, *NOTEBOOK_PARAMETERS)[0]
    assert round(shallow.least_squares_loss(shallow.Y_TRAIN, y), 3) == 9.385
    assert [shallow.number_regions(*s) for s in [(2, 3), (10, 50), (8, 8)]] == [7, 13432735556, 256]
    assert shallow.number_parameters(10, 8) == deep.deep_parameter_count([10, 8, 1]) == 97


def test_two_inputs_agree_with_the_matrix_form(rng):
    X, phi, theta = rng.normal(size=(2, 9)), rng.normal(size=(2, 4)), rng.normal(size=(3, 3))
    outputs = shallow.shallow_2_2_3(*X, shallow.ReLU, *phi.ravel(), *theta.ravel())[:2]
    assert_allclose(
        outputs, networks.shallow_network(X, theta[:, :1], theta[:, 1:], phi[:, :1], phi[:, 1:])
    )


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (shallow.sigmoid(Z), special.expit(10 * Z)),
        (shallow.heaviside(Z), np.heaviside(Z, 1)),
        (activations.logistic_sigmoid(Z), special.expit(Z)),
        (bernoulli.sigmoid(Z), special.expit(Z)),
        (activations.tanh(Z), np.tanh(Z)),
        (activations.leaky_relu(Z, 0.1), 0.55 * Z + 0.45 * abs(Z)),
        (activations.softplus(Z), -special.log_expit(-Z)),
        (activations.elu(Z, 0.5), [z if z > 0 else 0.5 * (np.e**z - 1) for z in Z]),
        (activations.gelu(Z), Z * stats.norm.cdf(Z)),
        (activations.swish(Z, 1.4), Z * special.expit(1.4 * Z)),
        (activations.hard_swish(np.array([-4, -1.5, 1, 4])), [0, -0.375, 2 / 3, 4]),
    ],
)
def test_activations_match_independent_formulas(actual, expected):
    assert_allclose(actual, expected, atol=1e-12)


def test_geometry_agrees_with_the_sampled_network(rng):
    theta, phi = draw_hidden_units(rng, 5), rng.normal(size=(2, 6))

    def estimate_slope(x):
        layers = theta[:, :1], theta[:, 1:], phi[:, :1], phi[:, 1:]
        shifted_y, y_at_x = (
            networks.shallow_network(inputs[None], *layers) for inputs in (x + 1e-4, x)
        )
        return (shifted_y - y_at_x) / 1e-4

    joints, bends = networks.shared_joints(theta, phi)
    assert_allclose(bends, estimate_slope(joints + 0.01) - estimate_slope(joints - 0.01), atol=1e-8)
    assert_allclose(
        networks.region_slopes(theta, phi[0])[1:], estimate_slope(joints + 0.01)[0], atol=1e-8
    )
    before, after = (
        networks.activation_pattern(joints + offset, theta) for offset in (-1e-9, 1e-9)
    )
    assert ((before != after).sum(axis=0) == 1).all()


def test_the_composition_in_the_book_has_twelve_regions():
    x = np.linspace(-1, 1, 20001)
    y = composed.net12_out(x, *NET_1, *NET_2)
    slopes = np.round(np.diff(y) / np.diff(x), 5)
    assert sum(len(list(run)) > 1 for _, run in itertools.groupby(slopes)) == 12
    parts = composed.composition_matrix_form(*NET_1, *NET_2)
    assert_allclose(parts[2].ravel(), [-1.6, 1.2, 0.5])
    assert_allclose(deep.deep_network(x[None], parts[::2], parts[1::2])[0], y, atol=1e-12)


def test_two_layers_agree_with_the_matrix_form(rng):
    phi, psi, theta = (rng.normal(size=(4, n)) for n in (1, 4, 2))
    betas, Omegas = [theta[1:, :1], psi[1:, :1], phi[:1]], [theta[1:, 1:], psi[1:, 1:], phi[1:].T]
    y = composed.shallow_1_1_3_3(Z, shallow.ReLU, phi, psi, theta)[0]
    assert_allclose(y, deep.deep_network(Z[None], betas, Omegas)[0])


def test_merged_networks_equal_the_composition_of_their_parts(rng):
    first, second, X = (
        draw_network(rng, [2, 4, 3]),
        draw_network(rng, [3, 5, 2]),
        rng.normal(size=(2, 9)),
    )
    merged = deep.compose_networks(*first, *second)
    assert_allclose(
        deep.deep_network(X, *merged), deep.deep_network(deep.deep_network(X, *first), *second)
    )
    assert deep.deep_parameter_count([2, 4, 5, 2]) == sum(a.size for a in merged[0] + merged[1])
    outputs_by_layer = X
    for layer in zip(*merged, strict=True):
        outputs_by_layer = maths.affine_map(outputs_by_layer, *layer)
    assert_allclose(maths.affine_map(X, *deep.collapse_layers(*merged)), outputs_by_layer)


def test_normal_losses_match_scipy(rng):
    y, mu = rng.normal(size=9), rng.normal(size=(1, 9))
    assert round(normal.normal_distribution(1, -1, 2.3), 3) == 0.119
    assert_allclose(normal.compute_likelihood(y, mu, 0.7), stats.norm.pdf(y, mu, 0.7).prod())
    assert_allclose(
        normal.compute_negative_log_likelihood(y, mu, 0.7), -stats.norm.logpdf(y, mu, 0.7).sum()
    )
    assert_allclose(normal.compute_sum_of_squares(y, mu), np.linalg.norm(y - mu) ** 2)
    assert_allclose(losses.squared_error_loss(y[None], mu), np.linalg.norm(y - mu) ** 2)
    assert_allclose(losses.best_variance(y, mu[0]), stats.norm.fit(y - mu[0], floc=0)[1] ** 2)
    outputs = rng.normal(size=(2, 9))
    assert_allclose(
        losses.heteroscedastic_loss(y, outputs),
        -stats.norm.logpdf(y, outputs[0], abs(outputs[1])).sum(),
    )


def test_binary_losses_match_scipy(rng):
    y, logits = rng.integers(0, 2, 9), rng.normal(size=9)
    p = special.expit(logits)[None]
    expected = -stats.bernoulli.logpmf(y, p).sum()
    assert_allclose(bernoulli.compute_likelihood(y, p), np.exp(-expected))
    assert_allclose(bernoulli.compute_negative_log_likelihood(y, p), expected)
    assert_allclose(losses.binary_cross_entropy(y, logits), expected)


def test_multiclass_poisson_and_kl_losses_match_scipy(rng):
    y, logits = rng.integers(0, 4, 9), rng.normal(size=(4, 9))
    p = special.softmax(logits, axis=0)
    expected = -stats.multinomial.logpmf(np.eye(4)[y], 1, p.T).sum()
    assert_allclose(categorical.softmax(logits), p)
    assert_allclose(categorical.compute_likelihood(y, p), np.exp(-expected))
    assert_allclose(categorical.compute_negative_log_likelihood(y, p), expected)
    assert_allclose(losses.multiclass_cross_entropy(y, logits), expected)
    assert_allclose(
        losses.poisson_loss(y, logits[0]), -stats.poisson.logpmf(y, np.exp(logits[0])).sum()
    )
    q = np.array([0, 0.2, 0.3, 0.5])
    assert_allclose(losses.kl_divergence(q, p[:, 0]), stats.entropy(q, p[:, 0]))
