"""Exercises of notebook 1.1: linear functions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_scalars
from udl_grader import Case, Cells, Exercise, Property, Rng, Worksheet, require
from udl_solutions import Array
from udl_solutions.ch01 import notebook as ref

worksheet = Worksheet(
    "1.1",
    "Background mathematics",
    chapter="ch1",
    not_graded="The predictions about the plane, the open-ended code for three equations in "
    "matrix form, and the questions on three inputs, exp and log.",
)


def return_first_input(x: Any, *_: Any) -> Any:
    return x


line = Exercise(
    worksheet,
    ref.linear_function_1D,
    placeholder=return_first_input,
    hints=[
        "A line is defined by two numbers: its offset and its slope.",
        "The offset is the height at x = 0, and the slope is the change per unit of x.",
    ],
)


@line.cases
def generate_line_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([0.0, 1.0, 2.0]), 3.0, -2.0)
    for size in 5, 20:
        yield Case(rng.uniform(0, 10, size), *draw_scalars(rng, 2))


@line.mistake
def offset_left_out(x: Array, beta: float, omega: float) -> Array:
    """The offset beta is missing, so your line always passes through the origin."""
    return omega * x


@line.mistake
def slope_and_offset_swapped(x: Array, beta: float, omega: float) -> Array:
    """beta and omega are swapped: beta is the offset, and omega multiplies x."""
    return omega + beta * x


def require_axis_intercepts(parameters: list[float]) -> None:
    """Require the line (beta, omega) to pass through (0, 10) and (5, 0)."""
    beta, omega = parameters
    require(abs(beta - 10) < 0.05, f"Your line crosses the y-axis at {beta:g}, expected 10.")
    height = beta + 5 * omega
    require(abs(height) < 0.1, f"At x = 5 your line has height {height:g}, expected 0.")


line_parameters = Exercise(
    worksheet,
    ref.line_parameters,
    returns="beta omega",
    checks=[Property(require_axis_intercepts)],
    cells=Cells(before="def linear_function_2D"),
    placeholder=lambda: (0.0, 1.0),
    hints=[
        "Write down the two points that the line must pass through.",
        "Set x = 0 to find beta.",
        "Calculate how much y must decrease for each unit of x.",
    ],
)


@line_parameters.mistake
def rising_line() -> tuple[float, float]:
    """Your slope is positive. To go from height 10 down to the x-axis, it must be negative."""
    return 10.0, 2.0


@line_parameters.mistake
def crossings_swapped() -> tuple[float, float]:
    """Your line crosses the y-axis at 5 and the x-axis at 10. These two values are swapped."""
    return 5.0, -0.5


@line_parameters.mistake
def run_over_rise() -> tuple[float, float]:
    """Your slope is inverted. The slope is the change in y divided by the change in x."""
    return 10.0, -0.5


plane = Exercise(
    worksheet,
    ref.linear_function_2D,
    placeholder=return_first_input,
    hints=[
        "With x2 fixed at zero, this is the line of the first exercise.",
        "Each input has its own slope. Add both products to the offset.",
    ],
)


@plane.cases
def generate_plane_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*np.meshgrid([0.0, 1.0], [0.0, 2.0]), 1.0, 3.0, -0.5)
    for size in 3, 6:
        yield Case(*np.meshgrid(*rng.uniform(0, 10, (2, size))), *draw_scalars(rng, 3))


@plane.mistake
def plane_offset_left_out(x1: Array, x2: Array, beta: float, *omega: float) -> Array:
    """The offset beta is missing, so your plane always passes through the origin."""
    return ref.linear_function_2D(x1, x2, 0, *omega)


hyperplane = Exercise(
    worksheet,
    ref.linear_function_3D,
    placeholder=return_first_input,
    hints=[
        "There is one offset, for any number of inputs.",
        "It is the function of two inputs with one more product added.",
    ],
)


@hyperplane.cases
def generate_point_cases(rng: Rng) -> Iterator[Case]:
    yield Case(4, -1, 2, 0.5, -1.0, 0.4, -0.3)
    for _ in range(3):
        yield Case(*draw_scalars(rng, 7))


@hyperplane.mistake
def third_input_left_out(x1: Any, x2: Any, x3: float, beta: float, *omega: float) -> Array:
    """The third input, x3, has no effect on your result."""
    return ref.linear_function_2D(x1, x2, beta, *omega[:2])
