"""Notebook 9.4: Bayesian inference for a network whose first layer is fixed."""

import numpy as np

from udl_solutions import Array


def compute_H(x_data: Array, n_hidden: int) -> Array:
    """Return a row for each ReLU unit, with joints evenly spaced from 0, then a row of ones."""
    x = np.ravel(x_data)
    joints = np.arange(n_hidden)[:, None] / n_hidden
    return np.vstack([np.maximum(x - joints, 0), np.ones(x.size)])


def compute_posterior(
    H: Array, y: Array, sigma_sq: float, sigma_p_sq: float
) -> tuple[Array, Array]:
    """Return the posterior mean and covariance of phi for the design matrix `H`."""
    covariance = np.linalg.inv(H @ H.T / sigma_sq + np.eye(len(H)) / sigma_p_sq)
    return covariance @ H @ y / sigma_sq, covariance


def compute_param_mean_covar(
    x_data: Array, y_data: Array, n_hidden: int, sigma_sq: float, sigma_p_sq: float
) -> tuple[Array, Array]:
    """The normal posterior over the output weights and bias, phi.

    x_data and y_data have shape (I,). The grader supplies compute_H(x_data, n_hidden), which
    returns H with shape (n_hidden + 1, I): the hidden units, then a row of ones. The model is
    H.T @ phi plus normal noise of variance sigma_sq. Each parameter has an independent normal prior
    with mean 0 and variance sigma_p_sq. Return the posterior's mean, shape (n_hidden + 1,), and its
    covariance matrix.
    """
    return compute_posterior(compute_H(x_data, n_hidden), y_data, sigma_sq, sigma_p_sq)


def posterior_samples(
    phi_mean: Array, phi_covar: Array, n_hidden: int, *, compute_param_mean_covar: object = None
) -> tuple[Array, Array]:
    """Draw two sets of parameters from the posterior.

    Return two independent draws from the normal distribution with mean phi_mean and covariance
    matrix phi_covar. The mean and each draw have shape (n_hidden + 1,).
    """
    noise = np.linalg.cholesky(phi_covar) @ np.random.normal(size=(n_hidden + 1, 2))
    first, second = phi_mean.ravel() + noise.T
    return first, second


def inference(
    x_star: Array, x_data: Array, y_data: Array, sigma_sq: float, sigma_p_sq: float, n_hidden: int
) -> tuple[float, float]:
    """The mean and variance of the prediction at a new input, over the whole posterior.

    x_star has shape (1, 1). The other arguments and compute_H are as in compute_param_mean_covar,
    and compute_H(x_star, n_hidden) is a column whose last entry is already 1. Return two numbers.
    The variance may include the noise sigma_sq or omit it.
    """
    mean, covariance = compute_param_mean_covar(x_data, y_data, n_hidden, sigma_sq, sigma_p_sq)
    h = compute_H(x_star, n_hidden).ravel()
    return float(h @ mean), float(h @ covariance @ h)
