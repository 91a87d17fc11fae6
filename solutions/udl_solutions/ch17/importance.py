"""Expectations by plain sampling, and by importance sampling."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch17.densities import normal


def compute_expectation(n_samples: int) -> float:
    """Estimate the expectation of f(y) = exp(-(y - 1)^4), where y is standard normal.

    The grader supplies f. Return its average over n_samples new samples.
    """
    return float(f(np.random.normal(size=n_samples)).mean())


def compute_expectation2b(n_samples: int) -> float:
    """Estimate the expectation of f2(y) under the standard normal, by importance sampling.

    Draw n_samples values of y from the normal distribution q, with mean 3 and variance 1. The
    grader supplies f2, the standard normal density pr_y and the density q_y, each a function of an
    array. Return the average of f2, with each sample weighted to correct for sampling from q.
    """
    y = np.random.normal(3, 1, n_samples)
    return float(np.mean(f2(y) * normal(y) / q_y(y)))


def f(y: Array) -> Array:
    """Evaluate the function whose expectation is estimated by plain sampling."""
    values: Array = np.exp(-((y - 1) ** 4))
    return values


def f2(y: Array) -> Array:
    """Evaluate the function whose expectation is estimated by importance sampling."""
    return 20.446 * f(y - 2)


def q_y(y: Array) -> Array:
    """Return the density of the auxiliary distribution q at `y`."""
    return normal(y, 3)
