"""Diffusion in several dimensions, with a beta for each step."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array


def schedule_alphas(betas: Array) -> Array:
    """The fraction of the data's variance that remains after each step of a noise schedule.

    betas has shape (T,), with beta_t at index t - 1. alpha_t is the product of 1 - beta_s over the
    steps s = 1 to t. Return shape (T,), with alpha_t at index t - 1.
    """
    return np.cumprod(1 - betas)


def undo_diffusion(z_t: Array, epsilon: Array, alpha_t: float) -> Array:
    """Recover the data from a noisy version and the noise that was added to it.

    z_t is sqrt(alpha_t) * x + sqrt(1 - alpha_t) * epsilon, and all have shape (D, N). Return x.
    """
    return np.asarray((z_t - np.sqrt(1 - alpha_t) * epsilon) / np.sqrt(alpha_t))


def reverse_step_mean(z_t: Array, g: Array, t: int, betas: Array) -> Array:
    """The mean of z_{t-1}, from an estimate g of the noise in z_t.

    z_t and g have shape (D, N). betas has shape (T,), with beta_t at index t - 1, and alpha_t is
    the product of 1 - beta_s over s = 1 to t. Subtract beta_t / sqrt(1 - alpha_t) times g from z_t,
    and undo the factor sqrt(1 - beta_t) of the forward step. Return shape (D, N).
    """
    beta_t, alpha_t = betas[t - 1], schedule_alphas(betas)[t - 1]
    return np.asarray((z_t - beta_t * g / np.sqrt(1 - alpha_t)) / np.sqrt(1 - beta_t))


def noise_prediction_loss(
    g: Callable[[Array, int], Array], x: Array, epsilons: Array, betas: Array
) -> float:
    """The loss of a diffusion model that predicts the noise.

    x has shape (D, N), epsilons (T, D, N) and betas (T,). Step t = 1 to T has index t - 1 in both.
    For each t, form z_t = sqrt(alpha_t) * x + sqrt(1 - alpha_t) * epsilon_t, where alpha_t is the
    product of 1 - beta_s over s = 1 to t. g(z_t, t) estimates epsilon_t, shape (D, N).
    Return the sum of the squared errors over steps, dimensions and examples.
    """
    loss = 0.0
    for t, (alpha_t, epsilon) in enumerate(zip(schedule_alphas(betas), epsilons, strict=True), 1):
        z_t = np.sqrt(alpha_t) * x + np.sqrt(1 - alpha_t) * epsilon
        loss += np.sum((g(z_t, t) - epsilon) ** 2)
    return loss


def full_covariance_kl(a: Array, A: Array, b: Array, B: Array) -> float:
    """The KL divergence KL[Norm(a, A) || Norm(b, B)] between two normal distributions.

    The means a and b have shape (D,), and the covariances A and B have shape (D, D). Return
        (trace(B^-1 A) - D + (a - b)^T B^-1 (a - b) + log(det B / det A)) / 2.
    """
    precision, difference = np.linalg.inv(B), a - b
    log_ratio = np.linalg.slogdet(B).logabsdet - np.linalg.slogdet(A).logabsdet
    squared_distance = difference @ precision @ difference
    return float(np.trace(precision @ A) - len(a) + squared_distance + log_ratio) / 2


def classifier_guided_step(
    z_hat: Array, z_t: Array, Omega: Array, c: int, sigma_t: float, epsilon: Array
) -> Array:
    """One reverse step, guided toward class c.

    z_hat is the mean of the step without guidance. z_hat, z_t and the noise epsilon have shape
    (D,). The classifier's probabilities are softmax(Omega @ z_t), with Omega of shape (K, D), and c
    is zero-based. Add two terms to z_hat: sigma_t ** 2 times the gradient of log Pr(c | z_t) with
    respect to z_t, and sigma_t times epsilon. Return shape (D,).
    """
    logits = Omega @ z_t
    probabilities = np.exp(logits - np.logaddexp.reduce(logits))
    gradient = Omega[c] - probabilities @ Omega
    return np.asarray(z_hat + sigma_t**2 * gradient + sigma_t * epsilon)
