"""Reference solutions for notebook 1.1: linear functions."""

from udl_solutions import Array


def linear_function_1D(x: Array, beta: float, omega: float) -> Array:
    """A line with offset beta and slope omega.

    x has shape (N,). Return the height of the line at each entry, shape (N,).
    """
    return beta + omega * x


def line_parameters() -> tuple[float, float]:
    """The line that crosses the y-axis at 10 and the x-axis at 5.

    Return its offset and slope, (beta, omega).
    """
    return 10.0, -10.0 / 5.0


def linear_function_2D(x1: Array, x2: Array, beta: float, omega1: float, omega2: float) -> Array:
    """A linear function of two inputs, with offset beta and slopes omega1 and omega2.

    x1 and x2 are grids of the same shape. Return a grid of that shape.
    """
    return beta + omega1 * x1 + omega2 * x2


def linear_function_3D(
    x1: float, x2: float, x3: float, beta: float, omega1: float, omega2: float, omega3: float
) -> float:
    """A linear function of three inputs, with offset beta and one slope for each input.

    Every argument is a number, and so is the result.
    """
    return beta + omega1 * x1 + omega2 * x2 + omega3 * x3
