"""Notebook 21.2, and other ways to explain what a black box does near one input."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from udl_solutions import Array


class BlackBox(Protocol):
    """A model of which only the outputs can be observed."""

    def get_output(self, x: Array) -> Array:
        """Return the output for each column of `x`, shape (1, N)."""


def ice_plot(model: BlackBox, x: Array, k: int) -> tuple[Array, Array]:
    """The individual conditional expectation: how the output depends on one feature of x.

    x has shape (4, 1), and model.get_output maps shape (4, N) to (1, N). Let feature k take the
    values np.arange(0, 1, 0.001), while the others stay as in x. Plot the outputs against those
    values as the first line, or else return the values and the outputs, each of shape (1000,).
    """
    values = np.arange(0, 1, 0.001)
    inputs = np.repeat(x, len(values), axis=1)
    inputs[k] = values
    return values, model.get_output(inputs).ravel()


def lime_explanation(black_box: BlackBox, x: Array) -> tuple[float, Array, Array, Array]:
    """A linear model that approximates a black box near x (LIME).

    x has shape (4, 1), and black_box.get_output maps shape (4, N) to (1, N). Make 100 copies of x,
    add uniform noise between -0.05 and 0.05 to every entry, and compute their outputs. Fit
    y = beta + phi @ x to these points by least squares. Return the number beta, phi, shape (1, 4),
    the points, shape (4, 100), and their outputs, shape (1, 100).
    """
    points = x + np.random.uniform(-0.05, 0.05, (4, 100))
    outputs = black_box.get_output(points)
    beta, phi = fit_least_squares_plane(points, outputs.ravel(), np.ones(100))
    return beta, phi[None], points, outputs


def partial_dependence_curves(
    f: Callable[[Array], Array], X: Array, k: int, values: Array
) -> tuple[Array, Array]:
    """How a model's output depends on one feature, for each example and on average.

    X has shape (D, N), and f maps shape (D, M) to (M,) for any M. values has shape (V,). Entry
    [i, j] of the individual curves is f of example i with its feature k set to values[j].
    Return those curves, shape (N, V), and their mean, the partial dependence, shape (V,).
    """
    is_varied = (np.arange(len(X)) == k)[:, None]
    curves = np.column_stack([f(np.where(is_varied, value, X)) for value in values])
    return curves, curves.mean(axis=0)


def distance_weighted_lime(X: Array, y: Array, x: Array, width: float) -> tuple[float, Array]:
    """A linear explanation that gives most weight to the points near x.

    X has shape (D, N), its outputs y have shape (N,), and x has shape (D, 1). A point at distance d
    from x has the weight w = exp(-d ** 2 / (2 width ** 2)). Return the number beta and the slopes
    phi, shape (D,), that minimize the sum of w * (beta + phi @ point - output) ** 2.
    """
    squared_distances = np.sum((X - x) ** 2, axis=0)
    return fit_least_squares_plane(X, y, np.exp(-squared_distances / (2 * width**2)))


def fit_least_squares_plane(X: Array, y: Array, weights: Array) -> tuple[float, Array]:
    """Return the offset and the slopes that minimize the weighted sum of squared errors."""
    design = np.vstack([np.ones_like(y), X])
    solution = np.linalg.solve((design * weights) @ design.T, design @ (weights * y))
    return float(solution[0]), solution[1:]
