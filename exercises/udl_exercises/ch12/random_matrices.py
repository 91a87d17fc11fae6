"""Random inputs for attention, small enough that the softmax does not saturate."""

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Rng
from udl_solutions import Array


def draw_matrix(rng: Rng, rows: int, columns: int) -> Array:
    """Return a random matrix, rounded to one decimal place so that a failure is easy to read."""
    return (draw_coefficients(rng, rows, columns) / 2).round(1)


def draw_head_parameters(rng: Rng, D_q: int, D: int) -> list[Array]:
    """Return random weights for the values, queries and keys, followed by their three biases."""
    omegas = [(draw_coefficients(rng, D_q, D) / D**0.5).round(2) for _ in range(3)]
    return omegas + [draw_matrix(rng, D_q, 1) for _ in range(3)]
