"""Additional exercises on differentiating the chapter's losses."""

from collections.abc import Iterator

import numpy as np

from udl_exercises.ch06.fitting import (
    THREE_POINTS,
    draw_gabor_parameters,
    draw_gabor_points,
    make_column,
)
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch06 import gradients as ref
from udl_solutions.ch06.descent import compute_loss, predict_line

worksheet = Worksheet("6.gradients", "Gradients by hand", chapter="ch6")

gabor = Exercise(
    worksheet,
    ref.gabor_loss_gradient,
    equation="6.9",
    checks=[Gradient(lambda x, y, phi: compute_loss(x, y, ref.predict_gabor, phi), "phi")],
    hints=[
        "Use the chain rule: from the loss to the model, to z, to each parameter.",
        "Differentiate the model with respect to z, using the product rule.",
        "The two derivatives differ only in their last factor, the derivative of z.",
    ],
)


@gabor.cases
def generate_gabor_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*THREE_POINTS, make_column(1, 10))
    for point_count in 1, 9:
        yield Case(*draw_gabor_points(rng, point_count), draw_gabor_parameters(rng))


@gabor.mistake
def envelope_held_constant(x: Array, y: Array, phi: Array) -> Array:
    """You differentiate only the sine. The exponential depends on z as well."""
    z = phi[0] + 0.06 * phi[1] * x
    dl_dz = 2 * (ref.predict_gabor(phi, x) - y) * np.cos(z) * np.exp(-(z**2) / 32)
    return make_column(dl_dz.sum(), 0.06 * dl_dz @ x)


@gabor.mistake
def frequency_scale_left_out(x: Array, y: Array, phi: Array) -> Array:
    """The derivative with respect to phi[1] is missing the factor 0.06 that multiplies phi[1] in
    z."""
    return ref.gabor_loss_gradient(x, y, phi) / make_column(1, 0.06)


@gabor.mistake
def factor_of_two_left_out(x: Array, y: Array, phi: Array) -> Array:
    """The factor of 2 that comes from differentiating a square is missing."""
    return ref.gabor_loss_gradient(x, y, phi) / 2


def compute_cross_entropy(x: Array, y: Array, phi: Array) -> float:
    """Return the loss of logistic regression, summed over the examples."""
    return float(np.logaddexp(0, (1 - 2 * y) * predict_line(phi, x)).sum())


logistic = Exercise(
    worksheet,
    ref.logistic_loss_gradient,
    equation="6.21",
    checks=[Gradient(compute_cross_entropy, "phi")],
    hints=[
        "Find the derivative with respect to z = phi[0] + phi[1] * x first.",
        "The sigmoid's derivative is sigmoid * (1 - sigmoid), and nearly everything cancels.",
    ],
)


@logistic.cases
def generate_labeled_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([-1.0, 0.5, 2.0]), np.array([0, 1, 1]), make_column(0.5, -1))
    for point_count in 4, 9:
        yield Case(
            rng.uniform(-2, 2, point_count),
            rng.integers(2, size=point_count),
            draw_coefficients(rng, 2, 1),
        )


@logistic.mistake
def likelihood_for_loss(x: Array, y: Array, phi: Array) -> Array:
    """This is the gradient of the log-likelihood. The loss is its negative."""
    return -ref.logistic_loss_gradient(x, y, phi)


@logistic.mistake
def mean_for_sum(x: Array, y: Array, phi: Array) -> Array:
    """You average over the examples. The loss is a sum, and so is its gradient."""
    return ref.logistic_loss_gradient(x, y, phi) / len(x)


@logistic.mistake
def sigmoid_slope_kept(x: Array, y: Array, phi: Array) -> Array:
    """Your gradient still contains the sigmoid's derivative.
    The derivative of the logarithm cancels it."""
    probabilities = 1 / (1 + np.exp(-predict_line(phi, x)))
    dl_dz = (probabilities - y) * probabilities * (1 - probabilities)
    return make_column(dl_dz.sum(), dl_dz @ x)


hessian = Exercise(
    worksheet,
    ref.line_loss_hessian,
    equation="6.19",
    hints=[
        "Differentiate each entry of the gradient, equation 6.7, with respect to each parameter "
        "again.",
        "Each error is linear in phi, with the slopes 1 and x.",
    ],
)
hessian.cases(lambda rng: [Case(THREE_POINTS[0]), Case(rng.uniform(0, 2, 8))])


@hessian.mistake
def mixed_derivatives_left_out(x: Array) -> Array:
    """The off-diagonal entries must not be zero: each derivative depends on both parameters."""
    return ref.line_loss_hessian(x) * np.eye(2)


@hessian.mistake
def constant_not_summed(x: Array) -> Array:
    """Entry [0, 0] is the term of one point only. Every point adds the same amount."""
    return np.array([[2, 2 * x.sum()], [2 * x.sum(), 2 * x @ x]])
