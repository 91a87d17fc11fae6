"""Reference solutions for methods of fitting a straight line."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch02.notebook import X, Y, f


def line_loss_gradient(x: Array, y: Array, phi0: float, phi1: float) -> tuple[float, float]:
    """The derivative of the least squares loss with respect to each parameter.

    x and y have shape (I,). Return (dL/dphi0, dL/dphi1), where L is the sum of squared errors.
    """
    errors = f(x, phi0, phi1) - y
    return 2 * errors.sum(), 2 * errors @ x


def fit_line(x: Array, y: Array) -> tuple[float, float]:
    """The least squares line, in closed form.

    x and y have shape (I,), and x has at least two different values. Return the (phi0, phi1) at
    which both derivatives of the loss are zero.
    """
    centered_x = x - x.mean()  # these sum to zero, so y needs no centering
    slope = (centered_x @ y) / (centered_x @ centered_x)
    return y.mean() - slope * x.mean(), slope


def fitted_line() -> tuple[float, float]:
    """Parameters that fit the twelve points of figure 2.2.

    Return (phi0, phi1) with a least squares loss below 1 on these points:
    x = 0.03, 0.19, 0.34, 0.46, 0.78, 0.81, 1.08, 1.18, 1.39, 1.60, 1.65, 1.90
    y = 0.67, 0.85, 1.05, 1.00, 1.40, 1.50, 1.30, 1.54, 1.55, 1.68, 1.73, 1.60
    """
    return fit_line(X, Y)


def coordinate_descent(
    x: Array, y: Array, phi0: float, phi1: float, n_rounds: int
) -> tuple[float, float]:
    """Fit a line one parameter at a time.

    x and y have shape (I,). In each round, first set phi0 to its optimal value for the current
    phi1, then set phi1 to its optimal value for that new phi0. Return (phi0, phi1) after n_rounds.
    """
    for _ in range(n_rounds):
        phi0 = float(np.mean(y - phi1 * x))
        phi1 = float((y - phi0) @ x / (x @ x))
    return phi0, phi1


def fit_line_generatively(x: Array, y: Array) -> tuple[float, float]:
    """Fit x as a function of y, then invert the line.

    x and y have shape (I,). Find the least squares line x = a + b * y, and solve it for y. Return
    the intercept and slope of the result, (phi0, phi1).
    """
    a, b = fit_line(y, x)
    return -a / b, 1 / b
