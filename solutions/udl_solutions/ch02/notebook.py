"""Reference solutions for notebook 2.1: a straight line and its loss."""

import numpy as np

from udl_solutions import Array

X = np.array([0.03, 0.19, 0.34, 0.46, 0.78, 0.81, 1.08, 1.18, 1.39, 1.60, 1.65, 1.90])
Y = np.array([0.67, 0.85, 1.05, 1.00, 1.40, 1.50, 1.30, 1.54, 1.55, 1.68, 1.73, 1.60])
"""The twelve points of figure 2.2."""


def f(x: Array, phi0: float, phi1: float) -> Array:
    """The linear regression model, with intercept phi0 and slope phi1.

    x has shape (N,). Return the predictions, shape (N,).
    """
    return phi0 + phi1 * x


def compute_loss(x: Array, y: Array, phi0: float, phi1: float) -> float:
    """The least squares loss of a line.

    x and y have shape (I,). Return the sum of the squared differences between the line and y.
    """
    return float(np.sum((f(x, phi0, phi1) - y) ** 2))
