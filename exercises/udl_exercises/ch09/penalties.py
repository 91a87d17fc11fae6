"""Exercises on explicit and implicit penalties on the parameters."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch09 import penalties as ref

worksheet = Worksheet("9.penalties", "Explicit and implicit penalties", chapter="ch9")


def generate_regression_cases(rng: Rng) -> Iterator[Case]:
    """Yield X, y and lambda_ for several regression problems.

    The last has more weights than examples, so only the penalty makes its solution unique.
    """
    yield Case(np.array([[0.0, 1.0, 2.0], [1.0, 0.0, 3.0]]), np.array([3.0, 4.0, 8.0]), 0.5)
    for n_inputs, n_data in (3, 10), (6, 4):
        X, y = rng.normal(1, 1, (n_inputs, n_data)), rng.normal(3, 1, n_data)
        yield Case(X, y, float(rng.uniform(0.3, 3)))


ridge_gradient = Exercise(
    worksheet,
    ref.ridge_gradient,
    equation="9.5",
    returns="dl_dbeta dl_domega",
    checks=[Gradient(ref.compute_ridge_loss, "beta omega")],
    hints=[
        "Differentiate the squared errors and the penalty separately, and add the results.",
        "Each error is weighted by 1 for beta, and by its column of X for omega.",
    ],
)


@ridge_gradient.cases
def generate_gradient_cases(rng: Rng) -> Iterator[Case]:
    small_case, *other_cases = generate_regression_cases(rng)
    yield Case(1.0, np.array([2.0, -1.0]), *small_case.args)
    for case in other_cases:
        beta, *omega = draw_coefficients(rng, len(case.args[0]) + 1).tolist()
        yield Case(beta, np.array(omega), *case.args)


@ridge_gradient.mistake
def penalty_left_out(beta: float, omega: Array, X: Array, y: Array, lambda_: float) -> Any:
    """This is the gradient of the squared errors alone. The penalty depends on omega too."""
    return ref.ridge_gradient(beta, omega, X, y, 0)


@ridge_gradient.mistake
def penalty_halved(beta: float, omega: Array, X: Array, y: Array, lambda_: float) -> Any:
    """The penalty's derivative lacks the 2 that comes from the square."""
    return ref.ridge_gradient(beta, omega, X, y, lambda_ / 2)


@ridge_gradient.mistake
def bias_pulled_in(beta: float, omega: Array, X: Array, y: Array, lambda_: float) -> Any:
    """You penalize the bias as well. Only omega is in the penalty."""
    dl_dbeta, dl_domega = ref.ridge_gradient(beta, omega, X, y, lambda_)
    return dl_dbeta + 2 * lambda_ * beta, dl_domega


ridge = Exercise(
    worksheet,
    ref.fit_ridge,
    equation="9.5",
    returns="beta omega",
    checks=[Close(rtol=1e-5, atol=1e-8, squeeze=True)],
    banned=["sklearn"],
    hints=[
        "Set the gradient to zero, which gives linear equations.",
        "With a row of ones added to X, lambda_ is added to every diagonal entry except the entry "
        "for the bias.",
    ],
)
ridge.cases(generate_regression_cases)


@ridge.mistake
def bias_penalized(X: Array, y: Array, lambda_: float) -> Any:
    """You penalize the bias as well, which pulls every prediction toward zero."""
    A = np.vstack([np.ones(len(y)), X])
    phi = np.linalg.solve(A @ A.T + lambda_ * np.eye(len(A)), A @ y)
    return phi[0], phi[1:]


@ridge.mistake
def errors_averaged(X: Array, y: Array, lambda_: float) -> Any:
    """You minimize the mean squared error. The task uses the sum, so the penalty has less relative
    weight.
    """
    return ref.fit_ridge(X, y, lambda_ * len(y))


@ridge.mistake
def bias_is_the_mean(X: Array, y: Array, lambda_: float) -> Any:
    """Your bias is the mean of y, which is correct only for inputs whose mean is zero."""
    return y.mean(), ref.fit_ridge(X, y, lambda_)[1]


weight_decay = Exercise(
    worksheet,
    ref.equivalent_l2_weight,
    equation="9.23",
    hints=[
        "Write out one step on the penalized loss, and collect the terms in phi.",
        "The penalty's gradient is 2 * lambda * phi, and the step multiplies it by alpha.",
    ],
)
weight_decay.cases(
    lambda rng: [Case(0.01, 0.1), *(Case(*rng.uniform(0.01, 0.3, 2)) for _ in range(3))]
)


@weight_decay.mistake
def square_left_out(decay: float, alpha: float) -> float:
    """This is twice the expected value. The derivative of phi squared has a factor of 2."""
    return decay / alpha


@weight_decay.mistake
def step_size_left_out(decay: float, alpha: float) -> float:
    """The step size multiplies the penalty's gradient too, so lambda must compensate for it."""
    return decay / 2


sgd_penalty = Exercise(
    worksheet,
    ref.sgd_implicit_penalty,
    equation="9.9",
    hints=["The gradient of L is the mean of the columns.", "There are two terms to add."],
)


@sgd_penalty.cases
def generate_batch_gradient_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, 2.0, 6.0], [0.0, -2.0, -1.0]]), 0.4)
    for shape in (4, 4), (7, 5), (3, 1):
        yield Case(rng.normal(1, 1, shape), float(rng.uniform(0.01, 0.5)))


@sgd_penalty.mistake
def spread_left_out(gradients: Array, alpha: float) -> float:
    """This is the penalty of full-batch descent. SGD adds a term for the variance of the batch
    gradients.
    """
    return ref.sgd_implicit_penalty(gradients.mean(axis=1, keepdims=True), alpha)


@sgd_penalty.mistake
def spread_alone(gradients: Array, alpha: float) -> float:
    """You have only the term for the variance of the batch gradients. Add the penalty of equation
    9.8 too.
    """
    return ref.sgd_implicit_penalty(gradients, alpha) - spread_left_out(gradients, alpha)


@sgd_penalty.mistake
def spread_summed(gradients: Array, alpha: float) -> Any:
    """The batches' squared deviations are summed, but not divided by B."""
    return spread_left_out(gradients, alpha) + gradients.shape[1] * spread_alone(gradients, alpha)
