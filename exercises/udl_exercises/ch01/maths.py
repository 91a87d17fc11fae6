"""Exercises on the mathematics of the appendices."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch01 import maths as ref

worksheet = Worksheet("1.maths", "Tools from the appendices", chapter="ch1")


affine = Exercise(
    worksheet,
    ref.affine_map,
    hints=[
        "Each row of Omega holds the slopes of one linear function.",
        "`@` is the matrix product, and `*` is the elementwise product.",
        "A column of offsets is added to every column by broadcasting.",
    ],
)


@affine.cases
def generate_batch_cases(rng: Rng) -> Iterator[Case]:
    yield Case(
        np.array([[1.0, 0.0], [2.0, 1.0]]),
        np.array([[1.0], [-1.0]]),
        np.array([[1.0, 2.0], [0.0, 3.0]]),
    )
    for n_in, n_out, n in (3, 2, 4), (1, 3, 5), (4, 5, 2):
        yield Case(
            rng.normal(size=(n_in, n)),
            draw_coefficients(rng, n_out, 1),
            draw_coefficients(rng, n_out, n_in),
        )


@affine.mistake
def entrywise_product(X: Array, beta: Array, Omega: Array) -> Any:
    """You multiply Omega and X elementwise. Each output needs a sum over the inputs."""
    return beta + Omega * X


@affine.mistake
def offsets_left_out(X: Array, beta: Array, Omega: Array) -> Any:
    """The offsets beta are missing."""
    return Omega @ X


def generate_extreme_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1000.0, 1000.0]))
    yield Case(np.array([-1000.0, -1001.0]))
    yield Case(np.array([-900.0, 800.0, 0.0]) + rng.normal(size=3))


log_sum_exp = Exercise(
    worksheet,
    ref.log_sum_exp,
    checks=[
        Close(),
        Close(
            generate_extreme_cases,
            because="Note that exp overflows or underflows for these entries.",
        ),
    ],
    hints=[
        "The result is close to the largest entry, so only the intermediate values overflow.",
        "Subtract a constant c from every exponent. Adding c after the logarithm restores it.",
        "Which c makes the largest exponent zero?",
    ],
)


@log_sum_exp.cases
def generate_vector_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([0.0, 1.0]))
    for size in 3, 8:
        yield Case(3 * rng.normal(size=size))


@log_sum_exp.mistake
def overflows(z: Array) -> Any:
    """The formula is correct, but exp(1000) overflows. Shift the entries first."""
    return np.log(np.exp(z).sum())


@log_sum_exp.mistake
def shift_not_restored(z: Array) -> float:
    """You subtract the largest entry, but do not add it back."""
    return ref.log_sum_exp(z - z.max())


@log_sum_exp.mistake
def base_ten(z: Array) -> Any:
    """You use the logarithm to base 10. The book uses the natural logarithm."""
    return np.log10(np.exp(z).sum())


@log_sum_exp.mistake
def shifted_base_ten(z: Array) -> Any:
    """The shift is correct, but the logarithm is to base 10.
    The book uses the natural logarithm."""
    return z.max() + base_ten(z - z.max())


central_differences = Exercise(
    worksheet,
    ref.central_differences,
    hints=[
        "Change one entry at a time, and keep the others fixed.",
        "The two points are 2 * step apart.",
        "Change a copy of x, or restore each entry before you change the next.",
    ],
)


@central_differences.cases
def generate_function_cases(rng: Rng) -> Iterator[Case]:
    def sum_cubes(x: Array) -> Any:
        return np.sum(np.power(x, 3))

    def multiply_sines(x: Array) -> Any:
        return np.prod(np.sin(x))

    yield Case(sum_cubes, np.array([1.0, 2.0]), 0.5)
    yield Case(multiply_sines, draw_coefficients(rng, 3), 0.1)
    yield Case(sum_cubes, draw_coefficients(rng, 4), 0.01)


@central_differences.mistake
def forward_differences(function: Any, x: Array, step: float) -> Any:
    """You step in one direction only. A central difference steps in both directions."""
    return np.array([function(x + offset) - function(x) for offset in step * np.eye(len(x))]) / step


@central_differences.mistake
def divided_by_one_step(function: Any, x: Array, step: float) -> Array:
    """You divide by step, but the two points are 2 * step apart."""
    return 2 * ref.central_differences(function, x, step)


convexity = Exercise(
    worksheet,
    ref.is_convex,
    hints=[
        "Sketch a convex curve, and see how its slope changes from left to right.",
        "Compare the slopes of adjacent segments. A straight line is convex.",
    ],
)


@convexity.cases
def generate_curve_cases(rng: Rng) -> Iterator[Case]:
    x = np.array([0.0, 4.0, 5.0])
    for y in [4.0, 0.0, 3.0], [0.0, 4.0, 0.0], [0.0, 4.0, 6.0], [0.0, 0.0, 0.0]:
        yield Case(x, np.array(y))
    yield Case(np.array([0.0, 1.0, 5.0]), np.array([0.0, 2.0, 6.0]))
    for swap_index in rng.permutation(10):  # an index below 5 makes one point non-convex
        x, slopes = np.cumsum(rng.uniform(0.2, 2, 7)), np.cumsum(rng.uniform(0.2, 1, 6)) - 2
        if swap_index < 5:
            slopes[[swap_index, swap_index + 1]] = slopes[[swap_index + 1, swap_index]]
        yield Case(x, np.append(0, np.cumsum(slopes * np.diff(x))))


@convexity.mistake
def even_spacing_assumed(x: Array, y: Array) -> bool:
    """You compare the differences in y without dividing by the differences in x, which are
    unequal."""
    return ref.is_convex(np.arange(len(x)), y)


@convexity.mistake
def tests_concavity(x: Array, y: Array) -> bool:
    """Your comparison is reversed. On a convex curve the slope never decreases."""
    return ref.is_convex(x, -y)
