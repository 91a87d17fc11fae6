"""Reference solutions for notebook 5.1: least squares from the normal distribution."""

import numpy as np

from udl_solutions import Array


def normal_distribution(y: Array, mu: Array, sigma: float) -> Array:
    """The density of the normal distribution, computed from its formula.

    sigma is the standard deviation. y and mu are numbers, or arrays that broadcast together.
    Return the density at each y, without using a library's normal distribution.
    """
    density: Array = np.exp(-((y - mu) ** 2) / (2 * sigma**2)) / np.sqrt(2 * np.pi * sigma**2)
    return density


def compute_likelihood(y_train: Array, mu: Array, sigma: float) -> float:
    """The likelihood of data under a normal distribution.

    y_train has shape (I,), the predicted means mu have shape (1, I), and sigma is the standard
    deviation. Return the product of the densities.
    """
    return float(np.prod(normal_distribution(y_train, mu, sigma)))


def compute_negative_log_likelihood(y_train: Array, mu: Array, sigma: float) -> float:
    """The negative log-likelihood of data under a normal distribution.

    y_train has shape (I,), the predicted means mu have shape (1, I), and sigma is the standard
    deviation. Sum the logarithms: the product of a thousand densities underflows to zero.
    """
    return float(-np.sum(np.log(normal_distribution(y_train, mu, sigma))))


def compute_sum_of_squares(y_train: Array, y_pred: Array) -> float:
    """The sum of squared differences between data and predictions.

    y_train has shape (I,) and y_pred has shape (1, I). Return a number.
    """
    return float(np.sum((y_train - y_pred) ** 2))
