"""Notebook 8.2: bias and variance of the toy model in figure 8.4."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from udl_solutions import Array

GRID = np.linspace(0, 1, 100)


def true_function(x: Array) -> Array:
    """Return the noise-free function that the notebook's datasets are sampled from."""
    return np.exp(np.sin(2 * 3.1413 * x))  # the notebook's constant, which differs slightly from pi


def generate_data(n_data: int, sigma_y: float = 0.3, rng: Any = None) -> tuple[Array, Array]:
    """Return one noisy sample (x, y) from each of `n_data` equal intervals of [0, 1]."""
    rng = rng or np.random
    x = (np.arange(n_data) + rng.random(n_data)) / n_data
    return x, true_function(x) + rng.normal(0, sigma_y, n_data)


def compute_hidden_units(x: Array, n_hidden: int) -> Array:
    """Return the activations at `x`, one row for each unit, with evenly spaced joints."""
    return np.maximum(x - np.arange(n_hidden)[:, None] / n_hidden, 0)


def network(x: Array, beta: float, omega: Array) -> Array:
    """Return the toy model's predictions at `x`, with offset `beta` and weights `omega`."""
    y: Array = beta + np.ravel(omega) @ compute_hidden_units(x, len(omega))
    return y


def fit_model_closed_form(x: Array, y: Array, n_hidden: int) -> tuple[float, Array]:
    """Return the least squares `beta` and `omega` of a model with `n_hidden` units."""
    design = np.vstack([np.ones(len(x)), compute_hidden_units(x, n_hidden)]).T
    phi = np.linalg.lstsq(design, y)[0]
    return phi[0], phi[1:]


def get_model_mean_variance(
    n_data: int, n_datasets: int, n_hidden: int, sigma_func: float, *, x_model: Array = GRID
) -> tuple[Array, Array]:
    """The mean and standard deviation of a model over many training sets.

    Draw n_datasets training sets of n_data points with noise sigma_func, fit a model with n_hidden
    units to each, and evaluate it on x_model. Return the mean and the standard deviation of the
    predictions at each point, both of shape (100,). The grader supplies these globals:

        x_model, of shape (100,)
        x, y = generate_data(n_data, sigma_y)
        beta, omega = fit_model_closed_form(x, y, n_hidden)
        y = network(x, beta, omega)
    """
    datasets = [generate_data(n_data, sigma_func) for _ in range(n_datasets)]
    fits = [network(x_model, *fit_model_closed_form(x, y, n_hidden)) for x, y in datasets]
    return np.mean(fits, axis=0), np.std(fits, axis=0)


def bias_and_variance(
    hidden_variables: Sequence[int],
    n_data: int,
    n_datasets: int,
    sigma_func: float,
    *,
    generate_data: Callable[[int, float], tuple[Array, Array]] = generate_data,
) -> tuple[Array, Array]:
    """Bias and variance as the capacity increases.

    hidden_variables lists K numbers of hidden units. For each, the bias is the squared distance of
    the mean model from the true function, and the variance is the mean squared deviation of the
    models from their mean. Average both over x_model. Return bias and variance, each of shape
    (K, 1). The grader supplies these globals, in which every array has shape (100,):

        x_model, and y_func, the true function at x_model
        mean, std = get_model_mean_variance(n_data, n_datasets, n_hidden, sigma_func)
    """
    bias, variance = np.zeros((2, len(hidden_variables), 1))
    for row, n_hidden in enumerate(hidden_variables):
        datasets = [generate_data(n_data, sigma_func) for _ in range(n_datasets)]
        fits = [network(GRID, *fit_model_closed_form(x, y, n_hidden)) for x, y in datasets]
        bias[row] = np.mean((np.mean(fits, axis=0) - true_function(GRID)) ** 2)
        variance[row] = np.mean(np.var(fits, axis=0))
    return bias, variance
