"""Notebooks 18.1 to 18.3: the forward process, with the same beta at every step."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch05.normal import normal_distribution


def diffuse_one_step(z_t_minus_1: Array, beta_t: float) -> Array:
    """One step of the forward process.

    z_t_minus_1 has shape (N,). Scale it by sqrt(1 - beta_t), and add new, independent normal noise
    to each entry, with mean 0 and variance beta_t. Return z_t, shape (N,).
    """
    epsilon = np.random.normal(size=z_t_minus_1.shape)
    return np.asarray(np.sqrt(1 - beta_t) * z_t_minus_1 + np.sqrt(beta_t) * epsilon)


def diffusion_kernel(x: float | Array, t: int, beta: float) -> tuple[Array, float]:
    """The distribution of z_t, after t steps from the number x.

    With alpha_t = (1 - beta) ** t, it is normal with mean sqrt(alpha_t) * x and variance
    1 - alpha_t. Return its mean and its standard deviation.
    """
    alpha_t = (1 - beta) ** t
    return np.sqrt(alpha_t) * x, np.sqrt(1 - alpha_t)


def diffusion_marginal(x_plot_vals: Array, pr_x_true: Array, t: int, beta: float) -> Array:
    """The density of z_t, when x is drawn from the data's distribution.

    x_plot_vals, shape (N,), is a grid with spacing 0.01, and pr_x_true is the density of x on it.
    Sum the densities of the diffusion kernels of all the grid points, each weighted by the
    probability of that point's bin. Return the result on the same grid, shape (N,). For t = 0 it is
    pr_x_true.
    """
    if t == 0:
        return pr_x_true
    means, deviation = diffusion_kernel(x_plot_vals, t, beta)
    kernels = normal_distribution(x_plot_vals[:, None], means, deviation)
    return np.asarray(kernels @ pr_x_true * 0.01)


def conditional_diffusion_distribution(
    x: Array, z_t: Array, t: int, beta: float
) -> tuple[Array, float]:
    """The distribution of z_{t-1}, given both z_t and the x that it came from.

    x and z_t have shape (N,). With alpha_t = (1 - beta) ** t, it is normal with
        mean      ((1 - alpha_{t-1}) sqrt(1 - beta) z_t + sqrt(alpha_{t-1}) beta x) / (1 - alpha_t)
        variance  beta (1 - alpha_{t-1}) / (1 - alpha_t).
    Return the means, shape (N,), and the standard deviation that they share.
    """
    alpha_t, alpha_t_minus_1 = (1 - beta) ** t, (1 - beta) ** (t - 1)
    z_term = (1 - alpha_t_minus_1) * np.sqrt(1 - beta) * z_t
    x_term = np.sqrt(alpha_t_minus_1) * beta * x
    return (z_term + x_term) / (1 - alpha_t), np.sqrt(beta * (1 - alpha_t_minus_1) / (1 - alpha_t))


def get_data_pairs(x_train: Array, t: int, beta: float) -> tuple[Array, Array]:
    """Training pairs for a model that predicts the noise.

    x_train has shape (N,). Draw a standard normal epsilon for each example, and combine the two as
    sqrt(alpha_t) * x + sqrt(1 - alpha_t) * epsilon, with alpha_t = (1 - beta) ** t. Return that z_t
    and epsilon, each of shape (N,).
    """
    alpha_t = (1 - beta) ** t
    epsilon = np.random.normal(size=x_train.shape)
    return np.sqrt(alpha_t) * x_train + np.sqrt(1 - alpha_t) * epsilon, epsilon
