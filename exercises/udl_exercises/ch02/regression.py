"""Additional exercises on methods of fitting a line."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch02.notebook import generate_dataset_cases, generate_loss_cases
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch02 import regression as ref

worksheet = Worksheet("2.regression", "Ways to fit a line", chapter="ch2")

gradient = Exercise(
    worksheet,
    ref.line_loss_gradient,
    equation="2.5",
    returns="dL_dphi0 dL_dphi1",
    hints=[
        "The derivative of a sum is the sum of its terms' derivatives.",
        "Differentiate one term, (phi0 + phi1 * x - y) ** 2, with the chain rule.",
    ],
)
gradient.cases(generate_loss_cases)


@gradient.mistake
def factor_of_two_left_out(*args: Any) -> Any:
    """Both derivatives are half the expected value.
    Differentiating a square gives a factor of 2."""
    return tuple(derivative / 2 for derivative in ref.line_loss_gradient(*args))


@gradient.mistake
def sign_flipped(*args: Any) -> Any:
    """Both signs are wrong.
    If the error is y minus the prediction, the chain rule gives a factor of -1."""
    return tuple(-derivative for derivative in ref.line_loss_gradient(*args))


closed_form = Exercise(
    worksheet,
    ref.fit_line,
    equation="2.6",
    returns="phi0 phi1",
    hints=[
        "Setting both derivatives to zero gives two linear equations in phi0 and phi1.",
        "dL/dphi0 = 0 means that the line passes through the mean of the points.",
        "Subtract the means from x and y, so that only the slope is unknown.",
    ],
)
closed_form.cases(generate_dataset_cases)


@closed_form.mistake
def slope_first(x: Array, y: Array) -> Any:
    """You return the slope first, as np.polyfit does. The intercept phi0 comes first."""
    return ref.fit_line(x, y)[::-1]


@closed_form.mistake
def not_centred(x: Array, y: Array) -> Any:
    """Your slope is that of a line through the origin. Subtract the mean from x first."""
    slope = (x @ y) / (x @ x)
    return y.mean() - slope * x.mean(), slope


coordinate_descent = Exercise(
    worksheet,
    ref.coordinate_descent,
    checks=[Close(rtol=1e-5, atol=1e-6)],
    equation="2.6",
    returns="phi0 phi1",
    hints=[
        "With one parameter fixed, the loss is a parabola in the other.",
        "Set the derivative in that parameter to zero and solve. No search is needed.",
    ],
)


@coordinate_descent.cases
def generate_round_cases(rng: Rng) -> Iterator[Case]:
    for case, n_rounds in zip(generate_loss_cases(rng), (1, 0, 2, 7), strict=True):
        yield Case(*case.args, n_rounds)


@coordinate_descent.mistake
def updated_together(x: Array, y: Array, phi0: float, phi1: float, n_rounds: int) -> Any:
    """You compute phi1 from the old phi0. Use the new phi0 of the same round."""
    for _ in range(n_rounds):
        phi0, phi1 = float(np.mean(y - phi1 * x)), float((y - phi0) @ x / (x @ x))
    return phi0, phi1


generative_fit = Exercise(
    worksheet,
    ref.fit_line_generatively,
    returns="phi0 phi1",
    hints=[
        "The errors are now horizontal distances, so the result differs from the usual fit.",
        "Swap the roles of x and y in the closed-form fit.",
        "Solve x = a + b * y for y.",
    ],
)
generative_fit.cases(generate_dataset_cases)


@generative_fit.mistake
def not_turned_round(x: Array, y: Array) -> Any:
    """You return a and b, which give x from y. Solve that line for y."""
    return ref.fit_line(y, x)


@generative_fit.mistake
def fitted_directly(x: Array, y: Array) -> Any:
    """You fit y from x.
    Fitting x from y minimizes the horizontal distances, and gives a different line."""
    return ref.fit_line(x, y)
