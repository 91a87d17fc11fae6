"""Exercises of notebook 6.2: the loss and its gradient."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch06.fitting import (
    FIXED_DATA_REMARK,
    THREE_POINTS,
    add_loss_exercise,
    make_column,
)
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch06 import descent as ref
from udl_solutions.ch06.descent import predict_line

NOTEBOOK_SIZE = 12

worksheet = Worksheet("6.2", "Gradient descent", chapter="ch6")
add_loss_exercise(worksheet, predict_line, NOTEBOOK_SIZE, "6.5")


def compute_line_loss(x: Array, y: Array, phi: Array) -> float:
    """Return the least squares loss of the line `phi`."""
    return ref.compute_loss(x, y, predict_line, phi)


def generate_global_data_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases of the notebook's size, whose points are also in the global `data`."""
    for data in rng.uniform(0, 2, (2, 2, NOTEBOOK_SIZE)):
        yield Case(*data, draw_coefficients(rng, 2, 1), globals={"data": data})


def generate_cancellation_cases(rng: Rng) -> Iterator[Case]:
    """Yield a case that every formula for the derivatives passes, and finite differences fail.

    Each x has two targets whose large errors cancel in the gradient. The loss is about 1e15, so
    rounding removes the effect of a small change in phi.
    """
    x = np.repeat(np.linspace(0, 2, NOTEBOOK_SIZE // 2), 2)
    data = np.array([x, np.resize([1e7, -1e7], NOTEBOOK_SIZE)])
    yield Case(*data, make_column(1, 2), globals={"data": data})


gradient = Exercise(
    worksheet,
    ref.compute_gradient,
    equation="6.7",
    placeholder=0,
    provided={"model": predict_line},
    checks=[
        allow_narrow_answer(
            Gradient(compute_line_loss, "phi"),
            Gradient(compute_line_loss, "phi", generate_global_data_cases),
            FIXED_DATA_REMARK,
        ),
        Close(
            generate_cancellation_cases,
            rtol=1e-4,
            squeeze=True,
            cause=lambda trial: "finite_differences",
        ),
    ],
    hints=[
        "The loss is a sum over the points, and so is its gradient.",
        "Differentiate one squared error by the chain rule, then sum over the points.",
        "The line's derivative with respect to phi[0] is 1, and with respect to phi[1] it is x.",
    ],
)


@gradient.cases
def generate_line_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*THREE_POINTS, make_column(1, 2))
    for point_count in 12, 7:
        yield Case(*rng.uniform(0, 2, (2, point_count)), draw_coefficients(rng, 2, 1))


@gradient.mistake
def finite_differences(x: Array, y: Array, phi: Array) -> Array:
    """Your result is inaccurate when the loss is large, as happens with finite differences.
    The task asks for the formulas of the derivatives."""
    changes = [
        compute_line_loss(x, y, phi + step) - compute_line_loss(x, y, phi - step)
        for step in (make_column(1e-5, 0), make_column(0, 1e-5))
    ]
    return make_column(*changes) / 2e-5


@gradient.mistake
def factor_of_two_left_out(x: Array, y: Array, phi: Array) -> Array:
    """The factor of 2 that comes from differentiating a square is missing."""
    return ref.compute_gradient(x, y, phi) / 2


@gradient.mistake
def intercept_halved(x: Array, y: Array, phi: Array) -> Array:
    """The derivative with respect to phi[0] is missing the factor of 2 that comes from
    differentiating a square."""
    return ref.compute_gradient(x, y, phi) / make_column(2, 1)


@gradient.mistake
def slope_halved(x: Array, y: Array, phi: Array) -> Array:
    """The derivative with respect to phi[1] is missing the factor of 2 that comes from
    differentiating a square."""
    return ref.compute_gradient(x, y, phi) / make_column(1, 2)


@gradient.mistake
def not_summed(x: Array, y: Array, phi: Array) -> Array:
    """You return each point's derivatives. The loss is a sum over them, and so is its gradient."""
    return np.array([[2 * (predict_line(phi, x) - y) * factor] for factor in (1, x)])


@gradient.mistake
def parameters_swapped(x: Array, y: Array, phi: Array) -> Array:
    """You use phi[0] as the slope. phi[0] is the intercept, and phi[1] multiplies x."""
    return ref.compute_gradient(x, y, phi[::-1])


@gradient.mistake
def sign_reversed(x: Array, y: Array, phi: Array) -> Array:
    """The sign is reversed.
    If the error is y minus the line, its derivative gives a factor of -1."""
    return -ref.compute_gradient(x, y, phi)


@gradient.mistake
def mean_for_sum(x: Array, y: Array, phi: Array) -> Array:
    """You average over the points. The loss is a sum, and so is its gradient."""
    return ref.compute_gradient(x, y, phi) / len(x)


@gradient.mistake
def input_left_out(x: Array, y: Array, phi: Array) -> Array:
    """The slope multiplies x, so each term of its derivative has a factor of x."""
    return ref.compute_gradient(x, y, phi)[[0, 0]]


@gradient.mistake
def sums_multiplied(x: Array, y: Array, phi: Array) -> Any:
    """You multiply the sum of the errors by the sum of x. Multiply each error by its own x."""
    return ref.compute_gradient(x, y, phi)[0] * make_column(1, x.sum())


@gradient.mistake
def entries_swapped(x: Array, y: Array, phi: Array) -> Array:
    """The two derivatives are swapped.
    The one with respect to the intercept, phi[0], comes first."""
    return ref.compute_gradient(x, y, phi)[::-1]


@gradient.mistake
def last_point_only(x: Array, y: Array, phi: Array) -> Array:
    """Only the last point contributes. Each point's term must be added to the total."""
    return ref.compute_gradient(x[-1:], y[-1:], phi)
