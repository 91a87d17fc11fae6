"""Exercises of notebook 2.1: a straight line and its loss."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared import squared_errors
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_exercises.shared.random_inputs import draw_scalars
from udl_grader import Case, Cells, Close, Exercise, Property, Rng, Worksheet, require
from udl_solutions import Array
from udl_solutions.ch02 import notebook as ref
from udl_solutions.ch02.regression import fitted_line

worksheet = Worksheet("2.1", "Supervised learning", chapter="ch2")

MAX_LOSS = 1
"""The notebook states no threshold. The best line has a loss of 0.2, and the best flat line 1.3."""


def generate_dataset_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases (x, y) whose points lie near a line."""
    yield Case(np.array([0.0, 1.0, 3.0]), np.array([1.0, 3.0, 4.0]))
    for size in 5, 12, 30:
        x = rng.permutation(np.linspace(0, 2, size)) + rng.uniform(0, 0.3, size)
        intercept, slope = draw_scalars(rng, 2)
        yield Case(x, intercept + slope * (x + rng.uniform(-0.3, 0.3, size)))


def generate_loss_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases (x, y, phi0, phi1): a dataset and an unrelated line."""
    small_case, *random_cases = generate_dataset_cases(rng)
    yield Case(*small_case.args, 0.5, 3.0)
    for case in random_cases:
        yield Case(*case.args, *draw_scalars(rng, 2))


model = Exercise(
    worksheet,
    ref.f,
    equation="2.4",
    placeholder=lambda x, phi0, phi1: x,
    hints=[
        "The model is a straight line, and NumPy applies arithmetic to every entry of x at once.",
        "phi0 is the prediction at x = 0, and phi1 is the change per unit of x.",
    ],
)


@model.cases
def generate_line_cases(rng: Rng) -> Iterator[Case]:
    for case in generate_loss_cases(rng):
        x, _, phi0, phi1 = case.args
        yield Case(x, phi0, phi1)


@model.mistake
def intercept_and_slope_swapped(x: Array, phi0: float, phi1: float) -> Array:
    """phi0 and phi1 are swapped: phi0 is the intercept, and phi1 multiplies x."""
    return ref.f(x, phi1, phi0)


@model.mistake
def intercept_times_x(x: Array, phi0: float, phi1: float) -> Array:
    """x multiplies phi0 as well as phi1. The intercept must not be multiplied by x."""
    return (phi0 + phi1) * x


@model.mistake
def intercept_multiplies(x: Array, phi0: float, phi1: float) -> Array:
    """You multiply by phi0. The intercept is added."""
    return phi0 * phi1 * x


def generate_notebook_data_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases (x, y, phi0, phi1) with the notebook's points and a random line."""
    for _ in range(2):
        yield Case(ref.X, ref.Y, *draw_scalars(rng, 2))


loss = Exercise(
    worksheet,
    ref.compute_loss,
    equation="2.5",
    placeholder=0,
    checks=[allow_narrow_answer(Close(), Close(generate_notebook_data_cases))],
    hints=[
        "The error at a point is its vertical distance from the line.",
        "Compute each prediction, subtract its target, square the difference, and then sum.",
    ],
)
loss.cases(generate_loss_cases)
squared_errors.add_mistakes(loss, lambda x, y, phi0, phi1: ref.f(x, phi0, phi1) - y)


@loss.mistake
def every_pair(x: Array, y: Array, phi0: float, phi1: float) -> float:
    """You compare each prediction with every target, as happens with two nested loops or a column
    minus a row. Compare each prediction with its own target only."""
    return ref.compute_loss(x[:, None], y, phi0, phi1)


@loss.mistake
def only_targets_squared(x: Array, y: Array, phi0: float, phi1: float) -> Any:
    """Only the targets are squared. Square the whole difference."""
    return np.sum(ref.f(x, phi0, phi1) - y**2)


def require_low_loss(phi: list[float]) -> None:
    """Require the line `phi` to have a loss below `MAX_LOSS` on the notebook's points."""
    errors = ref.f(ref.X, *phi) - ref.Y
    loss = errors @ errors
    is_slope_acceptable = squared_errors.compute_centered_loss(errors) < MAX_LOSS
    require(
        loss < MAX_LOSS,
        f"At phi0 = {phi[0]:g}, phi1 = {phi[1]:g} the loss is {loss:.3f}, "
        f"expected below {MAX_LOSS}.",
        mistake="wrong_height" if is_slope_acceptable else "wrong_slope",
    )


fitted_parameters = Exercise(
    worksheet,
    fitted_line,
    equation="2.6",
    returns="phi0 phi1",
    checks=[Property(require_low_loss)],
    cells=Cells(after="def compute_loss"),
    placeholder=lambda: (1.6, -0.8),
    hints=[
        "y increases with x, so the slope is positive.",
        "Adjust one parameter until the loss stops decreasing, then the other, and repeat.",
    ],
)


@fitted_parameters.mistake
def figure_2_2b() -> tuple[float, float]:
    """These are the parameters of figure 2.2b, which is a poor fit."""
    return 0.4, 0.2


@fitted_parameters.mistake
def wrong_height() -> tuple[float, float]:
    """Your slope is acceptable, but the line is too high or too low. Adjust phi0 next."""
    return 0.4, 0.5


@fitted_parameters.mistake
def wrong_slope() -> tuple[float, float]:
    """With your slope, no intercept gives a low enough loss. Adjust phi1, and then phi0 again."""
    return 1.3, 0.0
