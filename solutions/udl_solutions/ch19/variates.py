"""Notebook 19.5: a correlated variable reduces the variance of an estimated mean."""

from collections.abc import Callable

from udl_solutions import Array

Sampler = Callable[[int], tuple[Array, Array]]


def standard_estimator(get_samples: Sampler, n_estimate: int, N: int) -> tuple[float, float]:
    """Measure how an average of N samples varies.

    get_samples(n) draws n pairs and returns (a, b), each of shape (1, n). Estimate the mean of a
    n_estimate times, each time as the average of N new samples. Return the mean of those estimates
    and their variance. Their standard deviation is accepted in place of the variance.
    """
    a, _ = get_samples(n_estimate * N)
    estimates = a.reshape(n_estimate, N).mean(axis=1)
    return estimates.mean(), estimates.var()


def control_variate_estimator(get_samples: Sampler, n_estimate: int, N: int) -> tuple[float, float]:
    """Measure how an average of N samples varies, with a control variate.

    get_samples(n) draws n correlated pairs and returns (a, b), each of shape (1, n). b has mean 0.
    Estimate the mean of a n_estimate times, each time as the average of a - b over N new pairs.
    Return the mean of those estimates and their variance. Their standard deviation is accepted in
    place of the variance.
    """
    a, b = get_samples(n_estimate * N)
    estimates = (a - b).reshape(n_estimate, N).mean(axis=1)
    return estimates.mean(), estimates.var()
