"""Notebooks 18.2 to 18.4: three ways to run the reverse process."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from udl_solutions import Array


class Predictor(Protocol):
    """A trained model for one reverse step."""

    def predict(self, zt: Array) -> Array:
        """Return the model's prediction for each entry of `zt`."""


def sample_from_means(model: Sequence[Predictor], T: int, sigma_t: float, n_samples: int) -> Array:
    """Draw samples with models that predict the mean of each reverse step.

    Return shape (T + 1, n_samples), with z_t in row t. Row T is standard normal. model is a list,
    and model[t - 1].predict(z_t) gives the mean of z_{t-1}. Add normal noise with standard
    deviation sigma_t to that. The last step, to row 0, may omit the noise.
    """
    return _run_reverse_process(lambda z_t, t: model[t - 1].predict(z_t), T, sigma_t, n_samples)


def sample_from_noise(
    model: Sequence[Predictor], T: int, sigma_t: float, n_samples: int, *, beta: float
) -> Array:
    """Draw samples with models that predict the noise.

    Return shape (T + 1, n_samples), with z_t in row t. Row T is standard normal. model is a list,
    and g = model[t - 1].predict(z_t) estimates the noise in z_t. The mean of z_{t-1} is
        (z_t - beta g / sqrt(1 - alpha_t)) / sqrt(1 - beta),
    where alpha_t = (1 - beta) ** t, and beta is a global that is set to 0.01511. Add normal noise
    with standard deviation sigma_t to that. The last step, to row 0, may omit the noise.
    """

    def compute_mean(z_t: Array, t: int) -> Array:
        g, alpha_t = model[t - 1].predict(z_t), (1 - beta) ** t
        return np.asarray((z_t - beta * g / np.sqrt(1 - alpha_t)) / np.sqrt(1 - beta))

    return _run_reverse_process(compute_mean, T, sigma_t, n_samples)


def sample_ddim(
    model: Sequence[Predictor], T: int, sigma_t: float, n_samples: int, *, beta: float
) -> Array:
    """Draw samples from a denoising diffusion implicit model.

    Return shape (T + 1, n_samples), with z_t in row t. Row T is standard normal. model is a list,
    and g = model[t - 1].predict(z_t) estimates the noise in z_t. The mean of z_{t-1} is
        sqrt(b) (z_t - sqrt(1 - a) g) / sqrt(a) + sqrt(1 - b - sigma_t ** 2) g,
    where a = (1 - beta) ** (t + 1), b = (1 - beta) ** t, and beta is a global that is set to
    0.01511. Add normal noise with standard deviation sigma_t to that. The last step, to row 0, may
    omit the noise.
    """

    def compute_mean(z_t: Array, t: int) -> Array:
        g, a, b = model[t - 1].predict(z_t), (1 - beta) ** (t + 1), (1 - beta) ** t
        x_estimate = (z_t - np.sqrt(1 - a) * g) / np.sqrt(a)
        return np.asarray(np.sqrt(b) * x_estimate + np.sqrt(1 - b - sigma_t**2) * g)

    return _run_reverse_process(compute_mean, T, sigma_t, n_samples)


def _run_reverse_process(
    compute_mean: Callable[[Array, int], Array], T: int, sigma_t: float, n_samples: int
) -> Array:
    """Return the samples of each step t in row t, shape (T + 1, n_samples)."""
    rows = [np.random.normal(size=n_samples)]
    for t in range(T, 0, -1):
        rows.append(np.random.normal(compute_mean(rows[-1], t), sigma_t))
    return np.array(rows[::-1])
